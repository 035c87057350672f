"""Parses the events that ``extension.js`` sends from Pi, and formats the replies."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from garnish_tui.agents.adapter import AgentEvent, FileEdit, Reply
from garnish_tui.base.errors import Refusal
from garnish_tui.base.records import field

EXTENSION = ".pi/extensions/garnish.js"
HOOK_ARGUMENTS = ["hook", "pi"]
MARKER = None  # The extension exports GARNISH_SESSION instead.
MCP_CLIENT_NAME = None
LONGEST_TEXT = None

_OUR_HEADER = "// Written by `garnish connect pi`"
_EVENT_NAMES = {
    "session_start": "session_start",
    "session_compact": "session_compact",
    "before_agent_start": "agent_start",
    "tool_call": "tool_call",
    "tool_result": "tool_result",
    "agent_end": "agent_end",
    "session_shutdown": "session_shutdown",
    # These come from ``learner.js`` alone.
    "tool_approval_resolved": "tool_approval_resolved",
    "look": "look",
    "command": "command",
}
_TOOLS = {"find": "glob"}
_LEARNER_FACTS = (
    "headless",
    "extension_loaded",
    "size_reduced",
    "approved",
    "source",
    "name",
    "words",
)


def parse_event(payload: Mapping[str, Any]) -> AgentEvent | None:
    event = dict(payload)
    name, session = _EVENT_NAMES.get(field(event, "type", "")), field(event, "session", "")
    # A reload restarts the extension, and the session goes on.
    if not name or not session or (name == "session_shutdown" and event.get("reason") == "reload"):
        return None
    return AgentEvent(
        name,
        session,
        field(event, "cwd", ""),
        {key: event[key] for key in _LEARNER_FACTS if key in event} | _facts(name, event),
        pid=field(event, "pid", 0),
        sent_back=field(event, "sentBack", False),
    )


def accepts_context(payload: Mapping[str, Any]) -> bool:
    return payload.get("type") in ("before_agent_start", "tool_result")


def format_reply(payload: Mapping[str, Any], reply: Reply) -> Mapping[str, Any]:
    output: dict[str, object] = {"notice": reply.notice, "exports": dict(reply.exports)}
    if accepts_context(payload):
        output["context"] = reply.context
    elif payload.get("type") == "tool_call":
        output |= {"block": reply.refusal, "approval": reply.approval}
    elif payload.get("type") == "agent_end" and reply.refusal:
        output["followUp"] = f"{reply.refusal}\n\n{reply.context}".strip()
    if guidance := reply.guidance:
        own_names = {ours: theirs for theirs, ours in _TOOLS.items()}
        hidden = [own_names.get(tool, tool) for tool in guidance.hidden]
        output["guidance"] = guidance._replace(hidden=hidden)._asdict()
    return {key: value for key, value in output.items() if value}


def wiring(command: list[str]) -> list[FileEdit]:
    def connect(present: str | None) -> str:
        if present and not _is_ours(present):
            raise Refusal("it was not written by Garnish; rename it")
        source = Path(__file__).with_name("extension.js").read_text(encoding="utf-8")
        return source.replace(
            json.dumps(["garnish", *HOOK_ARGUMENTS]), json.dumps([*command, *HOOK_ARGUMENTS])
        )

    def disconnect(present: str | None) -> str | None:
        return None if present and _is_ours(present) else present

    return [FileEdit(EXTENSION, connect, disconnect)]


def _is_ours(source: str) -> bool:
    return _OUR_HEADER in source.strip().partition("\n")[0]


def _facts(name: str, event: dict[str, Any]) -> dict[str, Any]:
    reason = field(event, "reason", "")
    match name:
        case "session_start":
            # `pi -c` also reports "startup", so only earlier messages show a resumed session.
            return {"resumed": field(event, "messages", 0) > 0 and reason != "reload"}
        case "tool_call" | "tool_approval_resolved":
            return _call(event)
        case "tool_result":
            return _call(event) | _outcome(event)
        case "agent_end":
            return _ending([r for r in field(event, "replies", []) if isinstance(r, dict)])
        case "session_shutdown":
            return {"reason": reason}
    return {}


def _call(event: dict[str, Any]) -> dict[str, Any]:
    tool = field(event, "toolName", "")
    facts = {"tool": _TOOLS.get(tool, tool)}
    facts |= {key: text for key in ("path", "command") if (text := field(event, key, ""))}
    if served := re.fullmatch(r"mcp__(.+?)__.+", tool):
        facts |= {"source": "mcp", "server": served[1]}
    return facts


def _outcome(event: dict[str, Any]) -> dict[str, Any]:
    success = not event.get("isError")
    code = event.get("exitCode")
    if not isinstance(code, int):
        stated = re.search(r"Command exited with code (\d+)\s*\Z", field(event, "tail", ""))
        code = 0 if success else stated and int(stated[1])
    has_code = event.get("toolName") == "bash" and code is not None
    return {"success": success} | ({"exit_code": code} if has_code else {})


def _ending(replies: list[dict[str, Any]]) -> dict[str, Any]:
    facts: dict[str, Any] = {"assistant_turns": sum(bool(r.get("parts")) for r in replies)}
    # After Escape or a failed model call, the agent is not claiming to be done.
    if replies and (reason := replies[-1].get("stopReason")) in ("aborted", "error"):
        facts |= {"interrupted": True, "reason": reason}
    return facts
