"""Where a checkout's history left the default branch, or some other commit."""

from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.git.checkouts import branch_of
from garnish_tui.git.history import is_ancestor, resolve
from garnish_tui.git.run import git, git_line

_REMOTES = ("upstream", "origin")
_USUAL_NAMES = ("main", "master", "trunk")
_DEEPEN = (
    "this clone is shallow, so fetch every branch with its whole history "
    "(in GitHub Actions, fetch-depth: 0)"
)


class ForkPoint(NamedTuple):
    commit: str
    name: str  # Of what was left.


def fork_point(top: Path, name: str | None) -> ForkPoint:
    """Without a name, the latest that any copy of the default branch gives."""
    is_shallow = git(top, "rev-parse", "--is-shallow-repository").strip() == b"true"
    if not resolve(top, "HEAD"):
        raise Refusal("this branch has no commit yet, so there is no base: commit first")
    heads = [*filter(None, (resolve(top, "HEAD"), resolve(top, "MERGE_HEAD")))]
    names = _default_branches(top) if name is None else [name]
    latest = None
    problem = "no default branch was found"
    for each in names:
        short = each.removeprefix("refs/heads/").removeprefix("refs/remotes/")
        if not (tip := resolve(top, f"{each}^{{commit}}")):
            problem = f"there is no commit {short!r}"
        elif not (shared := git_line(top, "merge-base", tip, *heads)):
            problem = f"HEAD shares no history with {short}"
        elif latest is None or not is_ancestor(top, shared, latest.commit):
            latest = ForkPoint(shared, short)
    if latest:
        return latest
    if name is None and not branch_of(top):
        problem = f"HEAD is detached, and {problem}"
    raise Refusal(f"{problem}: {_DEEPEN if is_shallow else 'name the base with --base REF'}")


def _default_branches(top: Path) -> list[str]:
    """On the default branch itself, the change is what its remote lacks, if it has one."""
    stated = (git_line(top, "symbolic-ref", "-q", f"refs/remotes/{r}/HEAD") for r in _REMOTES)
    names = [ref.split("/", 3)[-1] for ref in stated if ref]
    names += (*_USUAL_NAMES, git_line(top, "config", "init.defaultBranch"))
    for name in filter(None, names):
        copies = (f"refs/remotes/{remote}/{name}" for remote in _REMOTES)
        remote = [ref for ref in copies if resolve(top, ref)]
        own = [f"refs/heads/{name}"] if resolve(top, f"refs/heads/{name}") else []
        if remote and name == branch_of(top):
            return remote
        if remote or own:
            return [*own, *remote]
    return []
