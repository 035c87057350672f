"""Whether there is a sandbox, and what it lets the commands in one checkout touch."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.agents.running_loops import running_loops
from garnish_tui.base import paths
from garnish_tui.board.board import Board
from garnish_tui.board.project_file import Allowed, parse_project_file
from garnish_tui.board.trust import trusted_project_commands
from garnish_tui.board.user_folders import made, package_caches, secret_stores
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.check import CheckContext
from garnish_tui.git.checkouts import checkout_of, common_folder
from garnish_tui.git.folders import borrowed_paths, git_folder, shared_folder
from garnish_tui.process.command import Command
from garnish_tui.process.job import Cancel, Job, Unfinished
from garnish_tui.process.sandbox import Policy

_OFF = ("off", "false", "no", "0")
_SHARED_PARTS = ("objects", "refs", "logs", "reftable", "lfs")  # What a commit writes.
_TRIAL_SECONDS = 60
# The first Landlock refused every link or move between folders, which most builds need.
_TRIAL = """PATH=/usr/bin:/bin:$PATH; mkdir a && echo > b && ln b a/b || exit
cat /bin/sh > "$TMPDIR/c" || exit
! (echo > ../outside) && ! cat ../hidden"""


def why_unconfined(board: Board) -> str:
    """Empty if the sandbox is on, and works here."""
    if os.environ.get("GARNISH_SANDBOX", "").strip().lower() in _OFF:
        return "GARNISH_SANDBOX turns it off"
    return _trial_fault() if board.config.sandbox else "config.yml turns it off"


def context_for(
    board: Board, folder: Path, variables: Mapping[str, str], policy: Policy | None, job: Job
) -> CheckContext:
    """For a gate or a set-up. An agent may have written what it runs, so it counts as one."""
    variables = {**variables, SESSION_VARIABLE: "gate"}
    return CheckContext(folder, job, variables, policy=policy, log=paths.command_log(board.home))


def gate_policy(board: Board, key: str, folder: Path, workspace: Workspace) -> Policy | None:
    """A plain check in the person's own folder is not confined."""
    top = workspace.top if workspace.is_started else None
    places = (top, paths.worktrees(board.home))
    in_workspace = any(folder.is_relative_to(place.resolve()) for place in places if place)
    if in_workspace or running_loops(board.home, key):
        return policy_for(board, folder, workspace)
    return None


def policy_for(
    board: Board,
    folder: Path,
    workspace: Workspace,
    *,
    write: Sequence[Path] = (),
    read: Sequence[Path] = (),
    env: Sequence[str] = (),
) -> Policy | None:
    """For work in the checkout that holds the folder. None if there is no sandbox.

    The other arguments are what an agent needs besides. A path must exist to be allowed.
    """
    top = checkout_of(folder) or folder
    if workspace.worktree and folder.is_relative_to(workspace.worktree):
        top = Path(workspace.worktree)  # Even if its .git is gone, it is no part of an outer one.
    source = Path(workspace.source or top)
    common = Path(workspace.common) if workspace.common else common_folder(source)
    allowed = parse_project_file(workspace.project_file).sandbox
    if (policy := checkout_policy(board, top, source, common, allowed)) is None:
        return None
    # An agent's own login is in its own folders.
    logins = {s for s in secret_stores() if any(map(s.is_relative_to, (*write, *read)))}
    return replace(
        policy,
        write=(*policy.write, *write),
        read=(*policy.read, *read),
        hidden=tuple(each for each in policy.hidden if each not in logins),
        env=(*policy.env, *env),
    )


def checkout_policy(
    board: Board, top: Path, source: Path, common: Path, allowed: Allowed
) -> Policy | None:
    """``source`` and ``common`` are the person's checkout and its git folder."""
    if why_unconfined(board):
        return None
    if allowed.line not in trusted_project_commands(board.home, common):
        allowed = Allowed()
    caches, variables = package_caches(paths.cache(board.home, "packages"), top)
    hidden = [board.home, *secret_stores()]
    write = [top, *caches, *(made(_path(top, name)) for name in allowed.write)]
    read = [*_own_install(), *borrowed_paths(top), *(_path(top, name) for name in allowed.read)]
    # A repository of dotfiles holds all the person's tools.
    if source.resolve() != top.resolve() and not Path.home().is_relative_to(source):
        hidden += [source, common]
        read += _active_tools(source)
    if shared_folder(top) == common.resolve():  # It shares the person's repository.
        read.append(common)
        write += [git_folder(top), *(common / part for part in _SHARED_PARTS)]
    policy = Policy((*write,), (*read,), (*hidden,), (*allowed.env,), variables)
    if not policy.may_read(Path(os.environ.get("NETRC") or Path.home() / ".netrc")):
        variables["NETRC"] = os.devnull  # Some tools give up if they cannot read it.
    return policy


def _path(top: Path, name: str) -> Path:
    return top / os.path.expanduser(name)  # noqa: PTH111 - Path's raises for an unknown user.


def _own_install() -> list[Path]:
    return [Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[2]]


def _active_tools(source: Path) -> Iterator[Path]:
    """What the person's shell runs from inside their checkout, such as a virtual environment."""
    for entry in map(Path, os.get_exec_path()):
        marks = (entry.parent / "pyvenv.cfg", entry.parent / "conda-meta")
        if entry.is_absolute() and source.resolve() in entry.resolve().parents:
            is_environment = entry.name == ".bin" or any(mark.exists() for mark in marks)
            yield entry.parent if is_environment and entry.parent != source else entry


@cache
def _trial_fault() -> str:
    with TemporaryDirectory(prefix="garnish-trial-") as scratch:
        inside, hidden = Path(scratch, "inside"), Path(scratch, "hidden")
        inside.mkdir()
        hidden.touch()
        policy = Policy(write=(inside,), hidden=(hidden,))
        job = Job(Cancel(seconds=_TRIAL_SECONDS))
        try:
            code = Command(["/bin/sh", "-c", _TRIAL], inside, policy=policy).run(job)
        except Unfinished as error:
            return str(error)
    return f"its trial failed: {job.output.last_line() or 'it refused nothing'}" if code else ""
