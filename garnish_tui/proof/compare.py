"""Holding one gate's four runs against each other."""

from collections.abc import Sequence
from typing import NamedTuple

from garnish_tui.base.text import counted, listed
from garnish_tui.gates.runners.known import output_caution
from garnish_tui.process.output import was_clipped
from garnish_tui.proof.outcome import GateOutcome, not_passing


class Doubt(NamedTuple):
    """What one gate adds to a finding."""

    words: str
    tests: Sequence[str] = ()
    rests_on_one_test: bool = False


class FourRuns(NamedTuple):
    base: GateOutcome
    new_tests: GateOutcome
    old_tests: GateOutcome
    change: GateOutcome
    added: Sequence[str]  # The protected files that the base lacks.

    @property
    def runs_at_base(self) -> bool:
        return not self.base.lacks_what_gate_names(self.added)

    @property
    def turned_green(self) -> bool:
        """A gate that could not run on the old code is no evidence."""
        before = self.new_tests
        return before.run.verdict.status == "fail" and not before.lacks_what_gate_names(())

    @property
    def has_tests_in_code(self) -> bool:
        """Whether tests came with the code itself, as Rust's unit tests and doctests do."""
        before, now = self.new_tests.counts, self.change.counts
        return bool(self.new_tests.passed and before and now and now.passed > before.passed)

    def old_tests_fail(self) -> Doubt | None:
        base, old, name = self.base, self.old_tests, self.base.run.gate
        if not self.runs_at_base and old.lacks_what_gate_names(self.added):
            return None
        lost = not_passing(base.named("passed", "failed"), old.tests or {})
        if failing := list(dict.fromkeys([*lost, *([] if old.passed else old.named("failed"))])):
            verb = "does" if len(failing) == 1 else "do"
            words = f"{name}: {counted(len(failing), 'old test')} {verb} not pass on the new code"
            return Doubt(f"{words}: {listed(failing)}", failing, len(failing) == 1)
        was, now = base.counts, old.counts
        if not old.passed:
            words = f"{name} fails with its old tests and settings: {old.run.verdict.summary}"
            return Doubt(words, rests_on_one_test=now is None or now.failed == 1)
        if was and now and now.failed > (was.failed if base.passed else 0):
            words = f"{name} passes, but reports {counted(now.failed, 'failed test')}"
            return Doubt(words, rests_on_one_test=now.failed == 1)
        if was and now and now.skipped > was.skipped and now.passed < was.passed + was.failed:
            skipped = now.skipped - was.skipped
            words = f"the new code makes {name} skip {counted(skipped, 'old test')}"
            return Doubt(words, rests_on_one_test=skipped == 1)
        return self._old_tests_cut_short()

    def _old_tests_cut_short(self) -> Doubt | None:
        """Without a report, only the output shows that the code stopped its own tests."""
        base, old, name = self.base, self.old_tests, self.base.run.gate
        was, now = base.counts, old.counts
        if old.tests or not self.runs_at_base or was_clipped(old.run.verdict.output):
            return None
        if was and now and was.exact and now.exact:
            if (ran := sum(now[:3])) < (before := sum(was[:3])):
                return Doubt(f"on the new code, {name} runs only {ran:,} of {before:,} old tests")
            # The output of a failed run may be clipped, but then its counts are not exact.
            if files := sorted(old.files_without_tests - base.files_without_tests):
                return Doubt(f"on the new code, {name} runs no test in {listed(files)}")
        if was is None and now is None and not base.passed:
            if caution := output_caution(old.run.verdict.output):
                return Doubt(f"{name} ran its old tests on the new code: {caution}")
            if old.pass_lines < base.pass_lines:
                passes = counted(old.pass_lines, "passing check")
                return Doubt(f"{name} prints {passes}, against {base.pass_lines:,} before")
        return None

    def fewer_tests(self) -> Doubt | None:
        now, name = self.change.counts, self.change.run.gate
        earlier = [
            each for each in (self.base, self.new_tests) if each.counts and any(each.counts[:3])
        ]
        lost_report = self.change.tests is None and any(each.tests for each in earlier)
        if lost_report or (now.passed == 0 if now else bool(earlier)):
            return Doubt(f"{name} passes, but no test ran")
        was, red = self.base.counts, self.new_tests.counts
        if was and red and now and red.failed > was.failed:
            if now.failed > was.failed:
                return Doubt(f"{name} passes, but reports {counted(now.failed, 'failed test')}")
            if now.skipped > red.skipped and now.passed <= red.passed:
                return Doubt(f"{name} passes only because the tests that failed are now skipped")
        if not (was and now and now.passed < was.passed):
            return None
        gone = not_passing(self.base.named("passed"), self.change.tests or {})
        words = f"{name} passes {counted(now.passed, 'test')}, against {was.passed:,} before"
        may_be_flaky = was.passed - now.passed == 1 and sum(now[:3]) >= sum(was[:3])
        return Doubt(f"{words}; missing: {listed(gone)}" if gone else words, gone, may_be_flaky)

    def story(self) -> str:
        before, now = self.new_tests, self.change
        if not self.turned_green:
            lead = "green before, green now" if before.passed else "could not run before, green now"
            if before.passed and self.runs_at_base and not self.base.passed:
                return "red before, but the changed tests alone turn it green"
            return f"{lead}: {counted(now.counts.passed, 'test')}" if now.counts else lead
        tally = ""
        if before.counts and before.counts.exact and now.counts and now.counts.passed:
            held = min(before.counts.passed, now.counts.passed)
            tally = f": {counted(now.counts.passed - held, 'test')} turned, {held:,} held"
        unrun = "" if self.runs_at_base else " (it cannot run at the base)"
        return f"red before, green now{tally}{unrun}"
