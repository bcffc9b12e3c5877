"""Named tuples of arrays that all have one row per item."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def join_rows[Table: tuple](parts: Iterable[Table]) -> Table:
    """Precondition: there is at least one part."""
    tables = list(parts)
    return type(tables[0])(*map(np.concatenate, zip(*tables, strict=True)))


def take_rows[Table: tuple](table: Table, rows: Any) -> Table:
    """`rows` is a slice, a mask or row numbers."""
    return type(table)(*(field[rows] for field in table))
