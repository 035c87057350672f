"""Renders a whole quest as an HTML page."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path

from quests_store.codec import embed
from quests_store.model import Gate, Quest, ReceiptGate, Related
from quests_store.page.blocks import render_block
from quests_store.page.markup import escape, link, tag
from quests_store.page.prose import passage, prose
from quests_store.page.threads import threads
from quests_store.places import OBJECTIVE, Place
from quests_store.questions import open_comments
from quests_store.triage import dependencies_of, kind_of, labels_of, priority_of
from quests_store.turn_in_words import TurnIn, acceptance_words, result_words

_STATUS_LABELS = {"wip": "○ Draft", "active": "◆ Active"}
_MARKS = {"pass": ("ticked", "passed"), "fail": ("failed", "failed"), "error": ("failed", "error")}


def render(quest: Quest) -> str:
    """The same quest always gives the same page."""
    comments_at, turn_in = threads(quest), TurnIn.of(quest)
    gates = [
        f"<li>{_gate(gate, turn_in.result_of(gate))}{comments_at[Place('gates', n)]}</li>"
        for n, gate in enumerate(quest.gates)
    ]
    links = [
        f"<li>{_related(entry)}{comments_at[Place('related', n)]}</li>"
        for n, entry in enumerate(quest.related)
    ]
    plan = [render_block(block, n, comments_at) for n, block in enumerate(quest.body)]
    return _lines(
        [
            '<!doctype html>\n<html lang="en">\n<head>',
            _head(quest),
            "</head>\n<body>\n<main>",
            f"<header>{_header(quest, turn_in)}{comments_at[OBJECTIVE]}</header>",
            _section("Definition of done", _card(gates), _gate_counts(quest.gates, turn_in)),
            _section("Receipt", _card(_receipt(turn_in)), "as recorded, not checked again"),
            _section("Related", _card(links)),
            _section("Details", _lines(plan)),
            "</main>",
            # The style sheet shows the quest block itself, so the JSON is stored only once.
            '<details class="source"><summary>Source</summary></details>',
            embed(quest),
            "</body>\n</html>\n",
        ]
    )


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, parts))


@cache
def _style_and_policy() -> tuple[str, str]:
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    digest = b64encode(sha256(style.encode()).digest()).decode()
    return style, (
        f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'; "
        "style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'none'"
    )


def _head(quest: Quest) -> str:
    style, policy = _style_and_policy()
    facts = {
        "type": "quest",
        "id": quest.id,
        "title": quest.title,
        "status": quest.status,
        "summary": quest.summary,
        "date": quest.date,
        "project": quest.project,
        "related": ", ".join(entry.title for entry in quest.related),
    }
    return _lines(
        [
            '<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<meta http-equiv="x-dns-prefetch-control" content="off">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            *(
                f'<meta name="docs-{name}" content="{escape(value)}">'
                for name, value in facts.items()
                if value
            ),
            f"<title>{escape(quest.id)} · {escape(quest.title)}</title>",
            f"<style>{style}</style>",
        ]
    )


def _status(quest: Quest, turn_in: TurnIn) -> str:
    """Only work that is both proven and landed gets the solid mark."""
    if quest.status != "done":
        style = "status active" if quest.status == "active" else "status"
        return tag("b", style, _STATUS_LABELS.get(quest.status, ""))
    if not turn_in.verdict:
        return tag("b", "status", "Done, not checked") + tag("span", "dim", "no receipt")
    if turn_in.verdict in ("proven", "nothing-broke"):
        style = "status done" if turn_in.landed else "status active"
    else:
        style = "status" if turn_in.verdict == "checked" else "status unproven"
    stage = "Landed" if turn_in.landed else "Done"
    unlanded = tag("b", "status unproven", "↧ not landed" if turn_in.landed is False else "")
    return tag("b", style, f"{turn_in.mark} {stage}, {turn_in.label}") + unlanded


def _header(quest: Quest, turn_in: TurnIn) -> str:
    waiting = len(open_comments(quest))
    facts = (
        _status(quest, turn_in),
        tag("b", "project", quest.project),
        tag("span", "dim", kind_of(quest)),
        tag("span", "dim", f"{priority} priority" if (priority := priority_of(quest)) else ""),
        *(tag("span", "dim", f"#{label}") for label in labels_of(quest)),
        *(tag("span", "dim", f"after {other}") for other in dependencies_of(quest)),
        tag("code", "dim", quest.id),
        tag("span", "dim", quest.date),
        tag("span", "waiting", f"✎ {waiting} open" if waiting else ""),
    )
    title = prose("h1", "title", quest.title)
    summary = passage(quest.summary, "text summary")
    return f'<div class="row">{"".join(facts)}</div>\n{title}\n{summary}'


def _section(title: str, content: str, note: str = "") -> str:
    heading = f'<h2 class="label">{title}{tag("span", "note", note)}</h2>'
    return content and f"<section>{heading}\n{content}\n</section>"


def _card(rows: list[str]) -> str:
    return f'<ul class="card">\n{_lines(rows)}\n</ul>' if rows else ""


def _gate_counts(gates: tuple[Gate, ...], turn_in: TurnIn) -> str:
    """Without a receipt, the quest does not say whether an auto gate holds."""
    ticks = [gate.checked for gate in gates if gate.type != "auto"]
    results = [turn_in.result_of(gate) for gate in gates if gate.type == "auto"]
    passed = sum(result.status == "pass" for result in results if result)
    automatic = f"{len(results)} automatic, with results on the board" if results else ""
    parts = (
        f"{sum(ticks)} of {len(ticks)} ticked" if ticks else "",
        f"{passed} of {len(results)} passed" if any(results) else automatic,
    )
    return " · ".join(filter(None, parts))


def _gate(gate: Gate, result: ReceiptGate | None) -> str:
    state = "automatic" if gate.type == "auto" else "ticked" if gate.checked else "unticked"
    style, label = _MARKS.get(result.status if result else "", (state, state))
    parts = (
        f'<i class="mark {style}" role="img" aria-label="{label}"></i>',
        prose("b", "name", gate.name),
        tag("code", "check dim", gate.check),
        tag("span", "chip", "before PR" if gate.before else ""),
    )
    words = result_words(result) if result and result.status != state else ""
    return f'<div class="row">{"".join(parts)}</div>{tag("div", "thread dim", words)}'


def _receipt(turn_in: TurnIn) -> list[str]:
    rows = ["".join(prose("p", "text", sentence) for sentence in turn_in.sentences())]
    rows += (
        tag("b", "name", finding.kind)
        + prose("p", "text", finding.summary)
        + tag("code", "dim", ", ".join(finding.paths))
        + prose("p", "text waiting", acceptance_words(finding))
        for finding in (turn_in.receipt.findings if turn_in.receipt else ())
    )
    return [f"<li>{row}</li>" for row in rows if row]


def _related(entry: Related) -> str:
    return f'<div class="row">{link(entry.title, entry.url)}{tag("span", "chip", entry.type)}</div>'
