"""Whether an agent goes back to work or its loop stops, and why. It is pure."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from garnish_tui.agents import feedback
from garnish_tui.agents.feedback import Failure
from garnish_tui.agents.sessions import Loop
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.base.text import counted, listed
from garnish_tui.board.judge import Standing
from garnish_tui.board.proof_record import Finding, Unheld
from garnish_tui.board.verdicts.gate_state import GateState
from quests_store.grades import GRADES

# docs/reference/agents.md has the cause of each.
Stop = Literal[
    "green",
    "findings",
    "asked",
    "misconfigured",
    "stuck",
    "budget",
    "blocked",
    "failed",
    "idle",
    "pending",
    "stopped",
    "refused",
]


class Decision(NamedTuple):
    stop: Stop | None  # None sends the agent back.
    summary: str  # One line, for the person.
    feedback: str = ""  # For an agent that is sent back.
    trouble: str = ""  # For ``Loop.trouble``.
    is_cut_short: bool = False


STOPPED = Decision("stopped", "stopped on request")
UNHELD = "unheld"  # It is noted among the findings that were told.
ASKS_FOR_TEST = "it is proven, but no test holds some of the change"


def count_turn(loop: Loop, standing: Standing) -> Loop:
    """The loop with one more verdict. Waiting for CI uses up no turn."""
    verdict = _verdict(standing)
    if verdict == "pending":
        return loop._replace(last_verdict=verdict)
    failures = _failures(standing)
    failure = feedback.fingerprint(failures) if failures else ""
    repeats = loop.repeats + 1 if failure == loop.failure else 1
    return loop._replace(
        iterations=loop.iterations + 1,
        last_verdict=verdict,
        failure=failure,
        repeats=repeats if failure else 0,
    )


def decide(
    loop: Loop, standing: Standing, limits: LoopLimits, now: float, has_new_comments: bool = False
) -> Decision:
    """``loop`` has this turn counted, and ``standing`` is that of the auto gates."""
    unmet = listed(standing.shortfalls)
    late = overdue(loop, limits, now)
    spent = late.summary if late else ""
    if 0 < limits.max_iters <= loop.iterations:
        spent = f"out of turns after {loop.iterations}"
    match _verdict(standing):
        case "misconfigured":
            return Decision("misconfigured", "; ".join(_errors(standing)))
        case "pending" if late:
            return Decision("budget", f"{late.summary}: {unmet}")
        case "pending":
            return Decision("pending", f"waiting: {unmet}")
        case "fail" if 0 < limits.stuck_after <= loop.repeats:
            times = counted(loop.repeats, "time")
            return Decision("stuck", f"the same failure {times} running: {unmet}")
        case "fail" if spent:
            return Decision("budget", f"{spent}: {unmet}")
        case "fail":
            return Decision(None, unmet)
    kinds = ", ".join(finding.kind for finding in standing.open_findings)
    doubts = f"the gates pass, but it is not proven: {kinds}"
    if _untold_findings(loop, standing) and not spent:
        return Decision(None, doubts)
    if has_new_comments and not spent:
        return Decision(None, "the gates pass, with new comments")
    if standing.open_findings and not _findings_for_agent(standing):
        return Decision("findings", "the gates pass and no source changed: set the quest's kind")
    if not standing.is_met:
        return Decision("findings", doubts)
    if _untold_unheld(loop, standing) and _has_room(loop, limits, now):
        return Decision(None, ASKS_FOR_TEST)
    passes = f"every auto gate passes after {counted(loop.iterations, 'turn')}"
    label = GRADES[standing.grade].label
    return Decision("green", f"{label}: {passes}" if standing.is_proven else passes)


def overdue(
    loop: Loop, limits: LoopLimits, now: float, blocked_since: float = 0.0
) -> Decision | None:
    """The limits that time alone can reach, which drivers also watch during a turn."""
    if blocked_since and 0 < limits.blocked_timeout <= now - blocked_since:
        waited = _span(limits.blocked_timeout)
        return Decision("blocked", f"the agent has waited {waited} for an answer")
    if 0 < limits.max_time <= loop.seconds_at_work(now):
        return Decision("budget", f"out of time after {_span(limits.max_time)}")
    return None


def send_back(loop: Loop, standing: Standing, quest: str, news: str) -> tuple[Loop, str]:
    """The loop once the agent has been told why it must go on, and the words that tell it."""
    if failures := _failures(standing):
        where = feedback.IN_A_CLEAN_CHECKOUT if standing.proof else ""
        return loop, feedback.for_failures(quest, failures, f"{where}\n\n{news}".strip())
    if untold := _untold_findings(loop, standing):
        kinds = sorted({*loop.told_findings.split(), *untold})
        findings = [(each.kind, each.summary, each.paths) for each in _findings_for_agent(standing)]
        words = feedback.for_findings(quest, findings, news)
        return loop._replace(told_findings=" ".join(kinds)), words
    if unheld := _untold_unheld(loop, standing):
        told = f"{loop.told_findings} {UNHELD}".strip()
        return loop._replace(told_findings=told), feedback.for_unheld(unheld, news)
    return loop, feedback.for_comments(news)


def _verdict(
    standing: Standing,
) -> Literal["misconfigured", "fail", "pending", "findings", "green"]:
    if _errors(standing):
        return "misconfigured"
    if _failures(standing):
        return "fail"
    if standing.unmet or standing.lacks_proof:
        return "pending"
    return "green" if standing.is_met else "findings"


def _untold_findings(loop: Loop, standing: Standing) -> set[str]:
    return {each.kind for each in _findings_for_agent(standing)} - set(loop.told_findings.split())


def _findings_for_agent(standing: Standing) -> list[Finding]:
    """Only a person can give a quest its kind, so a turn spent on that would be wasted."""
    return [finding for finding in standing.open_findings if not finding.offered_kind]


def _untold_unheld(loop: Loop, standing: Standing) -> Sequence[Unheld]:
    """A refactor is not asked for tests, and ``weak-tests`` has asked already."""
    proof = standing.proof
    is_told = {UNHELD, "weak-tests"}.intersection(loop.told_findings.split())
    return proof.unheld if proof and standing.grade == "proven" and not is_told else ()


def _has_room(loop: Loop, limits: LoopLimits, now: float) -> bool:
    """Whether there are turns and time to write a test, and then to mend what it finds."""
    lacks_turns = 0 < limits.max_iters < loop.iterations + 2
    return not (lacks_turns or 0 < limits.max_time < 2 * loop.seconds_at_work(now))


def _errors(standing: Standing) -> list[str]:
    runs = [gate.run for gate in standing.unmet if gate.run and gate.run.verdict.status == "error"]
    return [f"{run.gate} could not run: {run.verdict.summary}" for run in runs]


def _failures(standing: Standing) -> list[Failure]:
    return [_failure(gate) for gate in standing.unmet if gate.state != "pending"]


def _failure(state: GateState) -> Failure:
    gate = state.gate
    if state.run is None or state.run.verdict.status != "fail":
        return Failure(gate.name, gate.check, f"No proof for this code: {state.describe()}")
    verdict = state.run.verdict
    caveat = f" ({state.caveat})" if state.state == "stale" else ""
    return Failure(gate.name, gate.check, verdict.summary + caveat, verdict.output)


def _span(seconds: float) -> str:
    return f"{seconds:g} s" if seconds % 60 else f"{seconds / 60:g} min"
