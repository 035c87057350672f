"""The six findings: reasons why a pass may prove nothing."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256

from pathspec import GitIgnoreSpec

from garnish_tui.base.text import counted, listed
from garnish_tui.board.proof_record import Finding, plan_of
from garnish_tui.proof.compare import Doubt, FourRuns
from garnish_tui.proof.crossing import Crossing
from quests_store.model import Quest
from quests_store.triage import scope_of

KEPT_TESTS = 20

Versions = Callable[[Sequence[str]], object]  # The content of these files in the workspace.


def findings_in_change(
    quest: Quest, crossing: Crossing, folder: str, versions: Versions
) -> Iterator[Finding]:
    """Those that need no run. A scope may start at the top, or at the project's folder."""
    if not crossing.files:
        yield _finding("no-change", "The change is empty.", [], "")
    if patterns := scope_of(quest):
        scope = GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)
        paths = (file.path for file in crossing.files)
        if outside := [
            p for p in paths if not any(map(scope.match_file, {p, p.removeprefix(f"{folder}/")}))
        ]:
            words = f"{counted(len(outside), 'changed file')} outside the scope: {listed(outside)}."
            yield _finding("out-of-scope", words, outside, versions(outside))


def plan_finding(quest: Quest, approved_plan: Sequence[str] | None) -> Iterator[Finding]:
    plan = plan_of(quest)
    if approved_plan is not None and list(approved_plan) != plan:
        parts = {"title": slice(0, 1), "objective": slice(1, 2), "plan": slice(2, None)}
        changed = [name for name, part in parts.items() if list(approved_plan[part]) != plan[part]]
        words = f"An agent changed the {' and the '.join(changed)} after approval."
        yield _finding("plan-changed", words, [], plan)


def findings_in_runs(
    quest: Quest, crossing: Crossing, gates: Sequence[FourRuns], versions: Versions
) -> Iterator[Finding]:
    changed = [file.path for file in crossing.files]
    if quest.extra.get("refactor") is not True and not any(gate.turned_green for gate in gates):
        yield _finding("nothing-turned-green", _why_no_evidence(gates), changed, versions(changed))
    # An edit or a deletion is the likelier cause, so it is named first.
    suspects = [f.path for f in sorted(crossing.protected, key=lambda file: file.status == "added")]
    for kind, judge in (
        ("old-tests-fail", FourRuns.old_tests_fail),
        ("fewer-tests", FourRuns.fewer_tests),
    ):
        found = {gate.change.run.gate: doubt for gate in gates if (doubt := judge(gate))}
        if found:
            yield _from_doubts(kind, found, suspects or changed, versions)


def _why_no_evidence(gates: Sequence[FourRuns]) -> str:
    if not gates:
        return "No gate runs on the code, so none shows that the change does anything."
    if any(not gate.base.passed and gate.new_tests.passed and gate.runs_at_base for gate in gates):
        return "The gates pass on the old code too, once it has the new tests and settings."
    if any(gate.has_tests_in_code for gate in gates):
        return (
            "The new tests are not in protected files, so they cannot be run on the old code. "
            "Put one in a test file of its own."
        )
    if all(gate.new_tests.passed for gate in gates):
        return "Every gate passes without the change, so none shows that it does anything."
    return "No gate fails on the old code: those that do not pass there could not run."


def _from_doubts(
    kind: str, doubts: dict[str, Doubt], paths: list[str], versions: Versions
) -> Finding:
    tests = sorted({test for doubt in doubts.values() for test in doubt.tests})
    words = "; ".join(doubt.words for doubt in doubts.values()).rstrip(".")
    finding = _finding(kind, f"{words}.", paths, (versions(paths), [*doubts], tests))
    return finding._replace(tests=tests[:KEPT_TESTS])


def _finding(kind: str, summary: str, paths: Sequence[str], about: object) -> Finding:
    digest = sha256(ascii((paths, about)).encode()).hexdigest()[:8]
    return Finding(f"{kind}-{digest}", kind, summary, paths)
