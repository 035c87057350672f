"""The agents that a loop can run: those that the settings name, and presets for well-known ones."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.config_values import Config
from garnish_tui.base.errors import Refusal


class AgentCommand(NamedTuple):
    argv: Sequence[str]
    acp: bool = False  # Otherwise it is headless: a fresh process for each turn.
    label: str = ""  # Its name in the settings, since the program may be just npx or python3.

    @property
    def name(self) -> str:
        return self.label or Path(self.argv[0]).name


PRESETS = {
    "opencode": AgentCommand(("opencode", "acp"), acp=True),
    "gemini": AgentCommand(("gemini", "--acp"), acp=True),
    "codex": AgentCommand(("codex-acp",), acp=True),
    "pi": AgentCommand(("pi", "-p")),
    "claude": AgentCommand(("claude", "-p", "--permission-mode", "acceptEdits")),
}


def named_agents(config: Config) -> dict[str, AgentCommand]:
    own = {
        name: AgentCommand(each["command"], each.get("acp", False), name)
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
