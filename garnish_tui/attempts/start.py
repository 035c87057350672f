"""Starting a quest: a branch and a repository of its own, set up and ready for an agent.

Each step is recorded before it is taken, so a start that was killed is completed by the next.
"""

import os
import re
import unicodedata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from garnish_tui.attempts import locks, setup
from garnish_tui.attempts.footing import Waits, wanted_footing
from garnish_tui.attempts.included import INCLUDE_FILE
from garnish_tui.attempts.make_workspace import make_workspace, next_project_file
from garnish_tui.attempts.move import follow_in_turn, try_set_up
from garnish_tui.attempts.reconnect import reconnect
from garnish_tui.attempts.snapshot import require_checkout
from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.ports import free_port
from garnish_tui.base.text import counted, listed
from garnish_tui.board import workspaces
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.stack import lacking_blockers
from garnish_tui.board.trust import assume_approval
from garnish_tui.board.verdicts import judged_folder
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.workspaces import PROJECT_FILE, Workspace
from garnish_tui.git import checkouts
from garnish_tui.git.folders import loan_of
from garnish_tui.git.history import resolve
from garnish_tui.git.run import git_entries, git_line
from garnish_tui.git.worktrees import list_worktrees
from garnish_tui.process.job import Job
from quests_store.model import Quest
from quests_store.timestamps import candidates

_LONGEST_NAME = 40


class Started(NamedTuple):
    workspace: Workspace
    warnings: list[str]


class Place(NamedTuple):
    """Where a start is from, if that is known better than from the person's checkout."""

    folder: Path
    target: str


def start(
    board: Board,
    name: str,
    *,
    here: bool = False,
    job: Job | None = None,
    place: Place | None = None,
) -> Started:
    """Safe to repeat. Raises ``UntrustedSetup`` before it makes anything."""
    key, job = board.key(name), job or Job()
    job.begin("starting", board.clock())
    with locks.turn(board.home, "quest", key, job.cancel):
        quest = board.load(key)  # It may have landed during the wait.
        if quest.status != "active":
            state = "a draft: a person must approve it first" if quest.status == "wip" else "done"
            raise Refusal(f"only an active quest can be started, and {quest.id} is {state}")
        assume_approval(board.home, key, quest)
        workspace, warnings = _start(board, key, quest, here, job, place)
        try:
            attempt = follow_in_turn(board, key, job)
            if workspace.setup_output and attempt.workspace.base == workspace.base:
                attempt = try_set_up(board, attempt, job)
            workspace = attempt.workspace
        except Waits as reason:
            warnings.append(str(reason))
        return Started(workspace, [*warnings, *workspace.troubles])


def check_start(board: Board, key: str) -> str:
    """Raises what a start would be refused with, and makes nothing. Returns the project file."""
    workspace = workspaces.read_workspace(board.home, key)
    if workspace.state == "ready":
        text = _mended_project_file(board, workspace)
    elif workspace.worktree:
        text = next_project_file(workspace)
    else:
        workspace, _ = _origin(_persons_folder(board, key, board.load(key), here=False), None)
        text = workspace.project_file
        if workspace.common:
            _tip_of(Path(workspace.source), workspace.target)
    setup.require_trust(board.home, Path(workspace.common), parse_project_file(text).commands)
    return text


def _start(
    board: Board, key: str, quest: Quest, here: bool, job: Job, place: Place | None
) -> Started:
    attempt = reconnect(read_attempt(board.home, key), board.cwd)
    workspace = attempt.workspace
    if workspace.state == "removing":
        raise Refusal(f"its workspace was being removed: run `garnish quest abandon {key}`")
    if here and workspace.worktree:
        where = abbreviate(workspace.worktree)
        raise Refusal(f"{quest.id} has a workspace in {where}: abandon that first")
    if text := _mended_project_file(board, workspace):
        mended = attempt._replace(workspace=workspace._replace(project_file=text))
        return _finish(board, quest, mended, [], job)
    if workspace.state == "ready" and workspace.top:
        require_checkout(workspace)
        Path(workspace.folder).mkdir(parents=True, exist_ok=True)
        return Started(workspace, [])
    if workspace.worktree:
        return _finish(board, quest, attempt, [], job)
    return _start_afresh(board, quest, attempt, here, job, place)


