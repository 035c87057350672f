"""Where each gate stands, and whether it counts."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from garnish_tui.board.runs import Run
from quests_store.model import Gate

State = Literal["ticked", "unticked", "unrun", "pass", "fail", "pending", "error", "stale"]


class GateOutline(NamedTuple):
    """A gate as the row summaries hold it."""

    name: str
    type: str
    check: str
    before: str
    checked: bool


class Standing(NamedTuple):
    gate: Gate | GateOutline
    state: State
    run: Run | None = None
    caveat: str = ""  # Why a verdict is stale, or why its freshness is unknown.

    @property
    def holds(self) -> bool:
        return self.state in ("ticked", "pass")

    @property
    def failing(self) -> bool:
        return self.state in ("fail", "error")


def standings(gates: Iterable[Gate | GateOutline], runs: Mapping[str, Run]) -> list[Standing]:
    return [_standing(gate, runs.get(gate.name)) for gate in gates]


def _standing(gate: Gate | GateOutline, run: Run | None) -> Standing:
    if gate.type != "auto":
        return Standing(gate, "ticked" if gate.checked else "unticked")
    if run is None:
        return Standing(gate, "unrun")
    return Standing(gate, run.verdict.status, run)
