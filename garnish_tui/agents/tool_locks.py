"""What a learner's agent may use: a pure function of the unlocked features, which only grows."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

# Each ability, and the features of which one opens it. Any other feature is inert.
OPENED_BY = {
    "files": ("tool:file",),
    "shell": ("tool:shell", "tool:bash"),
    "context": ("context",),
    "skills": ("skills",),
    "mcp": ("mcp",),
    "extensions": ("extensions",),
    "subagents": ("subagents",),
}
FEATURES = tuple(feature for features in OPENED_BY.values() for feature in features)

# Tools by their names in pack events.
_TOOLS = {
    "files": ("read", "write", "edit", "glob", "grep", "ls", "notebookedit"),
    "shell": ("bash", "powershell"),
    "skills": ("skill",),
    "mcp": ("mcp__*",),
    "subagents": ("task",),
}
_CHANGE_THINGS = ("write", "edit", "bash")


def locked(features: Iterable[str]) -> frozenset[str]:
    """The abilities that are still locked."""
    have = set(features)
    return frozenset(ability for ability, keys in OPENED_BY.items() if have.isdisjoint(keys))


def hidden_tools(locks: Iterable[str]) -> list[str]:
    """A name that ends in ``*`` stands for all that start so."""
    return [tool for ability in sorted(locks) for tool in _TOOLS.get(ability, ())]


def refusal(locks: Iterable[str], tool: str) -> str:
    """Why this tool may not be called. Empty if it may."""
    for ability in locks:
        if any(fnmatchcase(tool, name) for name in _TOOLS.get(ability, ())):
            return why_locked(f"the {tool} tool", ability)
    return ""


def why_locked(what: str, ability: str) -> str:
    return (
        f"{what} is locked until the learner has earned {OPENED_BY[ability][0]}: "
        "`garnish status` shows the way"
    )


def needs_approval(facts: Mapping[str, Any]) -> bool:
    """Only where the agent says that someone is there to ask. Claude Code asks for itself."""
    return facts.get("headless") is False and facts.get("tool") in _CHANGE_THINGS
