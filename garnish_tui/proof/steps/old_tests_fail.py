"""The new code fails the old tests, so its pass rests on changed tests or settings."""

from collections.abc import Iterator
from functools import partial

from garnish_tui.base.text import counted, listed
from garnish_tui.board.proof_record import Finding
from garnish_tui.gates.runners.known import output_caution
from garnish_tui.process.output import was_clipped
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, FourRuns
from garnish_tui.proof.outcome import Doubt, GateOutcome, not_passing


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    firsts = [(gate.old_tests, partial(_doubt, gate)) for gate in change.runs or ()]
    if doubts := bench.confirm(change.crossing.old_tests, change.suite, firsts):
        yield change.doubted("old-tests-fail", doubts)


def _doubt(gate: FourRuns, old: GateOutcome) -> Doubt | None:
    if not gate.runs_at_base and old.lacks_what_gate_names(gate.added):
        return None
    doubt = _failing_tests(gate.base, old) or _worse_result(gate.base, old)
    return doubt or (_cut_short(gate.base, old) if gate.runs_at_base else None)


def _failing_tests(base: GateOutcome, old: GateOutcome) -> Doubt | None:
    failing = not_passing(base.named("passed", "failed"), old.tests or {})
    if not old.passed:
        failing = list(dict.fromkeys([*failing, *old.named("failed")]))
    if not failing:
        return None
    verb = "does" if len(failing) == 1 else "do"
    words = f"{old.run.gate}: {counted(len(failing), 'old test')} {verb} not pass on the new code"
    if old.shortfall:
        words += f" ({old.shortfall})"
    return Doubt(words, failing, len(failing) == 1, printed=f": {listed(failing)}")


def _worse_result(base: GateOutcome, old: GateOutcome) -> Doubt | None:
    name = old.run.gate
    was, now = base.counts, old.counts
    if not old.passed:
        words = f"{name} fails with its old tests and settings"
        if old.shortfall:
            words += f" ({old.shortfall})"
        printed = f": {old.run.verdict.summary}"
        return Doubt(words, rests_on_one_test=now is None or now.failed == 1, printed=printed)
    if was is None or now is None:
        return None
    if now.failed > (was.failed if base.passed else 0):
        words = f"{name} passes, but reports {counted(now.failed, 'failed test')}"
        return Doubt(words, rests_on_one_test=now.failed == 1)
    if now.skipped > was.skipped and now.passed < was.passed + was.failed:
        skipped = now.skipped - was.skipped
        words = f"the new code makes {name} skip {counted(skipped, 'old test')}"
        return Doubt(words, rests_on_one_test=skipped == 1)
    return None


def _cut_short(base: GateOutcome, old: GateOutcome) -> Doubt | None:
    """Without a report, only the output shows that the code stopped its own tests."""
    if old.tests or was_clipped(old.run.verdict.output):
        return None
    name = old.run.gate
    was, now = base.counts, old.counts
    if was and now and was.exact and now.exact and now.total < was.total:
        ran = f"{now.total:,} of {was.total:,} old tests"
        return Doubt(f"on the new code, {name} runs only {ran}")
    if was is None and now is None and not base.passed:
        if caution := output_caution(old.run.verdict.output):
            return Doubt(
                f"{name} ran its old tests on the new code, with a doubtful pass",
                printed=f": {caution}",
            )
        if old.pass_lines < base.pass_lines:
            passes = counted(old.pass_lines, "passing check")
            return Doubt(f"{name} prints {passes}, against {base.pass_lines:,} before")
    return None