def _mended_project_file(board: Board, workspace: Workspace) -> str:
    """The person's project file, if it has another set-up or sandbox than the workspace was given.

    The file also says what is protected, so an agent cannot have it read again.
    """
    if board.caller or workspace.state != "ready" or not workspace.worktree:
        return ""
    text = workspaces.read_project_file(Path(workspace.source))
    old, new = parse_project_file(workspace.project_file), parse_project_file(text)
    return "" if new.setup in ("", old.setup) and new.sandbox == old.sandbox else text


def _start_afresh(
    board: Board, quest: Quest, earlier: Attempt, here: bool, job: Job, place: Place | None
) -> Started:
    key = earlier.key
    folder = place.folder if place else _persons_folder(board, key, quest, here)
    workspace, why_in_place = _origin(folder, place)
    if why_in_place:
        return _in_place(board, key, folder, why_in_place)
    source = Path(workspace.source)
    project = parse_project_file(workspace.project_file)
    if has_files := git_line(source, "rev-parse", "--is-inside-work-tree") == "true":
        judged_folder.learn_project(board, key, folder)
    if here:
        if not has_files or not (head := resolve(source, "HEAD")):
            raise Refusal("--here needs a checkout with a commit")
        setup.require_trust(board.home, Path(workspace.common), [project.sandbox.line])
        branch = git_line(source, "branch", "--show-current")
        workspace = workspace._replace(folder=str(folder), base=head, branch=branch)
        with locks.turn(board.home, "ports", "", job.cancel):
            attempt = earlier.afresh(workspace._replace(port=_own_port(board)))
        return Started(_mark_ready(quest, attempt), _lacking(board, quest, attempt.workspace))
    tip = _tip_of(source, workspace.target)
    setup.require_trust(board.home, Path(workspace.common), project.commands)
    warnings = []
    if has_files and (lacking := _uncommitted(source)):
        warnings.append(f"the workspace will lack your uncommitted work in {listed(lacking)}")
    warnings += _lag(source, workspace.target)
    with locks.turn(board.home, "ports", "", job.cancel):
        workspace = _planned(board, quest, workspace, earlier.workspace, folder, tip)
        is_resumed = workspace.branch == earlier.workspace.branch
        attempt = earlier.afresh(workspace, pushed=earlier.landing.pushed if is_resumed else "")
    return _finish(board, quest, attempt, _lacking(board, quest, workspace) + warnings, job)


def _origin(folder: Path, place: Place | None) -> tuple[Workspace, str]:
    """What a workspace takes from the person's checkout, or else why there can be none."""
    source = checkouts.checkout_of(folder) or folder
    if loan_of(source):
        raise Refusal(f"{abbreviate(source)} is Garnish's own: run this in your checkout")
    if not (common := git_line(source, "rev-parse", "--path-format=absolute", "--git-common-dir")):
        return Workspace(), f"{abbreviate(folder)} is not in git"
    if not git_line(source, "rev-list", "-1", "--all"):
        return Workspace(), "the repository has no commit yet"
    text = workspaces.read_project_file(source)
    target = parse_project_file(text).target or git_line(source, "branch", "--show-current")
    workspace = Workspace(
        target=place.target if place else target,
        source=str(source),
        project_file=text,
        common=str(Path(common).resolve()),
    )
    return workspace, ""


def _persons_folder(board: Board, key: str, quest: Quest, here: bool) -> Path:
    """From inside another quest's workspace, it is the checkout that that one came from."""
    folder = judged_folder.project_folder(board, key, only_here=here)
    top = checkouts.checkout_of(folder)
    for other in [] if here else _all_workspaces(board):
        if top and other.worktree == str(top) and Path(other.source).is_dir():
            return Path(other.source) / folder.relative_to(top)
    return folder


def _in_place(board: Board, key: str, folder: Path, reason: str) -> Started:
    judged_folder.note_work(board, key, folder, exactly=True)
    warning = f"{reason}, so the quest is worked in place, with no branch of its own"
    return Started(workspaces.read_workspace(board.home, key), [warning])


def _tip_of(source: Path, target: str) -> str:
    if not target:
        raise Refusal(
            f"the checkout is on no branch: switch to one, or set target in {PROJECT_FILE}"
        )
    if not (tip := resolve(source, f"refs/heads/{target}")):
        raise Refusal(f"there is no branch {target!r} to start from: set target in {PROJECT_FILE}")
    return tip


