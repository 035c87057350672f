"""Running the gates of done quests on their target as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts import receipt_code, setup
from garnish_tui.attempts.receipt_code import Span
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.base.text import counted
from garnish_tui.board import trust
from garnish_tui.board.attempt import current_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.receipt import receipt_digest, receipt_of
from garnish_tui.board.recheck_record import Recheck
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.judged_folder import FolderFinder
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import read_project_file
from garnish_tui.gates.outline import judges_files
from garnish_tui.git.checkouts import branch_of, checkout_of, common_folder, subfolder_of
from garnish_tui.git.folders import persons_repository
from garnish_tui.git.history import resolve
from garnish_tui.git.run import git_line
from garnish_tui.process.job import Job
from garnish_tui.proof.bench import Bench, Suite
from garnish_tui.proof.checkout import Origin
from garnish_tui.proof.examine import Subject
from garnish_tui.proof.lost_tests import lost_tests
from quests_store.model import Quest, Receipt
from quests_store.timestamps import timestamp

KEPT_COMMITS = 10


class Rechecked(NamedTuple):
    quest: Quest
    record: Recheck
    failures: Sequence[Run]


@dataclass
class Report:
    held: list[Rechecked] = field(default_factory=list)
    regressed: list[Rechecked] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # The reason, by the quest's id.
    errors: dict[str, str] = field(default_factory=dict)  # Likewise, where a run broke down.

    def describe(self) -> str:
        counts = {"regressed": self.regressed, "skipped": self.skipped, "not run": self.errors}
        rest = (f"{len(quests)} {word}" for word, quests in counts.items() if quests)
        return ", ".join([f"{counted(len(self.held), 'done quest')} passed", *rest]) + "."

    def to_json(self) -> dict[str, object]:
        details = {
            quest.id: {
                "gates": [*record.failing],
                "target": record.target,
                "commit": record.commit,
                "last_held": record.held,
                "commits": [*record.since],
            }
            for quest, record, _ in self.regressed
        }
        return {
            "regressed": [*details],
            "held": [each.quest.id for each in self.held],
            "skipped": self.skipped,
            "errors": self.errors,
            "regressions": details,
        }


class _Tip(NamedTuple):
    top: Path
    commit: str


class _Due(NamedTuple):
    suite: Suite
    target: str


class _Failures(NamedTuple):
    runs: Sequence[Run]
    is_hollow: bool = False


def recheck(board: Board, job: Job | None = None, *, trusting: bool = False) -> Report:
    """``trusting`` is a person's word that all these commands may run."""
    if trusting:
        board.person_only("trust commands")
    job = job or Job()
    report = Report()
    finder = FolderFinder(board)
    groups: dict[_Tip, list[_Due]] = {}
    for key, quest_id in _done_quests(board):
        try:
            tip, due = _plan(board, finder, key, trusting)
            groups.setdefault(tip, []).append(due)
        except EXPECTED as reason:
            report.skipped[quest_id] = str(reason)
    for tip, quests in groups.items():
        try:
            failures = _find_failures(board, tip, quests, job, trusting)
        except setup.UntrustedSetup as reason:
            report.skipped |= {due.suite.quest.id: str(reason) for due in quests}
        except EXPECTED as error:
            if job.cancel.is_set():
                raise
            report.errors |= {due.suite.quest.id: str(error) for due in quests}
        else:
            for due, failed in zip(quests, failures, strict=True):
                _conclude(board, tip, due, failed, report)
    return report


def _done_quests(board: Board) -> list[tuple[str, str]]:
    return [(row.key, row.id) for row in Catalog(board).read_all().with_status("done")]


def _plan(board: Board, finder: FolderFinder, key: str, trusting: bool) -> tuple[_Tip, _Due]:
    """A refusal says why the quest is skipped."""
    quest = board.load(key)
    receipt = receipt_of(quest)
    # A gate that was overridden never held, so it cannot regress.
    unmet = {g.check for g in receipt.gates if g.status != "pass"} if receipt else set()
    gates = [g for g in quest.gates if judges_files(g) and g.check not in unmet]
    if not gates or (receipt is None and quest.extra.get("override")):
        raise Refusal("no gate of it passed on the code")
    if current_attempt(board.home, key).is_unlanded and not _last_held(board, key, receipt):
        raise Refusal("it is not landed")
    folder = receipt_code.own_folder(board, finder, quest, receipt)
    if folder is None or (top := checkout_of(folder)) is None:
        raise Refusal("it is not in git" if folder else "its project's folder is not known")
    top = persons_repository(top)
    target, commit = _target(top, receipt)
    if trusting:
        run_gates.grant_trust(board, key, gates)
    if trust.trust_in(board.home, key).untrusted(gates):
        raise Refusal("its commands are not trusted")
    subfolder = receipt_code.subfolder_in(receipt) if receipt else subfolder_of(folder)
    return _Tip(top, commit), _Due(Suite(key, quest, gates, subfolder), target)


