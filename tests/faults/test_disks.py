"""A disk that is full, and a home that is read-only."""

import os
import random
import resource
import shutil
import subprocess

import pytest

from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.progress import log
from quests_store import Store
from tests.support.changes import edit, started
from tests.support.cli import GARNISH, garnish, spawn, succeeds
from tests.support.mishaps import with_room_for
from tests.support.mission import ROUTE
from tests.support.terminal import Terminal
from tests.support.world import git, program

# Root ignores modes, so it gives up the two capabilities that let it.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
COMMENT = ("quest", "comment", "add", "q1", "--anchor", "quest", "--body")


def sizes(seed):
    dice = random.Random(seed)
    return [0, *sorted(int(2 ** dice.uniform(4, 15)) for _ in range(10)), 2**20]


def says_why(result):
    return result.code == 1 and result.err.splitlines()[-1].startswith("Error: ")


@pytest.mark.slow
def test_on_a_full_disk_a_comment_is_stored_or_refused(lived_in):
    stored = ["A remark."]
    for size in sizes(1):
        result = with_room_for(size, lambda size=size: garnish(*COMMENT, f"Room for {size}."))
        assert result.code == 0 or says_why(result)
        stored += [f"Room for {size}."] * (result.code == 0)
        assert [comment.body for comment in Board(lived_in).load("q1").comments] == stored
    assert 1 < len(stored) < 12
    assert not [*lived_in.rglob("*.tmp")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["quest check q1", "quest approve q2", "quest new", "quest ls", "status", "sync"]
)
def test_on_a_full_disk_nothing_that_was_stored_is_lost(lived_in, command):
    before = succeeds("status")
    succeeds(*COMMENT, "Yet to be sent.")
    for size in sizes(2)[::2]:
        result = with_room_for(size, lambda: garnish(*command.split()))
        assert result.out or says_why(result)
    assert len(Store(lived_in).load("q1").comments) == 2
    assert succeeds("status") == before
    assert not succeeds("sync")["skipped"]


@pytest.mark.slow
def test_a_win_on_a_full_disk_is_not_claimed_and_can_be_won_again(lived_in, monkeypatch):
    # Python would keep a cut-off bytecode file, and fail on it later.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def play(room):
        def cramp():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        child = spawn("mission", "play", "tidy-again", stdin=subprocess.PIPE, preexec_fn=cramp)
        return "".join(child.communicate("\n".join(ROUTE))), child.returncode

    path = lived_in / "agent" / "garnish" / "events.jsonl"
    said, code = play(path.stat().st_size + 30)
    assert code == 1 and "File too large" in said and "Mission complete" not in said
    assert play(2**30)[1] == 0
    wins = [entry for entry in log.read_log(path) if entry["type"] == "mission_completed"]
    assert [win["quest_id"] for win in wins] == ["tidy-up", "tidy-again"]


def test_a_checkout_that_has_no_room_for_a_landing_stays_as_it_was(home, repo, person, monkeypatch):
    edit(started(home), {"app.txt": "two\n", "data/table": "a line\n" * 50_000})
    cramped = f"""#!/bin/sh
[ "$(pwd -P)" = "{repo}" ] && trap '' XFSZ && ulimit -f 100
exec {shutil.which("git")} "$@"
"""
    with monkeypatch.context() as patch:
        program(patch, repo.parent / "cramped", "git", cramped)
        assert "git merge failed" in garnish("quest", "land", "q1").err
    assert git(repo, "status", "--porcelain") == "" and not (repo / "data").exists()
    succeeds("quest", "land", "q1")


@pytest.fixture(params=["with a cache", "without"])
def read_only(lived_in, request):
    if request.param == "without":
        subprocess.run(["rm", "-r", lived_in / "cache"], check=True)
    subprocess.run(["chmod", "-R", "a-w", lived_in], check=True)
    yield lived_in
    subprocess.run(["chmod", "-R", "u+w", lived_in], check=True)


@pytest.mark.slow
def test_a_read_only_home_can_be_read_and_refuses_changes(read_only):
    def run(*words):
        return subprocess.run([*UNPRIVILEGED, *GARNISH, *words], capture_output=True, text=True)

    for words in ("quest ls", "quest view q1", "quest history q1", "status", "mission ls"):
        done = run(*words.split())
        assert (done.returncode, done.stderr) == (0, ""), words
    done = run(*COMMENT, "No room.")
    assert done.returncode == 1 and done.stderr.startswith("Error: Permission denied")


@pytest.mark.slow
def test_the_board_opens_a_read_only_home_and_keeps_what_was_typed(read_only):
    with Terminal([*UNPRIVILEGED, *GARNISH]) as terminal:
        terminal.sees("Quest q1", "Measure.")
        terminal.send("m")
        terminal.send("Worth keeping.", "\x13")
        terminal.sees("Permission denied", "Worth keeping.")
