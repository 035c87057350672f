"""Garnish's entries in the files that configure Claude Code for a project."""

import re
import shlex
from typing import Any

from garnish_tui.agents.adapter import HOOK_SECONDS, FileEdit
from garnish_tui.agents.json_edit import Settings, json_file_edit, section
from garnish_tui.base.errors import Refusal

_RUN_GATES = ("PreToolUse", "Stop")
_OUR_HOOK = re.compile(r"garnish.* hook claude$", re.DOTALL)


def project_edits(command: list[str], events: list[str]) -> list[FileEdit]:
    def add_hooks(settings: Settings) -> None:
        hooks = section(settings, "hooks", {})
        for event in events:
            groups, ours = section(hooks, event, []), hook_group(event, command)
            if ours not in groups:
                hooks[event] = [*_without_ours(groups), ours]

    def add_server(settings: Settings) -> None:
        server = section(section(settings, "mcpServers", {}), "garnish", {})
        if server and not _is_our_server(server):
            raise Refusal('another server is already called "garnish"')
        server |= {"command": command[0], "args": [*command[1:], "mcp"]}

    return [
        json_file_edit(".claude/settings.local.json", add_hooks, _remove_hooks),
        json_file_edit(".mcp.json", add_server, _remove_server),
    ]


def hook_group(event: str, command: list[str], *options: str) -> Settings:
    line = shlex.join([*command, "hook", "claude", *options])
    hook: Settings = {"type": "command", "command": line}
    if event != "SessionEnd":  # Claude Code sets its own short timeout for SessionEnd.
        hook["timeout"] = HOOK_SECONDS if event in _RUN_GATES else 30
    return {"hooks": [hook]}


def _remove_hooks(settings: Settings) -> None:
    if not isinstance(hooks := settings.get("hooks"), dict) or not hooks:
        return
    for event, groups in list(hooks.items()):
        if isinstance(groups, list) and groups:
            hooks[event] = _without_ours(groups)
            if not hooks[event]:
                del hooks[event]
    if not hooks:
        del settings["hooks"]


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        match group:
            case {"hooks": [*hooks]} if any(map(_is_our_hook, hooks)):
                if others := [hook for hook in hooks if not _is_our_hook(hook)]:
                    kept.append(group | {"hooks": others})
            case _:
                kept.append(group)
    return kept


def _is_our_hook(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_HOOK.search(str(hook.get("command"))))


def _remove_server(settings: Settings) -> None:
    servers = settings.get("mcpServers")
    if isinstance(servers, dict) and _is_our_server(servers.get("garnish")):
        del servers["garnish"]
        if not servers:
            del settings["mcpServers"]


def _is_our_server(server: object) -> bool:
    match server:
        case {"command": command, "args": [*arguments, "mcp"]}:
            return any("garnish" in str(word) for word in (command, *arguments))
    return False