def _target(top: Path, receipt: Receipt | None) -> tuple[str, str]:
    """The receipt's target while that exists, then the project's, then the checkout's branch."""
    project = parse_project_file(read_project_file(top))
    for name in filter(None, (receipt.target if receipt else "", project.target, branch_of(top))):
        for prefix in ("refs/heads", "refs/remotes/origin"):
            if commit := resolve(top, f"{prefix}/{name}^{{commit}}"):
                return name, commit
    if not (head := resolve(top, "HEAD")):
        raise Refusal("its repository has no commit")
    return "HEAD", head


def _find_failures(
    board: Board, tip: _Tip, quests: Sequence[_Due], job: Job, trusting: bool
) -> list[_Failures]:
    """For each quest. A command that several share runs once."""
    project = parse_project_file(read_project_file(tip.top))
    if trusting:
        try:
            setup.require_trust(
                board.home, common_folder(tip.top), [project.setup, project.sandbox.line]
            )
        except setup.UntrustedSetup as untrusted:
            setup.grant_trust(board, untrusted)
    commands: dict[tuple[str, str], Suite] = {}
    for suite, _ in quests:
        for gate in suite.gates:
            commands.setdefault((suite.subfolder, gate.check.strip()), suite._replace(gates=[gate]))
    origin = Origin(tip.top, project, base=tip.commit, source=tip.top)
    stage = f"checking {quests[0].target} at {tip.commit[:7]}"
    with Bench(board, origin, tip.commit, job) as bench:
        runs = bench.run(tip.commit, *commands.values(), stage=stage)
        known = dict(zip(commands, runs, strict=True))
        return [_failures_of(bench, origin, due.suite, known) for due in quests]


def _failures_of(
    bench: Bench, origin: Origin, suite: Suite, runs: dict[tuple[str, str], Run]
) -> _Failures:
    own = (replace(runs[suite.subfolder, g.check.strip()], gate=g.name) for g in suite.gates)
    failed = [run for run in own if run.verdict.status != "pass"]
    top, tip, receipt = origin.repository, origin.base, receipt_of(suite.quest)
    if failed or not receipt:
        return _Failures(failed)
    base = receipt_code.commit_with_id(top, receipt.base)
    if not (base and (commit := receipt_code.find_commit(top, receipt))):
        return _Failures([])
    protection = Subject(origin, suite.subfolder, commit="", tree="").protection(suite.gates)
    lost = lost_tests(bench, suite, receipt, Span(top, base, commit), tip, protection)
    return _Failures(lost, is_hollow=bool(lost))


def _conclude(board: Board, tip: _Tip, due: _Due, found: _Failures, report: Report) -> None:
    key, quest, failures = due.suite.key, due.suite.quest, found.runs
    receipt = receipt_of(quest)
    held = _last_held(board, key, receipt) if failures else tip.commit
    if receipt and not held:
        held = receipt_code.landed_as(tip.top, receipt, tip.commit)
    if receipt and not held:
        lead = "its gates show nothing on" if found.is_hollow else "its gates fail on"
        report.skipped[quest.id] = f"{lead} {due.target}, where its work is not seen"
        return
    since = _commits_since(tip, held) if failures and held else []
    record = Recheck(
        receipt=receipt_digest(receipt) if receipt else "",
        at=timestamp(board.clock()),
        target=due.target,
        commit=tip.commit,
        failing=[run.gate for run in failures],
        is_hollow=found.is_hollow,
        held=held,
        since=since[:KEPT_COMMITS],
        since_count=len(since),
    )
    trust.note_recheck(board.home, key, record)
    (report.regressed if failures else report.held).append(Rechecked(quest, record, failures))


def _last_held(board: Board, key: str, receipt: Receipt | None) -> str:
    earlier = trust.trust_in(board.home, key).recheck_of(receipt)
    return earlier.held if earlier else ""


def _commits_since(tip: _Tip, held: str) -> list[str]:
    options = ("--format=%h %s", "--no-show-signature", "--end-of-options")
    listing = git_line(tip.top, "log", *options, f"{held}..{tip.commit}", "--")
    return listing.split("\n") if listing else []
