"""Hook payloads as Claude Code's reference describes them."""

import json
from pathlib import Path

from tests.support.cli import garnish


def payload(event, **fields):
    common = {"session_id": "s1", "transcript_path": "/nowhere.jsonl", "cwd": str(Path.cwd())}
    return common | {"hook_event_name": event} | fields


def bash(command, **more):
    return {"tool_name": "Bash", "tool_input": {"command": command, **more}, "tool_use_id": "t1"}


def hook(event, **fields):
    """The answer of a hook that must meet no fault."""
    result = garnish("hook", "claude", stdin=json.dumps(payload(event, **fields)))
    assert (result.code, result.err) == (0, ""), result
    return result.json if result.out else {}
