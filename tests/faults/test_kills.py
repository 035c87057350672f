"""``kill -9`` between any two calls to the system."""

import random
from itertools import count

import pytest

from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.progress import log
from quests_store import Store
from quests_store.files import locked
from tests.support.cli import succeeds
from tests.support.mishaps import calls_made, survives
from tests.support.team import Machine, bare_repository, converge
from tests.support.world import quest, write


def test_a_save_leaves_the_old_quest_or_the_new_one(home):
    board, kept = Board(home), []
    write(home)
    for point in count():
        before, title = board.load("q1").title, f"Title {point}"
        done = survives(lambda t=title: board.change("q1", lambda q: q.replace(title=t)), point)
        kept.append(board.load("q1").title == title)
        assert board.load("q1").title in ([title] if done else [before, title])
        # What was there before can always be restored.
        assert kept[-1] is False or before in [
            revision.quest.title for revision in board.folder.history("q1").newest_first()
        ]
        if done:
            break
        if kept[-1]:  # Start each round from a whole history, so that the points stay in step.
            board.change("q1", lambda q: q.replace(title=f"{q.title}."))
    assert False in kept and kept.count(True) > 1
    assert len(succeeds("quest", "ls")["quests"]) == 1


@pytest.mark.slow
def test_a_new_quest_is_whole_or_absent_and_a_deleted_one_can_come_back(tmp_path):
    for point in count():
        store = Store(tmp_path / f"new-{point}")
        done = survives(lambda store=store: store.create(quest()), point)
        assert store.list() in ([[quest()]] if done else [[], [quest()]])
        if done:
            break
    for point in count():
        write(home := tmp_path / f"old-{point}")
        done = survives(lambda home=home: Board(home).change("q1", lambda _: None), point)
        if not Store(home).list():
            succeeds("--home", home, "quest", "restore", "q1")
        assert [found.title for found in Store(home).list()] == ["Quest q1"]
        if done:
            break


def test_the_log_keeps_every_acknowledged_entry(tmp_path):
    path, acknowledged = tmp_path / "events.jsonl", []
    for point in range(40):
        entry = {"number": point, "padding": "x" * 10_000}
        if survives(lambda entry=entry: log.append(path, [entry]), point):
            acknowledged.append(point)
    numbers = [entry["number"] for entry in log.read_log(path)]
    assert 0 < len(acknowledged) < len(numbers) < 40
    assert numbers == sorted(set(numbers)) and set(acknowledged) <= set(numbers)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_sync_loses_and_doubles_nothing(tmp_path, seed):
    dice, remote = random.Random(seed), bare_repository(tmp_path / "quests.git")
    desk, laptop = (Machine(tmp_path / name, remote) for name in ("desk", "laptop"))
    desk.make()
    converge(desk, laptop)
    written, killed, calls = [], 0, 0
    for turn in range(12):
        for machine in (desk, laptop):
            written.append(f"Turn {turn} on the {machine.home.name}.")
            machine.say(written[-1])
        laptop.sync()
        if calls:
            killed += not survives(desk.sync, dice.randrange(calls))
        else:
            calls = calls_made(desk.sync)
        with locked(desk.home / "sync" / "repository"):
            assert written[-2] in desk.said
    converge(desk, laptop)
    assert killed and desk.said == sorted(written)
