"""Snapshots of one mission, as a session would publish them."""

OUTCOMES = (
    "The ferry timetable is back where the kiosk reads it",
    "Only the harbour crew can change it",
    "The stale copy is gone",
)


def playing(met=0, **changes):
    return {
        "mission_id": "last-ferry",
        "number": 4,
        "title": "The Last Ferry",
        "track": "linux",
        "world_number": 1,
        "world_total": 3,
        "world_name": "The Harbour",
        "stage_number": 4,
        "stage_total": 6,
        "difficulty": "beginner",
        "story": "The kiosk on pier two has shown the summer timetable since October, and forty "
        "people are waiting for a boat that will not come.\n\nThe winter one is on this machine.",
        "objective": "Put the winter timetable in /srv/kiosk, and keep passers-by from editing it.",
        "suggested_commands": ["find", "mv", "chmod", "rm"],
        "revealed_hints": [],
        "hint_count": 2,
        "hints_used": 0,
        "outcomes": [
            {"description": text, "satisfied": index < met} for index, text in enumerate(OUTCOMES)
        ],
        "satisfied_outcomes": met,
        "reward_available": 60,
        "base_reward": 60,
        "replaying": False,
        "state": "active",
    } | changes


def hinted(met=1, **changes):
    hint = "A file can be found by its name, wherever it was left."
    return playing(met, revealed_hints=[hint], hints_used=1, reward_available=50) | changes


def won(**changes):
    ending = {
        "state": "completed",
        "explanation": "find walks a whole tree for you, and chmod decides who may write.",
        "xp_awarded": 50,
        "first_completion": True,
        "practiced_commands": ["find", "mv", "chmod"],
        "discovered_commands": ["chmod"],
        "unlocked_achievements": ["First Fix"],
    }
    return hinted(3) | ending | changes
