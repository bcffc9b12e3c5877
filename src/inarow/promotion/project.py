"""What `inarow promote` can do to a project's champions."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from inarow.game.rules import Rules, name_of, rules_of
from inarow.network.model import CARD, CHAMPION, Card, read_card
from inarow.promotion import history
from inarow.promotion.candidate import read_model_files
from inarow.promotion.evidence import EVIDENCE, Evidence, read_evidence
from inarow.promotion.gate import judge, standing
from inarow.promotion.throne import Throne
from inarow.settings.schema import PromotionSettings
from inarow.support.errors import InputError
from inarow.tracking.champion import MirrorError, mirror_champion


class Champions:
    def __init__(self, project: Path, settings: PromotionSettings, dry_run: bool = False) -> None:
        self._project, self._settings, self._dry_run = project, settings, dry_run

    def promote(self, model: Path, new_line: bool = False, board: str | None = None) -> Evidence:
        files = read_model_files(model)
        card = Card.model_validate_json(files[CARD])
        if board and card.game != board:
            raise InputError(f"the model in {model} plays {card.game}, not {board}")
        rules = rules_of(card.game)
        throne = Throne(self._project, name_of(rules))
        with throne.held():
            if (earlier := throne.unfinished()) and earlier.candidate == card.sha256:
                return self._finish(throne, earlier)
            return self._challenge(rules, throne, files, None if new_line else throne.champion())

    def roll_back(self, rules: Rules) -> Evidence:
        """Restores the champion that the present one first replaced."""
        board = name_of(rules)
        throne = Throne(self._project, board)
        with throne.held():
            if (earlier := throne.unfinished()) and earlier.champion and not earlier.contest:
                return self._finish(throne, earlier)  # rather than go back twice
            folder = throne.champion()
            champion, line = standing(folder) if folder else ("", {})
            if not (former := line.get(champion)):
                raise InputError(f"{board} has no earlier champion in this project")
            if throne.former(former).exists():
                files = read_model_files(throne.former(former))
            else:
                files = history.former_champion_files(self._project, board, former)
            return self._challenge(rules, throne, files, folder)

    def check(self, revision: str) -> Iterator[Evidence]:
        """Judges each champion that a commit proposes. Nothing else of that commit is read."""
        commit = history.commit_of(self._project, revision)
        for board in history.changed_boards(self._project, commit):
            if name_of(rules := rules_of(board)) != board:
                raise InputError(f"{CHAMPION}/{board} must be named {name_of(rules)}")
            throne = Throne(self._project, board)
            with throne.held():
                draft = throne.draft(history.champion_files(self._project, commit, board))
                claimed = read_evidence(draft)
                found = judge(rules, draft, throne.champion(), self._settings)
            if found.passed and not _is_true(claimed, found):
                found.passed = False
                found.reason = f"its {EVIDENCE} is not of a promotion over this branch's champion"
            yield found

    def mirror(self) -> Iterator[tuple[str, str]]:
        """Yields each board, and the version that has MLflow's `champion` alias."""
        for card in sorted((self._project / CHAMPION).glob(f"*/{CARD}")):
            with Throne(self._project, card.parent.name).held():
                read_model_files(card.parent)  # these two refuse a damaged champion
                standing(card.parent)
                yield read_card(card.parent).game, mirror_champion(card.parent / EVIDENCE)

    def _challenge(
        self, rules: Rules, throne: Throne, files: Mapping[str, bytes], champion: Path | None
    ) -> Evidence:
        evidence = judge(rules, throne.draft(files), champion, self._settings)
        if not evidence.passed or self._dry_run:
            return evidence
        throne.install_draft(evidence)
        return self._finish(throne, evidence)

    def _finish(self, throne: Throne, evidence: Evidence) -> Evidence:
        if self._dry_run:
            return evidence
        try:
            mirror_champion(throne.folder / EVIDENCE)
        except MirrorError as error:
            print(f"warning: {error}. Run `inarow promote --mirror` later.", file=sys.stderr)
        throne.finish()
        return evidence


def _is_true(claimed: Evidence, found: Evidence) -> bool:
    """Once merged, the line says who needs only the floors, so it may gain nobody else."""
    is_of_the_model = claimed.candidate == found.candidate and found.candidate in claimed.line
    return is_of_the_model and claimed.line.items() <= found.line.items()
