"""Reading missions from their files. In a pack, each world becomes a level."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from garnish_tui.learn.campaign.missions.rules import faults
from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.campaign.packs.canonical import canonical
from garnish_tui.learn.campaign.packs.discovery import MANIFESTS, MISSION_SUFFIX
from garnish_tui.learn.campaign.packs.loaded import Loaded
from garnish_tui.learn.campaign.packs.model import TRACKS, QuestId, Rejected
from garnish_tui.learn.campaign.packs.schema import MissionPackFile
from garnish_tui.learn.campaign.packs.source_file import Source

_MISSION_KEYS = Mission.model_fields.keys() - {"title", "solution"}
_TELLING_KEY = re.compile(
    rb'"(campaign|story|objective|start_dir|suggested_commands|validation|rewards)"\s*:'
)


def mission_sources(folder: Path, names: Iterable[str]) -> list[Source]:
    """The JSON files that may be missions.

    A file is skipped only if it is valid JSON, its name does not start with a digit, and it has no
    key of a mission.
    """
    sources = [
        read_source(folder / name)
        for name in names
        if name.lower().endswith(MISSION_SUFFIX) and name not in MANIFESTS
    ]
    return [
        source for source in sources if source.path.name[0].isdigit() or _may_be_mission(source)
    ]


def _may_be_mission(source: Source) -> bool:
    return not source.is_about and (source.fields is None or bool(_MISSION_KEYS & {*source.fields}))


def is_mission(source: Source) -> bool:
    """Tell a mission from the data that a pack of quests may carry.

    It looks at the bytes, so that a mission with broken JSON is still reported.
    """
    try:
        keys = set(_TELLING_KEY.findall(source.path.read_bytes()))
    except OSError:
        return True  # Its source has the error to report.
    return len(keys) >= 3 or {"validation", "rewards"} <= {*(source.fields or ())}


def read_source(path: Path) -> Source:
    source = Source(path)
    source.read_json()
    return source


def read_mission(source: Source) -> Mission | None:
    """Validate a mission. Its faults are added to ``source.problems``."""
    if (mission := source.validate(Mission)) is not None:
        for fault in faults(mission):
            source.add_problem(fault.location, fault.message)
    return mission


def implied_manifest(name: str) -> dict[str, str]:
    """The manifest for a folder of missions that has none, made from the folder's name."""
    slug = "-".join(re.findall("[a-z0-9]+", name.lower())) or "missions"
    return {"id": slug, "title": name.strip() or slug, "version": "0.0.0"}


def load_missions(
    folder: Path, manifest: Source | None, sources: Sequence[Source], name: str
) -> Loaded | Rejected:
    """Load a pack that has only missions."""
    if manifest:
        manifest.validate(MissionPackFile)
    about: dict[str, Any] = (manifest and manifest.fields) or implied_manifest(name)
    levels, quests = read_worlds(folder, sources, about.get("id", ""), first_order=1)
    if problems := [each for file in (manifest, *sources) if file for each in file.problems]:
        return Rejected(folder, problems)
    return Loaded(
        folder,
        f"{manifest.path}:{manifest.line(('id',))}" if manifest else f"{sources[0].path}:1",
        canonical(about | {"levels": levels, "requires": {"adapters": []}}, quests),
        [QuestId(quest["id"]) for quest in quests],
        [],
        [],
    )


def read_worlds(
    folder: Path, sources: Sequence[Source], pack: str, *, first_order: int
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The fields of a level for each world, and of a quest for each mission, in playing order.

    Faults are added to each source's ``problems``.
    """
    missions = {source: mission for source in sources if (mission := read_mission(source))}
    _check_unique(folder, missions)
    levels: list[dict[str, Any]] = []
    quests: list[dict[str, Any]] = []
    for track, group in groupby(_worlds(missions), lambda world: missions[world[0]].track):
        for number, world in enumerate(group, 1):
            level, title = f"{pack}-{track}-{number}", missions[world[0]].campaign
            levels.append({"id": level, "title": title, "order": first_order + len(levels)})
            quests += [_quest(missions[source], source, level) for source in world]
    return levels, quests


def _check_unique(folder: Path, missions: dict[Source, Mission]) -> None:
    for key in ("id", "number"):
        source_by_id: dict[object, Source] = {}
        for source, mission in missions.items():
            if (
                first := source_by_id.setdefault(value := getattr(mission, key), source)
            ) is not source:
                other = first.path.relative_to(folder)
                source.add_problem((key,), f"{value!r} is also the {key} of {other}")


def _worlds(missions: dict[Source, Mission]) -> list[list[Source]]:
    """Group the missions into worlds: consecutive missions with the same track and campaign."""
    ordered = sorted(missions, key=lambda s: (TRACKS.index(missions[s].track), missions[s].number))
    worlds: dict[tuple[str, str], list[Source]] = {}
    for key, run in groupby(ordered, lambda s: (missions[s].track, missions[s].campaign)):
        stages = list(run)
        if key in worlds:
            ended = f"the world {key[1]!r} ended at number {missions[worlds[key][-1]].number}"
            stages[0].add_problem(("campaign",), f"{ended}: number its missions in one run")
        worlds[key] = stages
    return list(worlds.values())


def _quest(mission: Mission, source: Source, level: str) -> dict[str, Any]:
    return {
        "id": mission.id,
        "level": level,
        "title": mission.title,
        "description": f"{mission.story}\n\n{mission.objective}",
        "xp": mission.rewards.xp,
        "required": True,
        "checks": [],
        "hints": mission.hints,
        "mission": source.fields,
    }
