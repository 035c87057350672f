"""The lasting record of what the learner's agent did. Hooks write it, so it imports little."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.records import VERSION, field
from garnish_tui.campaign.folders import sandbox
from garnish_tui.campaign.progress import log
from quests_store import timestamps

# Set for the commands of checks: what they do is no deed, and they start no checks of their own.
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


class Deed(NamedTuple):
    name: str
    session: str
    facts: Mapping[str, Any]
    dirty: bool = False  # Whether the sandbox had uncommitted changes when this was recorded.


def record_deed(home: Path, name: str, session: str, facts: Mapping[str, Any]) -> None:
    """Call it as the event happens, since the state of the sandbox is noted with it."""
    if os.environ.get(CHECKING_VARIABLE):
        return
    entry = {"version": VERSION, "name": name, "at": timestamps.timestamp(timestamps.now())}
    entry |= {"session": session, "facts": plain_facts(facts)}
    if session and _is_dirty(sandbox(home)):
        entry["dirty"] = True
    log.append(paths.agent_event_log(home), [entry], durable=False)


def read_deeds(home: Path) -> list[Deed]:
    entries = log.read_log(path := paths.agent_event_log(home))
    if any(field(entry, "version", 0) > VERSION for entry in entries):
        raise Refusal(f"{path} was written by a newer Garnish: upgrade to use it")
    return [
        Deed(field(e, "name", ""), field(e, "session", ""), field(e, "facts", {}), "dirty" in e)
        for e in entries
    ]


def plain_facts(facts: Mapping[str, Any]) -> dict[str, Any]:
    """One spelling for each fact. Of the conversation, only the number of replies is kept."""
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
    from garnish_tui.base.git import GitFailed, try_git

    # Naming the repository stops git from falling back to one in a parent folder.
    status = ["--git-dir=.git", "--work-tree=.", "status", "--porcelain"]
    try:
        result = try_git(folder, *status, "--untracked-files=normal", seconds=_GIT_SECONDS)
    except GitFailed:
        return False
    return bool(result.stdout)
