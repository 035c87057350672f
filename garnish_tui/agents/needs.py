"""What an agent needs inside the sandbox: its own state, and its model provider's variables."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.agents.commands import AgentCommand

_ANTHROPIC = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN")
_CLAUDE = (*_ANTHROPIC, "CLAUDE_CODE_OAUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")
_OPENAI = ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "CODEX_API_KEY")
_GOOGLE = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY")
_OTHERS = (
    "AI_GATEWAY CEREBRAS DASHSCOPE DEEPSEEK FIREWORKS GROQ KIMI MINIMAX MISTRAL MOONSHOT OPENCODE "
    "OPENROUTER TOGETHER XAI ZAI"
)
_ANY_PROVIDER = (*_CLAUDE, *_OPENAI, *_GOOGLE, *(f"{name}_API_KEY" for name in _OTHERS.split()))


class Needs(NamedTuple):
    state: Sequence[Path] = ()  # Folders that it would make itself. Logins are refreshed there.
    files: Sequence[Path] = ()  # State that lies outside those folders.
    read: Sequence[Path] = ()
    keys: Sequence[str] = _ANY_PROVIDER
    # These switch its own sandbox off, since sandboxes do not nest.
    variables: Mapping[str, str] = {}


def needs_of(command: AgentCommand) -> Needs:
    """A program is known by its name, so a preset's needs also hold with other arguments."""
    names = (Path(command.argv[0]).name, command.label)
    return next(filter(None, map(_known, names)), Needs())


def _known(program: str) -> Needs | None:
    cache = _folder("XDG_CACHE_HOME", ".cache")
    logins = [Path.home() / "Library/Keychains/login.keychain-db"]  # On macOS.
    match program:
        case "claude" | "claude-agent-acp":
            scratch = Path(os.environ.get("CLAUDE_CODE_TMPDIR", "/tmp"), f"claude-{os.getuid()}")
            state = [_folder("CLAUDE_CONFIG_DIR", ".claude"), cache / "claude-cli-nodejs", scratch]
            return Needs(state, [Path.home() / ".claude.json"], logins, _CLAUDE)
        case "codex" | "codex-acp":
            mode = {"INITIAL_AGENT_MODE": "agent-full-access"}
            return Needs([_folder("CODEX_HOME", ".codex")], [], logins, _OPENAI, mode)
        case "gemini":
            state = [_folder("GEMINI_CLI_HOME", "") / ".gemini"]
            return Needs(state, keys=_GOOGLE, variables={"GEMINI_SANDBOX": "false"})
        case "opencode":
            config = _folder("XDG_CONFIG_HOME", ".config")
            data = _folder("XDG_DATA_HOME", ".local/share")
            history = _folder("XDG_STATE_HOME", ".local/state")
            return Needs([each / "opencode" for each in (cache, config, data, history)])
        case "pi" | "pi-acp":
            return Needs([_folder("PI_CODING_AGENT_DIR", ".pi")])
    return None


def _folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser().absolute()
