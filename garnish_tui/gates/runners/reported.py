"""Running a check so that whatever runners it starts report each test."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.gates.check import Check, CheckContext, run_check
from garnish_tui.gates.runners.junit import read_junit
from garnish_tui.gates.runners.known import RUNNERS, counts_caution, has_unreported_runs
from garnish_tui.gates.runners.runner import BadReport, Counts, Report, Request, Runner, check_count
from garnish_tui.gates.verdict import Verdict

_WORST_FIRST = ("failed", "unloaded", "skipped", "passed")
_OWN_REPORT = "report.xml"


def run_reported(
    check: Check, context: CheckContext, seconds: float, only: Sequence[str] | None = None
) -> tuple[Verdict, Report | None]:
    """The report sums up all that were written, with failures first. None if none was."""
    folder = context.folder.resolve()
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        whole = Request(Path(scratch).resolve(), top, folder, os.environ, only, check.describe())
        variables = {**context.environment, "GARNISH_REPORT": str(whole.reports / _OWN_REPORT)}
        # A runner changes this for its tests, so that the runners which they start do not report.
        variables["GARNISH_RUN"] = whole.reports.name
        for runner in RUNNERS:
            for ask in (runner.uncached, runner.prepare):
                variables |= ask(_request(runner, whole, variables))
        policy = context.policy and context.policy.writing(whole.reports)
        verdict = run_check(check, replace(context, environment=variables, policy=policy), seconds)
        try:
            report = _read(whole, variables, verdict.output)
        except BadReport as error:
            return replace(verdict, status="error", summary=str(error), caution=""), None
    return _with_caution(verdict, report), report


def _request(runner: Runner, whole: Request, variables: dict[str, str]) -> Request:
    reports = whole.reports / runner.name
    if not reports.exists():
        reports.mkdir(parents=True)
    return whole._replace(reports=reports, environment={**whole.environment, **variables})


def _read(whole: Request, variables: dict[str, str], output: str) -> Report | None:
    reports = [
        report
        for runner in RUNNERS
        for report in runner.read(_request(runner, whole, variables), output)
    ]
    path = whole.reports / _OWN_REPORT
    if own := read_junit(path.rglob("*.xml") if path.is_dir() else [path], whole):
        reports = [*own, *_not_repeated(reports, own)]
    if not reports:
        return None
    cases = [case for report in reports for case in report.cases]
    cases.sort(key=lambda case: _WORST_FIRST.index(case.outcome))
    check_count(len(cases))
    picked = all(report.picked for report in reports) and not has_unreported_runs(output)
    return Report(cases, any(report.stopped for report in reports), picked)


def _not_repeated(reports: Iterable[Report], own: Sequence[Report]) -> Iterator[Report]:
    """A runner that also writes to ``$GARNISH_REPORT`` counts once. Only its names' ends agree."""
    ends = {_last_word(case.name) for report in own for case in report.cases}
    for report in reports:
        is_repeated = all(_last_word(case.name) in ends for case in report.cases)
        yield report._replace(cases=()) if is_repeated else report


def _last_word(name: str) -> str:
    return re.split(r"[\s.:/]", name)[-1]


def _with_caution(verdict: Verdict, report: Report | None) -> Verdict:
    """A report also shows what a quiet runner does not print."""
    if verdict.status != "pass" or report is None:
        return verdict
    if report.stopped:
        return replace(verdict, caution="it passed, but its tests stopped before their end")
    if verdict.caution or has_unreported_runs(verdict.output) or verdict.expected != "exit 0":
        return verdict
    outcomes = Counter(case.outcome for case in report.cases)
    failed = outcomes["failed"] + outcomes["unloaded"]
    counts = Counts(outcomes["passed"], failed, outcomes["skipped"])
    return replace(verdict, caution=counts_caution(counts))
