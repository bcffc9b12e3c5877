"""The one reader of users' games and positions, for `dataset:`, `analyze` and `exam`.

It checks a whole file before it gives out any of it, and holds it at about a byte for each move.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.data.file_formats import Record, Source, Wanted
from inarow.data.games import POLICY_SCALE, UNFINISHED, VALUE_SCALE, Kind, blank_games
from inarow.data.notations import (
    LAYOUTS,
    NAMED,
    ZERO,
    board_code,
    choose,
    hint,
    layout_of,
    meanings_of,
    move_table,
    moves_code,
)
from inarow.data.runs import SUMMARY, GamesSummary
from inarow.game.notation import ending_of, format_moves, move_names, position_after
from inarow.game.positions import (
    LOST,
    ONGOING,
    Positions,
    after,
    empty_boards,
    states,
    stone_counts,
)
from inarow.game.rules import Rules
from inarow.search.solver import quick_solver, solves_positions
from inarow.support.errors import InputError

MOST_BYTES = 100_000_000
BATCH = 4096
SCORES_SOLVED = 20
SUFFIXES = {"", ".txt", ".csv", ".tsv", ".data", ".json", ".jsonl", ".ndjson", ".psq", ".sgf"}
READ_AS = ("from-0", "from-1", "as-is", "ids", "scored", "no-results")
_WORD = "|".join([*READ_AS, "moves=[^,]+", "results=[^,/]+(/[^,/]+){1,2}"])
_WORD += "".join(f"|board={layout}" for layout in LAYOUTS)


class Batch(NamedTuple):
    source: Source
    places: NDArray[np.int32]
    codes: str  # a line for each entry, with a character for each move
    stated: list[str]  # each one's result or score, unless none has any
    details: list[dict[str, Any] | None]  # likewise

    def moves(self, row: int) -> list[int]:
        return [ord(code) - ZERO for code in self.codes.split("\n")[row]]

    def error(self, row: int, cause: object) -> InputError:
        return self.source.error(self.places[row], cause)

    def positions(self) -> Positions:
        return _replay(self.source.rules, self.codes)[0]

    def texts(self) -> list[str]:
        """In inarow's own notation."""
        rules = self.source.rules
        gap = " " * (" " in format_moves(rules, [0, 0]))
        names = {ZERO + move: f"{name}{gap}" for move, name in enumerate(move_names(rules))}
        return self.codes.translate(names).replace(" \n", "\n").rstrip(" ").split("\n")


class Reading(NamedTuple):
    batches: list[Batch]
    report: str  # the format, the count, where columns start, and all that was left out


class ImportedGames(GamesSummary):
    report: str

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.report}"


def read(rules: Rules, name: str | Path, wanted: Wanted, read_as: str = "") -> Reading:
    """Reads a file or a folder. The words of `read_as` may also follow the name and a colon."""
    path, suffix = split_name(name)
    given = [word.strip() for word in f"{read_as},{suffix}".split(",") if word.strip()]
    if unknown := [word for word in given if not re.fullmatch(_WORD, word)]:
        raise InputError(
            f"cannot read as {unknown[0]!r}: choose from {', '.join(READ_AS)}, moves=NAME, "
            f"results=FIRST/SECOND/DRAW and board={'|'.join(LAYOUTS)}"
        )
    if {"from-0", "from-1"} <= set(given):
        raise InputError("give only one of from-0 and from-1")
    words = {word.partition("=")[0]: word.partition("=")[2] for word in given}
    sources = [Source(rules, file, wanted, words) for file in files_of(path)]
    files = [list(_batches(source)) for source in sources]
    starts = [_first_number(batches) for batches in files]
    notes = dict.fromkeys(map(_settle, files, starts, repeat(set(starts))))
    left_out = dict.fromkeys(chain(*(source.left_out for source in sources)))
    others = sorted(set(_all_files(path)) - {source.file for source in sources})
    left_out |= {f"the file {file.relative_to(path)}": None for file in others}
    batches = list(chain(*files))
    count = sum(len(batch.places) for batch in batches)
    report = f"read {count:,} {'game' if wanted == 'games' else 'position'}{'s' * (count > 1)}"
    report += f" from {path}{f' ({len(sources):,} files)' * path.is_dir()}: {'; '.join(notes)}"
    if left_out:
        more = f" and {len(left_out) - 12:,} more" * (len(left_out) > 12)
        report += f". Left out: {', '.join(islice(left_out, 12))}{more}"
    return Reading(batches, report)


