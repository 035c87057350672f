"""A receipt on its way to teammates, one of whom still runs the released version."""

import io
import json
import os
import subprocess
import tarfile

import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.catalog.views import view
from garnish_tui.layout.to_markdown import quest_markdown
from tests.support.changes import edit, started
from tests.support.cli import GARNISH, succeeds
from tests.support.world import ROOT, git, name_the_person

RELEASED = "2c1fb8c"
pytestmark = pytest.mark.slow


@pytest.fixture
def receipt(home, repo, remote):
    """Of q1, which was proven, landed and synced from this home."""
    name_the_person(repo)
    edit(started(home), {"app.txt": "two\n"})
    succeeds("quest", "land", "q1")
    succeeds("sync", "--remote", remote)
    stored = Board(home).load("q1").to_dict()["proof"]
    assert stored["proven"] and stored["commit"] == git(repo, "rev-parse", "main")
    return stored


@pytest.fixture
def released(tmp_path):
    """Runs the released ``garnish`` in a home of its own."""
    command = ["git", "archive", RELEASED, "garnish_tui", "quests_store"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks the released version, {RELEASED}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        for member in filter(tarfile.TarInfo.isfile, files):
            edit(tmp_path / "released", {member.name: ""})
            (tmp_path / "released" / member.name).write_bytes(files.extractfile(member).read())
    places = {"PYTHONPATH": str(tmp_path / "released"), "GARNISH_HOME": str(tmp_path / "theirs")}

    def run(*arguments):
        command = [*GARNISH, *map(str, arguments)]
        return subprocess.check_output(command, env=os.environ | places, text=True)

    assert "prove" not in run("quest", "--help").split()
    return run


def test_a_receipt_arrives_whole_and_as_a_claim(home, receipt, laptop):
    laptop.sync()
    here, there = view(Board(home), "q1"), view(laptop.board, "q1")
    assert there.quest.to_dict()["proof"] == receipt
    assert (here.is_receipt_verified, there.is_receipt_verified) == (True, False)
    assert "This is a claim" not in quest_markdown(here)
    text = quest_markdown(there)
    assert "This is a claim" in text and "- [x] tests" in text and "not run" not in text
    assert f"commit {receipt['commit'][:12]}, base {receipt['base'][:12]}" in text


def test_a_receipt_survives_an_edit_by_the_released_version(home, receipt, remote, released):
    released("sync", "--remote", remote)
    assert json.loads(released("quest", "view", "q1"))["quest"]["status"] == "done"
    released("quest", "comment", "add", "q1", "--anchor", "quest", "--body", "Well done.")
    released("sync", "--remote", remote)
    succeeds("sync", "--remote", remote)
    seen = view(Board(home), "q1")
    assert [comment.body for comment in seen.quest.comments] == ["Well done."]
    assert seen.quest.to_dict()["proof"] == receipt and seen.is_receipt_verified


def test_a_quest_that_the_released_version_reopens_has_no_receipt(home, receipt, remote, released):
    released("sync", "--remote", remote)
    released("quest", "approve", "q1")
    released("sync", "--remote", remote)
    succeeds("sync", "--remote", remote)
    seen = view(Board(home), "q1")
    assert (seen.quest.status, seen.receipt) == ("active", None)
    assert "Receipt" not in quest_markdown(seen)
