"""The ignored files that ``.worktreeinclude`` names for each checkout, such as ``.env``."""

import os
import shutil
from pathlib import Path

from garnish_tui.board.workspaces import read_settings_file
from garnish_tui.git.run import git, try_git

INCLUDE_FILE = ".worktreeinclude"
_PARTIAL = ".garnish-copy"


def included_files(source: Path, top: Path | None = None) -> list[str]:
    """The ignored files that the person's checkout names, there or in another checkout."""
    lines = read_settings_file(source / INCLUDE_FILE).splitlines()
    options = [f"--exclude={line.strip()}" for line in lines if line.strip()[:1] not in ("", "#")]
    if not options:
        return []
    named = git(top or source, "ls-files", "-z", "--others", "--ignored", *options)
    ignored = try_git(top or source, "check-ignore", "-z", "--stdin", feed=named).stdout
    names = [name for name in os.fsdecode(ignored).split("\0") if name and name[-1] != "/"]
    # A copied virtual environment would go on importing the code of the person's checkout.
    environments = tuple(n.removesuffix("pyvenv.cfg") for n in names if n.endswith("/pyvenv.cfg"))
    return [name for name in names if not name.startswith(environments)]


def copy_included(source: Path, top: Path) -> list[str]:
    """Copy the ignored files that the person's checkout names, unless they are there already."""
    copied = []
    names = included_files(source)
    for name in names:
        # A link among its folders would lead the copy out of the checkout.
        folder = (top / name).parent
        if os.path.lexists(top / name) or not folder.resolve().is_relative_to(top.resolve()):
            continue
        folder.mkdir(parents=True, exist_ok=True)
        # It gets its name last, so that a copy that was cut off is made again.
        (partial := folder / _PARTIAL).unlink(missing_ok=True)
        if not _leads_astray(source, top, name, names):
            shutil.copy2(source / name, partial, follow_symlinks=False)
        elif (source / name).is_file():
            shutil.copy2(source / name, partial)
        else:
            partial.symlink_to((source / name).resolve())
        partial.rename(top / name)
        copied.append(name)
    return copied


def _leads_astray(source: Path, top: Path, name: str, included: list[str]) -> bool:
    """Whether it is a relative link to something that the new checkout will not have."""
    link = source / name
    if not link.is_symlink() or link.readlink().is_absolute() or not link.exists():
        return False
    meant = os.path.normpath(Path(name).parent / link.readlink())
    return meant.split("/")[0] == ".." or not (meant in included or (top / meant).exists())
