"""Started quests, and the work that an agent leaves in them."""

from pathlib import Path

from tests.support.cli import garnish
from tests.support.world import auto, git, write


def started(home, name="q1", check="cmd:grep -q two app.txt", *options, **fields):
    """Write an active quest of the project shop, start it, and return its folder."""
    write(home, name, **{"project": "shop", "gates": [auto("tests", check)]} | fields)
    result = garnish("quest", "start", name, "--trust", *options)
    assert result.code == 0, result
    return Path(result.json["folder"])


def edit(folder, files):
    """None deletes a file."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink() if text is None else (folder / name).write_text(text)


def commit(folder, files, message="Work"):
    edit(folder, files)
    git(folder, "add", "--", *files)
    git(folder, "commit", "-qm", message)
    return git(folder, "rev-parse", "HEAD")
