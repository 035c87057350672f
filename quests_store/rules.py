"""The validation rules of the quest format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from quests_store.element import Element, declared_keys
from quests_store.errors import InvalidQuest
from quests_store.model import HEADING_LEVELS, Anchor, Block, Gate, Quest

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
    found = [*_required(quest, "title", "summary"), *_one_of(quest, "status")]
    if reason := id_problem(quest.id):
        found.insert(0, f"id: {reason}")
    for section, faults_of in _RULES.items():
        for n, element in enumerate(getattr(quest, section)):
            for problem in faults_of(element):
                found.append(f"{section}[{n}].{problem}")
    found += _comment_problems(quest)
    for section, key in _UNIQUE.items():
        found += _duplicates(section, getattr(quest, section), key)
    return found


def id_problem(quest_id: str) -> str | None:
    """Why the id is not allowed, or None. An id is also used as a file name."""
    if not quest_id:
        return "is required"
    if any(part in quest_id for part in ("/", "\\", "..", "\0")):
        return "must not contain /, \\, .. or NUL"
    if len(quest_id.encode(errors="replace")) > MAX_ID_BYTES:
        return f"must be at most {MAX_ID_BYTES} bytes long"
    return None


def alternatives(words: Sequence[str]) -> str:
    """Join two or more words as in "high, medium or low"."""
    return f"{', '.join(words[:-1])} or {words[-1]}"


def _gate_problems(gate: Gate) -> Iterator[str]:
    yield from _required(gate, "name")
    yield from _one_of(gate, "type")
    if gate.type == "auto" and not gate.check:
        yield "check: an auto gate needs one, such as cmd:make test"
    if gate.type == "auto" and gate.checked:
        yield "checked: only a toggle can be ticked"
    if gate.type == "toggle" and gate.check:
        yield "check: a toggle has none; remove it or make the gate auto"
    yield from _one_of(gate, "before")


def _block_problems(block: Block) -> Iterator[str]:
    if not block.type:
        yield "type: is required"
    if block.type in declared_keys(Block)["text"].required_for and not block.text:
        yield "text: is required"
    # Other blocks may have a stray level, as long as Questmaster can parse it.
    if not (block.level in HEADING_LEVELS if block.type == "heading" else abs(block.level) < 2**63):
        yield f"level: must be from {HEADING_LEVELS[0]} to {HEADING_LEVELS[-1]}"
    if block.type == "list" and not block.items:
        yield "items: a list needs at least one"
    if block.type == "rich":
        yield from _one_of(block, "format")
        yield from _required(block, "fallback")


_RULES: dict[str, Callable[[Any], Iterable[str]]] = {
    "related": lambda link: _required(link, "title"),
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
            *_one_of(comment, "status"),
            *(f"anchor.{problem}" for problem in _anchor_problems(comment.anchor, targets)),
        ):
            yield f"comments[{n}].{problem}"


def _anchor_problems(anchor: Anchor, targets: dict[str, dict[str, Element]]) -> Iterator[str]:
    yield from _one_of(anchor, "kind")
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


def _required(element: Element, *keys: str) -> list[str]:
    return [f"{key}: is required" for key in keys if not getattr(element, key)]


def _non_blank(element: Element, *keys: str) -> list[str]:
    return [f"{key}: must not be blank" for key in keys if not getattr(element, key).strip()]


def _one_of(element: Element, key: str) -> list[str]:
    declared, value = declared_keys(type(element))[key], getattr(element, key)
    optional = not (declared.required or declared.required_for)
    if value in declared.choices or (optional and not value):
        return []
    choices = alternatives([*declared.choices, "left out"] if optional else declared.choices)
    return [f"{key}: must be {choices}" + (f", not {value!r}" if value else "")]


def _duplicates(section: str, elements: Sequence[Element], key: str) -> Iterator[str]:
    first: dict[str, int] = {}
    for n, element in enumerate(elements):
        if (name := getattr(element, key)) and first.setdefault(name, n) != n:
            yield f"{section}[{n}].{key}: {name!r} is already used by {section}[{first[name]}]"
