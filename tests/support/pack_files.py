"""Packs written to disk."""

import json

EXISTS = {"type": "file_exists", "path": "done.txt"}


def write_pack(folder, quests=None, /, **manifest):
    """``quests`` maps each id to the fields that differ from a plain quest's."""
    name = manifest.setdefault("id", folder.name)
    level = {"id": f"{name}-level", "title": "A level", "order": 0}
    folder.mkdir(parents=True, exist_ok=True)
    about = {"title": "A pack", "version": "1.0.0", "levels": [level], **manifest}
    (folder / "pack.yml").write_text(_lines(about))
    for quest, changes in ({f"{name}-quest": {}} if quests is None else quests).items():
        fields = {"id": quest, "level": level["id"], "title": "A quest", "xp": 10}
        fields |= {"required": True, "checks": [EXISTS], **changes}
        (folder / f"{quest}.md").write_text(f"---\n{_lines(fields)}---\nDo it.\n")
    return folder


def runs(command):
    return {"checks": [{"type": "command", "command": command}]}


def _lines(fields):
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
