"""A small mission of our own, and a home that has it."""

import json

MISSION = {
    "id": "tidy-up",
    "number": 901,
    "title": "Tidy [up]",
    "campaign": "Chores",
    "difficulty": "beginner",
    "story": "The desk is a <b>mess</b>.",
    "objective": "Remove junk.txt, and make notes.txt say tidy.",
    "start_dir": "/desk",
    "suggested_commands": ["rm"],
    "hints": ["Try rm.", "Then try vi."],
    "explanation": "Less is more.",
    "setup": {
        "files": [
            {"path": "/desk/junk.txt", "content": "secret-setup\n"},
            {"path": "/desk/notes.txt", "content": "old line\nuntidy\n"},
        ]
    },
    "validation": {
        "all": [
            {"type": "path_missing", "path": "/desk/junk.txt"},
            {"type": "file_content_equals", "path": "/desk/notes.txt", "value": "tidy"},
        ]
    },
    "rewards": {"xp": 40, "hint_penalty": 10},
}
ROUTE = ["rm junk.txt", "echo tidy > notes.txt"]


def add_chores(home):
    """Two stages of one world, and a second world."""
    (folder := home / "packs" / "chores").mkdir(parents=True)
    more = [{}, {"id": "tidy-again", "title": "Again"}, {"id": "attic", "campaign": "Upstairs"}]
    for offset, changes in enumerate(more):
        mission = MISSION | {"number": 901 + offset} | changes
        (folder / f"{mission['id']}.json").write_text(json.dumps(mission))
    return folder
