"""The commands of added packs that a person has agreed to."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.records import edit, load
from garnish_tui.learn.campaign.packs.model import Pack


class _Agreed(NamedTuple):
    packs: Mapping[str, tuple[str, ...]] = {}  # The commands, by pack.


def is_trusted(home: Path, pack: Pack) -> bool:
    """A new or reworded command makes the whole pack untrusted."""
    if pack.shipped or not pack.commands:
        return True
    return set(pack.commands) <= set(load(paths.pack_trust(home), _Agreed).packs.get(pack.id, ()))


def trust_pack(home: Path, pack: Pack) -> None:
    agreed: dict[str, tuple[str, ...]] = {pack.id: tuple(pack.commands)}
    edit(paths.pack_trust(home), _Agreed, lambda stored: _Agreed({**stored.packs, **agreed}))


def forget_pack(home: Path, name: str) -> None:
    def without(stored: _Agreed) -> _Agreed:
        return _Agreed({pack: each for pack, each in stored.packs.items() if pack != name})

    if paths.pack_trust(home).exists():
        edit(paths.pack_trust(home), _Agreed, without)
