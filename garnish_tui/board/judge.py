"""Is it done? The one judge, for turning in, landing, the loop and the board. It is pure."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import capitalised
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.proof_record import Finding, Proof
from garnish_tui.board.verdicts.freshness import Code
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.outline import GateOutline, judges_files
from garnish_tui.gates.verdict import Verdict
from quests_store.grades import Grade, graded
from quests_store.model import Gate

# "proven" says that the proof holds. Only its grade says on what.
ProofState = Literal["none", "stale", "failed", "findings", "proven"]


class Standing(NamedTuple):
    gates: list[GateState]  # As they count, with what the proof showed of them.
    proof_state: ProofState = "none"
    proof: Proof | None = None  # Only one that counts for the code and the quest as they are.
    needs_proof: bool = False  # Work in place can be turned in on its gates alone.
    drift: Finding | None = None  # Unless it was accepted. It counts with or without a proof.
    is_behind: bool = False  # No proof counts until it has moved onto its blockers' latest work.

    @property
    def without_toggles(self) -> "Standing":
        """The part that an agent can meet."""
        return self._replace(gates=[state for state in self.gates if state.gate.type == "auto"])

    @property
    def unmet(self) -> list[GateState]:
        return [gate for gate in self.gates if not gate.holds]

    @property
    def failing(self) -> list[GateState]:
        return [gate for gate in self.gates if gate.failing]

    @property
    def open_findings(self) -> list[Finding]:
        """Those that stand in the way."""
        if self.proof and self.needs_proof:
            return self.proof.open_findings
        return [self.drift] if self.drift else []

    @property
    def lacks_proof(self) -> bool:
        return self.needs_proof and self.proof is None

    @property
    def shortfalls(self) -> list[str]:
        """All that stands in the way of turning the quest in, as an override records it."""
        gates = [gate.describe() for gate in self.unmet]
        findings = [f"{finding.kind} was not accepted" for finding in self.open_findings]
        lack = "no proof on its blockers' latest work" if self.is_behind else "no proof"
        return [*gates, *findings, *([lack] if self.lacks_proof else [])]

    @property
    def is_met(self) -> bool:
        return not self.shortfalls

    @property
    def is_proven(self) -> bool:
        return self.is_met and self.proof is not None and not self.proof.open_findings

    @property
    def grade(self) -> Grade:
        """Gates that were only checked in place leave it unproven."""
        return grade_of(self.proof) if self.proof and self.is_proven else "unproven"


def grade_of(proof: Proof) -> Grade:
    """Of the proof alone. The quest has it too once its toggles are ticked."""
    return graded(proof.is_proven, proof.findings, (gate.story for gate in proof.gates))


class Unproven(Refusal):
    """``when`` says under which condition the gates are unmet, as in "once merged with main"."""

    def __init__(self, quest_id: str, standing: Standing, when: str = "") -> None:
        self.standing, self.when = standing, when
        gates = ", ".join(gate.describe() for gate in standing.unmet)
        reasons = [f"{gates} {when}".strip()] if gates else []
        for finding in standing.open_findings:
            reasons.append(f"the finding {finding.id} is open ({finding.summary.rstrip('.')})")
        if standing.lacks_proof:
            reasons.append("it has no proof of the change as it is now")
        ways_out = ["meet them"] if gates else []
        if standing.drift:
            ways_out.append(f"read what changed and run `garnish quest approve {quest_id}`")
        ways_out = ways_out or ["put that right"]
        if any(finding != standing.drift for finding in standing.open_findings):
            ways_out.append("run `garnish quest accept` on a finding")
        way_out = ", ".join(ways_out)
        way_out = capitalised(way_out)
        super().__init__(
            f"{quest_id} is not proven: {'; '.join(reasons)}. {way_out}, or override with --force"
        )


def judge(
    gates: Iterable[Gate | GateOutline],
    claim: int,
    attempt: Attempt,
    runs: Mapping[str, Run],
    code: Code | None,
    drift: Finding | None,
) -> Standing:
    """``claim`` is the quest's ``claim_of``, and ``drift`` its ``drift_in``.

    ``code`` is None for a done quest: it may move on.
    """
    states = gate_states(gates, runs, code, attempt.binding_ticks)
    proof = attempt.proof.with_drift(drift)
    needs_proof = attempt.workspace.is_started
    if code is None or drift not in proof.open_findings:
        drift = None
    proof_state = _proof_state(proof, claim, code)
    if attempt.is_behind and proof_state != "none":
        proof_state = "stale"
    # In place, a clean checkout may lack what the gates need, so a failure there decides nothing.
    if proof_state in ("none", "stale") or (proof_state == "failed" and not needs_proof):
        return Standing(states, proof_state, None, needs_proof, drift, attempt.is_behind)
    states = [_in_proof(state, proof) for state in states]
    return Standing(states, proof_state, proof, needs_proof, drift)


def _proof_state(proof: Proof, claim: int, code: Code | None) -> ProofState:
    if code is None or not proof.commit:
        return "none"
    is_same_code = bool(code.digest) and not code.trouble and code.digest == proof.digest
    if not is_same_code or proof.claim != claim:
        return "stale"
    return "proven" if proof.is_proven else "findings" if proof.gates_pass else "failed"


def _in_proof(state: GateState, proof: Proof) -> GateState:
    """A failure on this code counts, whether a check or the proof saw it."""
    gate = state.gate
    story = next((each for each in proof.gates if each.name == gate.name), None)
    if story is None or state.failing or not judges_files(gate):
        return state
    if story.status == "pass":
        return GateState(gate, "pass", state.run)
    verdict = Verdict("fail" if story.status == "fail" else "error", story.summary)
    where = f"once merged with {proof.merged_with}" if proof.merged_with else "in a clean checkout"
    return GateState(gate, verdict.status, Run(gate.name, gate.check, verdict, proof.at), where)
