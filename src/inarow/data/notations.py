"""One game as others write it: numbers, letters or cells, a board, Kaggle, Piskvork and SGF."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, zip_longest
from string import ascii_lowercase as letters
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sgfmill import sgf_grammar

from inarow.data.games import UNFINISHED
from inarow.game.notation import move_names
from inarow.game.rules import Rules, name_of
from inarow.support.errors import InputError

# Moves are held as text, a character each. The number n is chr(ZERO + n), so digits stand for
# themselves. Until it is known where numbers start, a letter or a cell is chr(NAMED + its move).
ZERO, NAMED = ord("0"), 1024

LAYOUTS = ("rows-down", "rows-up", "columns-up", "columns-down")
MARKS = dict.fromkeys(["0", "0.0", "b", ".", "_", "-"], 0)
MARKS |= dict.fromkeys(["1", "1.0", "x", "r"], 1)
MARKS |= dict.fromkeys(["2", "2.0", "-1", "-1.0", "o", "y"], 2)
_GAPS = str.maketrans(",;|'\"", "     ")

# What results say, for the first player, the second, a draw and a game that was not finished.
RESULTS = {
    1: r"1[-:]0|(first|1st)(player)?|p(layer)?1",
    -1: r"0[-:]1|(second|2nd)(player)?|p(layer)?2",
    0: r"1/2-1/2|½-½|0\.5-0\.5|draw|drawn|tie|tied|d|=",
    UNFINISHED: r"|\*|\?|-|none|null|nan|n/?a|unfinished|ongoing|adjourned|unknown",
}
# Labels whose meaning the file has to show, each as first/second/draw.
CODES = [
    "1/2/0",
    "1/2/3",
    "1/-1/0",
    "1/0/0.5",
    "0/1/-1",
    "0/1/2",
    "win/loss",
    "won/lost",
    "w/l",
    "x/o",
]
CODES += ["red/yellow", "yellow/red", "r/y", "y/r", "black/white", "white/black", "b/w"]
_NAMED_RESULT = r"1-0|0-1|1/2-1/2|½-½|\*|draw|tie|win|loss|red|yellow|black|white"
_RESULT_AT_END = re.compile(rf"(.*?\S)[\s,;|]+({_NAMED_RESULT})", re.IGNORECASE)

LeftOut = dict[str, None]  # an ordered set of what was passed over, to tell the user


def choose(*words: str) -> str:
    """The sentence that ends a refusal which the user can settle."""
    others = "".join(f" or {word}" for word in words[1:])
    return f"To settle it, give --read-as {words[0]}{others} (for a dataset, FILE:{words[0]})"


def moves_code(rules: Rules, text: str, may_hold_more: bool) -> str:
    """If the text may hold more than moves, uneven runs of digits are refused."""
    if text.isdecimal() and text.isascii() and rules.moves < 10 and len(text) <= rules.cells:
        return text
    text = text.lower().strip("[]() '=")
    if "." in text or "-" in text or "e+" in text:
        if re.fullmatch(r"\d[.,]\d+e\+?\d+|\de\+\d+", text):
            raise InputError(f"a spreadsheet has rounded the moves to {text}: format them as text")
        text = re.sub(r"\.0+\b", "", text)
        if re.match(r"(?!1\.)\d+\.\s*[^\s.]+\s+[^\s.]+(\s+\d+\.|$)", text):
            raise InputError("these moves do not start at 1: put each game on one line")
        # Move numbers, padding with -1, and dashes between moves.
        text = re.sub(r"\b\d+\.+(?!\d)|([\s,;]+-1)+$|(?<=\w)-(?=\w)", " ", text)
    words = text.translate(_GAPS).split()
    if rules.moves < 10 and (joined := "".join(words)).isdecimal():
        sizes = [len(word) for word in words] if may_hold_more and len(words) < len(joined) else []
        if sizes and ("," in text or sizes[-1] > sizes[0] or len(set(sizes[:-1])) > 1):
            raise InputError(f"is all of {text[:40]!r} moves? {choose('as-is', 'ids', 'scored')}")
        if joined.isascii() and len(joined) <= rules.cells:
            return joined
        words = list(joined)
    elif not _codes(rules).keys() >= set(words):
        if word := next((word for word in words if has_words(rules, word)), None):
            raise InputError(f"{word[:20]!r} is no move: {hint(rules, 1)}")
        words = re.findall(
            r"[a-z]\d*|\d+|\S" if rules.moves > 9 else r"[a-z]\d*|\S", " ".join(words)
        )
    if len(words) > rules.cells:
        raise InputError(f"it has {len(words):,} moves, but the board has {rules.cells} cells")
    known = _codes(rules)
    with suppress(KeyError):
        code = "".join(map(known.__getitem__, words))
        if not code or max(code) < chr(NAMED):
            return code
    for ply, word in enumerate(words):
        if word not in known or word.isdecimal() != words[0].isdecimal():
            raise InputError(f"move {ply + 1} is {word[:20]!r}, but {hint(rules, 1)}")
    for ply, word in enumerate(words if rules.gravity else ()):
        if word[1:] and int(word[1:]) != (row := code.count(code[ply], 0, ply + 1)):
            raise InputError(f"move {ply + 1} is {word}, but the stone falls to row {row}")
    return code


def move_table(codes: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The moves, with shape (n, longest), and how many each row has."""
    flat = np.frombuffer(f"{codes}\n".encode("utf-16-le"), np.uint16)
    lengths = np.diff(np.flatnonzero(flat < ZERO), prepend=-1) - 1
    moves = np.zeros((len(lengths), lengths.max()), np.int64)
    moves[np.arange(moves.shape[1]) < lengths[:, None]] = flat[flat >= ZERO] - ZERO
    return moves, lengths


