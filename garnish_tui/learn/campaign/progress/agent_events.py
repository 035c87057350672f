"""The log of what the learner's agent did. Hooks write it, so this module imports little."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.records import VERSION, decode, field
from garnish_tui.learn.campaign.folders import sandbox
from garnish_tui.learn.campaign.progress import log
from quests_store import timestamps

# Set while a check's command runs, so that it logs no events and starts no checks itself.
CHECKING_VARIABLE = "GARNISH_VERIFYING"
QUEST_COMPLETED = "quest_completed"

_GIT_SECONDS = 2
_SPELLINGS = {
    "toolName": "tool",
    "tool_name": "tool",
    "exitCode": "exit_code",
    "extensionLoaded": "extension_loaded",
    "sizeReduced": "size_reduced",
    "questId": "quest_id",
    "assistantTurns": "assistant_turns",
    "min_assistant_turns": "assistant_turns",
    "minAssistantTurns": "assistant_turns",
}


class LoggedEvent(NamedTuple):
    name: str = ""
    session: str = ""
    facts: Mapping[str, Any] = {}
    dirty: bool = False  # Whether the sandbox had uncommitted changes when this was recorded.


def record_agent_event(home: Path, name: str, session: str, facts: Mapping[str, Any]) -> None:
    """Call it as the event happens, since the state of the sandbox is noted with it."""
    if os.environ.get(CHECKING_VARIABLE):
        return
    entry = {"version": VERSION, "name": name, "at": timestamps.timestamp(timestamps.now())}
    entry |= {"session": session, "facts": normalize_facts(facts)}
    if session and _is_dirty(sandbox(home)):
        entry["dirty"] = True
    log.append(paths.agent_event_log(home), [entry], durable=False)


def read_agent_events(home: Path) -> list[LoggedEvent]:
    entries = log.read_log(path := paths.agent_event_log(home))
    if any(field(entry, "version", 0) > VERSION for entry in entries):
        raise Refusal(f"{path} was written by a newer Garnish: upgrade to use it")
    return [decode(LoggedEvent, entry) for entry in entries]


def normalize_facts(facts: Mapping[str, Any]) -> dict[str, Any]:
    """Normalise the names of the facts. Of the conversation, keep only the number of replies."""
    plain = {_SPELLINGS[key]: value for key, value in facts.items() if key in _SPELLINGS}
    plain |= {key: value for key, value in facts.items() if key not in _SPELLINGS}
    for key in ("isError", "is_error"):
        if isinstance(failed := plain.pop(key, None), bool):
            plain.setdefault("success", not failed)
    if isinstance(messages := plain.pop("messages", None), list):
        said = (each for each in messages if isinstance(each, dict) and each.get("content"))
        plain.setdefault("assistant_turns", sum(each.get("role") == "assistant" for each in said))
    return plain


def _is_dirty(folder: Path) -> bool:
    if not (folder / ".git").exists():
        return False
    from garnish_tui.git.run import GitFailed, try_git

    # Naming the repository stops git from falling back to one in a parent folder.
    status = ["--git-dir=.git", "--work-tree=.", "status", "--porcelain"]
    try:
        result = try_git(folder, *status, "--untracked-files=normal", seconds=_GIT_SECONDS)
    except GitFailed:
        return False
    return bool(result.stdout)
