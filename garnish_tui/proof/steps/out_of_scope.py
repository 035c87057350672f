"""A changed file is outside the quest's scope."""

from collections.abc import Iterator

from garnish_tui.base.path_patterns import path_patterns
from garnish_tui.base.text import counted, listed
from garnish_tui.board.proof_record import Finding
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, finding
from quests_store.triage import scope_of


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    patterns = scope_of(change.suite.quest)
    if not patterns:
        return
    scope = path_patterns([each.removeprefix("./") for each in patterns], "the quest's scope")

    def is_inside(path: str) -> bool:
        """A scope may start at the top, or at the project's folder."""
        in_project = path.removeprefix(f"{change.suite.subfolder}/")
        return scope.match_file(path) or scope.match_file(in_project)

    if outside := [path for path in change.paths if not is_inside(path)]:
        words = f"{counted(len(outside), 'changed file')} outside the scope: {listed(outside)}."
        yield finding("out-of-scope", words, outside, about=change.versions(outside))
