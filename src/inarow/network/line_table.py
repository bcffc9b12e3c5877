"""The file of a line network, which plays from a table of its answers for every window."""

import io

import numpy as np

from inarow.game.rules import Rules
from inarow.search.line_search import LineScorer
from inarow.search.windows import all_windows, check_windows
from inarow.support.errors import InputError

LINE_LEARNERS = "line_"  # how their names begin
LINE_NETWORK = "line_network"  # the one that learns from games alone, and adds up its directions


def pack_lines(scorer: LineScorer) -> bytes:
    file = io.BytesIO()
    np.save(file, np.array([scorer.scores, scorer.worths], "<f4"))
    return file.getvalue()


def unpack_lines(rules: Rules, learner: str, content: bytes) -> LineScorer:
    check_windows(rules)
    try:
        tables = np.load(io.BytesIO(content)).reshape(2, 2, len(all_windows(rules.k)))
        scores, worths = np.asarray_chkfinite(tables, np.float32)
    except (ValueError, TypeError, EOFError) as error:
        raise InputError(f"the model's table is damaged: {error}") from error
    return LineScorer(scores, worths, learner == LINE_NETWORK)
