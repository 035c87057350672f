"""What a home knows of its remote. A step is noted before it is taken, so any can be cut off."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from dataclasses import field as default
from pathlib import Path
from typing import Any, Self

from garnish_tui.base.records import field, read_record, updating


def ledger_path(home: Path) -> Path:
    return home / "sync" / "state.json"


@dataclass
class Ledger:
    remote: str = ""
    tip: str = ""  # The remote's last commit, when we last looked.
    # By key, the remote's latest content that the quest here includes: the base of its next merge.
    base: dict[str, str] = default(default_factory=dict)
    # Merges under way: "REMOTE RESULT REVISION", by key. Each counts once its result is found.
    merging: dict[str, str] = default(default_factory=dict)
    # Pushes under way, each with its parent. Each counts once it is found on the remote.
    pushing: dict[str, str] = default(default_factory=dict)
    behind: int = 0
    synced: float = 0.0  # In seconds since the epoch.

    @classmethod
    def of(cls, home: Path) -> Self:
        record, blank = read_record(ledger_path(home)), cls()
        read = {f.name: field(record, f.name, getattr(blank, f.name)) for f in fields(cls)}
        return cls(**{name: _only_text(value) for name, value in read.items()})

    def save(self, home: Path) -> None:
        with updating(ledger_path(home)) as record:
            record |= vars(self)

    def agree(self, key: str, blob: str | None) -> None:
        if blob:
            self.base[key] = blob
        else:
            self.base.pop(key, None)


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    return {key for key, _ in one.items() ^ other.items()}


def _only_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: text for key, text in value.items() if isinstance(text, str)}
    return value
