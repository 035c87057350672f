"""Answering the hooks of a learner's agent. A tool call is gated without reading any pack."""

import os
from collections.abc import Callable
from pathlib import Path

from garnish_tui.agent_loop.hooks import implied
from garnish_tui.agents import tool_locks
from garnish_tui.agents.adapter import AgentEvent, Guidance, Reply
from garnish_tui.agents.course_adapter import course_adapter_for
from garnish_tui.agents.sessions import read_session
from garnish_tui.base.records import field
from garnish_tui.base.text import inert
from garnish_tui.campaign.progress.agent_events import record_deed
from garnish_tui.campaign.progress.snapshot import read_snapshot

LOCKS_VARIABLE = "GARNISH_LOCKS"  # What was locked when the agent started.
SUBAGENT_VARIABLE = "GARNISH_SUBAGENT"

# To a pack, a turn is one prompt and all that the agent does about it.
_DEEDS = {"agent_start": ("agent_start", "turn_start"), "agent_end": ("turn_end", "agent_end")}


def locks_now(home: Path) -> frozenset[str]:
    return tool_locks.locked(field(field(read_snapshot(home), "unlockSet", {}), "features", []))


def attend(home: Path, signal: AgentEvent, pass_on: Callable[[AgentEvent], Reply]) -> Reply:
    """``pass_on`` gives the answer that any other session would get."""
    if signal.name in ("look", "command"):
        return _guided(home, signal, Reply())
    session = read_session(home, signal.session)
    for each in (*(implied(session, signal) if session else ()), signal):
        _record(home, each)
    if signal.name == "tool_call":
        return _gated(home, signal, pass_on)
    reply = pass_on(signal)
    if signal.name in ("session_shutdown", "tool_approval_requested", "tool_approval_resolved"):
        return reply
    if signal.name == "agent_start" and course_adapter_for(signal.agent).KEEPS_GUIDANCE:
        return reply
    return _guided(home, signal, reply)


def _record(home: Path, signal: AgentEvent) -> None:
    # No check can ask for a command's text, and it may hold a secret.
    facts = {key: value for key, value in signal.facts.items() if key != "command"}
    if os.environ.get(SUBAGENT_VARIABLE):
        facts.setdefault("source", "subagent")
    for name in _DEEDS.get(signal.name, (signal.name,)):
        record_deed(home, name, signal.session, facts)


def _gated(home: Path, signal: AgentEvent, pass_on: Callable[[AgentEvent], Reply]) -> Reply:
    locks, facts = locks_now(home), signal.facts
    if refusal := tool_locks.refusal(locks, facts.get("tool", "")):
        return Reply(refusal=refusal)
    reply = pass_on(signal)
    if reply.refusal or not tool_locks.needs_approval(facts):
        return reply
    if not locks:
        from garnish_tui.play.course.hook_handlers import awaits_approval

        if not awaits_approval(home):
            return reply
    _record(home, asking := signal._replace(name="tool_approval_requested"))
    pass_on(asking)
    return reply._replace(approval=inert(facts.get("command") or facts.get("path") or "Go ahead?"))


def _guided(home: Path, signal: AgentEvent, reply: Reply) -> Reply:
    if os.environ.get(SUBAGENT_VARIABLE):  # It has a job to do, and nobody to teach.
        return reply._replace(guidance=Guidance("", "", tool_locks.hidden_tools(locks_now(home))))
    from garnish_tui.play.course.hook_handlers import guide

    return guide(home, signal, reply, os.environ.get(LOCKS_VARIABLE, "").split())
