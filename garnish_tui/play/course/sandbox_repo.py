"""The learner's sandbox: a small project in a git repository of its own."""

import os
import shutil
import subprocess
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate

FILES = {
    "README.md": """\
# Pantry

Says what to buy for a recipe. It is here to practise on, so break it freely.

    sh shopping.sh recipes/soup.txt
""",
    "shopping.sh": """\
#!/bin/sh
# Print the ingredients of a recipe that the pantry lacks.
recipe=${1:?usage: shopping.sh RECIPE}
sed -n 's/^- //p' "$recipe" | grep -vixFf "$(dirname "$0")/pantry.txt" || echo "Nothing to buy."
""",
    "pantry.txt": "olive oil\nonions\nsalt\n",
    "recipes/soup.txt": """\
Tomato soup

- onions
- olive oil
- tomatoes
- salt
- basil

Soften the onions in the oil. Add the tomatoes and the salt, and simmer for half an hour.
Blend, and garnish with the basil.
""",
    # Packs written for the original Garnish edit this file and restore it, so git must know it.
    "first-file.txt": "Nothing here yet.\n",
}
_SETTINGS = {"user.name": "Learner", "user.email": "learner@example.com", "commit.gpgsign": "false"}


def is_ready(folder: Path) -> bool:
    return (folder / ".git").exists() and _git(folder, "rev-parse", "HEAD").returncode == 0


def prepare(folder: Path) -> None:
    """A sandbox that has a commit is the learner's work, and is left alone. So is any file."""
    if is_ready(folder):
        return
    for name, text in FILES.items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    for step in (
        ("init", "--initial-branch=main"),
        *(("config", key, value) for key, value in _SETTINGS.items()),
        ("add", "--", *FILES),
        ("commit", "--message", "Start the practice project"),
    ):
        if (done := _git(folder, *step)).returncode:
            raise Refusal(f"git {step[0]} failed in {abbreviate(folder)}: {done.stderr.strip()}")


def require_git() -> str:
    if not (git := shutil.which("git")):
        raise Refusal("the sandbox needs git, and there is none on the PATH: install it")
    return git


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Without the user's own settings, whose hooks and templates have no business here."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return subprocess.run(
        [require_git(), "-C", str(folder), *arguments],
        env=environment | {"GIT_CONFIG_GLOBAL": os.devnull},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
