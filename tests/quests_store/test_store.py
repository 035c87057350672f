import errno
import fcntl
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given

from quests_store import (
    InvalidQuest,
    QuestError,
    QuestNotFound,
    Store,
    UnreadableQuest,
    dumps,
    history,
    loads,
)
from quests_store.folder import QuestFolder
from quests_store.page import render
from tests.quests_store.examples import full_quest, questmaster_reads, valid_quests
from tests.support.world import ROOT, quest


@pytest.fixture
def store(home):
    return Store(home, author="writer")


def drop(home, name, text):
    """Leave a file as another program would."""
    path = home / "quests" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def names(home):
    return sorted(path.name for path in (home / "quests").iterdir() if path.suffix != ".lock")


def retitle(stored):
    return stored.replace(title="Changed")


def revisions(home):
    return list(QuestFolder(home).history("q1").newest_first())[::-1]


@pytest.mark.slow
@given(valid_quests())
def test_any_valid_quest_survives_save_and_load(made):
    with tempfile.TemporaryDirectory() as home:
        Store(home).create(made)
        assert Store(home).load(made.id) == made == loads(dumps(made))
        page = Path(home, "quests", f"{made.id}.html").read_bytes().decode()
        assert questmaster_reads(page) == made.to_dict()


def test_unknown_keys_survive_at_every_depth(home, store):
    document = full_quest().to_dict()
    sections = ("related", "attachments", "gates", "body", "comments")
    anchor = document["comments"][0]["anchor"]
    for node in (document, anchor, *(document[section][0] for section in sections)):
        node.update({"Mine": {"deep": [1.5, None, {"ID": ""}]}, "keys": [], "self": None})
    path = drop(home, "q1.html", f'<script id="quest">{json.dumps(document)}</script>')
    store.update("q1", retitle)
    assert questmaster_reads(path.read_text()) == document | {"title": "Changed"}


def test_the_legacy_agent_is_read_but_not_saved(home, store):
    drop(home, "q1.json", dumps(quest(agent="codex")))
    assert store.load("q1").agent == "codex"
    assert store.update("q1", retitle) == store.load("q1") == quest(title="Changed")


@pytest.mark.parametrize("name", ["DEMO-1", "other-name"])
def test_a_file_named_unlike_its_id_is_saved_in_place(home, store, name):
    drop(home, "other-name.html", render(quest("DEMO-1")))
    store.update(name, retitle)
    assert names(home) == ["other-name.html"]
    assert store.list() == [quest("DEMO-1", title="Changed")]


def test_a_json_quest_stays_json_and_hides_its_page_for_good(home, store):
    drop(home, "q1.html", render(quest(title="Stale")))
    path = drop(home, "q1.json", dumps(quest()))
    assert store.list() == [quest()]
    store.update("q1", retitle)
    assert path.read_text() == dumps(quest(title="Changed"))
    store.delete("q1")
    assert store.list() == []


def test_a_generated_id_is_never_reused(home, store):
    folder = QuestFolder(home, clock=lambda: datetime.fromtimestamp(1000, UTC))
    store.delete(folder.create(quest, author="writer").quest.id)
    drop(home, "quest-1000-1.html.lock", "")  # All that is left of one that Questmaster deleted.
    assert folder.create(quest, author="writer").quest.id == "quest-1000-2"


@pytest.mark.parametrize("file", ["q1.html", "other-name.html"])
def test_a_chosen_id_is_never_reused(home, store, file):
    drop(home, file, render(quest()))
    with pytest.raises(QuestError, match="used before"):
        store.create(quest())
    store.delete("q1")
    with pytest.raises(QuestError, match="used before"):
        store.create(quest())


def test_history_has_every_change_with_who_and_when(home, store):
    started = datetime.now(UTC).replace(microsecond=0)
    store.create(quest(title="First"))
    Store(home, author="second").update("q1", retitle)
    store.update("q1", retitle)  # Changes nothing.
    drop(home, "q1.html", render(quest(title="Outside")))
    store.delete("q1")
    assert [(r.quest.title, r.author, r.deleted) for r in revisions(home)] == [
        ("First", "writer", False),
        ("Changed", "second", False),
        ("Outside", "", False),
        ("Outside", "writer", True),
    ]
    assert started <= datetime.fromisoformat(revisions(home)[-1].at) <= datetime.now(UTC)
    with pytest.raises(QuestNotFound):
        store.load("q1")


