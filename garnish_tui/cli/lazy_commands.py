"""A group's subcommands, imported when they are used, so that none waits for the others."""

from collections import UserDict
from importlib import import_module
from typing import Any


class LazyCommands(UserDict[str, Any]):
    """Each is stored as "module" or "module:attribute", within ``garnish_tui.cli``."""

    def __getitem__(self, name: str) -> Any:
        module, _, attribute = self.data[name].partition(":")
        return getattr(import_module(f"garnish_tui.cli.{module}"), attribute or "command")
