"""Reading the user's settings. They are parsed only when ``config.yml`` has changed."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from garnish_tui.base import disk_cache, paths
from garnish_tui.base.config_values import SECTIONS, Config
from garnish_tui.base.file_stamp import file_stamp, source_stamp
from quests_store.files import bounded


def read_config(home: Path) -> Config:
    """Raises BadConfig."""
    if not (path := paths.config(home)).exists():
        return Config()
    cache, stamp = paths.cache(home, "config"), ""
    with suppress(OSError):  # ConfigFile reports read errors below.
        # The file's own stamp never recurs, so an edit just before the parser reads does no harm.
        if path.is_file():
            parser = source_stamp(Path(__file__).parent)
            stamp = f"{parser} {file_stamp(path)} {bounded(path).read_bytes().hex()}"
    if stamp and (given := disk_cache.load(cache, stamp)) is not None:
        return _config_from(given)
    from garnish_tui.base.config_file import ConfigFile

    disk_cache.save(cache, stamp, given := ConfigFile(home).given())
    return _config_from(given)


def _config_from(given: Mapping[str, Any]) -> Config:
    """What the user gave, and the defaults for the rest."""
    sections = {name: shape(**given.get(name, {})) for name, shape in SECTIONS.items()}
    return Config(**{**given, **sections})
