"""A throwaway home for a pack's checks and solutions."""

import os
import shlex
import site
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.base import paths
from garnish_tui.base.own_command import own_command

# These would lead a command back to the real home or repository.
_DROPPED_PREFIXES = ("GARNISH_", "QUESTMASTER_", "XDG_", "GIT_")
_KEPT = (SESSION_VARIABLE,)  # An agent stays an agent.
_GIT_CONFIG = "[user]\n\tname = Learner\n\temail = learner@example.com\n"


@contextmanager
def scratch_home() -> Iterator[Path]:
    """A Garnish home with an empty sandbox.

    It changes the environment of this whole process, because some probes run inside it.
    """
    with TemporaryDirectory(prefix="garnish-pack-test-", ignore_cleanup_errors=True) as name:
        root = Path(name).resolve()
        user, home, temporary = root / "user", root / "garnish", root / "tmp"
        launcher = root / "bin" / "garnish"
        for folder in (user, temporary, launcher.parent, paths.sandbox(home)):
            folder.mkdir(parents=True)
        (user / ".gitconfig").write_text(_GIT_CONFIG)
        launcher.write_text(
            f'#!/bin/sh\n{_our_import_path()} exec {shlex.join(own_command())} "$@"\n'
        )
        launcher.chmod(0o755)
        before = dict(os.environ)
        kept = {
            k: v for k, v in before.items() if k in _KEPT or not k.startswith(_DROPPED_PREFIXES)
        }
        ours = {
            "HOME": str(user),
            "TMPDIR": str(temporary),
            "PATH": f"{launcher.parent}{os.pathsep}{before.get('PATH', os.defpath)}",
            "GARNISH_HOME": str(home),
            "GARNISH_BIN": str(launcher),
            "GIT_CEILING_DIRECTORIES": str(root),
        }
        try:
            _set_environment(kept | ours)
            yield home
        finally:
            _set_environment(before)


def _our_import_path() -> str:
    """Python looks under $HOME for what `pip install --user` installed, and $HOME is changing."""
    return f"PYTHONUSERBASE={shlex.quote(site.getuserbase())}"


def _set_environment(variables: Mapping[str, str]) -> None:
    os.environ.clear()
    os.environ.update(variables)