@cache
def _codes(rules: Rules) -> dict[str, str]:
    codes = {str(number): chr(ZERO + number) for number in range(max(rules.moves, 9) + 1)}
    for move, name in enumerate(move_names(rules)):
        cells = (f"{letters[move]}{row or ''}" for row in range(rules.rows + 1))
        codes |= dict.fromkeys(cells if rules.gravity else [str(name)], chr(NAMED + move))
    return codes


def hint(rules: Rules, first: int) -> str:
    if not rules.gravity:
        return f"cells are a1 to {move_names(rules)[rules.columns - 1]}"
    return f"columns are {first} to {first + rules.moves - 1}{', with gaps' * (rules.moves > 9)}"


def trimmed(text: str) -> str:
    """Without the empty cells that a spreadsheet adds, and the quotes that it puts round text."""
    text = text.strip(" \t\n\xa0,;|")
    return text if '"' not in text or text[0] == "{" else text.replace('"', "").strip(" \t,;")


def holds_moves(rules: Rules, text: str) -> bool:
    """Whether there are moves among words. Dates, times and counts are none."""
    counts = r"\b(games|positions|rows|count|total|id)\W+\d+"
    text = re.sub(rf"\d+([-/.:]\d+)+|\b(19|20)\d\d\b|{counts}", "", text.lower())
    digit, letter = f"[0-{min(rules.moves, 9)}]", f"[a-{letters[rules.columns - 1]}]"
    digits = rf"\b{digit}{{4,}}\b|:\s*{digit}{{3}}$"
    return bool(re.search(rf"{digits}|(\b{letter}?\d+[ ,;]*){{3}}|\b{letter}{{7}}", text))


def has_words(rules: Rules, text: str) -> bool:
    moves = set(letters[: rules.columns] if rules.gravity else "")
    return any(set(word) - moves for word in re.findall(r"[^\W\d_]{2,}", text.lower()))


def start_with_ids(rows: list[list[str]]) -> bool:
    if not all(len(row) > 1 and row[0].isdecimal() and len(row[0]) < 10 for row in rows):
        return False
    ids = [int(row[0]) for row in rows]
    in_order = ids == list(range(ids[0], ids[0] + max(len(ids), 2 if ids[0] < 2 else 3)))
    return in_order and any(len("".join(row[1:]).lstrip("-")) > 2 for row in rows)


def without_result(text: str) -> tuple[str, str]:
    match = not text[-2:].replace(" ", "0").isdecimal() and _RESULT_AT_END.fullmatch(text)
    return (match[1], match[2]) if match else (text, "")


