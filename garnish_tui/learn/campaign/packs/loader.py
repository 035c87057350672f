"""Reading one pack from its files, with everything that is wrong with it."""

import shlex
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from garnish_tui.base.spelling import suggest
from garnish_tui.base.yaml import Location
from garnish_tui.gates.probes.command import CommandProbe
from garnish_tui.learn.agents.course_adapter import DEFAULT_COURSE_AGENT
from garnish_tui.learn.campaign.packs import graph, mission_loader
from garnish_tui.learn.campaign.packs.canonical import canonical
from garnish_tui.learn.campaign.packs.checks import GIT_DIRTY, After, Checks, EventCheck
from garnish_tui.learn.campaign.packs.discovery import MANIFESTS, QUEST_SUFFIX, pack_files
from garnish_tui.learn.campaign.packs.loaded import Link, Loaded
from garnish_tui.learn.campaign.packs.model import QuestId, Rejected, local_id
from garnish_tui.learn.campaign.packs.schema import PackFile, QuestFile
from garnish_tui.learn.campaign.packs.source_file import Source

MOST_SUGGESTIONS = 25  # Each compares a word with every id in the pack.


def load_pack(folder: Path, *, called: str = "") -> Loaded | Rejected:
    """Load a pack. A folder of missions needs no manifest if ``called`` gives it a name."""
    try:
        names = [name for name, _ in pack_files(folder)]
    except OSError as error:
        return Rejected(folder, [f"{error.filename}:1: {error.strerror}"])
    manifests = [folder / name for name in MANIFESTS if name in names]
    missions = mission_loader.mission_sources(folder, names)
    if not manifests and called and missions:
        return mission_loader.load_missions(folder, None, missions, called)
    if not manifests:
        return Rejected(folder, [f"{folder / MANIFESTS[0]}:1: is missing, or is not a plain file"])
    if len(manifests) > 1:
        return Rejected(folder, [f"{manifests[1]}:1: {manifests[0].name} is here too: keep one"])
    manifest = Source(manifests[0])
    manifest.read_manifest()
    sources = [Source(folder / name) for name in names if name.lower().endswith(QUEST_SUFFIX)]
    for source in sources:
        source.read_quest()
    quests = [source for source in sources if not source.is_about]
    has_levels = "levels" in (manifest.fields or {})
    has_checks = any("checks" in (source.fields or {}) for source in quests)
    if missions and not (has_levels or has_checks):
        return mission_loader.load_missions(folder, manifest, missions, folder.name)
    return _PackValidator(manifest, quests, [*filter(mission_loader.is_mission, missions)]).result()


