"""The learner's own copy of Pi, pinned and kept under the home. Hooks import this."""

import json
from pathlib import Path

PACKAGE = "@earendil-works/pi-coding-agent"
VERSION = "1.10.0"


def prefix(home: Path) -> Path:
    """What npm installs into. It shares ``runtime/`` with the quests' verdicts."""
    return home / "runtime" / "pi"


def program(home: Path) -> Path:
    return prefix(home) / "node_modules" / ".bin" / "pi"


def is_set_up(home: Path) -> bool:
    """Whether `garnish init` has run here, however much has been damaged since."""
    return (home / "bin" / "garnish").exists()


def installed_version(home: Path) -> str:
    """Empty if there is no Pi to speak of."""
    manifest = prefix(home) / "node_modules" / PACKAGE / "package.json"
    try:
        return str(json.loads(manifest.read_bytes())["version"])
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def mismatch(home: Path) -> str:
    """Why the agent's quests are paused, with the way out. Empty when they are not."""
    if (found := installed_version(home)) in ("", VERSION):
        return ""
    return f"Pi is at {found} and the quests are made for {VERSION}: run `garnish init`"