def meanings_of(labels: set[str], finished: set[str], given: str | None) -> list[dict[str, int]]:
    """The usual ways to code results that know the most of these labels."""
    plain = {label: _plain_result(label) for label in labels}
    # A lone 0 on a won game is more likely a wrong label than a count of players from 0.
    counts_from_0 = {plain[label] for label in finished} >= {"0", "1"}
    meanings = []
    for code in [given] if given else [one for one in CODES if one[0] != "0" or counts_from_0]:
        meaning = {a: r for a in labels for r in RESULTS if re.fullmatch(RESULTS[r], plain[a])}
        for word, result in zip(code.split("/"), (1, -1, 0), strict=False):
            meaning |= {label: result for label in labels if plain[label] == _plain_result(word)}
        meanings.append(meaning)
    return [meaning for meaning in meanings if len(meaning) == max(map(len, meanings))]


def _plain_result(label: str) -> str:
    """`Red wins` is `red`, `1.0` is `1`, and `B+R` is `b`."""
    text = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", re.sub(r"[\s_]", "", label.lower()))
    return re.sub(r"\.0+$|^\+|(?<=.)(wins?|won)$|(?<=^[bw])\+.*", "", text)


def board_in(rules: Rules, text: str) -> bytes | None:
    """Each cell as 0 (empty), 1 or 2, if the text is a list of them or has a letter for each."""
    if len(text) < rules.cells:
        return None
    cells = re.findall(r"[^\s,;|/\[\]'\"]+", text.lower())
    cells = cells if len(cells) == rules.cells else list("".join(cells))
    if len(cells) != rules.cells or not set(cells) <= MARKS.keys():
        return None
    return bytes(map(MARKS.__getitem__, cells))


def board_code(rules: Rules, board: bytes, layout: str) -> str:
    """Some order of moves that leads to the board."""
    grid = _grids(rules, [board], layout)[0]
    lead = board.count(1) - board.count(2)
    if abs(lead) > 1:
        raise InputError("impossible board: one player has too many stones")
    marks = (2, 1) if lead < 0 else (1, 2)
    if not rules.gravity:
        turns = zip_longest(*(np.flatnonzero(grid == mark).tolist() for mark in marks))
        return "".join(chr(NAMED + move) for move in chain(*turns) if move is not None)
    stacks = [bytes(column).rstrip(b"\0") for column in grid[::-1].T.tolist()]
    if any(0 in stack for stack in stacks):
        raise InputError(f"impossible board: a stone floats, if cells go {layout}")
    seen: set[tuple[int, ...]] = set()
    pending, stones = [("", (0,) * rules.columns)], sum(map(len, stacks))
    while pending and len(seen) < 100_000:
        code, heights = pending.pop()
        if len(code) == stones:
            return code
        # The column with the most stones still to come is tried first.
        for move in sorted(range(rules.columns), key=lambda i: len(stacks[i]) - heights[i]):
            if heights[move] < len(stacks[move]):
                higher = (*heights[:move], heights[move] + 1, *heights[move + 1 :])
                if stacks[move][heights[move]] == marks[len(code) % 2] and higher not in seen:
                    seen.add(higher)
                    pending.append((code + chr(NAMED + move), higher))
    raise InputError("impossible board: no order of moves was found that leads to it")


def _grids(rules: Rules, boards: list[bytes], layout: str) -> NDArray[np.uint8]:
    """Shape (n, rows, columns), the top row first."""
    cells, order = np.frombuffer(b"".join(boards), np.uint8), "F" if "col" in layout else "C"
    places = np.arange(rules.cells).reshape((rules.rows, rules.columns), order=order)  # type: ignore[call-overload]
    return cells.reshape(len(boards), -1)[:, places[::-1] if "up" in layout else places]


def layout_of(rules: Rules, boards: list[bytes]) -> str:
    """The one in which the fewest boards have a stone that floats."""
    if not rules.gravity:
        return LAYOUTS[0]
    grids = {layout: _grids(rules, boards, layout) for layout in LAYOUTS}
    floats = {key: (g[:, :-1] * (g[:, 1:] == 0)).any(axis=(1, 2)).sum() for key, g in grids.items()}
    fits = [layout for layout in LAYOUTS if floats[layout] == min(floats.values())]
    if not floats[fits[0]] and any((grids[one] != grids[fits[0]]).any() for one in fits):
        raise InputError(f"in what order are the cells? {choose(*(f'board={f}' for f in fits))}")
    return fits[0]


