"""What happens next to a quest. Its row, its pane, the footer and the report all ask here."""

from typing import NamedTuple

from garnish_tui.base.text import listed
from garnish_tui.board.catalog.needs_you import Kind, Need, need_of
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.position import position_of
from garnish_tui.board.catalog.rows import Row


class NextStep(NamedTuple):
    words: str = ""  # Empty if the quest is over.
    action: str = ""  # The id of the action that does it, or follows it. Empty if there is none.
    need: Need | None = None  # Why it is the person's turn. None if it is not.

    @property
    def is_wait(self) -> bool:
        """Whether another quest has to move first."""
        return bool(self.words) and not self.action


NO_STEP = NextStep()
_LOOK = "move.into_detail"
_REVIEW = NextStep("review", "changes.review")
_LAND = NextStep("land", "quests.turn_in")
_MARK_DONE = NextStep("mark done", "quests.turn_in")
_TICK = NextStep("tick", "gates.toggle")
_RETRY = NextStep("comment to retry", "comments.add")
_TO_AGENT = NextStep("hand to an agent", "agents.loop")
# The other kinds are on the way to landing, where the quest's standing decides.
_FOR_NEED: dict[Kind, NextStep] = {
    "question": NextStep("answer", "comments.reply"),
    "blocked": NextStep("answer the agent", "agents.transcript"),
    "unsent": NextStep("send comments", "agents.loop"),
    "conflict": NextStep("settle a conflict", _LOOK),
    "regressed": NextStep("see what broke", _LOOK),
    "drift": NextStep("approve again", "quests.approve"),
    "setup": NextStep("mend the set-up", _LOOK),
    "refused": NextStep("see the refusal", _LOOK),
    "obstacle": _TO_AGENT,
    "findings": NextStep("review findings", "changes.review"),
    "unlanded": _LAND,
    "halted": _RETRY,
    "reverted": NextStep("say what to change", "comments.add"),
    "skipped": NextStep("try again", "agents.loop"),
    "failing": _TO_AGENT,
    "broken": NextStep("repair", "quests.edit"),
    "draft": NextStep("approve", "quests.approve"),
}


def next_step(overview: Overview, row: Row) -> NextStep:
    if need := need_of(overview, row):
        return _for_need(overview, row, need)._replace(need=need)
    if row.status != "active":
        return NO_STEP
    position = position_of(overview, row)
    if position.state == "worked":
        return NextStep("agent at work", "agents.transcript")
    if position.state == "waiting":
        return NextStep(f"waits for {listed([other.name for other in position.waits_for])}")
    if any(gate.type == "auto" for gate in row.gates):
        return NextStep("ready for an agent", "agents.loop")
    return _TICK if row.gates else NextStep("add a gate", "elements.add")


def _for_need(overview: Overview, row: Row, need: Need) -> NextStep:
    standing = overview.standing(row)
    if need.kind == "findings" and standing.proof and standing.proof.offered_kind:
        return NextStep("set its kind", "triage.kind")
    if need.kind in _FOR_NEED:
        return _FOR_NEED[need.kind]
    if need.kind == "parked" and overview.is_blocked(row):
        return NextStep("change its blockers", "triage.depend")
    # An edit in the review leaves the gates stale too, and a proof runs them.
    if standing.without_toggles.unmet and standing.proof_state != "stale":
        return _RETRY
    if standing.lacks_proof and need.kind != "tick":
        return NextStep("prove", "proof.prove")
    if not standing.gates:
        return _RETRY
    attempt = overview.attempt(row)
    if attempt.workspace.lands and not attempt.is_reviewed:
        return _REVIEW  # A toggle is a judgement of the change, so reading comes first.
    if standing.unmet:
        return _TICK
    return _LAND if attempt.workspace.lands else _MARK_DONE
