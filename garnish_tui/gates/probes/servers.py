"""The probe of a configured MCP server."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ValidationError

from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import Positive, Text, problems
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.matchers import Str, str_rules
from garnish_tui.gates.probes.documents import read_json
from garnish_tui.gates.probes.probe import Probe, Unmet, seconds_in

SECONDS = 30.0


class _Launch(BaseModel, defer_build=True):
    """An entry of ``mcpServers``. Each agent adds keys of its own."""

    command: Text
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = "."


class McpHandshake(Probe):
    runs_commands: ClassVar[bool] = True
    cheap: ClassVar[bool] = False

    type: Literal["mcp_handshake"]
    server: Str
    timeout_ms: Positive | None = None

    def describe(self) -> str:
        if isinstance(self.server, str):
            return f"the MCP server {self.server} answers"
        return f"an MCP server whose name {self.server.describe()} answers"

    def where(self, context: CheckContext) -> Path:
        files = [context.folder / ".mcp.json", context.folder / "mcp.json"]
        if agent_dir := context.variables.get("agent_dir"):
            files.insert(0, Path(agent_dir, "mcp.json"))
        return next(filter(Path.exists, files), files[0]).absolute()

    def look(self, context: CheckContext) -> str:
        name, launch = self._configured(self.where(context))
        from garnish_tui.gates.probes.handshake import shake_hands

        # The file is the agent's to write, so it cannot ask for what the sandbox withholds.
        passing = filter(context.policy.passes, os.environ) if context.policy else os.environ
        inherited = {**{key: os.environ[key] for key in passing}, **context.environment}
        own = {key: _expand(value, inherited) for key, value in launch.env.items()}
        argv = [_expand(word, inherited) for word in (launch.command, *launch.args)]
        command = replace(context.command(argv, own), folder=context.folder / launch.cwd)
        # The time counts from here, since the SDK is slow to import.
        usual = min(context.job.cancel.seconds, SECONDS)
        context.job.cancel.after(seconds_in(self.timeout_ms) if self.timeout_ms else usual)
        answer = shake_hands(command, context.job)
        return f"{name} answered as {answer}"

    def _configured(self, file: Path) -> tuple[str, _Launch]:
        config = read_json(file)
        servers: Any = config.get("mcpServers") if isinstance(config, dict) else None
        if not isinstance(servers, dict) or not servers:
            raise Unmet(f"{file.name} has no servers under mcpServers")
        name = next(filter(str_rules(self.server).holds, servers), None)
        if name is None:
            raise Unmet(f"{file.name} has no such server, only {', '.join(servers)}")
        entry = servers[name]
        if isinstance(entry, dict) and "url" in entry and "command" not in entry:
            raise Refusal(f"{name} is reached by URL: only stdio servers can be checked")
        try:
            return name, _Launch.model_validate(entry)
        except ValidationError as error:
            raise Unmet(f"{file.name}, server {name}: {problems(error, entry)[0]}") from None


def _expand(text: str, environment: Mapping[str, str]) -> str:
    """``${NAME}`` and ``${NAME:-default}``, with which these files keep secrets out."""

    def value(match: re.Match[str]) -> str:
        if match[2] is not None:
            return environment.get(match[1]) or match[2]
        return environment.get(match[1], match[0])

    return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", value, text)
