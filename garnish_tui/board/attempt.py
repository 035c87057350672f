"""An attempt at a quest: where it is worked, what has been shown of it, and how far it has landed.

A command reads it once and passes it down. Each ``with_`` method stores one part, under the lock
of the file that they share, and returns the attempt as it then is.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from garnish_tui.base import paths, records
from garnish_tui.board.proof_record import Proof
from garnish_tui.board.workspaces import (
    Footing,
    Workspace,
    change_workspace,
    following_home,
    workspace_path,
)
from garnish_tui.git.history import is_ancestor, is_merged
from garnish_tui.git.run import GitFailed

if TYPE_CHECKING:
    from garnish_tui.board.project_file import ProjectFile

RefusalKind = Literal["unproven", "passphrase", "other"]


class Journal(NamedTuple):
    """A landing under way, with all that the next run needs to complete it."""

    commit: str = ""  # What the target is to hold.
    is_remote: bool = False  # GitHub has merged it, whatever the local target holds.
    change: str = ""  # The commit of the workspace's snapshot.
    tree: str = ""  # That snapshot's files.
    unmet: Sequence[str] = ()  # What was overridden.
    receipt: Mapping[str, Any] = {}
    runs: Mapping[str, dict[str, Any]] = {}  # By gate.


class Refused(NamedTuple):
    """Why the board's last try to land the quest, or to turn it in, came to nothing."""

    reason: str = ""
    kind: RefusalKind = "other"
    digest: str = ""  # Of the code at that time.
    message: str = ""  # The commit message, if the person wrote one.


class Landing(NamedTuple):
    """How far the change has come on its way to the target."""

    obstacle: str = ""  # Why the last landing failed, if an agent could put it right.
    obstacle_at: str = ""  # The target's tip at that time.
    refused: Refused = Refused()
    refused_code: str = ""  # If the obstacle is a hook's refusal, the digest of the code then.
    journal: Annotated[Journal, "landing"] = Journal()
    pull_request: str = ""  # The URL of the one that the quest waits for.
    pushed: str = ""  # The commit that was last pushed to the branch.
    turned_in: str = ""  # The commit that was turned in without being landed.
    reverted_at: float = 0.0  # When an earlier landing of this change was taken back.


class ChallengeFile(NamedTuple):
    """A file to which a challenger added tests that the change failed."""

    path: str = ""
    before: str = ""  # Its text in that change. Empty for a new file.
    after: str = ""  # The same with the additions.
    tests: Sequence[str] = ()  # Those that failed.


class Challenge(NamedTuple):
    rounds: int = 0
    tree: str = ""  # Of the change that was last challenged.
    files: Sequence[ChallengeFile] = ()


class Move(NamedTuple):
    """A move onto a new base that is under way, with all that the next run needs to complete it."""

    footing: Footing = Footing()
    head: str = ""  # The commit that the branch is to have.
    staged: str = ""  # The tree that the index is to have.
    before: str = ""  # The commit of the workspace's snapshot.
    after: str = ""  # The tree that its files are to have.
    conflicts: Sequence[str] = ()
    ticks: Sequence[str] = ()  # The gates whose ticks will still hold.
    dropped: Sequence[str] = ()  # See ``Workspace.dropped``.


class _Moving(NamedTuple):
    move: Move = Move()


class _Evidence(NamedTuple):
    ticks: Mapping[str, str] = {}
    proof: Proof = Proof()
    challenge: Challenge = Challenge()


