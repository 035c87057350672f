"""The commands of added packs that a person has agreed to."""

from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.records import field, read_record, updating
from garnish_tui.learn.campaign.packs.model import Pack


def is_trusted(home: Path, pack: Pack) -> bool:
    """A new or reworded command makes the whole pack untrusted."""
    if pack.shipped or not pack.commands:
        return True
    agreed = field(field(read_record(paths.pack_trust(home)), "packs", {}), pack.id, [])
    return set(pack.commands) <= {command for command in agreed if isinstance(command, str)}


def trust_pack(home: Path, pack: Pack) -> None:
    with updating(paths.pack_trust(home)) as record:
        record["packs"] = field(record, "packs", {}) | {pack.id: list(pack.commands)}


def forget_pack(home: Path, name: str) -> None:
    if paths.pack_trust(home).exists():
        with updating(paths.pack_trust(home)) as record:
            field(record, "packs", {}).pop(name, None)
