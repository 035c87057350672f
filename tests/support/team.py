"""Several homes around one bare repository."""

from datetime import UTC, datetime

from garnish_tui.board.board import Board
from garnish_tui.sync.run_sync import sync
from quests_store import comments
from quests_store.folder import read
from quests_store.places import OBJECTIVE
from tests.support.world import git, quest

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


def bare_repository(folder, *options):
    folder.mkdir()
    git(folder, "init", "-q", "--bare", *options)
    return folder


def hook(remote, name, script):
    """Have the remote run a shell script whenever it takes a push."""
    path = remote / "hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


class Machine:
    """Every clock stands at one second, so that ids made on two machines collide."""

    def __init__(self, home, remote):
        self.home, self.remote = home, remote
        self.board = Board(home, clock=lambda: NOON)

    def sync(self):
        return sync(self.board, str(self.remote))

    def make(self, id="q1", **fields):
        return self.board.create(lambda _: quest(id, **fields)).quest

    def set(self, id="q1", **fields):
        self.board.change(id, lambda stored: stored.replace(**fields))

    def set_in(self, section, position, id="q1", **fields):
        elements = list(getattr(self.board.load(id), section))
        elements[position] = elements[position].replace(**fields)
        self.set(id, **{section: elements})

    def say(self, words, id="q1", place=OBJECTIVE):
        self.board.change(id, lambda stored: comments.add(stored, place, words, "tester", NOON))

    def delete(self, id="q1"):
        self.board.change(id, lambda _: None)

    @property
    def quests(self):
        return {path.stem: read(path) for path in self.board.folder.files()}

    @property
    def said(self):
        return sorted(c.body for quest in self.quests.values() for c in quest.comments)


def converge(*machines):
    """Sync each, and then each again. Returns the quests that all of them now have."""
    for machine in (*machines, *machines[:-1]):
        machine.sync()
    first, *others = (machine.quests for machine in machines)
    assert all(other == first for other in others)
    return first
