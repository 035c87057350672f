"""What turning a quest in leaves in it, and which gates that vouches for."""

from collections.abc import Sequence

from quests_store.model import Gate, Quest

# These describe one turn-in, so they go when the quest stops being done.
TURN_IN_KEYS = ("override", "proof")


def without_turn_in(quest: Quest, status: str) -> Quest:
    """The quest with this status, and no record of an earlier turn-in."""
    return quest.replace(status=status).without(*TURN_IN_KEYS)


def turn_in_of(quest: Quest) -> tuple[object, ...] | None:
    """A value that tells one turn-in from another. None unless the quest is done."""
    return tuple(map(quest.extra.get, TURN_IN_KEYS)) if quest.status == "done" else None


def unproven_gates(quest: Quest, turned_in: Sequence[Quest]) -> list[str]:
    """The names of the gates that are not ticked, and that none of ``turned_in`` was judged by."""
    judged = {_condition(gate) for version in turned_in for gate in version.gates}
    return [gate.name for gate in quest.gates if not (gate.checked or _condition(gate) in judged)]


def _condition(gate: Gate) -> tuple[str, str, bool]:
    """A check proves the same under any name, but a toggle has only its name."""
    return gate.type, gate.check or gate.name, gate.checked