def kaggle_game(rules: Rules, episode: dict[str, Any], left_out: LeftOut) -> str:
    """Columns from 0, and then the result."""
    try:
        size = [episode["configuration"][key] for key in ("columns", "rows", "inarow")]
        fits = size == [rules.columns, rules.rows, rules.k] and rules.gravity
        check_board(rules, "{}x{}k{}".format(*size), fits)
        turns = [step[ply % 2] for ply, step in enumerate(episode["steps"][1:])]
        if turns and turns[-1]["status"] in ("INVALID", "ERROR", "TIMEOUT"):
            left_out[f"a last turn that ended in {turns.pop()['status']}"] = None
        rewards = episode.get("rewards") or [agent["reward"] for agent in episode["steps"][-1]]
        first, second = (-2 if reward is None else reward for reward in rewards)
        result = "1-0" if first > second else "0-1" if first < second else "*"
        return " ".join([*(str(turn["action"]) for turn in turns), result]) if turns else ""
    except (KeyError, IndexError, TypeError) as error:
        raise InputError(f"this is no whole ConnectX replay ({error})") from error


def piskvork_game(rules: Rules, lines: Iterator[str], left_out: LeftOut) -> str:
    """Gomocup's last line names a winner, but by engine, which does not tell the colour."""
    size = "".join(re.findall(r"\d+x\d+", next(lines)))
    check_board(rules, f"{size}k5_free", size == f"{rules.columns}x{rules.rows}")
    cells, in_footer = [], False
    for text in lines:
        if not (move := re.fullmatch(r"(\d+)\s*[,;]\s*(\d+)(\s*[,;]\s*-?\d+)?", text)):
            in_footer, left_out["the lines below the moves"] = True, None
        elif in_footer and move[3]:
            raise InputError("this move follows a line that is none")
        elif not in_footer:
            cells.append(_cell(rules, int(move[1]) - 1, int(move[2]) - 1))
    return " ".join(cells)


def sgf_games(rules: Rules, content: bytes, left_out: LeftOut) -> Iterator[str]:
    """Each game's main line, and then its result."""
    start = 0
    while end := sgf_grammar.tokenise(content, start)[1]:
        tree, start = sgf_grammar.parse_sgf_game(content[start:end]), end
        nodes = list(sgf_grammar.main_sequence_iter(tree))
        root = {key: values[0].decode("latin-1").strip() for key, values in nodes[0].items()}
        if root.get("GM", "4") != "4":
            raise InputError(f"it has GM[{root['GM']}], but five in a row is GM[4]")
        sides = root.get("SZ", "15").split(":")
        size = f"{sides[0]}x{sides[-1]}"
        check_board(rules, f"{size}k5_free", size == f"{rules.columns}x{rules.rows}")
        if any(key in node for node in nodes for key in ("AB", "AW", "AE")):
            raise InputError("it sets up stones (AB, AW or AE), which have no order of play")
        if len(tree.children) > 1:
            left_out["the variations"] = None
        played = [(side, node[side][0]) for node in nodes for side in "BW" if side in node]
        cells = []
        for ply, (side, point) in enumerate(played):
            if len(point) != 2 or (ply and side == played[ply - 1][0]):
                raise InputError(f"move {ply + 1} is a pass, or out of turn")
            cells.append(_cell(rules, point[0] - ord("a"), point[1] - ord("a")))
        if played and (winner := root.get("RE", "")[:1].upper()) in ("B", "W", "0", "D"):
            cells.append("draw" if winner in "0D" else "1-0" if winner == played[0][0] else "0-1")
        yield " ".join(cells)


def _cell(rules: Rules, x: int, y: int) -> str:
    """From 0, and from the top left."""
    check_board(rules, "a board without gravity", not rules.gravity)
    if not (0 <= x < rules.columns and 0 <= y < rules.rows):
        raise InputError(f"a move at {x + 1},{y + 1} is off the board")
    return str(move_names(rules)[y * rules.columns + x])


def check_board(rules: Rules, board: str, fits: bool) -> None:
    if not fits:
        raise InputError(f"this is from {board}, not {name_of(rules)}")
