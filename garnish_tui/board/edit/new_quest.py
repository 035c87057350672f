"""What a new quest starts with: gates made from typed commands, or placeholders."""

import re
from collections.abc import Container, Iterable
from itertools import count

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import listed
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import parse_check, typed_check
from quests_store.model import KINDS, Block, Gate, Quest
from quests_store.rules import alternatives
from quests_store.triage import claims_behaviour, kind_named, kind_of

OBJECTIVE = "TODO: say what is true once this is done."
GATE = Gate(name="define-real-auto-gates", type="toggle", before="pr")
PLAN = (
    Block(type="heading", level=2, text="Context"),
    Block(type="text", text="TODO: why this matters, and what is there today."),
    Block(type="heading", level=2, text="Approach"),
    Block(type="text", text="TODO: the steps."),
)

_RUNS_TESTS = re.compile(r"\b(?:py|unit)?tests?\b")


def gates_from(typed: Iterable[str]) -> list[Gate]:
    """An auto gate for each check or bare command, with a name of its own."""
    gates: dict[str, Gate] = {}
    for check in dict.fromkeys(map(typed_check, typed)):
        if not check:
            raise Refusal("a gate needs a command, such as make test")
        try:
            parse_check(check)
        except BadCheck as error:
            raise Refusal(str(error)) from None
        name = _unused(_name_of(check), gates)
        gates[name] = Gate(name=name, type="auto", check=check)
    return [*gates.values()]


def with_gates(quest: Quest, gates: Iterable[Gate]) -> Quest:
    """They come before the quest's own. A check that it has already is not repeated."""
    names = {gate.name for gate in quest.gates}
    checks = {gate.check for gate in quest.gates}
    added = []
    for gate in gates:
        if gate.check not in checks:
            added.append(gate.replace(name=_unused(gate.name, names)))
            names.add(added[-1].name)
    return quest.replace(gates=(*added, *quest.gates))


def _unused(stem: str, taken: Container[str]) -> str:
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _name_of(check: str) -> str:
    kind, _, argument = (part.strip() for part in check.partition(":"))
    if kind not in ("cmd", "github"):
        return kind.replace("_", "-")
    if _RUNS_TESTS.search(argument) and not argument.startswith("test "):
        return "tests"
    return "-".join(re.findall(r"[^\W_]+", argument.lower())[:3])[:30] or "check"


def typed_kind(typed: str) -> str:
    """The kind that a person means by a word such as Bug. For "none" it is ""."""
    kind = kind_named(typed)
    if not kind and typed.strip().lower() != "none":
        raise Refusal(f"{typed!r} is not a kind: write {alternatives((*KINDS, 'none'))}")
    return kind


def kind_words(quest: Quest) -> str:
    """Its kind and what follows from that, for the person who approves it."""
    due = "a gate must be red before" if claims_behaviour(quest) else "no gate need be red before"
    return f"Kind: {kind_of(quest) or 'none'}, so {due}."


def placeholder_warning(quest: Quest) -> str:
    """Names the parts of the quest that nobody has filled in, if there are any."""
    unwritten = {block.text for block in PLAN if block.type == "text"}
    parts = {
        "gate": any(gate.name == GATE.name and not gate.check for gate in quest.gates),
        "objective": quest.summary == OBJECTIVE,
        "plan": any(block.text in unwritten for block in quest.body),
    }
    if not (left := [part for part, is_left in parts.items() if is_left]):
        return ""
    return f"it still has placeholders ({listed(left)})"
