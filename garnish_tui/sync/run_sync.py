"""A sync: fetch, merge quest by quest, commit on top of the remote, push. History stays a line."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import counted, listed, one_line
from garnish_tui.board.board import Board
from garnish_tui.git.run import GitFailed, without_login
from garnish_tui.sync import accidents, remote_address
from garnish_tui.sync.pull import OVERTAKEN, Outcome, Receiver, settle_merges
from garnish_tui.sync.repository import Blobs, Repository
from garnish_tui.sync.serialize import pack, packed_quests_in
from garnish_tui.sync.state import SyncState, differing
from quests_store.errors import QuestError
from quests_store.files import locked
from quests_store.folder import read
from quests_store.model import Quest
from quests_store.rules import validate

ROUNDS = 8
_NAMED_IN_A_COMMIT = 50
_REPAIRS = {
    accidents.MISSING: "restored what was missing here ({}): to delete a quest for everyone, "
    "use `garnish quest delete ID`",
    accidents.WENT_BACK: "brought up to date what had gone back to an earlier revision ({}): "
    "to go back for everyone, use `garnish quest restore ID`",
    accidents.LOST_COMMENTS: "restored comments that were removed outside Garnish ({}): "
    "to delete one for everyone, use `garnish quest comment delete ID COMMENT`",
    accidents.WAS_DELETED: "removed the old copy of what has been deleted since ({}): "
    "to bring a quest back for everyone, use `garnish quest restore ID`",
}


class Offline(Refusal):
    """The remote cannot be reached. Every other failure is a plain ``Refusal``."""


def sync(board: Board, remote: str | None = None, cancel: Event | None = None) -> Outcome:
    """With ``remote``, link the home to it first."""
    board.person_only("sync the board")
    author = board.author  # Faulty settings must refuse now, before any quest is changed.
    cancel, outcome = cancel or Event(), Outcome()
    with _exchange(board, remote, cancel) as (repository, state):
        receiver = Receiver(board, repository, state, outcome, cancel)
        for attempt in range(ROUNDS):
            theirs = _fetch(board, repository, state)
            outcome.skipped = {}
            receiver.receive(theirs)
            left = differing(theirs, state.base)
            state.behind = len(left)
            if not _send(board, author, repository, receiver, state, left, outcome):
                cancel.wait(random.uniform(0, 0.05 * 2**attempt))
            elif OVERTAKEN not in outcome.skipped.values() or attempt == ROUNDS - 1:
                break
        else:
            raise Refusal("others kept pushing first, or the branch is locked: sync again")
        state.synced = board.clock().timestamp()
        state.save(board.home)
    return outcome


def count_behind(board: Board, cancel: Event) -> None:
    """Learn how far behind the home is, and change no quest."""
    with _exchange(board, None, cancel) as (repository, state):
        state.behind = len(differing(_fetch(board, repository, state), state.base))
        state.save(board.home)


def unsent(board: Board, state: SyncState) -> set[str]:
    """The keys of the quests that were changed here. A broken or missing file is no deletion."""
    local = packed_quests_in(board.home, state.algorithm)
    changed = differing({key: parcel.blob for key, parcel in local.items()}, state.base)
    deleted = {
        key
        for key in changed - local.keys()
        if accidents.was_deleted_here(board.folder.history(key))
    }
    return deleted | {key for key in changed & local.keys() if not local[key].problem}


@contextmanager
def _exchange(
    board: Board, remote: str | None, cancel: Event
) -> Iterator[tuple[Repository, SyncState]]:
    folder = paths.sync(board.home) / "repository"
    if remote is None and not SyncState.of(board.home).remote:
        raise Refusal("this board has no remote: link one with `garnish sync --remote URL`")
    with locked(folder):
        state = SyncState.of(board.home)
        url = state.remote if remote is None else remote_address.address(remote, board.cwd)
        shown = without_login(url)
        if (path := remote_address.on_disk(url)) and not path.exists() and url == state.remote:
            raise Offline(f"{shown} is not there: your changes wait for the next sync")
        try:
            state.linked_from = state.linked_from if remote is None else str(board.cwd)
            repository = Repository(folder, url, cancel, state.algorithm, state.linked_from)
            if url != state.remote:
                remote_address.refuse_a_project(repository, board.cwd, cancel)
                state.remote = url  # It is saved only once the remote has answered.
            yield repository, state
        except GitFailed as failure:
            if failure.is_offline:
                raise Offline(f"cannot reach {shown} ({failure}): sync again later") from None
            if path and "not appear to be a git repository" in failure.said:
                advice = "check the path, or make one there with `git init --bare`"
                raise Refusal(f"there is no git repository at {shown}: {advice}") from None
            advice = "check that `git ls-remote` and `git push` work there without asking"
            raise Refusal(f"cannot sync with {shown} ({failure}): {advice}") from None


def _fetch(board: Board, repository: Repository, state: SyncState) -> Blobs:
    """The remote's quests. ``state`` is updated to say which of their contents this home has."""
    tip = repository.fetch()
    if repository.algorithm != state.algorithm:
        state.start_over(repository.algorithm)
    settle_merges(board, state)
    for commit, parent in [*state.pushing.items()]:
        if repository.descends(tip, commit):
            sent = repository.quests(commit)
            for key in differing(sent, repository.quests(parent)):
                state.agree(key, sent.get(key))
        if parent != tip:  # Otherwise a git that outlived its sync may still push it.
            del state.pushing[commit]
    if state.tip not in ("", tip) and not repository.descends(tip, state.tip):
        state.base, state.merged = {}, {}  # What a rewritten remote lacks was not deleted.
    state.tip = tip
    return repository.quests(tip)


