"""The course in Claude Code, which learners install for themselves."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from garnish_tui.agents.claude.adapter import EVENT_NAMES
from garnish_tui.base.errors import Refusal
from garnish_tui.learn.agents.course_adapter import (
    DEFAULT_COURSE_AGENT,
    DoctorCheck,
    Launch,
    LaunchContext,
)
from quests_store.files import write_atomically

UNLOCKS_LIVE: frozenset[str] = frozenset()
RELAUNCH = "quit, then `garnish learn --agent claude -- --continue`"
KEEPS_GUIDANCE = False
PINNED_VERSION = ""
UNSET_VARIABLES = ()
DOCTOR_CHECKS: dict[str, DoctorCheck] = {}

# Denying a tool by its bare name hides it from the model.
_LOCKED_TOOLS = {
    "files": ("Read", "Write", "Edit", "Glob", "Grep", "NotebookEdit"),
    "shell": ("Bash", "Monitor", "Workflow"),  # Each of them can run commands.
    "subagents": ("Agent",),
}
_LOCKING_FLAGS = {"skills": "--disable-slash-commands", "mcp": "--strict-mcp-config"}


def check_can_install(home: Path) -> None:
    """Nothing is needed: ``launch`` looks for the program."""


def install(home: Path, say: Callable[[str], None]) -> None:
    """Garnish does not install Claude Code."""


def install_report(home: Path) -> Mapping[str, object]:
    return {}


def version_mismatch(home: Path) -> str:
    return ""


def launch(context: LaunchContext, arguments: Sequence[str]) -> Launch:
    import shutil

    from garnish_tui.agents.claude.settings import hook_group

    if not (program := shutil.which("claude")):
        advice = f"install Claude Code, or learn with {DEFAULT_COURSE_AGENT.title()}"
        raise Refusal(f"there is no `claude` on the PATH: {advice}")
    locks = sorted(context.locks)
    settings = {
        "permissions": {"deny": [tool for lock in locks for tool in _LOCKED_TOOLS.get(lock, ())]},
        "hooks": {event: [hook_group(event, context.hook, "--learner")] for event in EVENT_NAMES},
    }
    file = context.agent_dir / "garnish" / "claude.json"
    write_atomically(file, json.dumps(settings, indent=2).encode(), durable=False)
    command = [program, "--settings", str(file)]
    command += (
        ["--append-system-prompt-file", str(context.system_prompt)] if context.system_prompt else []
    )
    command += (_LOCKING_FLAGS[lock] for lock in locks if lock in _LOCKING_FLAGS)
    environment = {"CLAUDE_CONFIG_DIR": str(context.agent_dir / "claude")}
    if "context" in locks:
        environment["CLAUDE_CODE_DISABLE_CLAUDE_MDS"] = "1"
    return Launch([*command, *arguments], environment)
