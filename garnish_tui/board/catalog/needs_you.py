"""What needs the user: the tracker's first section, most urgent first."""

from typing import Literal, NamedTuple, get_args

from garnish_tui.agents.roster import Roster
from garnish_tui.agents.sessions import Session
from garnish_tui.base.text import counted, one_line
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.position import has_passed_since, is_just_reverted, position_of
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.judge import Standing
from garnish_tui.board.verdicts.freshness import Code
from quests_store.grades import GRADES
from quests_store.model import STATUSES

Kind = Literal[
    "question",
    "blocked",
    "unsent",
    "conflict",
    "regressed",
    "drift",
    "setup",
    "refused",
    "obstacle",
    "findings",
    "proven",
    "nothing-broke",
    "accepted",
    "passing",
    "tick",
    "unlanded",
    "halted",
    "skipped",
    "failing",
    "broken",
    "reverted",
    "parked",
    "draft",
]
_URGENCY = {kind: rank for rank, kind in enumerate(get_args(Kind))}
_LEFT_TO_AN_AGENT = ("failing", "obstacle", "findings")
_ON_THE_WAY_TO_A_PROOF = ("passing", "proven", "nothing-broke", "accepted", "tick")
_HALTS = {
    "stuck": "is stuck on one failure",
    "budget": "ran out of turns or time",
    "misconfigured": "stopped: a gate cannot run",
    "failed": "exited with an error",
    "blocked": "stopped: it was blocked",
}


class Need(NamedTuple):
    kind: Kind
    key: str
    title: str
    reason: str
    gate: str = ""  # The gate to look at.
    session: str = ""

    @property
    def is_news(self) -> bool:
        """The person brings the others about, and a quest passes through them on its way."""
        return self.kind not in ("unlanded", "reverted", "parked", "unsent")


class NeedsYou:
    """An open board asks at every change, so a quest is judged again only if it is touched."""

    def __init__(self) -> None:
        self.unjudged: list[str] = []  # The keys that the last call had no time for.
        self._overview: Overview | None = None
        self._of_quests: dict[str, tuple[tuple[object, ...], Need]] = {}  # With its place in line.
        self._dependants: dict[str, set[str]] = {}  # Keys, by the id or key that they wait for.
        self._blocked: list[Need] = []
        self._needs: list[Need] = []
        self._is_outdated = False

    def needs(self, overview: Overview, most: int | None = None) -> list[Need]:
        """Most urgent first. It is the same list as before if nothing in it has changed.

        It judges at ``most`` so many quests, and the list only changes once none is left.
        """
        earlier, self._overview = self._overview, None  # Should this fail, all is judged anew.
        if (touched := overview.touched_since(earlier) if earlier else None) is None:
            touched = {*overview.rows, *self._of_quests}
        touched = self._with_dependants(overview, touched)
        # In the order of the keys, since neighbours are stored together.
        due = sorted(touched) + self.unjudged
        if touched and most:  # What has just changed has a turn of its own, to be shown sooner.
            most = min(most, len(touched))
        turn = due[:most]
        self.unjudged = due[len(turn) :]
        self._judge(overview, turn)
        roster = overview.roster
        waiting = (each for each in roster.sessions if roster.presence[each.id] == "blocked")
        blocked = [_blocked(overview, session) for session in waiting]
        if not self.unjudged and (self._is_outdated or blocked != self._blocked):
            found = [need for _, need in sorted(self._of_quests.values())] + blocked
            self._needs = sorted(found, key=lambda need: _URGENCY[need.kind])
            self._blocked, self._is_outdated = blocked, False
        self._overview = overview
        return self._needs

    def _with_dependants(self, overview: Overview, touched: set[str]) -> set[str]:
        """Where a quest stands depends on all that it waits for, however far away."""
        found = set(touched)
        newest = touched if self._dependants else set()
        while newest:
            names = newest | {row.id for row in overview.each(newest)}
            newest = {key for name in names for key in self._dependants.get(name, ())} - found
            found |= newest
        return found

    def _judge(self, overview: Overview, keys: list[str]) -> None:
        after = {}
        for row in overview.each(keys):
            for other in overview.dependencies(row) if row.status == "active" else ():
                self._dependants.setdefault(other.key or other.id, set()).add(row.key)
            if need := _need_of(overview, row):
                after[row.key] = _place_in_line(row), need
        before = {key: self._of_quests.pop(key) for key in keys if key in self._of_quests}
        self._of_quests |= after
        self._is_outdated |= after != before


