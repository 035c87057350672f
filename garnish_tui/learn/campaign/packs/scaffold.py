"""The files of a new pack, which can be played as they are."""

import re
import unicodedata
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.learn.agents.course_adapter import DEFAULT_COURSE_AGENT

_FILES = {
    "pack.yml": """\
id: {id}
title: "{title}"
description: Say here who this pack is for.
version: 0.1.0
requires:
  adapters: [] # [{agent}] for quests that are played with an agent.
folder: ask # The checks look at a folder that the learner names.
levels:
  - id: {id}-basics
    title: Basics
    order: 0
""",
    "take-notes.md": """\
---
id: {id}-take-notes
level: {id}-basics
title: Take notes
xp: 10
required: true
hints:
  - "`touch NOTES.md` is enough."
checks:
  - type: file_exists
    path: NOTES.md
solution: touch NOTES.md # For `garnish pack test`.
---
Create `NOTES.md` in your folder, to collect your questions in.
""",
    "ask-someone.md": """\
---
id: {id}-ask-someone
level: {id}-basics
title: Ask someone
xp: 15
required: true
prereqs: [{id}-take-notes]
checks:
  - type: confirm
    id: asked
    prompt: I have an answer to my first question.
---
Take the first question in your notes to a teammate.
""",
}


def scaffold(folder: Path) -> list[Path]:
    """Ids start with the folder's name, since all packs in play share one set of them."""
    plain = unicodedata.normalize("NFKD", folder.resolve().name).encode("ascii", "ignore").decode()
    name = "-".join(re.findall("[a-z0-9]+", plain.lower())) or "my-pack"
    if not name[0].isalpha() or name in ("true", "false", "null"):  # YAML would not read text.
        name = f"pack-{name}"
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise Refusal(f"{folder} is taken: name a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    title = name.replace("-", " ").capitalize()
    for file, text in _FILES.items():
        filled = text.format(id=name, title=title, agent=DEFAULT_COURSE_AGENT)
        (folder / file).write_text(filled, encoding="utf-8")
    return [folder / file for file in _FILES]
