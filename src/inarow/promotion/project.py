"""What `inarow promote` can do to a project's champions."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from inarow.game.rules import Rules, name_of, rules_of
from inarow.network.model import CARD, CHAMPION, Card, read_card
from inarow.promotion.candidate import read_model_files
from inarow.promotion.evidence import EVIDENCE, Evidence, read_evidence
from inarow.promotion.gate import judge, standing
from inarow.promotion.store import (
    ChampionStore,
    champion_files,
    changed_boards,
    commit_of,
    former_champion_files,
)
from inarow.settings.schema import PromotionSettings
from inarow.support.errors import InputError
from inarow.support.jobs import Runner, run_in_threads
from inarow.tracking.registry import mirror_champion
from inarow.tracking.store import TrackingError


class Champions:
    def __init__(
        self,
        project: Path,
        settings: PromotionSettings,
        dry_run: bool = False,
        runner: Runner = run_in_threads,
    ) -> None:
        self._project, self._settings, self._dry_run = project, settings, dry_run
        self._runner = runner

    def promote(self, model: Path, new_line: bool = False, board: str | None = None) -> Evidence:
        files = read_model_files(model)
        card = Card.model_validate_json(files[CARD])
        if board and card.game != board:
            raise InputError(f"the model in {model} plays {card.game}, not {board}")
        rules = rules_of(card.game)
        store = ChampionStore(self._project, name_of(rules))
        with store.locked():
            if (earlier := store.unfinished()) and earlier.candidate == card.sha256:
                return self._finish(store, earlier)
            return self._challenge(rules, store, files, None if new_line else store.champion())

    def roll_back(self, rules: Rules) -> Evidence:
        """Restores the champion that the present one first replaced."""
        board = name_of(rules)
        store = ChampionStore(self._project, board)
        with store.locked():
            if (earlier := store.unfinished()) and earlier.champion and not earlier.contest:
                return self._finish(store, earlier)  # rather than go back twice
            folder = store.champion()
            champion, line = standing(folder) if folder else ("", {})
            if not (former := line.get(champion)):
                raise InputError(f"{board} has no earlier champion in this project")
            if store.former(former).exists():
                files = read_model_files(store.former(former))
            else:
                files = former_champion_files(self._project, board, former)
            return self._challenge(rules, store, files, folder)

    def check(self, revision: str) -> Iterator[Evidence]:
        """Judges each champion that a commit proposes. Nothing else of that commit is read."""
        commit = commit_of(self._project, revision)
        for board in changed_boards(self._project, commit):
            if name_of(rules := rules_of(board)) != board:
                raise InputError(f"{CHAMPION}/{board} must be named {name_of(rules)}")
            store = ChampionStore(self._project, board)
            with store.locked():
                draft = store.draft(champion_files(self._project, commit, board))
                claimed = read_evidence(draft)
                found = judge(rules, draft, store.champion(), self._settings, self._runner)
            if found.passed and not _is_true(claimed, found):
                found.passed = False
                found.reason = f"its {EVIDENCE} is not of a promotion over this branch's champion"
            yield found

    def mirror(self) -> Iterator[tuple[str, str]]:
        """Yields each board, and the version that has MLflow's `champion` alias."""
        for card in sorted((self._project / CHAMPION).glob(f"*/{CARD}")):
            with ChampionStore(self._project, card.parent.name).locked():
                read_model_files(card.parent)  # these two refuse a damaged champion
                standing(card.parent)
                yield read_card(card.parent).game, mirror_champion(card.parent / EVIDENCE)

    def _challenge(
        self, rules: Rules, store: ChampionStore, files: Mapping[str, bytes], champion: Path | None
    ) -> Evidence:
        evidence = judge(rules, store.draft(files), champion, self._settings, self._runner)
        if not evidence.passed or self._dry_run:
            return evidence
        store.install_draft(evidence)
        return self._finish(store, evidence)

    def _finish(self, store: ChampionStore, evidence: Evidence) -> Evidence:
        if self._dry_run:
            return evidence
        try:
            mirror_champion(store.folder / EVIDENCE)
        except TrackingError as error:
            print(f"warning: {error}. Run `inarow promote --mirror` later.", file=sys.stderr)
        store.finish()
        return evidence


def _is_true(claimed: Evidence, found: Evidence) -> bool:
    """Once merged, the line says who needs only the floors, so it may gain nobody else."""
    is_of_the_model = claimed.candidate == found.candidate and found.candidate in claimed.line
    return is_of_the_model and claimed.line.items() <= found.line.items()
