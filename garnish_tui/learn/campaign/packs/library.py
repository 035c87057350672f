"""Combines the shipped and the added packs, and resolves clashes and links between them."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.base.spelling import suggest
from garnish_tui.learn.campaign.packs import discovery, graph
from garnish_tui.learn.campaign.packs.cache import load_cached
from garnish_tui.learn.campaign.packs.loaded import Link, Loaded
from garnish_tui.learn.campaign.packs.model import Library, Pack, Rejected, local_id
from garnish_tui.learn.campaign.packs.trust import is_trusted

Found = Loaded | Rejected


def read_library(home: Path) -> Library:
    library = assemble(*find_packs(home))
    packs = [pack._replace(trusted=is_trusted(home, pack)) for pack in library.packs]
    return Library(packs, library.rejected, library.notices)


def library_stamp(home: Path) -> str:
    """Changes when any pack does, or the trust in one. It reads no file."""
    stamps = [discovery.folder_stamp(each) for folders in _folders(home) for each in folders]
    stamps.append(str(file_stamp(paths.pack_trust(home))))
    return sha256(" ".join(stamps).encode()).hexdigest()


def find_packs(home: Path) -> tuple[list[Found], list[Found]]:
    """The shipped packs and the added ones, each validated separately."""
    shipped, added = ([load_cached(home, each) for each in folders] for folders in _folders(home))
    return shipped, added


def _folders(home: Path) -> tuple[list[Path], list[Path]]:
    shipped = discovery.pack_folders(discovery.shipped_root())
    return shipped, discovery.pack_folders(paths.packs(home), plain=True)


class _Entry(NamedTuple):
    pack: Pack
    loaded: Loaded
    names: frozenset[tuple[str, str]]  # Each id with its kind.

    def clash(self, other: "_Entry") -> str | None:
        if not (shared := self.names & other.names):
            return None
        kind, name = min(shared, key=lambda each: (each[0] != "pack", each))
        return f"the {kind} id {name}"


def assemble(shipped: Sequence[Found], added: Sequence[Found]) -> Library:
    """Of two added packs that clash, the first stays."""
    rejected = [each for each in (*shipped, *added) if isinstance(each, Rejected)]
    entries = [*_entries(added, shipped=False), *_entries(shipped, shipped=True)]
    set_aside: dict[str, str] = {}
    while True:  # Rejecting a pack can reveal one that it shadowed, or break those that need it.
        accepted, shadows, clashing = _resolve_clashes(entries)
        faults = _broken_links(accepted, shadows) or _cycles(accepted)
        if not faults:
            break
        # Reject added packs first, since the shipped ones may be valid without them.
        dropped = [each for each in faults if not each[0].pack.shipped] or faults
        for entry, problems in dropped:
            entries = [each for each in entries if each is not entry]
            needed = {link.target.partition("/")[0] for link in entry.loaded.links}
            if entry.pack.shipped and (hidden := needed & {*shadows, *set_aside}):
                notice = f"the shipped pack {entry.pack.id} is set aside: it needs {min(hidden)}"
                set_aside[entry.pack.id] = notice
            else:
                rejected.append(Rejected(entry.pack.folder, problems))
    notices = [notice for _, notice in shadows.values()]
    packs = sorted((entry.pack for entry in accepted), key=lambda p: (not p.shipped, p.id))
    return Library(packs, [*rejected, *clashing], [*notices, *set_aside.values()])


def _entries(found: Iterable[Found], *, shipped: bool) -> Iterator[_Entry]:
    for loaded in found:
        if isinstance(loaded, Loaded):
            pack = loaded.as_pack(shipped=shipped)
            names: list[tuple[str, str]] = [("pack", pack.id)]
            names += [("level", level.id) for level in pack.levels]
            names += [("quest", quest.id) for quest in pack.quests]
            yield _Entry(pack, loaded, frozenset(names))


Shadows = dict[str, tuple[_Entry, str]]  # By the hidden pack's id: what hides it, and the notice.
Faults = list[tuple[_Entry, list[str]]]


def _resolve_clashes(entries: Sequence[_Entry]) -> tuple[list[_Entry], Shadows, list[Rejected]]:
    accepted: list[_Entry] = []
    shadows: Shadows = {}
    rejected = []
    for entry in entries:
        pack, rival = entry.pack, next((each for each in accepted if entry.clash(each)), None)
        if rival is None:
            accepted.append(entry)
        elif pack.shipped and not rival.pack.shipped:
            both = f"both have {entry.clash(rival)}"
            notice = f"the added pack {rival.pack.id} shadows the shipped pack {pack.id}: {both}"
            shadows[pack.id] = rival, notice
        else:
            problem = (
                f"{entry.loaded.manifest}: {entry.clash(rival)} is taken by the pack "
                f"{rival.pack.id} in {rival.pack.folder}: rename it, or remove one of the two"
            )
            rejected.append(Rejected(pack.folder, [problem]))
    return accepted, shadows, rejected


def _broken_links(accepted: Sequence[_Entry], shadows: Shadows) -> Faults:
    """Find links to missing quests.

    A link into a shadowed pack is valid if any pack in play has a quest with that id.
    """
    packs: dict[str, _Entry] = {entry.pack.id: entry for entry in accepted}

    def fault(link: Link) -> str | None:
        name, quest = link.target.partition("/")[0], local_id(link.target)
        holders = accepted if name in shadows else [packs[name]] if name in packs else []
        if any(("quest", quest) in holder.names for holder in holders):
            return None
        if name in shadows:
            reason = f"{name} is shadowed by {shadows[name][0].pack.id}, which has no such quest"
        elif name in packs:
            known = [each.id for each in packs[name].pack.quests]
            reason = f"{name} has no such quest; {suggest(quest, known, 'check its id')}"
        else:
            reason = f"the pack {name} is not in play; {suggest(name, packs, 'add or repair it')}"
        return f"{link.place}: needs {link.target}, but {reason}"

    faults = [(entry, [*filter(None, map(fault, entry.loaded.links))]) for entry in accepted]
    return [(entry, problems) for entry, problems in faults if problems]


def _cycles(accepted: Sequence[_Entry]) -> Faults:
    """Find cycles that span several packs. Only a pack with links can be part of one."""
    linked = [entry for entry in accepted if entry.loaded.links]
    needs = {quest.id: [*quest.prereqs] for entry in linked for quest in entry.pack.quests}
    for entry in linked:
        for link in entry.loaded.links:
            needs[link.quest].append(local_id(link.target))
    cycle = next(graph.cycles(needs), [])
    steps, message = set(pairwise(cycle)), f"these quests wait for each other: {' -> '.join(cycle)}"
    return [
        (entry, [f"{link.place}: {message}" for link in links])
        for entry in linked
        if (links := [x for x in entry.loaded.links if (x.quest, local_id(x.target)) in steps])
    ]
