"""Where Garnish keeps its files."""

import os
from pathlib import Path

from garnish_tui.base import paths


def find_home(chosen: str | None = None) -> Path:
    if named := chosen or os.environ.get("GARNISH_HOME") or os.environ.get("QUESTMASTER_HOME"):
        return Path(named).expanduser().absolute()
    ours, questmasters = Path.home() / ".garnish", Path.home() / ".questmaster"
    return next((home for home in (ours, questmasters) if paths.quests(home).is_dir()), ours)


def abbreviate(path: Path | str) -> str:
    """A path as people write it, with ``~``."""
    path = Path(path)
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
