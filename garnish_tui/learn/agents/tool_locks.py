"""Which tools a learner's agent may use, given the features that the learner has unlocked."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

# Each ability, and the features that unlock it. One is enough. Other features do nothing.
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
    """A name that ends in ``*`` matches every tool with that prefix."""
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
    """Whether to ask the person before this tool call.

    That needs an agent that reports an interactive session. An agent with its own approval prompts
    does not report one.
    """
    return facts.get("headless") is False and facts.get("tool") in _CHANGE_THINGS
