from contextlib import closing, contextmanager

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.base.errors import Refusal
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.history import revision_diff, snapshots
from garnish_tui.board.history.restore_revision import restore
from garnish_tui.board.history.timeline import deleted, timeline
from garnish_tui.board.history.undo import UndoStack
from garnish_tui.landing.done import turn_in
from quests_store import codec, comments, timestamps
from quests_store.places import Place
from tests.support.cli import refused, succeeds
from tests.support.world import auto, quest, toggle, wait_for, write

STEPS = {"type": "list", "ordered": True, "items": ["Dig", "Plant"]}
BASE = quest(gates=[auto("a", "cmd:true"), toggle("review")], body=[STEPS])


def overwrite(home, key="q1", **fields):
    path = home / "quests" / f"{key}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(codec.dumps(quest(**{"id": key} | fields)))
    return path


@contextmanager
def open_board(board):
    with closing(LiveCatalog(board)) as feed, closing(snapshots.Snapshotter(board)) as snapshotter:
        snapshotter.start(lambda: None, feed.rescan)
        feed.start(lambda: snapshotter.show(feed.overview.rows), lambda: snapshotter.busy)
        yield feed, snapshotter


def story(board, name="q1"):
    return [entry.what for entry in timeline(board, name).entries]


@pytest.mark.parametrize(
    ("new", "words"),
    [
        (BASE.replace(gates=[BASE.gates[0], toggle("review", checked=True)]), "ticked review"),
        (BASE.replace(gates=[auto("b", "cmd:true"), BASE.gates[1]]), "renamed gate a to b"),
        (BASE.replace(gates=BASE.gates[::-1]), "reordered the gates"),
        (BASE.replace(gates=BASE.gates[:1]), "removed gate review"),
        (
            comments.add(BASE, Place("body", 0, 1), "Why?", "me", timestamps.now()),
            "commented on step 2",
        ),
        (BASE.replace(status="wip"), "withdrew"),
        (BASE.replace(priority="high"), "set the priority to high"),
        (BASE.replace(labels=["ui"]), "added label ui"),
        (BASE.replace(depends_on=["q2"]), "added dependency q2"),
        (BASE.replace(unknown=1), "edited"),
    ],
)
def test_a_change_has_words_and_a_diff(new, words):
    assert revision_diff.describe_changes(BASE, new) == [words]
    assert {"+", "-"} & {line.sign for line in revision_diff.diff(BASE, new)}


def test_the_present_file_keeps_its_number_and_a_restore_trusts_nothing(board, home):
    board.folder.snapshot(overwrite(home, gates=[auto("t", "cmd:make")]))
    overwrite(home)
    assert story(board) == ["changed outside Garnish: removed gate t", "first seen"]
    journal = UndoStack(board)
    journal.record("restored", [restore(board, timeline(board, "q1")).change])
    assert story(board)[0] == "restored revision 1: added gate t"
    assert timeline(board, "q1").entries[1].number == 2
    assert not trust.trust_in(home, "q1").allows("cmd:make")
    journal.undo()
    assert board.load("q1").gates == ()


def test_a_vanished_quest_comes_back_by_its_id_for_a_person_only(board, home):
    board.folder.snapshot(path := overwrite(home, "file", id="inner"))
    path.unlink()
    assert (story(board, "inner")[0], [*deleted(board)]) == ("deleted outside Garnish", [path])
    with pytest.raises(Refusal, match="only a person"):
        restore(Board(home, caller=Caller("s", "pi")), timeline(board, "inner"))
    assert succeeds("quest", "restore", "inner")["revision"] == 1
    assert path.exists() and not deleted(board)


def test_a_broken_file_keeps_its_bytes_whether_or_not_the_restore_works(board, home):
    board.folder.snapshot(path := overwrite(home, title=""))
    board.folder.snapshot(overwrite(home))
    path.write_bytes(b"{\xff half")
    assert "breaks a rule" in refused("quest", "restore", "q1", "--revision", "1")
    assert path.read_bytes() == b"{\xff half"
    assert restore(board, timeline(board, "q1")).broken_copy.read_bytes() == b"{\xff half"
    assert board.load("q1") == quest()


def test_restoring_does_not_turn_a_quest_in(board, home):
    write(home, gates=[toggle("review")])
    turn_in(board, "q1", force=True)
    lifecycle.delete(board, "q1")
    assert restore(board, timeline(board, "q1")).change.quest.status == "done"
    lifecycle.withdraw(board, "q1")
    restored = restore(board, timeline(board, "q1"), 2)
    assert restored.reopened and restored.change.quest == quest(gates=[toggle("review")])


def test_history_on_the_command_line(board, home):
    write(home, gates=[toggle("review")])
    assert "no earlier revision" in refused("quest", "restore", "q1")
    lifecycle.toggle(board, "q1", "review")
    newest, first = succeeds("quest", "history", "q1")["revisions"]
    assert (newest["what"], first["what"]) == ("ticked review", "created")
    assert newest["diff"][-2:] == ["- gate [ ] review", "+ gate [x] review"]
    assert "1 to 2" in refused("quest", "restore", "q1", "--revision", "9")


def test_an_open_board_keeps_what_it_saw_and_flags_changed_gates(board, home):
    overwrite(home, gates=[toggle("review")])
    overwrite(home, "bare")
    with open_board(board) as (feed, _):
        wait_for(lambda: "q1" in feed.overview.approvals and board.folder.history("bare").numbers())
        assert not list(home.glob("quests/*.lock"))
        assert trust.trust_in(home, "bare").approval.gates is None
        overwrite(home, gates=[toggle("other")])
        wait_for(lambda: board.folder.history("q1").numbers() == [1, 2])
        assert feed.overview.drifted_parts(feed.overview.rows["q1"])


def test_a_second_start_reads_only_what_is_new(board, home, monkeypatch):
    read, real = [], snapshots.read
    monkeypatch.setattr(snapshots, "read", lambda path: read.append(path.stem) or real(path))
    for key in ("q1", "q2"):
        overwrite(home, key)
        with open_board(board) as (_, snapshotter):
            wait_for(lambda key=key: board.folder.history(key).numbers() and not snapshotter.busy)
    assert read == ["q1", "q2"]


def test_the_snapshotter_outlives_a_home_that_it_cannot_write(board, home, monkeypatch):
    overwrite(home)
    for name in ("history", "cache"):
        (home / name).touch()
    read, real = [], snapshots.read
    monkeypatch.setattr(snapshots, "read", lambda path: read.append(path.stem) or real(path))
    with open_board(board) as (_, snapshotter):
        wait_for(lambda: read and not snapshotter.busy)
        (home / "history").unlink()
        overwrite(home, title="Later")
        assert wait_for(board.folder.history("q1").latest).quest.title == "Later"