class Attempt(NamedTuple):
    home: Path = Path()
    key: str = ""
    workspace: Workspace = Workspace()
    ticks: Mapping[str, str] = {}  # The digest of the code that each tick was given for.
    proof: Proof = Proof()  # The latest.
    landing: Landing = Landing()
    is_merged: bool = False  # What was turned in has reached the target since, without Garnish.
    challenge: Challenge = Challenge()
    move: Move = Move()
    is_behind: bool = False  # Its base holds a blocker that has changed or gone since.
    is_reviewed: bool = False  # A person has been through every file as it was last proved.

    @property
    def project(self) -> "ProjectFile":
        """The project file as it was when the work started."""
        from garnish_tui.board.project_file import parse_project_file

        return parse_project_file(self.workspace.project_file)

    @property
    def binding_ticks(self) -> Mapping[str, str] | None:
        """None for work in place, where a tick holds whatever the code."""
        return self.ticks if self.workspace.is_started else None

    @property
    def is_unlanded(self) -> bool:
        return self.workspace.lands and not self.is_merged

    def depending_on(self, keys: Iterable[str]) -> Self:
        """It is also behind if its base holds the work of a quest that is not among these."""
        held = set(self.workspace.unlanded_parent_keys)
        return self._replace(is_behind=True) if held and held - set(keys) else self

    def has_reached_target(self) -> bool:
        """Whether a landing got that far, so that only completing it is left."""
        journal = self.landing.journal
        if not journal.commit:
            return False
        target = f"refs/heads/{self.workspace.target}"
        return journal.is_remote or is_ancestor(Path(self.workspace.common), journal.commit, target)

    def with_workspace(self, **changes: Any) -> Self:
        return self._replace(workspace=change_workspace(self.home, self.key, **changes))

    def with_landing(self, **changes: Any) -> Self:
        landing = records.edit(self._path, Landing, lambda stored: stored._replace(**changes))
        return self._replace(landing=landing)

    def with_ticks(self, ticks: Mapping[str, str]) -> Self:
        """Other ticks stay, also those that were given since this attempt was read."""
        return self._with_evidence(lambda stored: stored._replace(ticks={**stored.ticks, **ticks}))

    def with_proof(self, change: Callable[[Proof], Proof]) -> Self:
        return self._with_evidence(lambda stored: stored._replace(proof=change(stored.proof)))

    def with_challenge(self, change: Callable[[Challenge], Challenge]) -> Self:
        return self._with_evidence(lambda old: old._replace(challenge=change(old.challenge)))

    def with_move(self, move: Move) -> Self:
        records.edit(self._path, _Moving, lambda _: _Moving(move))
        return self._replace(move=move)

    def moved(
        self, conflicts: Mapping[str, str], ticks: Mapping[str, str], *, keeps_proof: bool
    ) -> "Attempt":
        """The end of its move, in one write."""
        with records.updating(self._path) as record:
            evidence = records.decode(_Evidence, record)
            changes = {
                **self.move.footing._asdict(),
                "state": "ready",
                "dropped": self.move.dropped,
                "conflicts": conflicts,
                "has_moved": True,
                "obstacle": "",
                "move": Move(),
                "ticks": {**evidence.ticks, **ticks},
                "proof": evidence.proof if keeps_proof else evidence.proof._replace(digest=""),
            }
            record |= records.encode(changes)
        return read_attempt(self.home, self.key)

    def afresh(self, workspace: Workspace, *, pushed: str = "") -> "Attempt":
        """A new attempt in this one's place, with none of its ticks, proof or landing."""
        landing = Landing(pushed=pushed)
        with records.updating(self._path) as record:
            for part in (workspace, landing, _Evidence(), _Moving()):
                record |= records.encode(part)
        return Attempt(self.home, self.key, workspace, landing=landing)

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    @property
    def _path(self) -> Path:
        return workspace_path(self.home, self.key)

    def _with_evidence(self, change: Callable[[_Evidence], _Evidence]) -> Self:
        evidence = records.edit(self._path, _Evidence, change)
        return self._replace(**evidence._asdict())


def read_attempt(home: Path, key: str) -> Attempt:
    attempt = _read(home, key)
    return attempt._replace(is_behind=_is_behind(attempt))


def _is_behind(attempt: Attempt, above: tuple[str, ...] = ()) -> bool:
    if attempt.move.head or attempt.key in above:
        return True
    for parent in attempt.workspace.parents:
        blocker = _read(attempt.home, parent.key)
        if parent.has_landed and not blocker.workspace.branch:  # A revert gives it a branch again.
            continue
        is_same = blocker.proof.tree == parent.tree and blocker.proof.digest
        if not is_same or _is_behind(blocker, (*above, attempt.key)):
            return True
    return False


def _read(home: Path, key: str) -> Attempt:
    record = records.read_record(workspace_path(home, key))
    workspace = following_home(home, records.decode(Workspace, record))
    parts = records.decode(_Evidence, record)._asdict() | records.decode(_Moving, record)._asdict()
    return Attempt(home, key, workspace, landing=records.decode(Landing, record), **parts)


def current_attempt(home: Path, key: str) -> Attempt:
    """The record, without what has since been settled in git by hand or by an agent."""
    attempt = read_attempt(home, key)
    workspace, landing = attempt.workspace, attempt.landing
    with suppress(GitFailed):  # The repository is gone, which ``doctor`` reports.
        top = workspace.top if landing.obstacle else None
        if top and _is_past_obstacle(home, top, landing):
            landing = landing._replace(obstacle="")
        if landing.journal.commit and not attempt.has_reached_target():
            landing = landing._replace(journal=Journal())
        target = f"refs/heads/{workspace.target}"
        if landing.turned_in and is_merged(Path(workspace.common), landing.turned_in, target):
            attempt = attempt._replace(is_merged=True)
    return attempt._replace(landing=landing, is_reviewed=_is_reviewed(attempt))


def _is_reviewed(attempt: Attempt) -> bool:
    if not attempt.proof.tree:
        return False
    review = records.read_record(paths.review_record(attempt.home, attempt.key))
    return review.get("tree") == attempt.proof.tree


def _is_past_obstacle(home: Path, top: Path, landing: Landing) -> bool:
    if not landing.refused_code:
        return is_ancestor(top, landing.obstacle_at, "HEAD")
    from garnish_tui.gates.tree_hash import UnreadableTree, tree_digest

    try:
        return tree_digest(top, home) != landing.refused_code
    except UnreadableTree:
        return False
