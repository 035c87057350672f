"""Moving the person's checkout to a landed commit, wholly or not at all.

A note in its git folder names the move while it is under way. Git inherits the lock on that note,
so whoever gets the lock knows that no git is still writing.
"""

import fcntl
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.home import abbreviate
from garnish_tui.git.checkouts import branch_of
from garnish_tui.git.folders import git_folder, shared_folder
from garnish_tui.git.run import GitFailed, git, read_without_room
from garnish_tui.git.worktrees import CHECKOUT_SECONDS

_LONGEST_ID = 65  # With its line end.


def move_checkout(checkout: Path, tip: str, commit: str) -> None:
    """The caller has seen that none of the person's work is in the way."""
    options = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash")
    merge = ("merge", "--quiet", *options, "--no-verify-signatures", commit)
    with _note(checkout).open("w") as note:
        fcntl.flock(note, fcntl.LOCK_EX)
        print(tip, commit, file=note, flush=True)
        os.fsync(note.fileno())
        try:
            git(checkout, *merge, seconds=CHECKOUT_SECONDS, stdin=note.fileno())
        except GitFailed as error:
            if "killed by signal" in error.said:
                _drop_dead_locks(checkout)
            _undo(checkout, f"{error}, and ")
            if _head(checkout) != commit:
                raise Refusal(f"{error}; nothing was landed: land again") from None
        _note(checkout).unlink(missing_ok=True)


def undo_cut_off_move(checkout: Path) -> None:
    """After a kill. If that landing's git lives on, this waits for it."""
    with suppress(FileNotFoundError), _note(checkout).open() as note:
        # Once the branch has moved, a daemon that a hook started may be what holds the lock.
        if _head(checkout) not in note.read().split()[1:]:
            fcntl.flock(note, fcntl.LOCK_EX)
            _drop_dead_locks(checkout)
        _undo(checkout)


def arriving_files(checkout: Path, tip: str, tree: str) -> dict[str, str]:
    """Each path that differs, with git's letter for how."""
    changes = _entries(checkout, "diff-tree", "-r", "--name-status", "--no-renames", tip, tree)
    return dict(zip(changes[1::2], changes[::2], strict=True))


def edited_files(checkout: Path) -> set[str]:
    status = _entries(checkout, "status", "--porcelain", "--no-renames", "-uno")
    return {entry[3:] for entry in status}


def _entries(checkout: Path, command: str, *arguments: str) -> list[str]:
    return os.fsdecode(read_without_room(checkout, command, "-z", *arguments)).split("\0")[:-1]


def _head(checkout: Path) -> str:
    return read_without_room(checkout, "rev-parse", "HEAD").decode().strip()


def _note(checkout: Path) -> Path:
    return git_folder(checkout) / "garnish-landing"


def _undo(checkout: Path, cause: str = "") -> None:
    note = _note(checkout)
    move = note.read_text().split()
    try:
        if len(move) == 2 and _head(checkout) == move[0]:
            _restore(checkout.resolve(), *move)
    except EXPECTED as error:
        raise Refusal(
            f"{cause}{abbreviate(checkout)} cannot be put back yet ({explain(error)}): "
            "mend that and land again, which does so first"
        ) from None
    note.unlink(missing_ok=True)


def _drop_dead_locks(checkout: Path) -> None:
    """Those of a killed git. One that a commit holds while its editor is open is a whole index."""
    since = _note(checkout).stat().st_mtime_ns
    own = [git_folder(checkout) / f"{name}.lock" for name in ("index", "HEAD", "ORIG_HEAD")]
    for lock in (*own, shared_folder(checkout) / f"refs/heads/{branch_of(checkout)}.lock"):
        with suppress(FileNotFoundError):
            facts = lock.stat()
            if facts.st_mtime_ns >= since and facts.st_size <= _LONGEST_ID:
                lock.unlink()


def _restore(checkout: Path, tip: str, commit: str) -> None:
    """A file that the person has edited since stays. Deleting comes first, as it makes room."""
    arriving, edited = arriving_files(checkout, tip, commit), edited_files(checkout)
    touched = [path for path, kind in arriving.items() if kind == "A" or path in edited]
    for path in touched:
        file = checkout / path
        holders = {"A": [commit], "D": [tip]}.get(arriving[path], [commit, tip])
        if _is_written_by_git(checkout, path, holders):
            file.unlink()
            with suppress(OSError):
                os.removedirs(file.parent)
    if staged := edited.intersection(touched):
        reset = ("reset", "--quiet", tip, "--pathspec-from-file=-", "--pathspec-file-nul")
        git(checkout, "--literal-pathspecs", *reset, feed=_listing(staged))
        missing = staged.intersection(_entries(checkout, "ls-files", "--deleted"))
        write = ("checkout-index", "--index", "-z", "--stdin")
        git(checkout, *write, feed=_listing(missing), seconds=CHECKOUT_SECONDS)


def _is_written_by_git(checkout: Path, path: str, commits: Iterable[str]) -> bool:
    """Whether it is all or the start of what one of the commits has, so that none of it is lost."""
    file = checkout / path
    if file.parent.resolve() != file.parent or not (file.is_symlink() or file.is_file()):
        return False
    content = bytes(file.readlink()) if file.is_symlink() else file.read_bytes()
    show = ("cat-file", "--filters")
    versions = (read_without_room(checkout, *show, f"{each}:{path}") for each in commits)
    return any(version.startswith(content) for version in versions)


def _listing(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
