"""Named tuples of arrays that all have one row per item."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

Table = TypeVar("Table", bound=tuple)


def join_rows(parts: Iterable[Table]) -> Table:
    """Precondition: there is at least one part."""
    tables = list(parts)
    return type(tables[0])(*map(np.concatenate, zip(*tables, strict=True)))


def take_rows(table: Table, rows: Any) -> Table:
    """`rows` is a slice, a mask or row numbers."""
    return type(table)(*(field[rows] for field in table))
