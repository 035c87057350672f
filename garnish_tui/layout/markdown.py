"""A quest as Markdown, with the evidence for its gates: ready to paste into a pull request."""

import re
from collections.abc import Iterator
from textwrap import indent

from garnish_tui.base.text import one_line, without_escapes
from garnish_tui.board.standing import Standing
from garnish_tui.board.views import QuestView
from garnish_tui.layout import marks
from quests_store.model import Block

SHOWN_LINES = 12

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&]|^[ ]*[#+=-]|(?<=^\d)[.)]", re.MULTILINE)


def quest_markdown(view: QuestView) -> str:
    quest = view.quest
    parts = [f"# {_escaped(one_line(quest.title))}", _escaped(quest.summary)]
    if view.standings:
        parts += ["## Definition of done", "\n".join(map(_gate, view.standings))]
    return "\n\n".join([*parts, *map(_block, quest.body)])


def _gate(standing: Standing) -> str:
    gate = standing.gate
    line = f"- [{'x' if standing.holds else ' '}] {_escaped(one_line(gate.name))}"
    line += f": {_code_span(gate.check)}" if gate.check else ""
    line += " (before PR)" if gate.before else ""
    return "\n".join([line, *(indent(part, "  > ", bool) for part in _evidence(standing))])


def _evidence(standing: Standing) -> Iterator[str]:
    if standing.state == "unrun":
        yield "◇ not run"
    if (run := standing.run) is None:
        return
    verdict = run.verdict
    facts = [
        f"{marks.GATE[standing.state][0].strip()} {standing.state}",
        verdict.summary,
        f"on {marks.commit(run.commit)}" if run.commit else "",
        f"{run.time:%Y-%m-%d %H:%M} UTC" if run.time else "",
        f"{verdict.seconds:.1f} s" if run.check else "",
        standing.caveat,
    ]
    yield _escaped(one_line(" · ".join(filter(None, facts))))
    if verdict.status != "pass" and (output := without_escapes(verdict.output).strip("\n")):
        yield _fenced("\n".join(output.split("\n")[-SHOWN_LINES:]), "")


def _block(block: Block) -> str:
    match block.type:
        case "heading":
            return f"{'#' * block.level} {_escaped(one_line(block.text))}"
        case "list":
            markers = (f"{n + 1}. " if block.ordered else "- " for n in range(len(block.items)))
            return "\n".join(
                marker + indent(_escaped(item), " " * len(marker)).lstrip()
                for marker, item in zip(markers, block.items, strict=True)
            )
        case "code":
            return _fenced(block.text, block.lang)
        case "rich" if block.format == "mermaid":
            return _fenced(block.content, "mermaid")
    return _escaped(block.fallback or block.text)


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code_span(text: str) -> str:
    ticks, gap = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{gap}{one_line(text)}{gap}{ticks}"


def _fenced(text: str, language: str) -> str:
    return f"{_ticks(text, 3)}{one_line(language).replace('`', '')}\n{text}\n{_ticks(text, 3)}"
