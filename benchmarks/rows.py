"""One line of the table that sets our speed beside another program's."""

from typing import NamedTuple


class Row(NamedTuple):
    """Both figures are rates, so higher is better."""

    task: str
    unit: str
    ours: float
    peer: str
    theirs: float
