"""One quest with everything that is known about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from garnish_tui.agents.roster import Roster, read_roster
from garnish_tui.agents.sessions import Session
from garnish_tui.board.approval import approval_of, drift_diff
from garnish_tui.board.attempt import Attempt, current_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.dependencies import Dependency
from garnish_tui.board.judge import ProofState, Standing, judge
from garnish_tui.board.proof_record import GateStory, claim_of
from garnish_tui.board.receipt import receipt_digest, receipt_of
from garnish_tui.board.stack import read_dependencies
from garnish_tui.board.trust import Trust, trust_in
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.freshness import Code, code_in, describe_folder
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.verdicts.judged_folder import find_folder
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.cautions import check_caution
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import parse_check
from quests_store.folder import read
from quests_store.grades import Grade
from quests_store.model import Gate, Quest, Receipt
from quests_store.questions import in_threads, is_by_agent, is_question, open_comments, reply_to
from quests_store.rules import problems
from quests_store.timestamps import timestamp
from quests_store.turn_in_words import TurnIn

_NO_ATTEMPT, _NO_TRUST = Attempt(), Trust()


@dataclass(frozen=True)
class QuestView:
    path: Path
    quest: Quest
    standing: Standing
    problems: list[str]
    warnings: list[str]
    untrusted: list[Gate]
    drift: list[str]  # How it differs from what was approved.
    roster: Roster
    dependencies: Sequence[Dependency]
    code: Code | None = None  # None once the quest is done.
    attempt: Attempt = _NO_ATTEMPT
    trust: Trust = _NO_TRUST

    @property
    def key(self) -> str:
        return self.path.stem

    @property
    def sessions(self) -> list[Session]:
        return self.roster.on(self.key, self.quest.id)

    @property
    def workspace(self) -> Workspace:
        return self.attempt.workspace

    @property
    def gate_states(self) -> list[GateState]:
        return self.standing.gates

    @property
    def proof_state(self) -> ProofState:
        return self.standing.proof_state

    @property
    def grade(self) -> Grade:
        return TurnIn.of(self.quest).grade if self.quest.status == "done" else self.standing.grade

    @cached_property
    def stories(self) -> dict[str, GateStory]:
        """By the gate's name. A stale proof tells none."""
        is_current = self.proof_state not in ("none", "stale")
        return {gate.name: gate for gate in self.attempt.proof.gates} if is_current else {}

    @cached_property
    def unanswered(self) -> set[str]:
        """The ids of comments that an agent resolved without a reply, until the quest is done."""
        comments = self.quest.comments if self.quest.status != "done" else ()
        # An agent need not reply to the answer to its own question.
        last = (thread[-1] for thread in in_threads(comments) if not is_question(thread[0]))
        return {
            comment.id
            for comment in last
            if comment.status == "resolved"
            and comment.id in self.trust.resolved_by_agent
            and not (reply_to(comment) and is_by_agent(comment))
        }

    @cached_property
    def receipt(self) -> Receipt | None:
        return receipt_of(self.quest)

    @property
    def is_receipt_verified(self) -> bool:
        """Whether its receipt was made or rerun on this machine. Otherwise it is a claim."""
        return self.receipt is not None and receipt_digest(self.receipt) == self.trust.receipt

    @property
    def is_unlanded(self) -> bool:
        return self.quest.status == "done" and self.attempt.is_unlanded

    @property
    def open_comments(self) -> int:
        return len(open_comments(self.quest))

    def runtime(self, now: datetime) -> dict[str, object]:
        """What was observed, as JSON: Questmaster's keys, and ours."""
        adventurers = [self._adventurer(session) for session in self.sessions]
        runtime: dict[str, object] = {
            "sessions": [session.id for session in self.sessions] or None,
            "adventurers": adventurers or None,
            "agent": next((session.agent for session in self.sessions if session.agent), ""),
        }
        if ran := [gate_state.run for gate_state in self.gate_states if gate_state.run]:
            runtime["gates"] = {run.gate: run.to_record()["status"] for run in ran}
            runtime["gates_at"] = {run.gate: run.ran_at for run in ran if run.time}
        ours = {
            "loop": next((member["loop"] for member in adventurers if "loop" in member), None),
            "states": {gate_state.gate.name: gate_state.state for gate_state in self.gate_states},
            "caveats": {s.gate.name: s.caveat for s in self.gate_states if s.caveat},
            "cautions": {s.gate.name: list(s.cautions) for s in self.gate_states if s.cautions},
            "folder": self.code and self.code.folder,
            "branch": self.code and self.code.branch,
            "base": self.workspace.base,
            "proof": self.proof_state != "none" and self.proof_state,
            "grade": self.grade,
            "receipt": self.receipt and self._receipt_word(),
            "not_landed": self.is_unlanded,
            "blocked_by": [other.id for other in self.dependencies if other.blocks],
            "changed_since_approval": self.drift,
        }
        return runtime | _given(ours) | {"observed_at": timestamp(now)}

    def _receipt_word(self) -> str:
        if TurnIn.of(self.quest).unjudged:
            return "outdated"
        return "verified" if self.is_receipt_verified else "claimed"

    def _adventurer(self, session: Session) -> dict[str, object]:
        member = {
            "id": session.id,
            "agent": session.agent,
            "state": "done" if session.state == "waiting" else session.state,
            "since": timestamp(datetime.fromtimestamp(session.since, UTC)),
            "presence": self.roster.presence[session.id],
        }
        if (loop := session.loop) is None:
            return _given(member)
        facts = _given({"last_verdict": loop.last_verdict, "phase": loop.phase, "stop": loop.stop})
        return _given(member) | {
            "loop": {"session_id": session.id, "iterations": loop.iterations, **facts}
        }


