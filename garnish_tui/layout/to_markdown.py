"""A quest as Markdown, with the evidence for its gates: ready to paste into a pull request.

``quest new --from`` reads it back, so whatever could be taken for markup is escaped.
"""

import json
import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from garnish_tui.base.text import one_line, without_escapes
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.importers.markdown.blocks import CAPTION, DIAGRAM, table_block
from garnish_tui.importers.markdown.tasks import CHECK_FENCE, is_check
from garnish_tui.layout import marks
from garnish_tui.layout.tables import Html
from quests_store import triage
from quests_store.comments import code_of
from quests_store.model import Block, Comment, Quest, ReceiptGate, Related
from quests_store.questions import is_question, open_threads
from quests_store.turn_in_words import TurnIn, acceptance_words, result_words

SHOWN_LINES = 12

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&]|^[#+=-]|^\d+[.)]|#$|\((?=(?i:before (the )?PR\)))")
_LOST_SPACE = re.compile(r"^\s|\s$|[\t\xa0]")


def quest_markdown(view: QuestView) -> str:
    quest, turn_in = view.quest, TurnIn.of(view.quest)
    parts = [_front_matter(quest), f"# {_line(quest.title)}", _escaped(quest.summary)]
    if view.gate_states:
        gates = zip(view.gate_states, map(turn_in.result_of, quest.gates), strict=True)
        parts += ["## Definition of done", "\n".join(_gate(*each) for each in gates)]
    # Neighbouring lists merge unless their markers differ.
    other_marker = bool(view.gate_states)
    for block in quest.body:
        parts.append(_list(block, other_marker) if block.type == "list" else _block(block))
        other_marker = block.type == "list" and not other_marker
    if quest.related:
        parts += ["## Links", "\n".join(map(_link, quest.related))]
    if remarks := list(_code_comments(quest)):
        parts += ["## Open comments on the code", "\n".join(remarks)]
    if threads := list(_other_threads(quest)):
        parts += ["## Open questions and replies", "\n".join(threads)]
    if turn_in.verdict:
        parts += ["## Receipt", indent(_receipt(turn_in, view), "> ", bool)]
    return "\n\n".join(filter(None, parts))


def _receipt(turn_in: TurnIn, view: QuestView) -> str:
    paragraphs = [*map(_line, turn_in.sentences())]
    if receipt := turn_in.receipt:
        items = [f"{gate.name}: {result_words(gate)}" for gate in receipt.gates]
        items += (f"{f.kind}: {f.summary} {acceptance_words(f)}" for f in receipt.findings)
        paragraphs.append("\n".join(f"- {_line(item)}" for item in items))
        if not view.is_receipt_verified:
            paragraphs.append("This is a claim: it was neither made nor verified on this machine.")
    return "\n\n".join(filter(None, paragraphs))


def _code_comments(quest: Quest) -> Iterator[str]:
    for thread in open_threads(quest):
        if code := code_of(thread[0]):
            yield _thread(_code_span(one_line(str(code))), thread)


def _other_threads(quest: Quest) -> Iterator[str]:
    for thread in open_threads(quest):
        first = thread[0]
        if not code_of(first) and (is_question(first) or len(thread) > 1):
            yield _thread(_author(first) + (" asks" if is_question(first) else ""), thread)


def _thread(label: str, thread: list[Comment]) -> str:
    replies = (f"  - {_author(reply)}: {_line(reply.body)}" for reply in thread[1:])
    return "\n".join([f"- {label}: {_line(thread[0].body)}", *replies])


def _author(comment: Comment) -> str:
    return _line(comment.author or "someone")


def _front_matter(quest: Quest) -> str:
    values = {
        "kind": triage.kind_of(quest),
        "priority": triage.priority_of(quest),
        "labels": triage.labels_of(quest),
        "depends_on": triage.dependencies_of(quest),
    }
    lines = [f"{key}: {json.dumps(v, ensure_ascii=False)}" for key, v in values.items() if v]
    return "\n".join(["---", *lines, "---"]) if lines else ""


def _gate(gate_state: GateState, result: ReceiptGate | None) -> str:
    """A gate that has not run on this machine shows its ``result`` from the receipt."""
    holds, evidence = gate_state.holds, [*_evidence(gate_state)]
    if result and gate_state.state == "unrun" and result.status in ("pass", "fail", "error"):
        holds = result.status == "pass"
        evidence = [f"{'✓' if holds else '✗'} {result.status} · according to the receipt"]
    gate, check = gate_state.gate, gate_state.gate.check
    fits_a_span = check == one_line(check).strip() and is_check(check)
    line = f"- [{'x' if holds else ' '}] {_line(gate.name)}"
    line += f": {_code_span(check)}" if fits_a_span else ""
    line += " (before PR)" if gate.before else ""
    fence = [indent(_fenced(check, CHECK_FENCE), "  ", bool)] if check and not fits_a_span else []
    return "\n".join([line, *fence, *(indent(part, "  > ", bool) for part in evidence)])


def _evidence(gate_state: GateState) -> Iterator[str]:
    if gate_state.state == "unrun":
        yield "◇ not run"
    if (run := gate_state.run) is None:
        return
    verdict = run.verdict
    facts = [
        f"{marks.GATE[gate_state.state][0].strip()} {gate_state.state}",
        verdict.summary,
        f"on {marks.commit(run.commit)}" if run.commit else "",
        f"{run.time:%Y-%m-%d %H:%M} UTC" if run.time else "",
        f"{verdict.seconds:.1f} s" if run.check else "",
        gate_state.caveat,
        *(f"⚠ {caution}" for caution in gate_state.cautions),
    ]
    yield _line(" · ".join(filter(None, facts)))
    if verdict.status != "pass" and (output := without_escapes(verdict.output).strip("\n")):
        yield _fenced("\n".join(output.split("\n")[-SHOWN_LINES:]), "")


def _link(link: Related) -> str:
    kind = _line(link.type).replace('"', r"\"")
    title = f' "{kind}"' if kind else ""
    return f"- [{_line(link.title)}]({_address(link.url)}{title})"


def _address(url: str) -> str:
    escaped = re.sub(r"[\\<>]|&(?=#?\w+;)", r"\\\g<0>", one_line(url))
    return escaped if re.fullmatch(r"[^\s()]+", url) else f"<{escaped}>"


def _list(block: Block, other_marker: bool) -> str:
    bullet, stop = "*)" if other_marker else "-."
    markers = (
        f"{n + 1}{stop} " if block.ordered else f"{bullet} " for n in range(len(block.items))
    )
    return "\n".join(
        marker + indent(_escaped(item), " " * len(marker)).lstrip()
        for marker, item in zip(markers, block.items, strict=True)
    )


def _block(block: Block) -> str:
    match block.type:
        case "heading":
            return f"{'#' * block.level} {_line(block.text)}"
        case "code":
            return _fenced(block.text, block.lang)
        case "divider" if not (block.fallback or block.text):
            return "---"
        case "rich" if block.format == "mermaid" and block.content:
            return _fenced(block.content, "mermaid") + _caption(block, DIAGRAM)
        case "rich" if block.format == "table" and (rows := Html(block.content).rows):
            return _table(rows) + _caption(block, table_block(rows).fallback)
        case "rich" if block.format == "image" and block.content:
            return f"![{_line(block.fallback)}]({_address(block.content)})"
    return _escaped(block.fallback or block.text)


def _table(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows))
    head, *body = ([*map(_line, row), *[""] * (width - len(row))] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * width, *body))


def _caption(block: Block, default: str) -> str:
    return "" if block.fallback == default else f"\n\n*{CAPTION}{_line(block.fallback)}*"


def _escaped(text: str) -> str:
    """One paragraph, however many lines it has."""
    inner = text.rstrip("\n")
    return "\\\n".join(map(_line, inner.split("\n"))) + "&#10;" * (len(text) - len(inner))


def _line(text: str) -> str:
    line = "\t".join(map(one_line, text.split("\t")))
    line = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", line)
    return _LOST_SPACE.sub(lambda space: f"&#{ord(space[0])};", line)


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code_span(text: str) -> str:
    ticks, gap = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{gap}{one_line(text)}{gap}{ticks}"


def _fenced(text: str, language: str) -> str:
    return f"{_ticks(text, 3)}{one_line(language).replace('`', '')}\n{text}\n{_ticks(text, 3)}"
