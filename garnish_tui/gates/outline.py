"""A gate in the small form that the list of quests holds."""

from typing import NamedTuple

from quests_store.model import Gate


class GateOutline(NamedTuple):
    name: str
    type: str
    check: str
    before: str
    checked: bool


def judges_files(gate: Gate | GateOutline) -> bool:
    """Whether an auto gate can judge any checkout. The others ask GitHub, or about git's state."""
    return gate.type == "auto" and gate.check.partition(":")[0].strip() not in ("github", "git")
