"""Noticing that a done quest's gates pass only because the tests that it turned green are gone.

Names of tests play no part, so a test may be renamed or moved, and any runner will do.
"""

from collections.abc import Sequence

from garnish_tui.attempts.diff import ChangedFile, diff_trees
from garnish_tui.attempts.receipt_code import Span
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.verdict import Verdict
from garnish_tui.git.history import NOBODY, apply_difference, make_commit, tree_of
from garnish_tui.proof.bench import Bench, Suite
from garnish_tui.proof.crossing import cross, with_entries
from garnish_tui.proof.protected import Protection
from quests_store.grades import TURNED_GREEN
from quests_store.model import Receipt

_TESTS_GONE = "it passes without the quest's code: the tests that proved the quest are gone"
_CHANGE_GONE = "it passes, but the quest's whole change was taken out"


def lost_tests(
    bench: Bench, suite: Suite, receipt: Receipt, landed: Span, tip: str, protection: Protection
) -> list[Run]:
    """A failed run for each gate that passes at ``tip``, but no longer vouches for the quest."""
    top, base, commit = landed
    turned = {g.check for g in receipt.gates if g.story.startswith(TURNED_GREEN)}
    if not turned:  # Its tests may be in the same files as its code.
        checks = {gate.check for gate in suite.gates}
        return _failed(suite, checks, _CHANGE_GONE) if _is_gone(landed, tip) else []
    crossing = cross(top, base, commit, protection)
    later = diff_trees(top, commit, tip, renames=False).files
    if not (edited := _edited_tests(crossing.protected, later, protection)):
        return []
    tree, _, conflicts = apply_difference(top, commit, crossing.new_tests, tip)
    without = make_commit(top, tree, [tip], "Without the quest's code", NOBODY)
    if conflicts:  # Later work has rewritten its lines, so those files go back as a whole.
        files = diff_trees(top, base, without, renames=False).files
        without = with_entries(
            top, tip, without, _earlier([f for f in files if f.path in conflicts])
        )
    stage = f"checking the tests of {suite.quest.id}"
    if tree_of(top, without) == tree_of(top, tip):
        # Its code is gone already. Its own tests tell whether other code does that job now.
        restored = with_entries(top, tip, tip, _earlier(edited))
        restored = cross(top, tip, restored, protection).new_tests  # A file may hold code too.
        runs = bench.run_old(restored, suite, set_up_for=tip, stage=stage)
        lost = {run.check for run in runs if run.verdict.status == "fail"}
    else:
        runs = bench.run_old(without, suite, set_up_for=tip, stage=stage)
        lost = {run.check for run in runs if run.verdict.status == "pass"}
    return _failed(suite, lost & turned, _TESTS_GONE)


def _is_gone(landed: Span, tip: str) -> bool:
    top, base, commit = landed
    if tree_of(top, base) == tree_of(top, commit):
        return False
    return apply_difference(top, commit, base, tip) == (tree_of(top, tip), True, [])


def _edited_tests(
    own: Sequence[ChangedFile], later: Sequence[ChangedFile], protection: Protection
) -> list[ChangedFile]:
    """A quest that wrote no tests turned old ones green, and those may be in any protected file."""
    if paths := {file.path for file in own}:
        return [file for file in later if file.path in paths]
    return [file for file in later if file.removed and protection.covers(file.path)]


def _earlier(files: Sequence[ChangedFile]) -> list[tuple[str, str, str]]:
    return [(file.old_mode, file.old_blob, file.path) for file in files]


def _failed(suite: Suite, checks: set[str], summary: str) -> list[Run]:
    verdict = Verdict("fail", summary)
    return [Run(gate.name, gate.check, verdict, "") for gate in suite.gates if gate.check in checks]
