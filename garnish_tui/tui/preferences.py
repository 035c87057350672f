"""The board's settings and keys. If they are invalid, it says so and uses the defaults."""

from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import BadConfig, Config
from garnish_tui.tui.keymap import BadKeys, Keymap


class Preferences(NamedTuple):
    config: Config
    keymap: Keymap
    config_error: str = ""


def read_preferences(home: Path) -> Preferences:
    config = Config()
    try:
        config = read_config(home)
        return Preferences(config, _keymap(home, config))
    except BadConfig as error:
        instead = f"The default {'keys' if config.keys else 'settings'} apply until this is fixed."
        return Preferences(config, Keymap(), "\n".join([*error.problems, instead]))


def _keymap(home: Path, config: Config) -> Keymap:
    try:
        return Keymap(config.keys)
    except BadKeys as error:
        from garnish_tui.base.config_file import ConfigFile
        from garnish_tui.base.schema import Problem

        faults = (Problem(("keys", *place), what) for place, what in error.faults)
        raise ConfigFile(home).blamed_for(faults) from None
