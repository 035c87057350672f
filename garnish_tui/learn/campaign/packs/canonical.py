"""A pack as canonical JSON: the same data whichever way its files were written."""

from collections.abc import Mapping, Sequence
from typing import Any

from garnish_tui.learn.agents.course_adapter import DEFAULT_COURSE_AGENT

Fields = Mapping[str, Any]

_COLLATION = str.maketrans("-:.", "\1\2\3")


def canonical(manifest: Fields, quests: Sequence[Fields]) -> dict[str, Any]:
    """Build the canonical JSON from the validated fields of a pack's files."""
    quests = sorted(({"prereqs": [], "unlocks": [], **q} for q in quests), key=lambda q: q["id"])
    members: dict[str, list[str]] = {level["id"]: [] for level in manifest["levels"]}
    for quest in quests:
        members[quest["level"]].append(quest["id"])
    levels = [
        {**level, "quests": members[level["id"]], "unlocks": _set(level.get("unlocks", []))}
        for level in sorted(manifest["levels"], key=lambda level: (level["order"], level["id"]))
    ]
    pack = {**manifest, "levels": levels}
    if "requires" in pack:
        pack["requires"] = {"adapters": [DEFAULT_COURSE_AGENT], "features": [], **pack["requires"]}
    prereqs = sorted((before, quest["id"]) for quest in quests for before in quest["prereqs"])
    edges = {
        "prereqs": [{"from": before, "to": after} for before, after in prereqs],
        "unlocks": [
            {"quest": quest["id"], "feature": feature}
            for quest in quests
            for feature in sorted(quest["unlocks"], key=_collated)
        ],
    }
    known = _set([feature for level in levels for feature in level["unlocks"]])
    graph = {"edges": edges, "knownFeatureIds": known, "levels": levels, "pack": pack}
    return dict(_normal({**graph, "quests": quests}))


def _collated(feature: str) -> str:
    return feature.translate(_COLLATION)


def _set(features: Sequence[str]) -> list[str]:
    return sorted(set(features), key=_collated)


def _normal(value: Any) -> Any:
    """Sort the keys, and write whole floats such as 15.0 as integers."""
    if isinstance(value, dict):
        return {key: _normal(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [_normal(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
