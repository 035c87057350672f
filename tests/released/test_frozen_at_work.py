"""The same for a home that was copied while an agent waited for a permission.

It adds trackers' imports, a mailbox, review marks, a recheck, an agent's edits and an acceptance.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

from garnish_tui.agents.mailbox import Mailbox, Request
from garnish_tui.agents.sessions import change_session
from garnish_tui.agents.transcript import TranscriptReader
from garnish_tui.attempts.diff import read_change
from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.base.records import read_record
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.receipt import receipt_of
from garnish_tui.board.trust import trust_in
from garnish_tui.git.folders import git_folder
from garnish_tui.review.record import fingerprint, read_review, since_review
from tests.support.changes import edit
from tests.support.cli import succeeds
from tests.support.driver import using
from tests.support.frozen import thaw_home, thaw_workspace

FROZEN = Path(__file__).with_name("version-1-at-work")
LANDED, STARTED, LOOP = "quest-1798237456", "quest-1798237462", "loop-a64314e5"
WORK = {"app.txt": "three\n", "extra.txt": "x\n"}
SET_UP = {"made.txt": "made\n", ".env": "MODE=test\n"}


@pytest.fixture(autouse=True)
def thawed(home, tmp_path, monkeypatch):
    """This process stands in for the loop's."""
    thaw_home(FROZEN, home)
    edit(worktree := thaw_workspace(FROZEN, home, STARTED), WORK | SET_UP)
    shutil.copy(FROZEN / "garnish-set-up.json", git_folder(worktree))
    change_session(home, LOOP, lambda session: session._replace(pid=os.getpid()))
    monkeypatch.chdir(tmp_path / "shop")


@pytest.mark.parametrize(
    ("tracker", "export", "quest_id"),
    [
        ("beads", {"id": "bd-a", "title": "New", "created_at": "2026-01-02T03:04:05Z"}, "bd-a"),
        (
            "taskmaster",
            {"tasks": [{"id": 5, "title": "Dust", "description": "No dust."}]},
            "shop-tm-1",
        ),
        (
            "github",
            [
                {
                    "number": 7,
                    "title": "New",
                    "state": "CLOSED",
                    "url": "https://example.com/acme/shop/issues/7",
                }
            ],
            "shop-gh-7",
        ),
    ],
)
def test_an_imported_task_is_known_after_it_changed(home, tracker, export, quest_id):
    edit(Path(), {(path := ".taskmaster/tasks/tasks.json"): json.dumps(export)})
    answer = succeeds("import", tracker, path)
    assert (answer["added"], answer["skipped"]) == ([], [quest_id])
    assert Board(home).load(quest_id).title in ("Sweep", "Dust", "Mop")


def test_the_mailbox_and_the_transcript(home):
    mail = Mailbox(home, LOOP).read()
    assert mail.messages == ("Keep the logs.",)
    assert mail.open_requests == [Request("79c47ad1", "rm -r build", "command: rm -r build")]
    kinds = [entry.kind for entry in TranscriptReader(home, LOOP).read()]
    assert kinds == ["prompt", "message", "tool", "permission"]


def test_review_marks_and_the_files_of_the_set_up(home):
    change, review = read_change(Board(home), STARTED), read_review(home, STARTED)
    assert [file.path for file in change.files] == list(WORK)
    assert review.read == {"app.txt": fingerprint(change.files[0])}
    assert [file.path for file in since_review(change, review.reviewed).files] == ["extra.txt"]


def test_a_tick_an_acceptance_and_an_agents_edits(home):
    assert succeeds("quest", "view", STARTED)["runtime"]["states"]["read"] == "ticked"
    proof, quest = read_attempt(home, STARTED).proof, Board(home).load(STARTED)
    assert [finding.kind for finding in proof.open_findings] == ["plan-changed"]
    assert [each.why for each in proof.accepted.values()] == ["It is a note."]
    trust = trust_in(home, STARTED)
    assert trust.drift(quest).id == proof.open_findings[0].id
    assert (
        succeeds("quest", "view", STARTED)["runtime"]["changed_since_approval"][0]
        == "- objective: The app says three."
    )
    assert trust.resolved_by_agent == (quest.comments[0].id,)


def test_a_regression(home):
    recheck = trust_in(home, LANDED).recheck_of(receipt_of(Board(home).load(LANDED)))
    assert recheck.headline == "tests fails on main"
    assert recheck.history() == ["1 commit since it last passed, at e83561e:", "e10ee73 Break it"]


async def test_the_board_knows_what_it_has_told_the_person(home):
    stamps = {path: file_stamp(path) for path in (home / "notified.json", home / "board.json")}
    async with using(home, leaves_agents=True) as user:
        await user.sees("asks: rm -r build", "regressed")
        await user.until(lambda: all(file_stamp(path) != old for path, old in stamps.items()))
    assert read_record(home / "notified.json")["told"] == [f"blocked {LOOP}"]
    assert read_record(home / "board.json")["shown"] == ["c4bbfda6"]
