"""Files that vanish or go back in time, beside deletions and restores that are meant."""

import shutil

import pytest

from garnish_tui.board.edit import lifecycle
from garnish_tui.board.history.restore_revision import restore
from garnish_tui.board.history.timeline import timeline
from garnish_tui.board.history.undo import UndoStack
from garnish_tui.sync.pull import Receiver
from garnish_tui.sync.run_sync import summary, unsent, warnings
from garnish_tui.sync.state import SyncState
from quests_store import Store, codec, comments
from quests_store.errors import QuestError
from tests.support.cli import succeeds
from tests.support.team import converge, hook
from tests.support.world import quest


def page(machine, id="q1"):
    return machine.home / "quests" / f"{id}.html"


def write_outside(machine, content):
    page(machine, content.id).write_text(codec.embed(content))


def back_up(machine):
    """Returns a function that puts the named parts of the home back as they are now."""
    backup = shutil.copytree(machine.home, machine.home.with_name("backup"))

    def put_back(*parts):
        for part in parts:
            shutil.rmtree(machine.home / part)
            shutil.copytree(backup / part, machine.home / part)

    return put_back


@pytest.mark.parametrize("lost", [["quests"], ["quests", "history"]])
def test_an_emptied_folder_is_filled_again(shared, desk, laptop, lost):
    for part in lost:
        shutil.rmtree(desk.home / part)
    desk.make("new")
    assert unsent(desk.board, SyncState.of(desk.home)) == {"new"}
    outcome = desk.sync()
    assert summary(outcome) == "Synced: 1 sent, 1 restored."
    [warning] = warnings(outcome)
    assert "(q1)" in warning and "garnish quest delete" in warning
    assert converge(desk, laptop).keys() == {"q1", "new"}


def test_a_removed_file_returns_with_its_unsent_comment_and_can_then_be_deleted(
    shared, desk, laptop
):
    desk.say("Unsent.")
    page(desk).unlink()
    converge(desk, laptop)
    assert laptop.said == ["Unsent."]
    succeeds("--home", desk.home, "quest", "delete", "q1")
    printed = succeeds("--home", desk.home, "sync")
    assert (printed["sent"], printed["deleted"], printed["restored"]) == (["q1"], ["q1"], [])
    assert summary(laptop.sync()) == "Synced: 1 deleted here."


def test_a_file_removed_during_a_sync_is_no_deletion(shared, desk, laptop, monkeypatch):
    receive = Receiver.receive
    monkeypatch.setattr(Receiver, "receive", lambda *given: (receive(*given), page(desk).unlink()))
    assert not desk.sync().sent


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize(
    "parts", [["quests"], ["quests", "history"], ["quests", "history", "sync", "cache"]]
)
def test_a_backup_takes_nothing_from_the_others(shared, desk, laptop, parts, edited):
    desk.make("gone")
    converge(desk, laptop)
    desk.say("In the backup, and sent later.")
    if "history" in parts:
        desk.sync()
    put_back = back_up(desk)
    laptop.say("From the train.")
    laptop.set(title="Newer")
    laptop.make("q2")
    laptop.delete("gone")
    converge(laptop, desk, laptop)
    put_back(*parts)
    if edited:
        desk.set(summary="Edited afterwards.")
    outcome = desk.sync()
    assert not outcome.conflicts and not outcome.deleted_there
    assert outcome.repaired.get("q1") == (None if "sync" in parts else "older")
    quests = converge(desk, laptop)
    assert quests["q1"].title == "Newer" and "q2" in quests
    assert (quests["q1"].summary == "Edited afterwards.") == edited
    assert laptop.said == ["From the train.", "In the backup, and sent later."]
    # With both its history and the sync state silent about the deletion, the quest is kept.
    assert ("gone" in quests) == (parts == ["quests", "history"])


def test_the_old_file_of_a_deleted_quest_is_shared_again_once_edited(shared, desk, laptop):
    put_back = back_up(desk)
    laptop.say("Last words.")
    laptop.sync()
    desk.sync()
    laptop.delete()
    converge(laptop, desk)
    put_back("quests")
    desk.set(title="Wanted after all")
    assert converge(desk, laptop)["q1"].title == "Wanted after all"
    assert laptop.said == ["Last words."]


def test_an_old_file_is_noticed_without_the_sync_state(shared, desk, laptop):
    put_back = back_up(desk)
    desk.set(title="Newer")
    converge(desk, laptop)
    put_back("quests")
    shutil.rmtree(desk.home / "sync")
    assert converge(desk, laptop)["q1"].title == "Newer"


def test_going_back_travels_once_it_is_done_through_garnish(shared, desk, laptop):
    first, put_back = desk.quests["q1"], back_up(desk)
    laptop.say("Regretted.")
    converge(laptop, desk)
    put_back("quests")
    assert "garnish quest restore" in next(warnings(desk.sync()))
    restore(desk.board, timeline(desk.board, "q1"))
    assert converge(desk, laptop) == {"q1": first}


def test_a_restore_after_an_accident_is_taken_whole(shared, desk, laptop):
    put_back = back_up(desk)
    for title in ("Second", "Third"):
        desk.set(title=title)
    desk.say("Regretted.")
    converge(desk, laptop)
    put_back("quests")
    restore(desk.board, timeline(desk.board, "q1"), 2)
    assert converge(desk, laptop)["q1"].title == "Second"
    assert not laptop.said


@pytest.mark.slow
def test_a_deletion_and_its_undo_both_travel(shared, desk, laptop):
    undo = UndoStack(desk.board)
    undo.record("delete", [lifecycle.delete(desk.board, "q1")])
    assert summary(desk.sync()) == "Synced: 1 deleted for everyone."
    assert converge(desk, laptop) == {}
    undo.undo()
    assert converge(desk, laptop).keys() == {"q1"}
    page(laptop).unlink()  # The deletion in its history is no reason to send another.
    assert converge(laptop, desk).keys() == {"q1"}
    Store(laptop.home).delete("q1")
    assert converge(laptop, desk) == {}
    restore(desk.board, timeline(desk.board, "q1"))
    assert converge(desk, laptop).keys() == {"q1"}


def test_another_program_can_edit_but_not_remove_a_comment(shared, desk, laptop):
    desk.say("Deleted here.")
    desk.say("Dropped elsewhere.")
    converge(desk, laptop)
    desk.board.change("q1", lambda stored: comments.delete(stored, stored.comments[0].id))
    write_outside(desk, desk.quests["q1"].replace(title="Retitled", comments=()))
    assert desk.sync().repaired == {"q1": "comments"}
    assert converge(desk, laptop)["q1"].title == "Retitled"
    assert laptop.said == ["Dropped elsewhere."]


def test_a_home_that_only_another_program_writes(desk, laptop):
    (desk.home / "quests").mkdir(parents=True)
    for title in ("First", "Second"):
        write_outside(desk, quest(title=title))
        assert summary(desk.sync()) == "Synced: 1 sent."
    write_outside(desk, quest(title="First"))
    assert converge(desk, laptop)["q1"].title == "Second"


def test_a_merge_that_could_not_be_sent_is_no_accident(shared, desk, laptop, remote):
    for machine, title in ((laptop, "Theirs"), (desk, "Ours")):
        machine.set(title=title)
    laptop.sync()
    guard = hook(remote, "pre-receive", "exit 1")
    with pytest.raises(QuestError):
        desk.sync()
    guard.unlink()
    assert summary(desk.sync()) == "Synced: 1 sent."
    assert len(desk.said) == 1