def need_of(overview: Overview, row: Row) -> Need | None:
    """The first of the needs that the tracker lists for this quest."""
    roster = overview.roster
    waiting = (each for each in roster.on(row.key, row.id) if roster.presence[each.id] == "blocked")
    needs = [_need_of(overview, row), *(_blocked(overview, session) for session in waiting)]
    return min(filter(None, needs), key=lambda need: _URGENCY[need.kind], default=None)


def refusal_of(view: QuestView) -> str:
    return _open_refusal(view.attempt, view.quest.status, view.standing, view.code)


def is_known_unproven(view: QuestView) -> bool:
    """Whether it falls short in a way that is not just a gate that has yet to run."""
    standing = view.standing
    unticked = any(state.gate.type == "toggle" for state in standing.unmet)
    was_refused = view.attempt.landing.refused.kind == "unproven" and refusal_of(view)
    return any((unticked, was_refused, standing.failing, standing.open_findings))


def _open_refusal(attempt: Attempt, status: str, standing: Standing, code: Code | None) -> str:
    """Why the last turn-in was refused, until the code changes or the shortfall is made good."""
    refused = attempt.landing.refused
    is_due = status == "active" or (status == "done" and attempt.is_unlanded)
    if not (refused.reason and is_due) or (code and code.digest not in ("", refused.digest)):
        return ""
    if refused.kind != "unproven":
        return refused.reason
    lacks_only_proof = standing.lacks_proof and len(standing.shortfalls) == 1
    return "" if lacks_only_proof else ", ".join(standing.shortfalls)


def _place_in_line(row: Row) -> tuple[object, ...]:
    """Among needs of one kind, the order of the tabs and of the list."""
    status = STATUSES.index(row.status)
    return status, not row.broken, not row.project, row.project, row.id, row.key


def _need_of(overview: Overview, row: Row) -> Need | None:
    """An active quest that is not ready, worked or waiting always has one."""
    need = _need_with_sessions(overview, row)
    # A skip is the more useful thing to say, unless the failure of the set-up is its cause.
    may_be_skipped = row.key in overview.skips and not (need and need.kind == "setup")
    if row.status != "active" or (need and not may_be_skipped):
        return need
    state, reason, _ = position_of(overview, row)
    if state == "skipped":
        return Need("skipped", row.key, row.title, f"skipped: {one_line(reason)}")
    if state == "parked" and not need:
        return Need("parked", row.key, row.title, one_line(reason).removeprefix("it "))
    return need


def _need_with_sessions(overview: Overview, row: Row) -> Need | None:
    need = _need(overview, row)
    if need and need.kind in _LEFT_TO_AN_AGENT:
        return _with_sessions(overview.roster, row, need)
    is_on_its_way = need and need.kind in _ON_THE_WAY_TO_A_PROOF
    if is_on_its_way and overview.roster.is_worked_on(row.key, row.id):
        return None
    return _still_halted(overview, row) if need is None and row.status == "active" else need


def _with_sessions(roster: Roster, row: Row, failing: Need) -> Need | None:
    if roster.is_worked_on(row.key, row.id):
        return None  # Red gates and findings are the agent's business for now.
    latest = max(roster.on(row.key, row.id), key=lambda session: session.seen, default=None)
    halt = _HALTS.get(latest.loop.stop) if latest and latest.loop else None
    if latest and halt and not roster.was_cut_short(latest):
        return failing._replace(kind="halted", reason=f"{latest.agent or 'agent'} {halt}")
    return failing