def _planned(
    board: Board, quest: Quest, workspace: Workspace, earlier: Workspace, folder: Path, tip: str
) -> Workspace:
    """With a path and a branch that nothing else has, or the branch that was abandoned."""
    source, others = Path(workspace.source), _all_workspaces(board)
    can_resume = not earlier.is_started and earlier.common == workspace.common
    if is_resumed := can_resume and earlier.branch in _branches(source, "refs/heads"):
        branch = earlier.branch
        tip = git_line(source, "merge-base", tip, f"refs/heads/{branch}") or tip
    else:
        branch = free_branch(board, quest, source, workspace.common)
    parent = paths.worktrees(board.home).resolve() / (_slug(quest.project) or "project")
    used = {each.worktree for each in others}
    used |= {str(each.path) for each in list_worktrees(source)}
    places = map(parent.joinpath, candidates(_stem(quest)))
    path = next(p for p in places if not (os.path.lexists(p) or str(p) in used))
    workspace = workspace._replace(
        state="creating",
        folder=str(path / folder.relative_to(source)),
        worktree=str(path),
        branch=branch,
        base=tip,
        port=_own_port(board),
    )
    footing = earlier.abandoned_on if is_resumed else wanted_footing(board, quest, workspace)
    return workspace._replace(**footing._asdict()) if footing and footing.parents else workspace


def free_branch(board: Board, quest: Quest, source: Path, common: str) -> str:
    existing, stem = _branches(source, "refs/heads"), _stem(quest)
    # Git cannot have a branch called quest beside branches below quest/.
    names = candidates(f"quest-{stem}" if "quest" in existing else f"quest/{stem}")
    taken = {*existing, *_branches(source, "refs/remotes")}
    taken |= {each.branch for each in _all_workspaces(board) if each.common == common}
    taken |= {str(above) for name in taken for above in PurePosixPath(name).parents}
    return next(name for name in names if name not in taken)


def _branches(source: Path, below: str) -> list[str]:
    depth = 3 if below == "refs/remotes" else 2
    return git_line(source, "for-each-ref", f"--format=%(refname:lstrip={depth})", below).split()


def _stem(quest: Quest) -> str:
    return _slug(quest.title) or _slug(quest.id) or "quest"


def _finish(board: Board, quest: Quest, attempt: Attempt, warnings: list[str], job: Job) -> Started:
    warnings = [*warnings, *make_workspace(board, attempt, job)]
    return Started(_mark_ready(quest, attempt), warnings)


def _mark_ready(quest: Quest, attempt: Attempt) -> Workspace:
    """A tick that was given before the start covers the code as it starts."""
    if ticked := [g.name for g in quest.gates if g.checked and g.name not in attempt.ticks]:
        digest = code_in(attempt.home, Path(attempt.workspace.folder)).digest
        attempt.with_ticks(dict.fromkeys(ticked, digest))
    return attempt.with_workspace(state="ready", setup_output="").workspace


def _all_workspaces(board: Board) -> list[Workspace]:
    keys = workspaces.keys_with_workspace(board.home)
    return [workspaces.read_workspace(board.home, key) for key in keys]


def _own_port(board: Board) -> int:
    return free_port({workspace.port for workspace in _all_workspaces(board)})


def _lacking(board: Board, quest: Quest, workspace: Workspace) -> list[str]:
    names = lacking_blockers(board, quest, workspace)
    return [f"it waits for {listed(names)}, whose work it will lack"] if names else []


def _lag(source: Path, target: str) -> list[str]:
    upstream = git_line(source, "rev-parse", "--abbrev-ref", f"{target}@{{upstream}}")
    between = f"refs/heads/{target}..{target}@{{upstream}}"
    if not (upstream and (count := int(git_line(source, "rev-list", "--count", between) or 0))):
        return []
    lag = f"{target} is {counted(count, 'commit')} behind {upstream}"
    return [f"{lag}, which the workspace will lack: pull, and merge {target} there"]


def _uncommitted(source: Path) -> list[str]:
    entries = git_entries(source, "status", "--porcelain", "--no-renames", "-unormal")
    names = (os.fsdecode(entry[3:]) for entry in entries)
    return [name for name in names if name not in (PROJECT_FILE, INCLUDE_FILE)]


def _slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", plain.lower())
    slug = "-".join(words)
    return slug if len(slug) <= _LONGEST_NAME else slug[: _LONGEST_NAME + 1].rpartition("-")[0]