def _given(facts: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in facts.items() if value}


def view(board: Board, name: str) -> QuestView:
    """Read everything afresh. The live board uses ``Overview.view``, which waits for nothing."""
    path = board.folder.find(name)
    quest = board.visible(read(path))
    latest = run_log.latest(board.home, quest.id)
    attempt = current_attempt(board.home, path.stem)
    code = None if quest.status == "done" else _code(board, quest, attempt, latest)
    trust, roster = trust_in(board.home, path.stem), read_roster(board.home)
    waits = read_dependencies(board, quest, attempt.workspace, code)
    return assemble(path, quest, latest, code, trust, roster, waits, attempt)


def _code(board: Board, quest: Quest, attempt: Attempt, latest: Mapping[str, Run]) -> Code:
    folder = find_folder(board, attempt.key, quest, latest)
    if folder and not (latest or attempt.workspace.is_started):
        return describe_folder(folder)
    return code_in(board.home, folder)


def assemble(
    path: Path,
    quest: Quest,
    latest: Mapping[str, Run],
    code: Code | None,
    trust: Trust,
    roster: Roster | None = None,
    dependencies: Sequence[Dependency] = (),
    attempt: Attempt = _NO_ATTEMPT,
) -> QuestView:
    drift = trust.drift(quest) if quest.status == "active" else None
    attempt = attempt.depending_on(blocker.key for blocker in dependencies)
    if attempt.proof.commit and quest.status == "active":
        attempt = attempt._replace(proof=attempt.proof.with_drift(drift))
    return QuestView(
        path,
        quest,
        judge(quest.gates, claim_of(quest), attempt, latest, code, drift),
        problems(quest),
        check_warnings(quest),
        trust.untrusted(quest.gates),
        drift_diff(trust.approval, approval_of(quest)) if drift else [],
        roster or Roster(),
        dependencies,
        code,
        attempt,
        trust,
    )


def check_warnings(quest: Quest) -> list[str]:
    """A check that does not parse is legal in the format, but can never pass."""
    warnings = []
    for position, gate in enumerate(quest.gates):
        try:
            if gate.type == "auto" and gate.check:
                parse_check(gate.check)
        except BadCheck as error:
            warnings.append(f"gates[{position}].check: {error}")
    return warnings


def check_cautions(quest: Quest) -> list[str]:
    """A check that hides an exit code can pass by accident. Unlike a warning, it stops nothing."""
    return [
        f"gates[{position}].check: {caution}"
        for position, gate in enumerate(quest.gates)
        if gate.type == "auto" and (caution := check_caution(gate.check))
    ]
