"""The agents that a loop can run: those that the settings name, and presets for well-known ones."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.config_values import Config
from garnish_tui.base.errors import Refusal


class AgentCommand(NamedTuple):
    argv: Sequence[str]
    acp: bool = False  # Otherwise it is headless: a fresh process for each turn.
    label: str = ""  # Its name in the settings, since the program may be just npx or python3.
    sandbox: Mapping[str, Sequence[str]] = {}  # What else it may `write`, `read` and have in `env`.
    when_confined: Sequence[str] = ()  # More arguments, which are safe only in the sandbox.

    @property
    def name(self) -> str:
        return self.label or Path(self.argv[0]).name


# Headless, Claude Code runs only what is allowed beforehand. These are the commands of its brief.
_IN_THE_BRIEF = (
    *(f"garnish quest {name}" for name in ("ask", "brief", "check", "comment", "prove")),
    *(f"git {name}" for name in ("add", "commit", "merge")),
)
_CLAUDE = (
    *("claude", "-p", "--permission-mode", "acceptEdits", "--allowedTools"),
    *(f"Bash({command}:*)" for command in _IN_THE_BRIEF),
)

PRESETS = {
    "opencode": AgentCommand(("opencode", "acp"), acp=True),
    "gemini": AgentCommand(("gemini", "--acp"), acp=True),
    "codex": AgentCommand(("codex-acp",), acp=True),
    "pi": AgentCommand(("pi", "-p")),
    "claude": AgentCommand(_CLAUDE, when_confined=("Bash", "mcp__garnish")),
}


def named_agents(config: Config) -> dict[str, AgentCommand]:
    own = {
        name: AgentCommand(each["command"], each.get("acp", False), name, each.get("sandbox", {}))
        for name, each in config.agents.items()
    }
    return {**own, **{name: preset for name, preset in PRESETS.items() if name not in own}}


def installed_agents(config: Config) -> dict[str, AgentCommand]:
    return {name: each for name, each in named_agents(config).items() if shutil.which(each.argv[0])}


def agent_named(config: Config, name: str) -> AgentCommand:
    if name not in (known := named_agents(config)):
        raise Refusal(f"no agent is called {name!r}: choose from {', '.join(known)}")
    return known[name]


def configured_agent(config: Config) -> AgentCommand | None:
    if config.agent:
        return AgentCommand(config.agent)
    return agent_named(config, config.default_agent) if config.default_agent else None


def configured_challenger(config: Config) -> AgentCommand | None:
    if not config.challenger:
        return None
    return named_agents(config).get(" ".join(config.challenger)) or AgentCommand(config.challenger)
