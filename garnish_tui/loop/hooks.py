"""Answering an agent's hooks. Every tool call pays for this, so what reads a quest loads late."""

from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import NamedTuple

from garnish_tui.agents.adapter import AgentEvent, Reply
from garnish_tui.agents.briefs import quest_stamp
from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.agents.sessions import Loop, Session, change_session, forget_old_sessions

_LONGEST_ACTIVITY = 120


class Call(NamedTuple):
    home: Path
    event: AgentEvent
    session: Session  # With the signal already noted.
    cancel: Event


def respond(
    home: Path,
    event: AgentEvent,
    *,
    accepts_context: bool,
    room: int | None = None,
    cancel: Event | None = None,
) -> Reply:
    """News is held back until an event that ``accepts_context``, and cut to ``room``."""
    earlier: list[AgentEvent] = []

    def note(stored: Session) -> Session:
        earlier.extend(implied(stored, event))
        return _noted(stored, event)

    session, cancel = change_session(home, event.session, note), cancel or Event()
    for each in (*earlier, event):
        handler = _HANDLERS.get(each.name)
        reply = handler(Call(home, each, session, cancel)) if handler else Reply()
    if (
        accepts_context
        and session.quest
        and session.quest_stamp != quest_stamp(home, session.quest)
    ):
        from garnish_tui.loop import hook_handlers

        reply = reply._replace(context=hook_handlers.news(home, session, room))
    return reply


def implied(session: Session, event: AgentEvent) -> list[AgentEvent]:
    """Not every agent reports the answer to an approval, but what it does next shows it."""
    if session.state != "blocked" or event.name not in ("tool_result", "agent_start", "agent_end"):
        return []
    if _leaves_blocked(session, event):
        return []
    facts = {**event.facts, "approved": event.name == "tool_result"}
    return [event._replace(name="tool_approval_resolved", facts=facts)]


def _leaves_blocked(session: Session, event: AgentEvent) -> bool:
    """A subagent works on while others wait for an approval, so it shows only its own answer."""
    return session.state == "blocked" and event.subagent not in ("", session.blocked_subagent)


def _noted(session: Session, event: AgentEvent) -> Session:
    if _leaves_blocked(session, event):
        return session.doing("blocked")
    session = session._replace(agent=event.agent or session.agent, cwd=event.cwd or session.cwd)
    if not event.driven:  # A driver outlives each of its agent's processes.
        session = session._replace(pid=event.pid)
    match event.name:
        case "session_start" if not event.driven:
            return _unbriefed(session).doing("waiting", "")
        case "session_compact":
            return _unbriefed(session).doing(session.state)
        case "agent_start" if not (event.sent_back or event.driven):
            return session._replace(loop=None).doing("working", "")
        case "tool_call" | "tool_result":
            return session.doing("working", _activity(event))
        case "tool_approval_requested":
            session = session._replace(blocked_subagent=event.subagent)
            return session.doing("blocked", _activity(event))
        case "agent_end" if (error := event.facts.get("error")) and not event.driven:
            return _failed(session).doing("waiting", error[:_LONGEST_ACTIVITY])
        case "agent_end" if (awaited := event.facts.get("waits_for")) and not event.driven:
            return session.doing("waiting", awaited)
        case "agent_end" if event.facts.get("interrupted") and not event.driven:
            return _out_of_the_loop(session).doing("waiting", "")
        case "agent_end" if not (session.quest or event.driven):
            return session.doing("waiting", "")
        case "session_shutdown" if not event.driven:
            return _out_of_the_loop(session).doing("stopped", "")
    return session.doing("working")


def _unbriefed(session: Session) -> Session:
    return session._replace(briefed=False, told=(), quest_stamp=0)


def _out_of_the_loop(session: Session) -> Session:
    if session.loop is None or session.loop.stop:
        return session
    return session._replace(loop=session.loop._replace(phase="", stop="stopped"))


def _failed(session: Session) -> Session:
    if not session.quest:
        return session
    loop = session.loop or Loop(since=session.since)
    return session._replace(loop=loop._replace(phase="", stop="failed"))


def _activity(event: AgentEvent) -> str:
    facts = event.facts
    subject = facts.get("command") or facts.get("path", "").removeprefix(f"{event.cwd}/")
    return " ".join(f"{facts.get('tool', '')} {subject}".split())[:_LONGEST_ACTIVITY]


def _on_session_start(call: Call) -> Reply:
    forget_old_sessions(call.home)
    return Reply(exports={SESSION_VARIABLE: call.session.id, "GARNISH_HOME": str(call.home)})


def _on_tool_call(call: Call) -> Reply:
    command = call.event.facts.get("command", "")
    if not (call.session.quest and "gh" in command and "pr" in command):
        return Reply()
    from garnish_tui.agents.detect_pr import opens_pull_request

    if not opens_pull_request(command):
        return Reply()
    from garnish_tui.loop import hook_handlers

    return hook_handlers.before_pull_request(call.home, call.session, call.cancel)


def _on_tool_result(call: Call) -> Reply:
    # An MCP server is not told its agent's session, so its attach alone would bind no hook.
    if (name := call.event.facts.get("attaches")) and call.event.facts.get("success"):
        from garnish_tui.loop import hook_handlers

        hook_handlers.attach(call.home, call.session, name)
    return Reply()


def _on_agent_end(call: Call) -> Reply:
    if call.event.driven or call.event.facts.get("interrupted") or not call.session.quest:
        return Reply()
    if awaited := call.event.facts.get("waits_for"):  # Silence would look like a pass.
        return Reply(notice=f"Garnish checked nothing: {awaited} are still running.")
    from garnish_tui.loop import hook_handlers

    return hook_handlers.end_of_turn(call.home, call.session, call.event.sent_back, call.cancel)


_HANDLERS: dict[str, Callable[[Call], Reply]] = {
    "session_start": _on_session_start,
    "tool_call": _on_tool_call,
    "tool_result": _on_tool_result,
    "agent_end": _on_agent_end,
}