class _PackValidator:
    """Validates one pack. The ids of invalid files still count, so a mistake is reported once."""

    def __init__(self, manifest: Source, sources: list[Source], missions: list[Source]) -> None:
        self.manifest, self.sources, self.missions = manifest, sources, missions
        self.pack = manifest.validate(PackFile)
        self.quests = {source: quest for source in sources if (quest := source.validate(QuestFile))}
        self.source_by_id: dict[str, Source] = {}
        self.all_named = True
        self.links: list[Link] = []
        self.suggestions = 0

    def result(self) -> Loaded | Rejected:
        folder = self.manifest.path.parent
        if not self.sources:
            self.manifest.add_problem((), "the pack has no quests: add a Markdown file for each")
        worlds, missions = self._read_worlds()
        self._name_quests()
        if self.pack:
            self._check_levels(self.pack)
        needs = {quest.id: self._follow(source, quest) for source, quest in self.quests.items()}
        for cycle in graph.cycles(needs):
            message = f"these quests wait for each other: {' -> '.join(cycle)}"
            self.source_by_id[cycle[0]].add_problem(("prereqs",), message)
        files = (self.manifest, *self.sources, *self.missions)
        if faults := [each for file in files for each in file.problems]:
            return Rejected(folder, faults)
        about = self.manifest.fields or {}
        checks = (check for quest in self.quests.values() for check in quest.checks)
        return Loaded(
            folder,
            f"{self.manifest.path}:{self.manifest.line(('id',))}",
            canonical(
                {**about, "levels": [*about["levels"], *worlds]},
                [*(each.fields or {} for each in self.sources), *missions],
            ),
            [*graph.playing_order(needs), *(mission["id"] for mission in missions)],
            self.links,
            sorted({_command(check) for check in checks if check.runs_commands}),
            [] if "adapters" in about.get("requires", {}) else [self._joins_course()],
        )

    def _joins_course(self) -> str:
        return (
            f"{self.manifest.path}:{self.manifest.line(('requires',))}: without "
            "requires.adapters, these levels join the agent course and wait for `garnish init`: "
            "write `requires: {adapters: []}` if they need no agent, "
            f"or `requires: {{adapters: [{DEFAULT_COURSE_AGENT}]}}` if they do"
        )

    def _read_worlds(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The worlds of the pack's missions come after its own levels."""
        levels = self.pack.levels if self.pack else []
        worlds, missions = mission_loader.read_worlds(
            self.manifest.path.parent,
            self.missions,
            self.pack.id if self.pack else "",
            first_order=max((level.order for level in levels), default=0) + 1,
        )
        taken = {world["id"]: world["title"] for world in worlds}
        mission_ids = {mission["id"] for mission in missions}
        for number, level in enumerate(levels):
            if level.id in taken:
                message = f"{level.id!r} is the id of the world {taken[level.id]!r}: rename it"
                self.manifest.add_problem(("levels", number, "id"), message)
            for name in sorted(mission_ids.intersection(level.quests)):
                message = f"{name!r} is a mission, so it is in its world and not in a level"
                self.manifest.add_problem(("levels", number, "quests"), message)
        return worlds, missions

    def _name_quests(self) -> None:
        for source in self.missions:  # Their own loader reports two missions with one id.
            if isinstance(name := (source.fields or {}).get("id"), str):
                self.source_by_id.setdefault(name, source)
            else:
                self.all_named = False
        for source in self.sources:
            name = (source.fields or {}).get("id")
            if not isinstance(name, str):
                self.all_named = False
            elif (first := self.source_by_id.setdefault(name, source)) is not source:
                other = first.path.relative_to(self.manifest.path.parent)
                source.add_problem(("id",), f"{name!r} is also the id of {other}")

    def _check_levels(self, pack: PackFile) -> None:
        levels: set[str] = {level.id for level in pack.levels}
        features = {feature for level in pack.levels for feature in level.unlocks}
        for source, quest in self.quests.items():
            if quest.level not in levels:
                source.add_problem(("level",), self._unknown("level", quest.level, sorted(levels)))
            for number, feature in enumerate(quest.unlocks):
                if feature not in features:
                    advice = f"add it to a level's unlocks in {self.manifest.path.name}"
                    message = self._unknown("feature", feature, features, advice)
                    source.add_problem(("unlocks", number), f"in {quest.id}, {message}")
        placed = {quest.id: quest.level for quest in self.quests.values() if quest.level in levels}
        seen: set[str] = set()
        for number, level in enumerate(pack.levels):
            if level.id in seen:
                self.manifest.add_problem(("levels", number, "id"), f"two levels are {level.id!r}")
            seen.add(level.id)
            self._check_members(("levels", number, "quests"), level.id, level.quests, placed)

    def _check_members(
        self, place: Location, level: str, members: list[QuestId], placed: Mapping[QuestId, str]
    ) -> None:
        for number, name in enumerate(members):
            self._expect_quest(self.manifest, (*place, number), name)
            if placed.get(name, level) != level:
                message = f"{name!r} says that it is in the level {placed[name]}, not {level}"
                self.manifest.add_problem((*place, number), message)

    def _follow(self, source: Source, quest: QuestFile) -> list[QuestId]:
        """Check this quest's references to other quests. Returns those that are in this pack."""
        own = ("", (self.manifest.fields or {}).get("id"))
        needs = []
        for place, reference in _mentions(source, quest):
            if reference.rpartition("/")[0] in own:
                self._expect_quest(source, place, local_id(reference))
                needs.append(local_id(reference))
            else:
                self.links.append(Link(f"{source.path}:{source.line(place)}", quest.id, reference))
        return needs

    def _expect_quest(self, source: Source, place: Location, name: str) -> None:
        if name not in self.source_by_id and self.all_named:
            advice = "no file in this pack has that id"
            if source is not self.manifest:
                advice += " (another pack's is written pack-id/quest-id)"
            source.add_problem(place, self._unknown("quest", name, self.source_by_id, advice))

    def _unknown(self, kind: str, name: str, known: Collection[str], advice: str = "") -> str:
        self.suggestions += 1
        if self.suggestions <= MOST_SUGGESTIONS:
            advice = suggest(name, known, advice)
        return f"the {kind} {name!r} is unknown; {advice}".removesuffix("; ")


def _mentions(source: Source, quest: QuestFile) -> Iterator[tuple[Location, str]]:
    for number, reference in enumerate(quest.prereqs):
        yield ("prereqs", number), reference
    for number, check in enumerate(quest.checks):
        after = check.after if isinstance(check, EventCheck) else None
        if isinstance(after, str):
            yield ("checks", number, "after"), after
        elif isinstance(after, After) and _misspells_git_dirty(after.ref):
            source.add_problem(("checks", number, "after", "ref"), f"did you mean {GIT_DIRTY}?")


def _misspells_git_dirty(ref: str) -> bool:
    return ref != GIT_DIRTY and ref.replace("_", "").replace("-", "").lower() == GIT_DIRTY.lower()


def _command(check: Checks) -> str:
    if not isinstance(check, CommandProbe):
        return f"(starts a configured server to see that {check.describe()})"
    return check.command if isinstance(check.command, str) else shlex.join(check.command)
