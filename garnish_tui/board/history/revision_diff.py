"""How two revisions of a quest differ: in a few words, and line by line."""

import json
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from quests_store import triage
from quests_store.align import align
from quests_store.model import Block, Comment, Gate, Quest, Related
from quests_store.places import Place, comment_places, element_at, text_at

_CONTEXT = 2
_QUOTED_CHARACTERS = 32
_BECOMING = {"active": "approved", "done": "marked done", "wip": "withdrew"}
_FIELDS = {"title": "the title", "summary": "the objective", "project": "the project"}
_SECTIONS = {"gates": "the gates", "related": "the links", "body": "the plan", "comments": ""}


class DiffLine(NamedTuple):
    sign: str  # "+", "-", " " for context, or "…" where lines are left out.
    text: str


def describe_changes(old: Quest, new: Quest) -> list[str]:
    """What someone did to get from one to the other, the weightiest first."""
    found = [*_status(old, new), *_triage(old, new)]
    found += (
        f"changed {words}"
        for key, words in _FIELDS.items()
        if getattr(old, key) != getattr(new, key)
    )
    for section in _SECTIONS:
        if getattr(old, section) != getattr(new, section):
            found += _section(old, new, section)
    return list(dict.fromkeys(found)) or (["edited"] if old != new else [])


def diff(old: Quest | None, new: Quest | None) -> list[DiffLine]:
    before, after = (list(_outline(quest)) if quest else [] for quest in (old, new))
    lines: list[DiffLine] = []
    for hunk in SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT):
        lines += [DiffLine("…", "")] if lines else []
        for tag, start, end, new_start, new_end in hunk:
            lines += (DiffLine(" " if tag == "equal" else "-", t) for t in before[start:end])
            if tag != "equal":
                lines += (DiffLine("+", text) for text in after[new_start:new_end])
    return lines


def _status(old: Quest, new: Quest) -> Iterator[str]:
    if (old.status, new.status) == ("done", "active"):
        yield "reopened"
    elif old.status != new.status:
        unproven = new.status == "done" and new.extra.get("override")
        words = _BECOMING.get(new.status, "changed the status")
        yield f"{words} unproven" if unproven else words


def _triage(old: Quest, new: Quest) -> Iterator[str]:
    if (priority := triage.priority_of(new)) != triage.priority_of(old):
        yield f"set the priority to {priority}" if priority else "cleared the priority"
    for noun, names_of in (("label", triage.labels_of), ("dependency", triage.dependencies_of)):
        were, are = names_of(old), names_of(new)
        yield from (f"added {noun} {name}" for name in are if name not in were)
        yield from (f"removed {noun} {name}" for name in were if name not in are)


def _section(old: Quest, new: Quest, section: str) -> Iterator[str]:
    were, are = ([part.to_dict() for part in getattr(quest, section)] for quest in (old, new))
    pairs = dict(sorted(align(were, are, section).items()))
    for here, there in pairs.items():
        if were[here] != are[there]:
            yield from _altered(element_at(old, Place(section, here)), new, Place(section, there))
    for there in sorted(set(range(len(are))).difference(pairs.values())):
        if section == "comments":
            yield f"commented on {_name(new, comment_places(new)[there])}"
        else:
            yield f"added {_name(new, Place(section, there))}"
    yield from (
        f"removed {_name(old, Place(section, n))}" for n in range(len(were)) if n not in pairs
    )
    if _SECTIONS[section] and list(pairs.values()) != sorted(pairs.values()):
        yield f"reordered {_SECTIONS[section]}"


def _altered(was: object, new: Quest, place: Place) -> Iterator[str]:
    match was, element_at(new, place):
        case Gate() as before, Gate() as gate:
            if before.name != gate.name:
                yield f"renamed gate {before.name} to {gate.name}"
            if before.checked != gate.checked:
                yield f"{'ticked' if gate.checked else 'unticked'} {gate.name}"
            if before.without("name", "checked") != gate.without("name", "checked"):
                yield f"changed gate {gate.name}"
        case Comment() as remark, Comment() as comment:
            subject = f"a comment on {_name(new, comment_places(new)[place.position])}"
            if remark.status != comment.status:
                yield f"{'resolved' if comment.status == 'resolved' else 'reopened'} {subject}"
            # One that lost its element gains a quotation, which is nobody's edit.
            if remark.body != comment.body and remark.anchor == comment.anchor:
                yield f"edited {subject}"
        case (Block() | Related()) as earlier, element:
            # An element is given an id when it is first commented on.
            if earlier.without("id") != element.without("id"):
                yield f"edited {_name(new, place)}"


def _name(quest: Quest, place: Place | None) -> str:
    if place is None or place.section == "quest":
        return "the quest"
    words = " ".join(text_at(quest, place).split())
    quoted = f"“{words[:_QUOTED_CHARACTERS]}{'…' * (len(words) > _QUOTED_CHARACTERS)}”"
    match element_at(quest, place):
        case Gate(name=name):
            return f"gate {name}"
        case Related():
            return f"link {quoted}"
        case Comment():
            return f"comment {quoted}"
        case Block(ordered=True) if place.item is not None:
            return f"step {place.item + 1}"
    return quoted


def _outline(quest: Quest) -> Iterator[str]:
    """The quest as text, less the bookkeeping of its elements: their ids and times."""
    document = quest.to_dict()
    sections = {section: document.pop(section, []) for section in _SECTIONS}
    for key, value in document.items():
        yield from f"{'objective' if key == 'summary' else key}: {_value(value)}".split("\n")
    for section in ("gates", "related", "body"):
        for element in sections[section]:
            yield from "\n".join(_element(section, element)).split("\n")
    for comment, place in zip(quest.comments, comment_places(quest), strict=True):
        yield f"{comment.status} comment by {comment.author or 'someone'} on {_name(quest, place)}"
        yield from (f"  {line}" for line in comment.body.split("\n"))


def _element(section: str, fields: dict[str, Any]) -> Iterator[str]:
    take = fields.pop
    take("id", None)
    if section == "gates":
        mark = "[x] " if take("checked", False) else "[ ] " if fields["type"] == "toggle" else ""
        check = f": {take('check')}" if "check" in fields else ""
        if fields["type"] in ("auto", "toggle"):
            take("type")
        yield f"gate {mark}{take('name')}{check}{_aside(fields)}"
    elif section == "related":
        yield f"link {take('title')} {take('url', '')}".rstrip() + _aside(fields)
    else:
        texts = [take(key) for key in ("text", "fallback", "content") if key in fields]
        items, ordered = take("items", []), take("ordered", False)
        yield f"{take('type')}{_aside(fields)}"
        yield from (f"  {line}" for text in texts for line in text.split("\n"))
        yield from (f"  {f'{n}.' if ordered else '•'} {item}" for n, item in enumerate(items, 1))


def _aside(fields: Mapping[str, object]) -> str:
    return f" ({', '.join(f'{k} {_value(v)}' for k, v in fields.items())})" if fields else ""


def _value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
