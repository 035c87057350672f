"""A done quest's receipt in the detail pane: how it was judged when it was turned in."""

from datetime import datetime

from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.proof_record import Acceptance, Finding
from garnish_tui.board.receipt import turned_in_how
from garnish_tui.layout import marks
from garnish_tui.layout.gates import story_lines
from garnish_tui.layout.lines import Line, hang, heading, indented, wrap_facts
from garnish_tui.layout.proof import finding_lines, noted
from garnish_tui.layout.sheet import Sheet
from quests_store.model import Quest, Receipt
from quests_store.timestamps import parse_time
from quests_store.turn_in_words import TurnIn

_INDENT: Line = [("    ", "")]
_GATE_MARKS = {str(state): mark for state, mark in marks.GATE.items()}


def add_receipt(sheet: Sheet, view: QuestView, width: int, now: datetime) -> None:
    if not (how := turned_in_how(view.quest)):
        return
    receipt, is_verified = view.receipt, view.is_receipt_verified
    sheet.gap()
    sheet.add([heading("Receipt", width)])
    lines = noted(marks.turned_in(how, is_verified), _verdict(view.quest, is_verified), width)
    if receipt:
        lines += indented(wrap_facts(_facts(receipt, now), width - 4))
        if not is_verified and how != "outdated":
            advice = f"Not checked on this machine: run quest verify {view.quest.id}"
            lines += hang(_INDENT, [(advice, "warn")], width)
        lines += _results(receipt, width)
    sheet.add(lines)


def add_recheck(sheet: Sheet, view: QuestView, width: int, now: datetime) -> None:
    recheck = view.trust.recheck_of(view.receipt) if view.quest.status == "done" else None
    if recheck is None:
        return
    moment = parse_time(recheck.at)
    words = f"{'Regressed:' if recheck.failing else 'It'} {recheck.headline}."
    lines = noted(marks.GATE["fail" if recheck.failing else "pass"], words, width)
    when = marks.local_time(moment, now) if moment else recheck.at
    for fact in recheck.history() if recheck.failing else ():
        lines += hang(_INDENT, [(fact, "muted")], width)
    sheet.gap()
    sheet.add([heading("Checked again", width, [(when, "muted")]), *lines])


def _verdict(quest: Quest, is_verified: bool) -> str:
    match turned_in_how(quest), quest.extra.get("override"):
        case "unproven", {"by": str(person), "gates": list(gates)}:
            return f"{person} marked this done, unproven: {', '.join(map(str, gates))}."
        case "unproven", _:
            return "Marked done, unproven."
        case "outdated", _:
            return TurnIn.of(quest).outdated_words
        case "proven", _:
            return "Proven." if is_verified else "Claims to be proven."
        case "nothing-broke", _ if not is_verified:
            return "Claims that nothing broke."
        case "nothing-broke" | "accepted", _:
            return TurnIn.of(quest).grade_words
    passed = "Its gates passed" if is_verified else "Claims that its gates passed"
    return f"{passed}, without a proof."


def _facts(receipt: Receipt, now: datetime) -> list[Line]:
    moment = parse_time(receipt.at)
    facts = (
        receipt.by,
        marks.local_time(moment, now) if moment else receipt.at,
        receipt.commit and f"commit {receipt.commit[:7]}",
        receipt.base and f"base {receipt.base[:7]}",
        receipt.sandbox and f"sandbox {receipt.sandbox}",
    )
    return [[(fact, "faint")] for fact in facts if fact]


def _results(receipt: Receipt, width: int) -> list[Line]:
    lines: list[Line] = []
    for gate in receipt.gates:
        mark = _GATE_MARKS.get(gate.status, (" ? ", "warn"))
        why = f"  {gate.summary}" if gate.summary and gate.status != "pass" else ""
        lines += hang([mark, (" ", "")], [(gate.name, ""), (why, "muted")], width)
        lines += story_lines(gate.story, gate.flaky, width)
    for found in receipt.findings:
        accepted = Acceptance(found.why, found.by, found.at) if found.why else None
        lines += finding_lines(Finding("", found.kind, found.summary, found.paths), accepted, width)
    return lines
