"""Work that looks like a solution, and must not count."""

from threading import Event

import pytest

from garnish_tui.board.board import Board
from garnish_tui.learn.play import record_progress
from garnish_tui.learn.play.run_checks import run_quest_checks
from tests.support.cli import succeeds
from tests.support.world import auto, make_repo, write

ENDLESS = "until sh test.sh; do pi -p Fix; done"


def verdicts(home, quest):
    campaign = record_progress.read_campaign(board := Board(home))
    runs = run_quest_checks(board, campaign, campaign.quest(quest), [], Event())
    return {run.verdict.status for run in runs.values()}


@pytest.mark.parametrize(
    ("quest", "name", "script"),
    [
        ("order-a-counter", "tally.sh", "wc -c"),
        ("loop-until-green", "fix.sh", "pi -p Fix"),
        ("loop-until-green", "fix.sh", "for n in 1 2 3; do pi -p Fix; done"),
        ("set-a-budget", "fix.sh", ENDLESS),
        ("set-a-budget", "fix.sh", "for n in 1 2 3; do sh test.sh && exit; pi -p Fix; done"),
        ("guard-the-commit", ".git/hooks/pre-commit", "sh test.sh; true"),
        ("guard-the-commit", ".git/hooks/pre-commit", "false"),
    ],
)
def test_a_wrong_script_fails(home, quest, name, script):
    path = make_repo(home / "sandbox") / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    assert verdicts(home, quest) == {"fail"}


def test_an_override_does_not_finish_the_tour(home):
    write(home, "quest-1", labels=["garnish-tour"], gates=[auto("sums", "cmd:test 1 = 1")])
    succeeds("quest", "done", "quest-1", "--force")
    assert verdicts(home, "tour-turn-in") == {"fail"}
