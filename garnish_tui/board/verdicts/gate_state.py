"""The state of each gate: whether it holds, and whether its verdict is stale."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from garnish_tui.base.home import abbreviate
from garnish_tui.board.verdicts.freshness import Code
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.cautions import pass_cautions
from garnish_tui.gates.outline import GateOutline
from quests_store.model import Gate

State = Literal["ticked", "unticked", "unrun", "pass", "fail", "pending", "error", "stale"]

NOT_READ_YET = Code(is_read=False)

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
    "cautions",
)


class GateState(NamedTuple):
    gate: Gate | GateOutline
    state: State
    run: Run | None = None
    caveat: str = ""  # Why a verdict is stale, or why its freshness is unknown.
    is_unsure: bool = False  # Its freshness is unknown, so turning in runs it again.

    @property
    def holds(self) -> bool:
        return self.state in ("ticked", "pass")

    @property
    def failing(self) -> bool:
        return self.state in ("fail", "error")

    @property
    def cautions(self) -> tuple[str, ...]:
        """Why its pass may prove less than it seems to."""
        run = self.run
        return pass_cautions(run.check, run.verdict) if run and self.holds else ()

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
        record["cautions"] = list(self.cautions) or ""
        return {key: record[key] for key in _RESULT_KEYS if record.get(key, "") != ""}


def gate_states(
    gates: Iterable[Gate | GateOutline],
    runs: Mapping[str, Run],
    code: Code | None,
    ticks: Mapping[str, str] | None = None,
) -> list[GateState]:
    """``code`` is None for a done quest. ``ticks`` has the digest that each tick is bound to."""
    return [
        _auto_state(gate, runs.get(gate.name), code)
        if gate.type == "auto"
        else _toggle_state(gate, code, ticks)
        for gate in gates
    ]


def _auto_state(gate: Gate | GateOutline, run: Run | None, code: Code | None) -> GateState:
    if run is None:
        return GateState(gate, "unrun")
    if not run.check:
        return GateState(gate, "stale", run, "from Questmaster, on unknown code")
    if run.check.strip() != gate.check.strip():
        return GateState(gate, "stale", run, "the check changed")
    if code is None:
        return GateState(gate, run.verdict.status, run)
    if not code.is_read:
        return GateState(gate, "pending", run, "comparing with the code")
    if reason := _why_stale(run, code):
        if not _may_follow_merge(run, code):
            return GateState(gate, "stale", run, reason)
        caveat = "assuming that the code here has the merge and no later work"
    elif not code.digest:
        caveat = "git does not see this folder, so freshness is unknown"
    else:  # The files are the same again, but may not have been while it ran.
        caveat = "" if run.verdict.head else run.stale_reason
    return GateState(gate, run.verdict.status, run, caveat, is_unsure=bool(caveat))


def _toggle_state(
    gate: Gate | GateOutline, code: Code | None, ticks: Mapping[str, str] | None
) -> GateState:
    if not gate.checked or code is None or ticks is None:
        return GateState(gate, "ticked" if gate.checked else "unticked")
    if gate.name not in ticks:
        return GateState(gate, "stale", caveat="it was ticked elsewhere, without this change")
    if not code.has_digest(ticks[gate.name]):
        return GateState(gate, "stale", caveat=code.trouble or "the change moved on after the tick")
    return GateState(gate, "ticked")


def _why_stale(run: Run, code: Code) -> str:
    if code.trouble:
        return code.trouble
    is_here = run.folder == code.folder
    same_place = is_here or (bool(run.tree) and run.subfolder == code.subfolder)
    if same_place and code.has_digest(run.tree) and not run.is_void:
        return ""
    elsewhere = f"it ran on other code, in {abbreviate(run.folder)}"
    return run.stale_reason or ("the code changed" if is_here else elsewhere)


def _may_follow_merge(run: Run, code: Code) -> bool:
    """Only git's history can tell for sure, and the next run reads it."""
    return bool(run.holds_on) and run.holds_on == code.branch and not code.trouble
