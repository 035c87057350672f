"""Parses Claude Code's hook payloads, and formats the replies that it understands."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from garnish_tui.agents.adapter import AgentEvent, FileEdit, Reply
from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.base.records import field

EVENT_NAMES = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "agent_start",
    "PreToolUse": "tool_call",
    "PermissionRequest": "tool_approval_requested",
    "PostToolUse": "tool_result",
    "PostToolUseFailure": "tool_result",
    "Stop": "agent_end",
    "StopFailure": "agent_end",
    "SessionEnd": "session_shutdown",
}
LONGEST_TEXT = 10_000
MARKER = ("CLAUDECODE", "1")
MCP_CLIENT_NAME = "claude-code"

_TAKE_CONTEXT = {"session_start", "agent_start", "tool_call", "tool_result"}
_CUT = "\n\n[Cut to fit. `garnish quest brief ID` and `garnish quest check ID` give it all.]\n\n"


def parse_event(payload: Mapping[str, Any]) -> AgentEvent | None:
    event = dict(payload)
    name = EVENT_NAMES.get(field(event, "hook_event_name", ""))
    session = os.environ.get(SESSION_VARIABLE) or field(event, "session_id", "")
    if not (name and session):
        return None
    if name == "session_start" and event.get("source") == "compact":
        name = "session_compact"
    sent_back = field(event, "stop_hook_active", False)
    cwd, subagent = field(event, "cwd", ""), field(event, "agent_id", "")
    return AgentEvent(name, session, cwd, _facts(name, event), _pid(), sent_back, subagent=subagent)


def accepts_context(payload: Mapping[str, Any]) -> bool:
    # What a subagent is told never reaches the agent that is on the quest.
    return EVENT_NAMES.get(payload["hook_event_name"]) in _TAKE_CONTEXT and not payload.get(
        "agent_id"
    )


def format_reply(payload: Mapping[str, Any], reply: Reply) -> Mapping[str, Any]:
    event = payload["hook_event_name"]
    if reply.exports and (env_file := os.environ.get("CLAUDE_ENV_FILE")):
        _export(Path(env_file), reply.exports)
    output: dict[str, Any] = {"systemMessage": _truncated(reply.notice)} if reply.notice else {}
    quest_note = (
        reply.guidance.quest_note if reply.guidance and _precedes_model_call(payload) else ""
    )
    context = "\n\n".join(filter(None, (reply.context, quest_note)))
    specific = {"additionalContext": _truncated(context)} if context else {}
    if reply.refusal and event == "Stop":
        output |= {"decision": "block", "reason": _truncated(reply.refusal)}
    elif reply.refusal:
        specific["permissionDecision"] = "deny"
        specific["permissionDecisionReason"] = _truncated(reply.refusal)
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": event, **specific}
    return output


def wiring(command: list[str]) -> list[FileEdit]:
    from garnish_tui.agents.claude.settings import project_edits

    return project_edits(command, list(EVENT_NAMES))


def _precedes_model_call(payload: Mapping[str, Any]) -> bool:
    name = EVENT_NAMES[payload["hook_event_name"]]
    return name in ("agent_start", "tool_result") and accepts_context(payload)


def _facts(name: str, event: dict[str, Any]) -> dict[str, Any]:
    match name:
        case "session_start":
            return {"resumed": event.get("source") == "resume"}
        case "tool_call" | "tool_approval_requested":
            return _tool(event)
        case "tool_result":
            return _tool(event) | _outcome(event)
        case "agent_end":
            return _ending(event)
        case "session_shutdown":
            return {"reason": field(event, "reason", "")}
    return {}


def _ending(event: dict[str, Any]) -> dict[str, Any]:
    if event["hook_event_name"] == "StopFailure":  # Its last message is the error's text.
        error = field(event, "error", "") or "unknown"
        return {"assistant_turns": 0, "interrupted": True, "error": f"API error: {error}"}
    facts = {"assistant_turns": int(bool(field(event, "last_assistant_message", "")))}
    if event.get("permission_mode") == "plan":  # It may not edit, so it could fix no failure.
        return facts | {"interrupted": True}
    if field(event, "background_tasks", []):
        return {**facts, "waits_for": "background tasks"}
    return facts


def _tool(event: dict[str, Any]) -> dict[str, Any]:
    name, given = field(event, "tool_name", ""), field(event, "tool_input", {})
    facts = {
        "tool": "task" if name == "Agent" else name.lower(),
        "path": field(given, "file_path", ""),
        "command": field(given, "command", ""),
    }
    if served := re.match("mcp__(.+?)__", name):
        facts |= {"source": "mcp", "server": served[1]}
    if name == "mcp__garnish__attach_quest":
        facts["attaches"] = field(given, "quest_id", "")
    return {key: value for key, value in facts.items() if value}


def _outcome(event: dict[str, Any]) -> dict[str, Any]:
    success = event["hook_event_name"] == "PostToolUse"
    if event.get("tool_name") == "Bash":
        if success and not field(event, "tool_input", {}).get("run_in_background"):
            return {"success": True, "exit_code": 0}
        if exited := re.match(r"Exit code (\d+)", field(event, "error", "")):
            return {"success": False, "exit_code": int(exited[1])}
    return {"success": success}


def _pid() -> int:
    """Claude Code's process id. If a short-lived shell runs the hook, it is the shell's parent."""
    parent = os.getppid()
    try:
        name, _, status = Path(f"/proc/{parent}/stat").read_bytes().rpartition(b")")
    except OSError:
        return parent
    return int(status.split()[1]) if re.search(rb"\((ba|da|z|k)?sh$", name) else parent


def _export(env_file: Path, variables: Mapping[str, str]) -> None:
    from shlex import quote

    with env_file.open("a", encoding="utf-8") as file:
        # Another hook may have left the file without a final newline.
        file.writelines(f"\nexport {name}={quote(value)}\n" for name, value in variables.items())


def _truncated(text: str) -> str:
    """Cut the middle out of a text that is too long.

    A brief starts with the goal and ends with the comments, so both ends are kept. Claude Code
    measures length in UTF-16 units.
    """
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * LONGEST_TEXT:
        return text
    half = (LONGEST_TEXT - len(_CUT)) // 2 * 2
    return _CUT.join(part.decode("utf-16-le", "ignore") for part in (units[:half], units[-half:]))
