"""Running git in a checkout that an agent could write, without obeying its settings or hooks.

Git takes those from the common folder. So it is given a stand-in for that, which has the person's
settings, and links to the checkout's objects and refs.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.git.folders import Loan, git_folder, loan_of, shared_folder, side_folder

Setting = tuple[str, str]

_LINKED = ("objects", "refs", "packed-refs", "reftable", "logs", "worktrees")
_OVERRIDES = {
    "core.bare": "false",
    "core.hooksPath": os.devnull,
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "submodule.recurse": "false",
    # With the person's objects and these refs, a clean-up would delete most of their history.
    "gc.auto": "0",
    "maintenance.auto": "false",
}


def made_checkout_around(folder: Path) -> Path | None:
    """The outermost, since anyone who works in one could make a folder in it look like another."""
    for path in dict.fromkeys((folder.absolute(), Path(os.path.realpath(folder)))):
        for top in (*reversed(path.parents), path):
            if os.path.lexists(side_folder(top) / "loan"):
                return top
    return None


@contextmanager
def guarded(folder: Path) -> Iterator[dict[str, str]]:
    """The variables for git in this folder. There are none outside what Garnish made."""
    if (outer := made_checkout_around(folder)) is None:
        yield {}
        return
    path = folder.absolute() if folder.absolute().is_relative_to(outer) else folder.resolve()
    top = next(each for each in (path, *path.parents) if each == outer or (each / ".git").exists())
    loan = loan_of(top) if top == outer else None
    with stand_in(top, loan, side_folder(outer) / "config") as variables:
        yield variables


@contextmanager
def stand_in(top: Path, loan: Loan | None, conditional: Path) -> Iterator[dict[str, str]]:
    """With no loan, as in a nested repository, only the person's global settings count.

    ``conditional`` is a file with the settings that they have for this repository alone.
    """
    shared = shared_folder(top)
    with TemporaryDirectory(prefix="garnish-git-") as scratch:
        common = Path(scratch)
        for name in _LINKED:
            (common / name).symlink_to(shared / name)
        (common / "shallow").symlink_to((loan.common if loan else shared) / "shallow")
        (common / "info").mkdir()
        ignored = _content(shared / "info" / "exclude")
        settings = _format_of(shared)
        if loan:
            (common / "info" / "attributes").symlink_to(loan.common / "info" / "attributes")
            ignored += b"\n" + _content(loan.common / "info" / "exclude")
            files = (conditional, loan.common / "config")
            settings += [("include.path", str(file)) for file in files]
            settings.append(("lfs.storage", str(loan.lfs)))
        (common / "info" / "exclude").write_bytes(ignored)
        (common / "config").write_bytes(config_text([*settings, *_OVERRIDES.items()]))
        yield {
            "GIT_DIR": str(git_folder(top)),
            "GIT_COMMON_DIR": scratch,
            "GIT_WORK_TREE": str(top),
            "GIT_NO_REPLACE_OBJECTS": "1",
        }


def outside_submodules(arguments: Sequence[str]) -> Sequence[str]:
    """``git status`` would start another git in each submodule, which obeys what it finds there."""
    if "status" not in arguments[:2]:
        return arguments
    kept = [each for each in arguments if not each.startswith("--ignore-submodules")]
    kept.insert(kept.index("status") + 1, "--ignore-submodules=dirty")
    return kept


def config_text(settings: Iterable[Setting]) -> bytes:
    lines = []
    for key, value in settings:
        section, _, rest = key.partition(".")
        subsection, dot, name = rest.rpartition(".")
        heading = f"{section} {_quoted(subsection)}" if dot else section
        lines.append(f"[{heading}]\n\t{name} = {_quoted(value)}\n")
    return os.fsencode("".join(lines))


def object_format(shared: Path) -> str:
    is_long = re.search(rb"(?im)^\s*objectformat\s*=\s*sha256", _content(shared / "config"))
    return "sha256" if is_long else "sha1"


def _format_of(shared: Path) -> list[Setting]:
    settings = [
        ("core.repositoryFormatVersion", "1"),
        ("extensions.objectFormat", object_format(shared)),
        ("extensions.preciousObjects", "true"),
    ]
    if (shared / "reftable").is_dir():
        settings.append(("extensions.refStorage", "reftable"))
    return settings


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
