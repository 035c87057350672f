"""What a home knows of its remote. Each step is recorded first, so a sync can be interrupted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from garnish_tui.base import paths
from garnish_tui.base.records import load, updating
from quests_store.rules import id_problem

_is_id = re.compile("[0-9a-f]{40}|[0-9a-f]{64}").fullmatch


def state_path(home: Path) -> Path:
    return paths.sync(home) / "state.json"


@dataclass
class SyncState:
    remote: str = ""
    tip: str = ""  # The remote's last commit, when we last looked.
    # By key, the remote's latest content that the quest here includes: the base of its next merge.
    base: dict[str, str] = field(default_factory=dict)
    # Merges under way: "REMOTE RESULT REVISION", by key. Each counts once its result is found.
    merging: dict[str, str] = field(default_factory=dict)
    # Pushes under way, each with its parent. Each counts once it is found on the remote.
    pushing: dict[str, str] = field(default_factory=dict)
    behind: int = 0
    synced: float = 0.0  # In seconds since the epoch.
    # By key, what the last merge made of the base here, until that is sent.
    merged: dict[str, str] = field(default_factory=dict)
    algorithm: str = "sha1"  # The remote's hash, with which all the ids here were made.
    linked_from: str = ""  # The folder whose conditional git settings apply to the connection.

    @classmethod
    def of(cls, home: Path) -> Self:
        """What is damaged is left out, and a sync then works it out again."""
        state = load(state_path(home), cls)
        return replace(
            state,
            remote=state.remote if state.remote.isprintable() else "",
            tip=state.tip if _is_id(state.tip) else "",
            base={k: blob for k, blob in state.base.items() if _is_id(blob) and not id_problem(k)},
            pushing={
                new: old
                for new, old in state.pushing.items()
                if _is_id(new) and (not old or _is_id(old))
            },
            behind=max(state.behind, 0),
            merged={key: blob for key, blob in state.merged.items() if _is_id(blob)},
            algorithm="sha256" if state.algorithm == "sha256" else "sha1",
        )

    def save(self, home: Path) -> None:
        with updating(state_path(home)) as record:
            record |= vars(self)

    def agree(self, key: str, blob: str | None, result: str = "") -> None:
        """The quest here now includes ``blob``. ``result`` is its content, if it was merged."""
        self.merged.pop(key, None)
        if result not in ("", blob):
            self.merged[key] = result
        if blob:
            self.base[key] = blob
        else:
            self.base.pop(key, None)

    def start_over(self, algorithm: str) -> None:
        """Forget every id, since the remote makes them with another hash."""
        self.algorithm, self.tip = algorithm, ""
        self.base, self.merged, self.merging, self.pushing = {}, {}, {}, {}


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    return {key for key, _ in one.items() ^ other.items()}
