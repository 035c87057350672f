"""The validation rules of the quest format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from quests_store.element import Element
from quests_store.errors import InvalidQuest
from quests_store.model import RICH_FORMATS, STATUSES, Anchor, Block, Gate, Quest

MAX_ID_BYTES = 200

_UNIQUE = {
    "related": "id",
    "attachments": "item_id",
    "gates": "name",
    "body": "id",
    "comments": "id",
}


def validate(quest: Quest) -> None:
    """Raise ``InvalidQuest`` with every rule that the quest breaks."""
    if found := problems(quest):
        raise InvalidQuest(found)


def problems(quest: Quest) -> list[str]:
    found = [*_needs(quest, "title", "summary"), *_one_of(quest, "status", STATUSES)]
    if reason := id_problem(quest.id):
        found.insert(0, f"id: {reason}")
    for section, faults_of in _RULES.items():
        for n, element in enumerate(getattr(quest, section)):
            for problem in faults_of(element):
                found.append(f"{section}[{n}].{problem}")
    found += _comment_problems(quest)
    for section, key in _UNIQUE.items():
        found += _repeats(section, getattr(quest, section), key)
    return found


def id_problem(quest_id: str) -> str | None:
    """Why this cannot name a quest, and so a file."""
    if not quest_id:
        return "is required"
    if any(part in quest_id for part in ("/", "\\", "..", "\0")):
        return "must not contain /, \\, .. or NUL"
    if len(quest_id.encode(errors="replace")) > MAX_ID_BYTES:
        return f"must be at most {MAX_ID_BYTES} bytes long"
    return None


def _gate_problems(gate: Gate) -> Iterator[str]:
    yield from _needs(gate, "name")
    yield from _one_of(gate, "type", ("auto", "toggle"))
    if gate.type == "auto" and not gate.check:
        yield "check: an auto gate needs one, such as cmd:make test"
    if gate.type == "auto" and gate.checked:
        yield "checked: only a toggle can be ticked"
    if gate.type == "toggle" and gate.check:
        yield "check: a toggle has none; remove it or make the gate auto"
    if gate.before not in ("", "pr"):
        yield f"before: must be pr or left out, not {gate.before!r}"


def _block_problems(block: Block) -> Iterator[str]:
    if not block.type:
        yield "type: is required"
    if block.type in ("heading", "text", "code") and not block.text:
        yield "text: is required"
    # Other blocks may have a stray level, as long as Questmaster can parse it.
    if not (1 <= block.level <= 6 if block.type == "heading" else abs(block.level) < 2**63):
        yield "level: must be from 1 to 6"
    if block.type == "list" and not block.items:
        yield "items: a list needs at least one"
    if block.type == "rich":
        yield from _one_of(block, "format", RICH_FORMATS)
        yield from _needs(block, "fallback")


_RULES: dict[str, Callable[[Any], Iterable[str]]] = {
    "related": lambda link: _needs(link, "title"),
    "attachments": lambda attachment: _non_blank(attachment, "item_id", "type", "title"),
    "gates": _gate_problems,
    "body": _block_problems,
}


def _comment_problems(quest: Quest) -> Iterator[str]:
    if not quest.comments:
        return
    targets: dict[str, dict[str, Element]] = {
        "gate": {gate.name: gate for gate in quest.gates},
        "related": {link.id: link for link in quest.related},
        "block": {block.id: block for block in quest.body},
    }
    for n, comment in enumerate(quest.comments):
        for problem in (
            *_non_blank(comment, "id", "body", "created_at"),
            *_one_of(comment, "status", ("open", "resolved")),
            *(f"anchor.{problem}" for problem in _anchor_problems(comment.anchor, targets)),
        ):
            yield f"comments[{n}].{problem}"


def _anchor_problems(anchor: Anchor, targets: dict[str, dict[str, Element]]) -> Iterator[str]:
    yield from _one_of(anchor, "kind", ("quest", *targets))
    if anchor.kind == "quest" and anchor.id:
        yield "id: a quest anchor has none"
    if anchor.item is not None and anchor.kind != "block":
        yield "item: only a block anchor has one"
    if anchor.kind not in targets:
        return
    target = targets[anchor.kind].get(anchor.id)
    if not anchor.id:
        yield "id: is required"
    elif target is None:
        yield f"id: the quest has no {anchor.kind} {anchor.id!r}"
    elif anchor.item is not None and isinstance(target, Block):
        if target.type != "list":
            yield f"item: block {anchor.id!r} is not a list"
        elif not 0 <= anchor.item < len(target.items):
            yield f"item: must be from 0 to {len(target.items) - 1}"


def _needs(element: Element, *keys: str) -> list[str]:
    return [f"{key}: is required" for key in keys if not getattr(element, key)]


def _non_blank(element: Element, *keys: str) -> list[str]:
    return [f"{key}: must not be blank" for key in keys if not getattr(element, key).strip()]


def _one_of(element: Element, key: str, allowed: Sequence[str]) -> list[str]:
    if (value := getattr(element, key)) in allowed:
        return []
    choices = f"{', '.join(allowed[:-1])} or {allowed[-1]}"
    return [f"{key}: must be {choices}" + (f", not {value!r}" if value else "")]


def _repeats(section: str, elements: Sequence[Element], key: str) -> Iterator[str]:
    first: dict[str, int] = {}
    for n, element in enumerate(elements):
        if (name := getattr(element, key)) and first.setdefault(name, n) != n:
            yield f"{section}[{n}].{key}: {name!r} is already used by {section}[{first[name]}]"
