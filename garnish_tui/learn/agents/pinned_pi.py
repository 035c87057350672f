"""The learner's own copy of Pi, pinned and kept under the home. Hooks import this."""

import json
from pathlib import Path

from garnish_tui.base import paths

PACKAGE = "@earendil-works/pi-coding-agent"
VERSION = "1.10.0"


def prefix(home: Path) -> Path:
    """What npm installs into. It shares ``runtime/`` with the quests' verdicts."""
    return paths.agent_install(home, "pi")


def program(home: Path) -> Path:
    return prefix(home) / "node_modules" / ".bin" / "pi"


def installed_version(home: Path) -> str:
    """Empty if Pi is missing or its manifest cannot be read."""
    manifest = prefix(home) / "node_modules" / PACKAGE / "package.json"
    try:
        return str(json.loads(manifest.read_bytes())["version"])
    except (OSError, ValueError, KeyError, TypeError):
        return ""
