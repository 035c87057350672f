"""The entry point for a learner's hooks. Tool locks are enforced without reading any pack."""

import os
from collections.abc import Callable
from pathlib import Path

from garnish_tui.agents.adapter import AgentEvent, Guidance, Reply
from garnish_tui.agents.sessions import read_session
from garnish_tui.base.records import field
from garnish_tui.base.text import inert
from garnish_tui.learn.agents import tool_locks
from garnish_tui.learn.agents.course_adapter import course_adapter_for
from garnish_tui.learn.campaign.progress.agent_events import record_agent_event
from garnish_tui.learn.campaign.progress.snapshot import read_snapshot
from garnish_tui.loop.hooks import implied

LOCKS_VARIABLE = "GARNISH_LOCKS"  # What was locked when the agent started.
SUBAGENT_VARIABLE = "GARNISH_SUBAGENT"

# To a pack, a turn is one prompt and all that the agent does about it.
_LOGGED_AS = {"agent_start": ("agent_start", "turn_start"), "agent_end": ("turn_end", "agent_end")}


def locks_now(home: Path) -> frozenset[str]:
    return tool_locks.locked(field(field(read_snapshot(home), "unlockSet", {}), "features", []))


def respond_to_learner(
    home: Path, event: AgentEvent, pass_on: Callable[[AgentEvent], Reply]
) -> Reply:
    """Log the event and add the course's part to the reply.

    ``pass_on`` gives the reply that a session outside the course would get.
    """
    if event.name in ("look", "command"):
        return _with_guidance(home, event, Reply())
    session = read_session(home, event.session)
    for each in (*(implied(session, event) if session else ()), event):
        _record(home, each)
    if event.name == "tool_call":
        return _check_tool_call(home, event, pass_on)
    reply = pass_on(event)
    if event.name in ("session_shutdown", "tool_approval_requested", "tool_approval_resolved"):
        return reply
    if event.name == "agent_start" and course_adapter_for(event.agent).KEEPS_GUIDANCE:
        return reply
    return _with_guidance(home, event, reply)


def _record(home: Path, event: AgentEvent) -> None:
    # No check can ask for a command's text, and it may hold a secret.
    facts = {key: value for key, value in event.facts.items() if key != "command"}
    if os.environ.get(SUBAGENT_VARIABLE):
        facts.setdefault("source", "subagent")
    for name in _LOGGED_AS.get(event.name, (event.name,)):
        record_agent_event(home, name, event.session, facts)


def _check_tool_call(
    home: Path, event: AgentEvent, pass_on: Callable[[AgentEvent], Reply]
) -> Reply:
    locks, facts = locks_now(home), event.facts
    if refusal := tool_locks.refusal(locks, facts.get("tool", "")):
        return Reply(refusal=refusal)
    reply = pass_on(event)
    if reply.refusal or not tool_locks.needs_approval(facts):
        return reply
    if not locks:
        from garnish_tui.learn.course.hook_handlers import awaits_approval

        if not awaits_approval(home):
            return reply
    _record(home, asking := event._replace(name="tool_approval_requested"))
    pass_on(asking)
    return reply._replace(approval=inert(facts.get("command") or facts.get("path") or "Go ahead?"))


def _with_guidance(home: Path, event: AgentEvent, reply: Reply) -> Reply:
    if os.environ.get(SUBAGENT_VARIABLE):  # A subagent gets the tool locks, and no quest text.
        return reply._replace(guidance=Guidance("", "", tool_locks.hidden_tools(locks_now(home))))
    from garnish_tui.learn.course.hook_handlers import add_guidance

    return add_guidance(home, event, reply, os.environ.get(LOCKS_VARIABLE, "").split())
