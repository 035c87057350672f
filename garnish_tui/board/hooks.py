"""Answering an agent's hooks. This runs on every tool call, so whatever reads a quest loads late."""

from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import NamedTuple

from garnish_tui.agents.adapter import Reply, Signal
from garnish_tui.agents.briefs import quest_stamp
from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.agents.sessions import Session, change_session, forget_old_sessions

_LONGEST_ACTIVITY = 120


class Call(NamedTuple):
    home: Path
    signal: Signal
    session: Session  # With the signal already noted.
    cancel: Event


def respond(home: Path, signal: Signal, *, can_tell: bool, cancel: Event | None = None) -> Reply:
    """``can_tell`` is whether the reply's context will reach the model. If not, news waits."""
    session = change_session(home, signal.session, lambda stored: _noted(stored, signal))
    handler = _HANDLERS.get(signal.name)
    reply = handler(Call(home, signal, session, cancel or Event())) if handler else Reply()
    if can_tell and _may_have_news(home, session):
        from garnish_tui.board import supervising

        reply = reply._replace(context=supervising.news(home, session))
    return reply


def _noted(session: Session, signal: Signal) -> Session:
    session = session._replace(agent=signal.agent or session.agent, cwd=signal.cwd or session.cwd)
    if not signal.driven:  # A driver outlives each of its agent's processes.
        session = session._replace(pid=signal.pid)
    match signal.name:
        case "session_start" if not signal.driven:
            return _unbriefed(session).doing("waiting", "")
        case "session_compact":
            return _unbriefed(session).doing(session.state)
        case "agent_start" if not (signal.sent_back or signal.driven):
            return session._replace(loop=None).doing("working", "")
        case "tool_call" | "tool_result":
            return session.doing("working", _activity(signal))
        case "tool_approval_requested":
            return session.doing("blocked", _activity(signal))
        case "agent_end" if not (session.quest or signal.driven):
            return session.doing("waiting", "")
        case "session_shutdown" if not signal.driven:
            return _out_of_the_loop(session).doing("stopped", "")
    return session.doing("working")


def _unbriefed(session: Session) -> Session:
    return session._replace(briefed=False, told=())


def _out_of_the_loop(session: Session) -> Session:
    if session.loop is None or session.loop.stop:
        return session
    return session._replace(loop=session.loop._replace(phase="", stop="stopped"))


def _activity(signal: Signal) -> str:
    facts = signal.facts
    subject = facts.get("command") or facts.get("path", "").removeprefix(f"{signal.cwd}/")
    return " ".join(f"{facts.get('tool', '')} {subject}".split())[:_LONGEST_ACTIVITY]


def _may_have_news(home: Path, session: Session) -> bool:
    if not session.quest:
        return False
    return not session.briefed or session.quest_stamp != quest_stamp(home, session.quest)


def _on_session_start(call: Call) -> Reply:
    forget_old_sessions(call.home)
    return Reply(exports={SESSION_VARIABLE: call.session.id, "GARNISH_HOME": str(call.home)})


def _on_tool_call(call: Call) -> Reply:
    command = call.signal.facts.get("command", "")
    if not (call.session.quest and "gh" in command and "pr" in command):
        return Reply()
    from garnish_tui.agents.commands import opens_pull_request

    if not opens_pull_request(command):
        return Reply()
    from garnish_tui.board import supervising

    return supervising.before_pull_request(call.home, call.session, call.cancel)


def _on_agent_end(call: Call) -> Reply:
    if call.signal.driven or not call.session.quest:
        return Reply()
    from garnish_tui.board import supervising

    return supervising.end_of_turn(call.home, call.session, call.signal.sent_back, call.cancel)


_HANDLERS: dict[str, Callable[[Call], Reply]] = {
    "session_start": _on_session_start,
    "tool_call": _on_tool_call,
    "agent_end": _on_agent_end,
}
