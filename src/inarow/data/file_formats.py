"""The shapes of users' files: lines, tables and JSON.

This finds the entries of a file. `reader.py` settles what they mean. docs/formats.md shows each.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from string import ascii_lowercase as letters
from typing import Any, Literal, NamedTuple

from inarow.data import notations
from inarow.data.notations import MARKS, board_in, choose, has_words, holds_moves, trimmed
from inarow.game.rules import Rules, reading_order, rules_of
from inarow.support.errors import InputError

EXAM_FORMAT = 1
HEAD = 1000  # the lines that decide a file's shape
LONGEST_LINE = 100_000
SEPARATORS = ",;\t|"

# Headers and JSON keys, in small letters and without gaps.
MOVES = r"moves|(move|action|game)(sequence|list|history|string|record)|movesplayed|sequence|seq"
MOVES += r"|actions|history|position|pgn|transcript"
PERHAPS_MOVES = "game|line|opening|record|pos|board|state"
ONE_MOVE = r"(move|mv|m|ply|turn|action|step)\d+"
RESULT = "(game)?(result|winner|outcome)|won|winningplayer"
NO_CELL = f"|(game)?id|index|class|label|player|turn|{RESULT}"
SIDE = "(player|p)[12]|(first|second)(player)?|red|yellow|black|white"
FROM_ZERO = r"\b(0|zero)[- ](based|indexed)"
NO_MOVE = {"", "-1", "-1.0", "-", "na", "n/a", "nan", "none", "null"}

_NUMBER_AT_END = re.compile(r"(.*[\w\]])([\s,;|]+)([-+−]?\d{1,3}(?:\.0+)?)")  # noqa: RUF001
_GAPS = re.compile(r"[\s,;|]+")

Wanted = Literal["games", "positions", "exam"]
Line = tuple[int, str]  # its number, and its text
Lines = Iterator[Line]


class Record(NamedTuple):
    place: int  # its line, or its number in a JSON or SGF document
    moves: str | bytes  # as written, or a board: each cell as 0 (empty), 1 or 2
    stated: str = ""  # a game's result, or a position's score
    details: dict[str, Any] | None = None  # for an exam, the JSON object


Records = Iterator[Record]


class Source:
    """One file. Reading its records fills in what is known about it."""

    def __init__(self, rules: Rules, file: Path, wanted: Wanted, words: dict[str, str]) -> None:
        self.rules, self.file, self.wanted, self.words = rules, file, wanted, words
        self.format, self.unit, self.place = "lines of moves", "line", 0
        self.first_number = 0 if "from-0" in words else 1 if "from-1" in words else None
        self.layout, self.has_boards = words.get("board"), False
        self.key = _plain(words["moves"]) if "moves" in words else MOVES
        self.zeroed = 0  # the first place with only zeros past the 15th digit
        self.left_out: dict[str, None] = {}  # an ordered set

    def error(self, place: int, cause: object) -> InputError:
        return InputError(f"{self.file}{f', {self.unit} {place}' if place else ''}: {cause}")

    def refuse_rounding(self) -> None:
        if self.zeroed and "as-is" not in self.words:
            cause = "a spreadsheet has zeroed the digits past the 15th: format the moves as text"
            raise self.error(self.zeroed, f"{cause}, unless they are real. {choose('as-is')}")

    def records(self, content: bytes) -> Records:
        try:
            if re.match(rb"(\xef\xbb\xbf)?\s*\(\s*;", content):
                self.format, self.unit, self.place = "SGF", "game", 1
                for game in notations.sgf_games(self.rules, content, self.left_out):
                    yield self._record(game)
                    self.place += 1
            else:
                yield from self._text(content)
        except UnicodeDecodeError as error:
            raise InputError(f"{self.file} is not UTF-8 text: save it as UTF-8") from error
        except json.JSONDecodeError as error:
            raise self.error(self.place, f"not valid JSON: {error.msg}") from error
        except (ValueError, csv.Error, RecursionError) as error:
            raise self.error(self.place, error) from error

    def _text(self, content: bytes) -> Records:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")
        if re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*[\n"]|\[\s*[{\["])', content) and not re.search(
            rb"\}\s*\n\s*[^\s{}\],]", content
        ):
            return self._json_values(text.read())
        lines = ((n, line) for n, line in enumerate(text, 1) if line.strip(' \t\n\xa0,;|"'))
        head = list(islice(lines, HEAD))
        if head and head[0][1].lstrip().startswith("Piskvorky"):
            self.format, texts = "Piskvork", map(trimmed, self._tracked(chain(head, lines)))
            game, self.place = notations.piskvork_game(self.rules, texts, self.left_out), 0
            return iter([self._record(game)])
        if self.first_number is None and re.search(FROM_ZERO, str(head[:3]).lower()):
            self.first_number = 0
        table = self._table_of_moves(head, lines, self._named) or self._table_of_boards(head, lines)
        return table or self._table_of_moves(head, lines, _numbered) or self._lines(head, lines)

    def _tracked(self, lines: Lines, comment: str = "#") -> Iterator[str]:
        for self.place, text in lines:
            if "#" in text and re.match(rf'\s*"?{comment}', text):
                self.left_out["# comments"] = None
            elif len(text) > LONGEST_LINE and "{" not in text:
                raise InputError(f"it is longer than {LONGEST_LINE:,} characters")
            else:
                yield text

    def _skip_titles(self, titles: list[Line]) -> None:
        for text in self._tracked(iter(titles)):
            if holds_moves(self.rules, text) and not has_words(self.rules, text):
                raise InputError("it seems to hold moves, but stands above the header")
            self.left_out[f"the title {trimmed(text)[:40]!r}"] = None

    def _lines(self, head: list[Line], rest: Lines) -> Records:
        def is_title(text: str) -> bool:
            text = notations.without_result(trimmed(text))[0]
            is_prose = has_words(self.rules, text) and not holds_moves(self.rules, text)
            return text[:1] == "#" or (is_prose and text[0] != "{")

        start = next((i for i, (_, text) in enumerate(head) if not is_title(text)), len(head))
        self._skip_titles(head[:start])
        sample = [self._unlabelled(trimmed(text)) for _, text in head[start:]]
        sample = [notations.without_result(text)[0] for text in sample if text and text[0] != "{"]
        is_scored, skips_ids = "scored" in self.words, "ids" in self.words
        if sample and not is_scored and "as-is" not in self.words:
            self.place = head[start][0]
            is_scored = self._are_scored(sample, trimmed(head[start - 1][1]) if start else "")
        if is_scored:
            self.format += f" with {'results' if self.wanted == 'games' else 'scores'}"
        if skips_ids:
            self.left_out["the ids"] = None
        longest = 0 if is_scored or skips_ids else self.rules.cells - 1
        for text in self._tracked(chain(head[start:], rest)):
            if (text := trimmed(text)).isdecimal() and len(text) <= longest:  # the quick way
                yield Record(self.place, text)
                continue
            if text.startswith("{"):
                yield from self._json_value(json.loads(text))
                continue
            text = self._unlabelled(text)
            if skips_ids:
                text = "".join(_GAPS.split(text, 1)[1:])
            if not is_scored:
                yield self._record(text)
            elif match := _NUMBER_AT_END.fullmatch(text):
                yield self._record(match[1], match[3])
            else:
                raise InputError("expected moves and then a score, as in other lines")

    def _unlabelled(self, text: str) -> str:
        if "#" in text:
            text, self.left_out["# comments"] = text.partition("#")[0].rstrip(), None
        if ":" in text:
            label, _, moves = text.rpartition(":")
            if holds_moves(self.rules, text) and not holds_moves(self.rules, label):
                text, self.left_out["the labels before a colon"] = moves.strip(), None
        return text

    def _are_scored(self, sample: list[str], title: str) -> bool:
        """Whether lines end in a number that is no move. Refuses other numbers in doubt."""
        rows = [_GAPS.split(text) for text in sample]
        if "ids" in self.words:
            sample = ["".join(_GAPS.split(text, 1)[1:]) for text in sample]
        elif notations.start_with_ids(rows):
            raise InputError(f"the first numbers count up, as ids do. {choose('ids', 'as-is')}")
        width = len(re.split("[,;\t|]", title))
        is_table = re.search("[,;\t|]", sample[0]) and max(map(len, rows)) <= width
        if (is_table and (width > 2 or len(rows[0][0]) < 3)) or sample[0].startswith("0,1,2,3"):
            cause = f"no column of {(title or sample[0])[:60]!r} is called `moves`"
            raise InputError(f"{cause}. {choose('moves=NAME', 'as-is')}")
        self._refuse_counts(sample)
        ends = [match for text in sample if (match := _NUMBER_AT_END.fullmatch(text))]
        # In `4 4 5 3` the last number could be a move, but not in `4453 3`, `4 4 5;3` or `a1 b2 3`.
        if any(
            not number.replace(".", "").isdecimal()
            or moves[0].isalpha()
            or ((gap.strip() or gap[0]) not in moves and len(moves) > 2 and len(number) < 3)
            for moves, gap, number in (match.groups() for match in ends)
        ) or (ends and re.search(r"\W(score|result|winner)s?$", title.lower())):
            self._refuse_counts([match[1] for match in ends if self.wanted == "games"])
            return True
        if self.wanted == "exam" and len(ends) == len(sample):
            raise InputError(f"is {ends[0][3]} a score or a move? {choose('scored', 'as-is')}")
        return False

    def _refuse_counts(self, sample: list[str]) -> None:
        least = 1 if self.wanted == "games" else 2 * self.rules.k - 1
        numbers = [re.fullmatch(r"(\d{1,3})(\.0+)?", text.strip()) for text in sample]
        are_counts = all(n and least <= int(n[1]) <= self.rules.cells for n in numbers)
        if sample and are_counts and "as-is" not in self.words:
            raise InputError(f"this column holds counts of moves, not moves. {choose('as-is')}")

    def _record(self, moves: str, stated: str = "") -> Record:
        if (board := board_in(self.rules, moves)) is not None:
            return Record(self.place, board)
        moves, result = notations.without_result(moves)
        if result and self.wanted != "games":
            self.left_out["the results"] = None
        elif result:
            stated = result
        if not moves:
            raise InputError("it has no moves")
        return Record(self.place, moves, stated)

    def _table_of_moves(self, head: list[Line], rest: Lines, find: Callable) -> Records | None:
        for at, (_, text) in enumerate(head):
            if len(text) > LONGEST_LINE or re.match(r"\s*(\{|#\s*\w)", text):
                continue
            for separator in sorted(filter(text.count, SEPARATORS), key=text.count, reverse=True):
                header = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
                if columns := find(header, head[at + 1 :], separator):
                    self._skip_titles(head[:at])
                    return self._table(header, head[at + 1 :], rest, separator, columns)
        return None

    def _named(self, header: list[str], below: list[Line], separator: str) -> list[int]:
        names = list(map(_plain, header))
        if len(numbered := _matching(ONE_MOVE, names)) > 1 and self.key == MOVES:
            return _by_number(numbered, names)
        found = _matching(f"{self.key}|{PERHAPS_MOVES}" if self.key == MOVES else self.key, names)
        if not found or not any(filter(None, names[1:])):
            return []
        rows = list(csv.reader((t for _, t in below), delimiter=separator, skipinitialspace=True))
        rows = [row for row in rows if len(row) > found[-1] and _plain(row[0]) != "total"]
        widths = {i: max((len(row[i].strip()) for row in rows), default=0) for i in found}
        # `moves` may hold counts beside the real thing, and `game` may hold ids.
        usual = _matching(self.key, names)
        column = max(found, key=lambda i: (widths[i] > 3 and i in usual, widths[i] > 6, i in usual))
        first = rows[0][column] if widths[column] > 6 else "too short"
        if column not in usual and has_words(self.rules, first) and not board_in(self.rules, first):
            return []
        self.place = below[0][0] if below else 0
        self._refuse_counts([row[column] for row in rows])
        return [column]

    def _table_of_boards(self, head: list[Line], rest: Lines) -> Records | None:
        """Some columns in a row hold nothing but marks. There need be no header."""
        if not head or "{" in (last := head[-1][1]) or len(last) > LONGEST_LINE:
            return None
        separator, size = max(SEPARATORS + " ", key=last.strip().count), self.rules.cells
        rows = [[cell.strip(' "\n').lower() for cell in text.split(separator)] for _, text in head]
        starts = (i for i, row in enumerate(rows) if sum(cell in MARKS for cell in row) >= size)
        if (at := next(starts, None)) is None or "[" in last:
            return None
        has_header = at > 0 and len(rows[at - 1]) == len(rows[at])
        header = rows[at - 1] if has_header else [f"#{i + 1}" for i in range(len(rows[at]))]
        others = _matching(NO_CELL, map(_plain, header))
        body = [row for row in rows[at:] if len(row) == len(header) and row != header]
        columns = [i for i in range(len(header)) if all(row[i] in MARKS for row in body)]
        columns = _by_number([i for i in columns if i not in others], header)[:size]
        cells = [f"{letters[column]}{row + 1}" for row, column in reading_order(self.rules)]
        if set(cells) <= set(header):
            columns, self.layout = [header.index(cell) for cell in cells], "rows-down"
        if len(columns) < size:
            return None
        self._skip_titles(head[: at - has_header])
        self.has_boards = True
        return self._table(header, head[at:], rest, separator, columns)

    def _table(
        self, header: list[str], head: list[Line], rest: Lines, gap: str, columns: list[int]
    ) -> Records:
        names, of_boards = list(map(_plain, header)), self.has_boards
        self.format = "a table" if len(columns) == 1 else "a table with a column for each "
        self.format += "" if len(columns) == 1 else "cell" if of_boards else "move"
        stated = [] if of_boards else self._stated(names, str(head))
        if unused := [n.strip() for i, n in enumerate(header) if i not in columns + stated]:
            shown = ", ".join(repr(name[:20]) for name in dict.fromkeys(unused))
            self.left_out[f"the column{'s' * (len(unused) > 1)} {shown}"] = None
        sides = _matching(SIDE, names)
        # Ids such as #1 are no comments, and nor are a spreadsheet's errors.
        has_ids = all(re.match(r'"?#\d', text) for _, text in head)
        texts = self._tracked(chain(head, rest), r"#(?!\d)" if has_ids else "#(?!N/A|[A-Z/0]+[!?])")
        texts = (text.rstrip(" \n") + "\n" for text in texts)
        for row in csv.reader(texts, delimiter=gap, skipinitialspace=True, strict=True):
            if row == header or row[0].strip(" :").lower() == "total":  # a sum can look like moves
                self.left_out["totals and repeated headers"] = None
                continue
            if len(row) <= min(columns) or "".join(row[len(header) :]).strip():
                raise InputError(f"it has {len(row)} cells, but the table has {len(header)}")
            row += [""] * (len(header) - len(row))
            cells = [row[i].strip().lower() for i in columns]
            if of_boards:
                if (board := board_in(self.rules, " ".join(cells))) is None or set(cells) == {"-"}:
                    raise InputError(f"expected {len(cells)} cells, such as x, o and b, or 1, 2, 0")
                yield Record(self.place, board)
                continue
            while len(columns) > 1 and cells and cells[-1] in NO_MOVE:
                cells.pop()
            if len(columns) > 1 and not NO_MOVE.isdisjoint(cells):
                raise InputError("a move is missing before the last one")
            label = row[stated[0]].strip() if stated else ""
            # A winner may go by the name that stands under `player1`, say.
            label = next((names[i] for i in sides if label and row[i].strip() == label), label)
            yield self._record(" ".join(cells), label)

    def _stated(self, names: list[str], sample: str) -> list[int]:
        """The column of results or of scores, if there is one. `result` may be just `resigned`."""
        found = _matching(RESULT if self.wanted == "games" else "score", names)
        if self.wanted == "games" and not found and re.search(r"\b(1-0|0-1)\b", sample):
            return _matching("score", names)[:1]
        return sorted(found, key=lambda i: "winner" not in names[i])[:1]

    def _json_values(self, text: str) -> Records:
        """A value at a time, whether they stand in one list or on a line each."""
        decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[\s,\]]*")
        end, seen, self.place = text.index("[") + 1 if text.lstrip()[0] == "[" else 0, 0, 1
        while (start := gap.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            self.place, seen = self.place + text.count("\n", seen, start), start
            value, end = decode(text, start)
            yield from self._json_value(value)

    def _json_value(self, value: Any) -> Records:
        self.format = "JSON"
        entry = value if isinstance(value, dict) else {"moves": value}
        entry = {_plain(key): one for key, one in entry.items()}
        names = list(entry)
        if "steps" in entry and "configuration" in entry:
            self.format, self.first_number = "Kaggle replay", 0
            yield self._record(notations.kaggle_game(self.rules, entry, self.left_out))
            return
        if isinstance(version := entry.get("format"), int) and version != EXAM_FORMAT:
            raise InputError(f"format {version} is from a later inarow")
        if (game := str(entry.get("game", ""))) and ("scores" in entry or re.match(r"\d+x", game)):
            notations.check_board(self.rules, game, rules_of(game) == self.rules)
        keys = [names[i] for i in _matching(f"{self.key}|board", names)]
        keys.sort(key=lambda key: (isinstance(entry[key], int), key == "board"))
        if not keys:
            lists = [key for key in ("games", "positions", "data") if type(entry.get(key)) is list]
            if not lists:
                raise InputError(f"expected the key `moves` or `board`. {choose('moves=KEY')}")
            yield from chain.from_iterable(map(self._json_value, entry[lists[0]]))
            return
        stated = [names[i] for i in self._stated(names, str(entry.get("score")))]
        known = ["set", "scores", "movescore"] if self.wanted == "exam" else []
        for key in sorted(entry.keys() - {keys[0], "format", "game", *stated, *known}):
            self.left_out[f"the key {key[:20]!r}"] = None
        if version == EXAM_FORMAT:
            self.first_number = 1
        if "movescore" in entry:
            self.layout = "rows-down"
        moves, label = entry[keys[0]], entry[stated[0]] if stated else None
        if isinstance(moves, int) and "scores" not in entry:
            self._refuse_counts([str(moves)])
        text = " ".join(map(str, moves)) if isinstance(moves, list) else str(moves)
        label = "" if label is None else str(label)
        is_empty_board = not text and self.wanted != "games"
        record = Record(self.place, "", label) if is_empty_board else self._record(text, label)
        if keys[0] == "board" and isinstance(record.moves, str):
            raise InputError(f"a board must list {self.rules.cells} cells, each 0, 1 or 2")
        yield record._replace(details=entry if known else None)


def _numbered(header: list[str], *_: object) -> list[int]:
    """Columns called 0, 1, 2 or c1, c2, c3, where a further name shows that the line is no game."""
    names = [re.sub(r"^(c|col|column)(?=\d)", "", _plain(name)) for name in header]
    numbers = [int(names[i]) for i in _matching(r"\d{1,3}", names)]
    counts = len(numbers) > 2 and numbers[0] < 2 and numbers == sorted(set(numbers))
    is_header = _matching(f"(game)?id|game|{RESULT}", names) or names[:2] == ["", "0"]
    return _matching(r"\d{1,3}", names) if counts and is_header else []


def _by_number(columns: list[int], names: list[str]) -> list[int]:
    """In the order of their names' numbers, if all have one."""
    numbers = {i: [int(number) for number in re.findall(r"\d+", names[i])] for i in columns}
    return sorted(columns, key=numbers.__getitem__) if all(numbers.values()) else columns


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _matching(pattern: str, names: Any) -> list[int]:
    return [i for i, name in enumerate(names) if re.fullmatch(pattern, name)]