def test_history_keeps_the_newest_and_skips_a_damaged_record(home, store, monkeypatch):
    monkeypatch.setattr(history, "KEPT_REVISIONS", 3)
    store.create(quest())
    for title in "abcd":
        store.update("q1", lambda stored, title=title: stored.replace(title=title))
    (home / "history/q1/000004.json").write_text("{")
    assert [revision.quest.title for revision in revisions(home)] == ["b", "d"]


def test_history_from_a_newer_version_is_refused(home, store):
    store.create(quest())
    (home / "history/q1/000002.json").write_text('{"version": 2}')
    with pytest.raises(QuestError, match="newer Garnish"):
        store.update("q1", retitle)


@pytest.mark.parametrize("text", ["", "<html>half a pa", '{"id": "bad", "title": 7}'])
def test_a_broken_file_is_never_overwritten_and_hides_no_other(home, store, text):
    path = drop(home, "bad.html", text)
    store.create(quest())
    with pytest.raises(UnreadableQuest, match=r"bad\.html cannot be read"):
        store.update("bad", retitle)
    with pytest.raises(UnreadableQuest):
        store.delete("bad")
    with pytest.raises(QuestError, match="used before"):
        store.create(quest("bad"))
    assert (path.read_text(), store.list()) == (text, [quest()])


def test_an_invalid_quest_is_listed_and_can_be_repaired(home, store):
    drop(home, "q1.html", render(quest(title="")))
    assert store.list() == [quest(title="")]
    assert store.update("q1", retitle).title == "Changed"


@pytest.mark.parametrize(
    "changes", [{"title": ""}, {"id": "q2"}, {"title": "\ud83d"}, {"extra": {1, 2}}]
)
def test_a_refused_change_leaves_no_trace(home, store, changes):
    store.create(quest())
    with pytest.raises(QuestError):
        store.update("q1", lambda stored: stored.replace(**changes))
    assert (store.list(), names(home), len(revisions(home))) == ([quest()], ["q1.html"], 1)


@pytest.mark.parametrize("failing_call", [1, 2])
def test_a_full_disk_leaves_no_trace(home, store, monkeypatch, failing_call):
    store.create(quest())
    calls = []

    def fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == failing_call:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        store.update("q1", retitle)
    assert (store.list(), len(revisions(home))) == ([quest()], 1)
    assert not list(home.rglob("*.tmp"))


def test_an_id_cannot_leave_the_folder(store):
    with pytest.raises(InvalidQuest, match="id: "):
        store.load("../q1")


def test_a_write_waits_for_questmasters_lock_and_reads_again(home, store):
    store.create(quest())
    with ThreadPoolExecutor() as pool, (home / "quests/q1.html.lock").open("r+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        write = pool.submit(store.update, "q1", retitle)
        with pytest.raises(TimeoutError):
            write.result(timeout=0.2)
        assert store.load("q1") == quest()  # Readers do not wait.
        drop(home, "q1.html", render(quest(status="done")))
    assert write.result() == store.load("q1") == quest(status="done", title="Changed")


# Forks twenty writers, which start together when the pipe closes.
RACE = """
import os, sys
from quests_store import Quest, Store, comments, places, timestamps

store = Store(sys.argv[1])
store.list()
start, gun = os.pipe()
for n in range(20):
    if os.fork() == 0:
        os.close(gun)
        os.read(start, 1)
        {}
        os._exit(0)
os.close(gun)
sys.exit(any([os.wait()[1] for _ in range(20)]))
"""


def race(home, write):
    subprocess.run([sys.executable, "-c", RACE.format(write), home], cwd=ROOT, check=True)


def test_twenty_racing_writers_store_twenty_comments(home, store):
    store.create(quest())
    add = "comments.add(quest, places.OBJECTIVE, str(n), 'racer', timestamps.now())"
    race(home, f"store.update('q1', lambda quest: {add})")
    assert sorted(int(comment.body) for comment in store.load("q1").comments) == list(range(20))
    assert [len(revision.quest.comments) for revision in revisions(home)] == list(range(21))


def test_twenty_racing_creates_make_twenty_quests(home, store):
    race(home, "store.create(Quest(title=str(n), status='wip', summary='Race.'))")
    assert sorted(int(made.title) for made in store.list()) == list(range(20))
    assert len({made.id for made in store.list()}) == len(names(home)) == 20
