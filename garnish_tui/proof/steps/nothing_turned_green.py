"""No gate fails on the old code, so none shows that the change does anything."""

from collections.abc import Iterator, Sequence

from garnish_tui.board.proof_record import Finding
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, FourRuns, finding
from quests_store.triage import claims_behaviour


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    if change.runs is None or not claims_behaviour(change.suite.quest):
        return
    if not any(gate.turned_green for gate in change.runs):
        about = change.versions(change.paths)
        yield finding("nothing-turned-green", _why(change.runs), change.paths, about=about)


def _why(gates: Sequence[FourRuns]) -> str:
    if not gates:
        return "No gate runs on the code, so none shows that the change does anything."
    if any(gate.turned_by_tests_alone for gate in gates):
        return "The gates pass on the old code too, once it has the new tests and settings."
    if any(map(_has_tests_in_code, gates)):
        return (
            "The new tests are not in protected files, so they cannot be run on the old code. "
            "Put one in a test file of its own."
        )
    if all(gate.new_tests.passed for gate in gates):
        return "Every gate passes without the change, so none shows that it does anything."
    return (
        "No gate fails on the old code: those that do not pass there could not run, "
        "were killed, or did not fail in the same way twice."
    )


def _has_tests_in_code(gate: FourRuns) -> bool:
    """Whether tests came with the code itself, as Rust's unit tests and doctests do."""
    before = gate.new_tests.counts
    now = gate.change.counts
    return bool(gate.new_tests.passed and before and now and now.passed > before.passed)