def _still_halted(overview: Overview, row: Row) -> Need | None:
    """A loop's halt outlasts its verdicts, which go stale, until a later check passes."""
    if not (sessions := overview.roster.on(row.key, row.id)):
        return None
    need = _with_sessions(overview.roster, row, Need("failing", row.key, row.title, ""))
    if need is None or need.kind != "halted":
        return None
    ended = max(session.seen for session in sessions)
    return None if has_passed_since(overview, row, ended) else need


def _blocked(overview: Overview, session: Session) -> Need:
    row, fact = overview.rows.named(session.quest), f"{session.agent or 'an agent'} is blocked"
    reason = session.activity or "it waits for an answer"
    if row is None:
        return Need("blocked", "", fact, reason, session=session.id)
    return Need("blocked", row.key, row.title, f"{fact}: {reason}", session=session.id)


def _need(overview: Overview, row: Row) -> Need | None:
    if row.problem:
        return Need("broken", row.key, row.title, "cannot be read" if row.broken else "is invalid")
    unsent = [counted(row.unsent_comments, "unsent comment")] if row.unsent_comments else []
    if row.question and row.status != "done":
        return Need("question", row.key, row.title, "; ".join([*unsent, f"asks: {row.question}"]))
    if unsent and row.status != "done":
        return Need("unsent", row.key, row.title, unsent[0])
    if row.conflicts:
        return Need(
            "conflict", row.key, row.title, f"{counted(row.conflicts, 'conflict')} to settle"
        )
    if row.status == "wip":
        return None if row.is_cancelled else Need("draft", row.key, row.title, "draft to review")
    attempt, standing = overview.attempt(row), overview.standing(row)
    if standing.drift:
        parts = " and ".join(overview.drifted_parts(row))
        return Need("drift", row.key, row.title, f"{parts} changed since approval")
    if attempt.workspace.state == "failed":
        return Need("setup", row.key, row.title, "its set-up failed")
    if attempt.workspace.setup_output and not standing.without_toggles.is_proven:
        return Need("setup", row.key, row.title, "its set-up failed after a move")
    if obstacle := attempt.landing.obstacle:
        return Need("obstacle", row.key, row.title, one_line(obstacle).removeprefix("it "))
    if refusal := _open_refusal(attempt, row.status, standing, overview.code.get(row.key)):
        return Need("refused", row.key, row.title, f"refused: {one_line(refusal)}")
    if regression := overview.regression(row):
        return Need("regressed", row.key, row.title, f"regressed: {regression}")
    if overview.is_unlanded(row):
        return Need("unlanded", row.key, row.title, "done, but not landed")
    if row.status == "done":
        return None
    if is_just_reverted(overview, row):
        return Need("reverted", row.key, row.title, "reverted, and its change is in a workspace")
    return _need_of_standing(row, standing)


def _need_of_standing(row: Row, standing: Standing) -> Need | None:
    if (proof := standing.proof) and standing.proof_state == "findings":
        reason = f"not proven: {counted(len(proof.open_findings), 'finding')}"
        if proof.offered_kind:
            reason = "set its kind: no source changed"
        return Need("findings", row.key, row.title, reason)
    if failing := standing.failing:
        first = failing[0]
        reason = first.describe() if len(failing) == 1 else f"{len(failing)} gates fail"
        return Need("failing", row.key, row.title, reason, first.gate.name)
    if (grade := standing.grade) != "unproven":
        return Need(grade, row.key, row.title, GRADES[grade].label)
    unmet = standing.unmet
    if standing.gates and not unmet:
        reason = "gates pass, not proven yet" if standing.lacks_proof else "all gates pass"
        reason = "gates pass, proof is stale" if standing.proof_state == "stale" else reason
        return Need("passing", row.key, row.title, reason)
    is_checked = any(each.state == "pass" for each in standing.gates)
    if is_checked and all(each.gate.type == "toggle" for each in unmet):
        grade = standing.without_toggles.grade
        so_far = "checks pass" if grade == "unproven" else GRADES[grade].label
        reason = f"{so_far}, {counted(len(unmet), 'toggle')} left"
        return Need("tick", row.key, row.title, reason, unmet[0].gate.name)
    return None
