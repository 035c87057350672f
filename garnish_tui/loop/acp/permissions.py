"""Answering an agent that asks for permission: by the setting, or by waiting for a person."""

import asyncio
import difflib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from acp import schema

from garnish_tui.agents.mailbox import Mailbox, Request
from garnish_tui.agents.sessions import change_session
from garnish_tui.base.config import read_config
from garnish_tui.loop.acp.included_files import IncludedFiles
from garnish_tui.loop.agent import Launch

SERVER_NAME = "garnish"
_POLL_SECONDS = 0.1
_MOST_DETAIL = 8000
_CHANGES = ("edit", "delete", "move")
_ON_FILES = ("read", "search", *_CHANGES)
_SAFE_IN_THE_SANDBOX = ("execute", "read", "search", "fetch")
# Option ids differ between agents, so an answer is matched by kind, best first.
_KINDS = {
    "once": ("allow_once",),
    "always": ("allow_always", "allow_once"),
    "refuse": ("reject_once", "reject_always"),
}
_OUTCOMES = {"once": "allowed", "always": "always allowed", "refuse": "refused", "": "cancelled"}


class Permissions:
    def __init__(self, launch: Launch) -> None:
        self._launch, self._setting = launch, read_config(launch.home).permissions
        self._mailbox = Mailbox(launch.home, launch.session_id)
        self._included = IncludedFiles(launch.home, launch.key, launch.folder)
        self.is_cancelled = False

    async def decide(
        self, call: schema.ToolCallUpdate, options: Sequence[schema.PermissionOption]
    ) -> schema.RequestPermissionResponse:
        title = call.title or call.kind or "a tool"
        always = _option_for("always", options)
        request = Request(
            os.urandom(4).hex(), title, _detail(call), always=always.name if always else ""
        )
        self._launch.transcript.add("permission", request.title, request.id, "waiting")
        answer = "once" if self._is_allowed(call) else ""
        # The setting never grants "always" in place of a missing "once".
        if not _option_for(answer, options):
            answer = await self._ask_person(request)
        self._launch.transcript.add("permission", "", request.id, _OUTCOMES.get(answer, ""))
        if chosen := _option_for(answer, options):
            selected = schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
            return schema.RequestPermissionResponse(outcome=selected)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    def _is_allowed(self, call: schema.ToolCallUpdate) -> bool:
        if self._setting != "edits":
            return self._setting == "all"
        if _server_of(call) == SERVER_NAME:
            return True  # The board itself refuses what only a person may do.
        paths = _paths(call)
        # What an edit writes is not what it touches, but any other call may name a file anywhere.
        texts = [] if call.kind in _CHANGES else [call.title or "", *_inputs(call)]
        if self._included.are_named(paths, texts):
            return False
        if self._launch.policy and call.kind in _SAFE_IN_THE_SANDBOX:
            return True
        return call.kind in _ON_FILES and bool(paths) and all(map(self._is_harmless, paths))

    def _is_harmless(self, path: str) -> bool:
        """Git's own files are left out, since they can name programs to run."""
        folder, policy = self._launch.folder, self._launch.policy
        real = Path(os.path.realpath(folder / path))
        if path.startswith("~"):
            return False
        if real.is_relative_to(folder):
            return ".git" not in real.relative_to(folder).parts
        # It is the agent's temporary file, or the sandbox will refuse it. Nobody need wait.
        return policy is not None and not policy.may_write(real)

    async def _ask_person(self, request: Request) -> str:
        home, session_id = self._launch.home, self._launch.session_id
        self._mailbox.open_request(request)
        change_session(home, session_id, lambda s: s.doing("blocked", f"asks: {request.title}"))
        self._launch.echo(f"Waiting for you to answer on the board: {request.title}\n".encode())
        try:
            while not self.is_cancelled:
                stored = self._mailbox.read().requests.get(request.id)
                if answer := stored.answer if stored else "refuse":
                    return answer
                await asyncio.sleep(_POLL_SECONDS)
            return ""
        finally:
            self._mailbox.close_request(request.id)
            if not self._mailbox.read().open_requests:
                change_session(home, session_id, lambda s: s.doing("working", request.title))


def _option_for(
    answer: str, options: Sequence[schema.PermissionOption]
) -> schema.PermissionOption | None:
    """An option that would switch all asking off is never what a person meant by an answer."""
    modest = [each for each in options if "bypass" not in (each.option_id + each.name).lower()]
    fitting = (each for kind in _KINDS.get(answer, ()) for each in modest if each.kind == kind)
    return next(fitting, None)


def _server_of(call: schema.ToolCallUpdate) -> Any:
    """The MCP server, where the agent's program names it. A model can choose a call's title."""
    match call.field_meta:
        case {"gemini-cli": {"mcp": {"server_name": name}}}:
            return name
    return None


def _edits(call: schema.ToolCallUpdate) -> list[schema.FileEditToolCallContent]:
    return [each for each in call.content or () if isinstance(each, schema.FileEditToolCallContent)]


def _paths(call: schema.ToolCallUpdate) -> list[str]:
    named = [each.path for each in call.locations or ()] + [each.path for each in _edits(call)]
    return list(dict.fromkeys(named))


def _described(content: Any) -> list[str]:
    match content:
        case schema.FileEditToolCallContent(old_text=old, new_text=new):
            diff = difflib.unified_diff((old or "").splitlines(), new.splitlines(), lineterm="")
            return list(diff)[2:]
        case schema.ContentToolCallContent(content=schema.TextContentBlock(text=text)):
            return [text]
    return []


def _inputs(call: schema.ToolCallUpdate) -> list[str]:
    if isinstance(call.raw_input, dict):
        return [
            f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for key, value in call.raw_input.items()
        ]
    # Gemini sends no input, and describes the call in its content.
    return [line for each in call.content or () for line in _described(each)]


def _detail(call: schema.ToolCallUpdate) -> str:
    text = "\n".join([*_paths(call), *_inputs(call)])
    cut = len(text) - _MOST_DETAIL
    return f"{text[:_MOST_DETAIL]}\n… and {cut:,} more characters" if cut > 0 else text
