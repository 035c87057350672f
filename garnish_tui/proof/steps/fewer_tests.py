"""Fewer tests pass than at the base, an old one is skipped, or none runs."""

from collections.abc import Iterator
from functools import partial

from garnish_tui.base.text import counted, listed
from garnish_tui.board.proof_record import Finding
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, FourRuns
from garnish_tui.proof.outcome import Doubt, GateOutcome, not_passing


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    firsts = [(gate.change, partial(_doubt, gate)) for gate in change.runs or ()]
    if doubts := bench.confirm(change.crossing.change, change.suite, firsts):
        yield change.doubted("fewer-tests", doubts)


def _doubt(gate: FourRuns, new: GateOutcome) -> Doubt | None:
    name = new.run.gate
    if _no_test_ran(gate, new):
        return Doubt(f"{name} passes, but no test ran")
    if new.shortfall and not (gate.base.passed and gate.base.shortfall):
        return Doubt(f"{name} passes, but {new.shortfall}")
    was, red, now = gate.base.counts, gate.new_tests.counts, new.counts
    if was is None or now is None:
        return None
    if red and red.failed > was.failed:
        if now.failed > was.failed:
            return Doubt(f"{name} passes, but reports {counted(now.failed, 'failed test')}")
        if now.skipped > red.skipped and now.passed <= red.passed:
            return Doubt(f"{name} passes only because the tests that failed are now skipped")
    if now.passed >= was.passed:
        return _newly_skipped(gate.base, new)
    gone = not_passing(gate.base.named("passed"), new.tests or {})
    words = f"{name} passes {counted(now.passed, 'test')}, against {was.passed:,} before"
    may_be_flaky = was.passed - now.passed == 1 and now.total >= was.total
    return Doubt(words, gone, may_be_flaky, printed=f"; missing: {listed(gone)}" if gone else "")


def _newly_skipped(base: GateOutcome, new: GateOutcome) -> Doubt | None:
    """New tests can make up the count. A name that is gone may be a rename, but a skip is none."""
    if not (skipped := sorted({*base.named("passed")} & {*new.named("skipped")})):
        return None
    words = f"{new.run.gate} passes, but skips {counted(len(skipped), 'test')} that passed before"
    return Doubt(words, skipped, len(skipped) == 1, printed=f": {listed(skipped)}")


def _no_test_ran(gate: FourRuns, new: GateOutcome) -> bool:
    """A report or a count that the old code gave must not go missing."""
    earlier = [each for each in (gate.base, gate.new_tests) if each.counts and each.counts.total]
    if new.tests is None and any(each.tests for each in earlier):
        return True
    if new.counts:
        return new.counts.passed == 0
    is_quiet_when_green = gate.base.passed and gate.base.counts is None
    return bool(earlier) and not is_quiet_when_green