def import_games(rules: Rules, name: str | Path, dataset: Path, read_as: str = "") -> ImportedGames:
    """Each move is taught as the best, and each value is how the game ended."""
    from inarow.data.dataset import Tally, part_file, write_games  # which analysis does not need
    from inarow.data.play import shard_sizes

    (batches, report), tally = read(rules, name, "games", read_as), Tally(rules)
    rows = chain.from_iterable(zip(b.codes.split("\n"), b.stated, strict=True) for b in batches)
    for part, size in enumerate(shard_sizes(sum(len(b.places) for b in batches), rules)):
        codes, results = zip(*islice(rows, size), strict=True)
        games, (moves, lengths) = blank_games(rules, size), move_table("\n".join(codes))
        games.moves[:, : moves.shape[1]], games.lengths[:] = moves, lengths
        games.results[:] = list(map(int, results))
        at, plies = np.nonzero(games.played())
        outcomes = np.where(games.results == UNFINISHED, 0, games.results)
        games.kinds[at, plies] = Kind.BEST
        games.values[at, plies] = VALUE_SCALE * outcomes[at] * (1 - 2 * (plies % 2))
        games.policies[at, plies, games.moves[at, plies]] = POLICY_SCALE
        write_games(rules, games, part_file(dataset, part))
        tally.add(games)
    (dataset / SUMMARY).write_text(tally.summary().model_dump_json(indent=2))
    return ImportedGames(**tally.summary().model_dump(), report=report)


def split_name(name: str | Path) -> tuple[Path, str]:
    """`games.csv:from-0` is a path, and how to read it."""
    match = re.fullmatch(r"(.+):([a-z][^:\\]*)", str(name))
    return (Path(match[1]), match[2]) if match and not Path(name).exists() else (Path(name), "")


def files_of(name: str | Path) -> list[Path]:
    """The file itself, or those in a folder that can hold games."""
    path, _ = split_name(name)
    files = [
        file
        for file in _all_files(path)
        if file == path
        or (file.suffix.lower() in SUFFIXES and file.stem.lower() not in ("readme", "license"))
    ]
    if not files:
        raise InputError(f"{path} holds no files of games or positions")
    try:
        if sum(file.stat().st_size for file in files) > MOST_BYTES:
            raise InputError(f"{path} is larger than the limit of {MOST_BYTES:,} bytes")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return files


def _all_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file())
    return sorted(file for file in files if "/." not in f"/{file.relative_to(path).as_posix()}")


