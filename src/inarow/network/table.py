"""The file of a model that is a table of outcomes, and no network."""

import io

import numpy as np

from inarow.game.positions import LOST, Floats, Positions, after, legal_moves, states
from inarow.game.rules import Rules
from inarow.search.outcomes import Counts, Table, values_of
from inarow.support.errors import InputError

PATTERN_TABLE = "pattern_table"  # the `learner` whose keys are patterns
ENTRY = np.dtype([("key", "<i8"), ("outcomes", "<i8", 3)])


def pack(counts: Counts) -> bytes:
    entries, file = np.empty(len(counts.keys), ENTRY), io.BytesIO()
    entries["key"], entries["outcomes"] = counts
    np.save(file, entries)
    return file.getvalue()


def unpack(content: bytes) -> Counts:
    try:
        entries = np.load(io.BytesIO(content))
        return Counts(entries["key"].copy(), entries["outcomes"].copy())
    except (ValueError, IndexError, EOFError) as error:
        raise InputError(f"the model's table is damaged: {error}") from error


def evaluate_table(rules: Rules, table: Table, positions: Positions) -> tuple[Floats, Floats]:
    """As a network would: each move's logit is its value. What is not known counts as a draw."""
    logits = np.zeros((len(positions), rules.moves), np.float32)
    rows, moves = np.nonzero(legal_moves(rules, positions))
    children = after(rules, positions[rows], np.ascontiguousarray(moves))
    stored = np.nan_to_num(-values_of(rules, table, children))
    logits[rows, moves] = np.where(states(rules, children) == LOST, 1, stored)
    return logits, np.nan_to_num(values_of(rules, table, positions))
