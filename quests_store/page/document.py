"""Renders a whole quest as an HTML page."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path

from quests_store.codec import embed
from quests_store.model import STATUSES, Gate, Quest, ReceiptGate, Related
from quests_store.page.blocks import render_block
from quests_store.page.markup import escape, link, tag
from quests_store.page.prose import prose
from quests_store.page.threads import threads
from quests_store.places import OBJECTIVE, Place
from quests_store.triage import dependencies_of, labels_of, priority_of
from quests_store.turn_in_words import TurnIn, acceptance_words, result_words

_STATUS_LABELS = dict(zip(STATUSES, ("○ Draft", "◆ Active", "● Done"), strict=True))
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
            _section("Receipt", _card(_receipt(turn_in)), "as recorded at the turn-in"),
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


def _header(quest: Quest, turn_in: TurnIn) -> str:
    label = _STATUS_LABELS.get(quest.status, "")
    if turn_in.verdict:
        label = f"{turn_in.mark} Done, {turn_in.label}"
    is_doubted = turn_in.verdict in ("accepted", "unproven", "outdated")
    status = tag("b", f"status {'unproven' if is_doubted else escape(quest.status)}", label)
    waiting = sum(comment.status == "open" for comment in quest.comments)
    facts = (
        status,
        tag("b", "project", quest.project),
        tag("span", "dim", f"{priority} priority" if (priority := priority_of(quest)) else ""),
        *(tag("span", "dim", f"#{label}") for label in labels_of(quest)),
        *(tag("span", "dim", f"after {other}") for other in dependencies_of(quest)),
        tag("code", "dim", quest.id),
        tag("span", "dim", quest.date),
        tag("span", "waiting", f"✎ {waiting} open" if waiting else ""),
    )
    title, summary = prose("h1", "title", quest.title), prose("p", "text summary", quest.summary)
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
