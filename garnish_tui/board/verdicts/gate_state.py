"""The state of each gate: whether it holds, and whether its verdict is stale."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from garnish_tui.board.verdicts.freshness import TreeDigests
from garnish_tui.board.verdicts.run_log import MERGED, Run
from garnish_tui.gates.outline import GateOutline
from quests_store.model import Gate

State = Literal["ticked", "unticked", "unrun", "pass", "fail", "pending", "error", "stale"]

_IN_WORDS = {
    "ticked": "is ticked",
    "unticked": "is not ticked",
    "unrun": "has not run",
    "pass": "passes",
    "fail": "fails",
    "pending": "is pending",
    "error": "could not run",
    "stale": "is stale",
}
_RESULT_KEYS = (
    *("gate", "status", "output", "ran_at"),
    *("state", "caveat", "summary", "expected", "found", "where", "folder", "seconds"),
)


class GateState(NamedTuple):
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

    def describe(self) -> str:
        return f"{self.gate.name} {_IN_WORDS[self.state]}" + (
            f" ({self.caveat})" if self.caveat else ""
        )

    def to_result(self) -> dict[str, object]:
        """The JSON of a run: Questmaster's keys, whose ``status`` knows less, and ours."""
        assert self.run is not None
        verdict, record = self.run.verdict, self.run.to_record()
        if record["status"] == "error" and verdict.summary not in verdict.output:
            record["output"] = f"{verdict.output}\n{verdict.summary}".lstrip("\n")
        record |= {"state": self.state, "caveat": self.caveat, "seconds": verdict.seconds}
        return {key: record[key] for key in _RESULT_KEYS if record.get(key, "") != ""}


def gate_states(
    gates: Iterable[Gate | GateOutline],
    runs: Mapping[str, Run],
    code: Mapping[str, TreeDigests] | None,
) -> list[GateState]:
    """``code`` is by folder. It is None for a quest that is done, whose code may move on."""
    return [_gate_state(gate, runs.get(gate.name), code) for gate in gates]


def _gate_state(
    gate: Gate | GateOutline, run: Run | None, code: Mapping[str, TreeDigests] | None
) -> GateState:
    if gate.type != "auto":
        return GateState(gate, "ticked" if gate.checked else "unticked")
    if run is None:
        return GateState(gate, "unrun")
    if not run.check:
        return GateState(gate, "stale", run, "from Questmaster, on unknown code")
    if run.check.strip() != gate.check.strip():
        return GateState(gate, "stale", run, "the check changed")
    if code is None or run.tree == MERGED:
        return GateState(gate, run.verdict.status, run)
    if (now := code.get(run.folder)) is None:
        return GateState(gate, "pending", run, "comparing with the code")
    if not run.tree and not now.digests and not now.trouble:
        return GateState(gate, run.verdict.status, run, "outside git, so freshness is unknown")
    if run.tree not in now.digests:
        return GateState(gate, "stale", run, now.trouble or run.stale_reason or "the code changed")
    return GateState(gate, run.verdict.status, run)
