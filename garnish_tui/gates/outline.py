"""A gate in the small form that the list of quests holds."""

from typing import NamedTuple


class GateOutline(NamedTuple):
    name: str
    type: str
    check: str
    before: str
    checked: bool
