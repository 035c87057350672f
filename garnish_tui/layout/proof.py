"""A quest's proof in the detail pane: whether it holds, and what it found."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from garnish_tui.base.text import counted, listed
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.judge import grade_of
from garnish_tui.board.proof_record import Acceptance, Finding, claim_of
from garnish_tui.layout import marks
from garnish_tui.layout.inline_code import with_code
from garnish_tui.layout.lines import Line, Span, clip, hang, heading, joined
from garnish_tui.layout.sheet import Sheet
from quests_store.grades import GRADES
from quests_store.timestamps import parse_time

SHOWN_TESTS = 3
_INDENT: Line = [("    ", "")]
_TITLES = {
    "no-change": "Nothing changed",
    "nothing-turned-green": "Nothing was red before",
    "old-tests-fail": "The old tests do not pass",
    "fewer-tests": "Fewer tests pass",
    "fitted-to-tests": "The code is fitted to the tests",
    "challenged": "A challenger's test fails",
    "weak-tests": "The tests notice no fault",
    "stray-files": "Stray files",
    "conflict-markers": "A merge is unfinished",
    "project-file-changed": "The project file changed",
    "out-of-scope": "Outside the scope",
    "plan-changed": "The plan changed",
}


class FindingStop(NamedTuple):
    id: str
    kind: str = "finding"


def add_proof(sheet: Sheet, view: QuestView, width: int, now: datetime) -> None:
    proof, state = view.attempt.proof, view.proof_state
    if state == "none":
        return
    age = marks.ago(parse_time(proof.at), now)
    sheet.gap()
    sheet.add([heading("Proof", width, [(age, "muted")] if age else None)])
    sheet.add(noted(proof_mark(view), _verdict(view), width))
    if proof.findings:
        sheet.gap()
    for finding in (*proof.open_findings, *(each for each, _ in proof.accepted_findings)):
        lines = finding_lines(finding, proof.accepted.get(finding.id), width)
        if state == "stale":
            lines = [[(text, f"{role} muted") for text, role in line] for line in lines]
        sheet.add(lines, FindingStop(finding.id))


def proof_mark(view: QuestView) -> Span:
    return marks.PROOF.get(view.proof_state) or marks.GRADE[grade_of(view.attempt.proof)]


def _verdict(view: QuestView) -> str:
    proof = view.attempt.proof
    merged = f" merged with {proof.merged_with}" if proof.merged_with else ""
    match view.proof_state:
        case "stale" if proof.claim != claim_of(view.quest):
            return "Stale: the quest has changed since. Prove it again."
        case "stale":
            return "Stale: it may not hold for the code as it is now. Prove it again."
        case "failed":
            failed = [gate.name for gate in proof.gates if gate.status != "pass"]
            return f"Not proven: {listed(failed)} did not pass on a clean copy{merged}."
        case "findings" if proof.offered_kind:
            return f"Gates pass, and no source changed. Set its kind: {proof.offered_kind}?"
        case "findings":
            return f"Gates pass, but not proven: {counted(len(proof.open_findings), 'finding')}."
    where = f"on a clean copy{merged}"
    if (grade := grade_of(proof)) == "accepted":
        findings = counted(len(proof.findings), "accepted finding")
        return f"Rests on {findings}. Gates pass {where}."
    return f"{GRADES[grade].label.capitalize()} {where}."


def title_of(finding: Finding) -> str:
    return _TITLES.get(finding.kind, finding.kind)


def finding_lines(finding: Finding, accepted: Acceptance | None, width: int) -> list[Line]:
    mark, role = marks.GRADE["accepted" if accepted else "unproven"]
    lines = noted((mark, "muted" if accepted else role), title_of(finding), width)
    lines += hang(_INDENT, with_code(finding.summary, "muted" if accepted else ""), width)
    unnamed = [test for test in finding.tests if test not in finding.summary]
    lines += _names(unnamed[:SHOWN_TESTS], width)
    if paths := [path for path in finding.paths if path not in finding.summary]:
        see = "see " if len(paths) == len(finding.paths) else "see also "
        lines += hang(_INDENT, [(see, "muted"), (listed(paths), "info")], width)
    if accepted:
        who = [(f"accepted by {accepted.by or 'someone'}", "note")]
        lines += hang(_INDENT, joined([who, with_code(accepted.why)], (": ", "note")), width)
    return lines


def _names(names: Sequence[str], width: int) -> list[Line]:
    return [clip([*_INDENT, (f"· {name}", "muted")], width) for name in names]


def noted(mark: Span, words: str, width: int) -> list[Line]:
    """Words after a mark three cells wide, in the mark's colour."""
    return hang([mark, (" ", "")], [(words, mark[1].removesuffix(" bold"))], width)