def _batches(source: Source) -> Iterator[Batch]:
    try:
        with source.file.open("rb") as file:
            records = source.records(content := file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InputError(f"cannot read {source.file}: {error.strerror}") from error
    if len(content) > MOST_BYTES:  # a pipe has no size to ask for
        raise InputError(f"{source.file} is larger than the limit of {MOST_BYTES:,} bytes")
    if not (some := list(islice(records, BATCH))):
        raise InputError(f"{source.file} holds no {source.wanted.replace('exam', 'positions')}")
    while some:
        places, _, stated, details = zip(*some, strict=True)
        if "no-results" in source.words and any(stated):
            stated, source.left_out["the results and scores"] = (), None
        yield Batch(
            source,
            np.array(places, np.int32),
            "\n".join(_codes(source, some)),
            list(map(sys.intern, stated)) if any(stated) else [],
            list(details) if any(details) else [],
        )
        some = list(islice(records, BATCH))


def _codes(source: Source, records: list[Record]) -> Iterator[str]:
    rules, loose = source.rules, source.format.startswith("lines") and "as-is" not in source.words
    try:
        for place, moves, _, _ in records:
            if isinstance(moves, str):
                if moves[-1:] == "0" and re.fullmatch(r"\d{15}0+(\.0+)?", moves):
                    source.zeroed = source.zeroed or place
                yield moves_code(rules, moves, loose)
                continue
            if source.wanted == "games":
                raise InputError("it holds boards, not games: there is no order of moves to learn")
            if not source.layout:
                source.layout = layout_of(rules, [r[1] for r in records if isinstance(r[1], bytes)])
            source.has_boards = True
            yield board_code(rules, moves, source.layout)
    except InputError as error:
        raise source.error(place, error) from error


def _first_number(batches: list[Batch]) -> int | None:
    """What the file itself shows: 0, 1, or None if it has neither the lowest nor the highest."""
    source = batches[0].source
    rules, top = source.rules, re.escape(chr(ZERO + source.rules.moves))
    if source.first_number is not None:
        return source.first_number
    zero, highest = _find(batches, "0[^0\n]"), _find(batches, top)
    if zero and highest:
        raise source.error(
            max(zero, highest),
            f"moves are numbered from 0 or from 1, but {source.unit} {zero} has a 0 and "
            f"{source.unit} {highest} has a {rules.moves}",
        )
    if zero or highest:
        return 0 if zero else 1
    # A 0 at the end could also be padding, a draw or lost digits, unless it wins the game.
    for code in islice((m[0] for b in batches for m in re.finditer("(?m)^.*0$", b.codes)), BATCH):
        with suppress(InputError):
            moves = [ord(move) - ZERO for move in code]
            if max(moves) < rules.moves and ending_of(rules, moves) == LOST:
                return 0
    if place := _find(batches, "0"):
        source.refuse_rounding()
        cause = "0 stands only at the ends of lines, where it need not be a move"
        raise source.error(place, f"{cause}. {choose('from-0', 'from-1')}")
    return None


def _find(batches: list[Batch], pattern: str) -> int:
    """The place of the first entry that has it, or 0."""
    for batch in batches:
        if match := re.search(pattern, batch.codes):
            return int(batch.places[batch.codes.count("\n", 0, match.start())]) or 1
    return 0


def _settle(batches: list[Batch], start: int | None, in_folder: set[int | None]) -> str:
    """Counts the moves of a file from 0, and checks them. Says how they were understood."""
    source = batches[0].source
    rules, has_numbers = source.rules, _find(batches, f"[0-{chr(NAMED - 1)}]")
    is_assumed, how = has_numbers and start is None, ""
    # Numbers on a large free board could be x and y.
    is_unusual = has_numbers and not rules.gravity and (is_assumed or rules.cells > 9)
    if source.first_number is None and (is_unusual or (is_assumed and in_folder >= {0, 1})):
        what = "moves" if rules.gravity else "moves number the cells (x,y pairs are not read), and"
        raise source.error(0, f"do its {what} count from 0 or 1? {choose('from-0', 'from-1')}")
    if is_assumed and 0 in in_folder:
        start, how = 0, ", like those of other files"
    elif is_assumed:
        how = f" (assumed: there is no 0 and no {rules.moves})"
    start = 1 if start is None else start
    if source.zeroed and (start or not _find(batches, r"(?m)^.{15}0*[^0\n]")):
        source.refuse_rounding()
    if start == 1 and "each move" in source.format and _find(batches, "(?m)0$"):
        batches[:] = [b._replace(codes=re.sub("(?m)(?<=.)0+$", "", b.codes)) for b in batches]
        source.left_out["the zeros that fill up rows"] = None
    _renumber(batches, start)
    endings = [_endings(batch) for batch in batches]
    if source.wanted == "games":
        _settle_results(batches, endings)
    elif error := _wrong_score(batches):
        if not is_assumed or start == 0:
            raise error
        _renumber(batches, -1)
        if _wrong_score(batches):
            raise error
        start, how = 0, ", as the scores show"
    if source.has_boards:
        return (
            f"boards in {source.format.removesuffix(' of moves')}, cells in {source.layout} order"
        )
    kind = "columns" if rules.gravity else "cells"
    return f"{source.format}, {kind} {f'from {start}{how}' if has_numbers else 'by name'}"


def _renumber(batches: list[Batch], start: int) -> None:
    rules = batches[0].source.rules
    table = {NAMED + move: ZERO + move for move in range(rules.moves)}
    table |= {ZERO + start + move: ZERO + move for move in range(rules.moves)}
    unknown = re.compile(f"[^\n{re.escape(''.join(map(chr, table)))}]")
    for at, batch in enumerate(batches):
        if match := unknown.search(batch.codes):
            before = batch.codes[: match.start()].split("\n")
            cause = f"move {len(before[-1]) + 1} is '{ord(match[0]) - ZERO}'"
            raise batch.error(len(before) - 1, f"{cause}, but {hint(rules, start)}")
        batches[at] = batch._replace(codes=batch.codes.translate(table))


def _replay(rules: Rules, codes: str) -> tuple[Positions, Positions, NDArray[np.int64]]:
    """The positions after the last move and before it, and the lengths."""
    moves, lengths = move_table(codes)
    last, before, current = (empty_boards(len(lengths), rules) for _ in range(3))
    for ply in range(moves.shape[1]):
        earlier, current, ends = current, after(rules, current, moves[:, ply].copy()), lengths - 1
        last[ends == ply], before[ends == ply] = current[ends == ply], earlier[ends == ply]
    return last, before, lengths


def _endings(batch: Batch) -> NDArray[np.int8]:
    """Each game's result on the board. Refuses illegal moves, and positions that are over."""
    rules, are_games = batch.source.rules, batch.source.wanted == "games"
    last, before, lengths = _replay(rules, batch.codes)
    state = states(rules, last)
    was_over = states(rules, before) | states(rules, before[:, ::-1].copy())
    wrong = (stone_counts(last) != lengths) | (was_over != ONGOING)
    for row in np.flatnonzero(wrong if are_games else wrong | (state != ONGOING)).tolist():
        if batch.source.has_boards:
            raise batch.error(row, "this board is finished, so there is nothing left to play")
        try:
            position_after(rules, batch.moves(row))
        except InputError as error:
            raise batch.error(row, error) from error
    results = np.select([state == LOST, state == ONGOING], [lengths % 2 * 2 - 1, UNFINISHED])
    return results.astype(np.int8)


def _wrong_score(batches: list[Batch]) -> InputError | None:
    """Solves a sample. Scores are exact as Pons's are, unless all are 1, 0 or -1."""
    source, scored = batches[0].source, [batch for batch in batches if batch.stated]
    if not scored:
        return None
    rules, batch = source.rules, scored[0]
    if not solves_positions(rules):
        source.left_out["the scores"] = None
        return None
    scores = stated_scores(batch)
    rows = np.flatnonzero(~np.isnan(scores))[:SCORES_SOLVED]
    solver = quick_solver(rules)
    true = solver.scores(batch.positions()[rows], exact=bool((np.abs(scores) > 1).any()))
    if np.isnan(true).any():
        source.left_out["the scores that are too hard to check"] = None
    for row, score in zip(rows, true, strict=True):
        if abs(scores[row] - score) > 0:
            return contradiction(batch, row, f"a score of {score:.0f}")
    return None


def stated_scores(batch: Batch) -> NDArray[np.float32]:
    """NaN where there is none."""
    texts = [text.replace("\N{MINUS SIGN}", "-") for text in batch.stated]
    for row, text in enumerate(texts):
        if not re.fullmatch(r"[-+]?\d+(\.0+)?|", text):
            raise batch.error(row, f"{text[:20]!r} is no exact score. {choose('no-results')}")
    return np.array([text or "nan" for text in texts], np.float32)


def contradiction(batch: Batch, row: int, truth: str) -> InputError:
    cause = f"it states {batch.stated[row][:20]!r}, but the moves give {truth}"
    return batch.error(row, f"{cause}. {choose('no-results')}")


def _settle_results(batches: list[Batch], endings: list[NDArray[np.int8]]) -> None:
    """Puts each game's result in place of its label. Finished games show what labels mean."""
    source = batches[0].source
    examples: dict[tuple[str, int], tuple[Batch, int]] = {}
    for batch, ending in zip(batches, endings, strict=True):
        for row, (label, end) in enumerate(zip(batch.stated, ending.tolist(), strict=False)):
            examples.setdefault((label, end), (batch, row))
    finished = {label for label, end in examples if end != UNFINISHED}
    meanings = meanings_of({label for label, _ in examples}, finished, source.words.get("results"))

    def faults(meaning: dict[str, int]) -> list[tuple[str, int]]:
        over = (key for key in examples if key[1] != UNFINISHED)
        return [key for key in over if meaning.get(key[0], UNFINISHED) not in (UNFINISHED, key[1])]

    if not (fits := [meaning for meaning in meanings if not faults(meaning)]):
        key = faults(min(meanings, key=lambda meaning: len(faults(meaning))))[0]
        truth = ["a draw", "a win for the first player", "a win for the second player"][key[1]]
        raise contradiction(*examples[key], truth)
    for (label, end), (batch, row) in examples.items():
        said = {meaning.get(label) for meaning in fits}
        if end == UNFINISHED and (len(said) > 1 or None in said):
            cause = f"the game is not over, and the file does not show whose win {label[:20]!r} is"
            raise batch.error(row, f"{cause}. {choose('results=FIRST/SECOND/DRAW', 'no-results')}")
        if None in said:
            source.left_out["results that name no side"] = None
    for at, (batch, ending) in enumerate(zip(batches, endings, strict=True)):
        for row in np.flatnonzero(ending == UNFINISHED).tolist() if batch.stated else ():
            ending[row] = fits[0][batch.stated[row]]
        batches[at] = batch._replace(stated=list(map(sys.intern, map(str, ending.tolist()))))