def _send(
    board: Board,
    author: str,
    repository: Repository,
    receiver: Receiver,
    state: SyncState,
    held_back: set[str],
    outcome: Outcome,
) -> bool:
    """False if the push lost a race."""
    local = packed_quests_in(board.home, state.algorithm)
    outcome.skipped |= {key: parcel.problem for key, parcel in local.items() if parcel.problem}
    quests: dict[str, Quest | None] = {}
    for key in sorted(unsent(board, state) - held_back):
        with suppress(QuestError):  # It has only just gone or broken.
            quest = None
            if key in local:
                # The history must hold what is sent, to show later what became of it.
                board.folder.snapshot(path := board.folder.path / local[key].file)
                validate(quest := read(path))
            if not receiver.accident(key, quest):  # One may have happened during this sync.
                quests[key] = quest
    if not quests:
        return True
    contents = {key: pack(quest) if quest else None for key, quest in quests.items()}
    commit = repository.commit(state.tip, contents, _message(quests), author, board.clock())
    state.pushing = dict([*state.pushing.items(), (commit, state.tip)][-ROUNDS:])
    state.save(board.home)
    if not repository.push(commit):
        return False
    published = repository.quests(commit)
    for key in quests:
        state.agree(key, published.get(key))
    state.tip, state.pushing = commit, {}
    outcome.sent |= quests.keys()
    outcome.deleted_there |= {key for key, quest in quests.items() if quest is None}
    return True


def _message(quests: dict[str, Quest | None]) -> str:
    lines = [one_line(f"{key}: {q.title}" if q else f"{key}: deleted") for key, q in quests.items()]
    if len(lines) == 1:
        return lines[0]
    return "\n".join([f"Change {counted(len(lines), 'quest')}", "", *lines[:_NAMED_IN_A_COMMIT]])


def summary(outcome: Outcome) -> str:
    restored = outcome.repaired.keys() - outcome.deleted_here
    counts = {
        "received": outcome.received - outcome.deleted_here - restored,
        "sent": outcome.sent - outcome.deleted_there,
        "deleted here": outcome.deleted_here,
        "deleted for everyone": outcome.deleted_there,
        "restored": restored,
        "skipped": outcome.skipped,
        "in conflict": outcome.conflicts,
    }
    parts = [f"{len(keys):,} {words}" for words, keys in counts.items() if keys]
    return f"Synced: {', '.join(parts) or 'nothing had changed'}."


def warnings(outcome: Outcome) -> Iterator[str]:
    for kind, words in _REPAIRS.items():
        if keys := sorted(key for key, accident in outcome.repaired.items() if accident == kind):
            yield words.format(listed(keys))
    for key in sorted(outcome.reopened):
        yield f"{key} was done, and is active again: it has a gate that nobody proved"
    for old, new in outcome.renamed.items():
        yield f"two quests had the id {old}: yours is now {new}"
    for key in sorted(outcome.conflicts - outcome.reopened):
        yield f"{key} was changed on both sides: yours is kept, and theirs is in a comment"
    for key, reason in outcome.skipped.items():
        yield f"{key} was skipped ({reason})"
