"""The learner's sandbox: a small project in a git repository of its own."""

import os
import shutil
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.git.run import NO_USER_SETTINGS, GitResult, try_git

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
# Variables through which the user's settings could still reach git, each with a harmless value.
_NEUTRAL_VALUES = {
    **dict.fromkeys(("GIT_TEMPLATE_DIR", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"), ""),
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), _SETTINGS["user.name"]),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), _SETTINGS["user.email"]),
    "GIT_CONFIG": ".git/config",
}


def is_ready(folder: Path) -> bool:
    return (folder / ".git").exists() and _git(folder, "rev-parse", "HEAD").code == 0


def prepare(folder: Path) -> None:
    """Create the sandbox, unless it already has a commit. No existing file is overwritten."""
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
        if (done := _git(folder, *step)).code:
            raise Refusal(f"git {step[0]} failed in {abbreviate(folder)}: {done.stderr.strip()}")


def require_git() -> None:
    if not shutil.which("git"):
        raise Refusal("the sandbox needs git, and there is none on the PATH: install it")


def _git(folder: Path, *arguments: str) -> GitResult:
    """Run git without the user's settings, so that their hooks and templates stay out."""
    require_git()
    overrides = {name: value for name, value in _NEUTRAL_VALUES.items() if name in os.environ}
    return try_git(folder, *arguments, environment=NO_USER_SETTINGS | overrides)
