import threading

import pytest

from garnish_tui.board.board import Board
from garnish_tui.git.run import git_line
from garnish_tui.landing import conflict_watch
from garnish_tui.landing import land as landing
from garnish_tui.tui import action_runner
from quests_store import Store
from tests.support.changes import commit, edit, started
from tests.support.cli import succeeds
from tests.support.driver import using
from tests.support.world import name_the_person

FIX = {"app.txt": "two\n"}


@pytest.fixture(autouse=True)
def person(repo):
    name_the_person(repo)


@pytest.fixture
def held(monkeypatch):
    """A landing begins once this is set, or once it is cancelled."""
    go, land = threading.Event(), landing.land

    def wait_and_land(*arguments, job, **options):
        while not go.wait(0.01):
            job.raise_if_cancelled()
        return land(*arguments, job=job, **options)

    monkeypatch.setattr(landing, "land", wait_and_land)
    return go


async def confirm(user):
    await user.sees("d land")
    await user.press("d")
    await user.sees("y land")
    await user.press("y")


@pytest.mark.slow
async def test_a_late_refusal_leaves_typing_alone_and_waits_in_needs_you(home, repo, held):
    edit(started(home), {"notes.txt": "x"})
    async with using(home) as user:
        await confirm(user)
        await user.press("m", *"is it ")
        held.set()
        await user.until(lambda: not user.board.landings)
        await user.press(*"very good", "enter")
    assert [comment.body for comment in Store(home).load("q1").comments] == ["is it very good"]
    async with using(home) as user:
        await user.sees("NEEDS YOU", "refused", "once merged")
        await user.press("d")
        await user.sees("^o override")
        assert not (repo / "notes.txt").exists()
        await user.press("ctrl+o")
        await user.sees("Landed “Quest q1” on main", "unproven")


async def test_a_dialog_stays_shut_once_the_user_has_gone_on(home, monkeypatch):
    edit(started(home), FIX)
    go, preview = threading.Event(), landing.preview
    monkeypatch.setattr(landing, "preview", lambda *given: go.wait(30) and preview(*given))
    monkeypatch.setattr(action_runner, "_LONGEST_KEY_WAIT_SECONDS", 0.05)
    async with using(home) as user:
        await user.sees("d land")
        await user.press("d", "t", wait=False)
        go.set()
        await user.sees("press its key again")
        assert user.board.is_current


@pytest.mark.slow
async def test_quitting_lets_a_landing_finish(home, repo, held):
    edit(started(home), FIX)
    async with using(home) as user:
        await confirm(user)
        await user.press("q")
        await user.sees("Landings are under way")
        held.set()
        await user.until(lambda: not user.app.is_running)
    assert (repo / "app.txt").read_text() == "two\n"


async def test_a_landing_that_was_stopped_by_quitting_is_named_next_time(home, held):
    edit(started(home), FIX)
    async with using(home) as user:
        await confirm(user)
        await user.press("q", "s")
    async with using(home) as user:
        await user.sees("refused: cancelled")


@pytest.mark.slow
async def test_marked_quests_land_blockers_first_and_past_a_refusal(home, repo):
    for key in ("q1", "q2", "q3", "q4"):
        folder = started(home, key, f"cmd:test -e {key}.txt")
        edit(folder, {"wrong.txt" if key == "q2" else f"{key}.txt": key})
    Store(home).update("q1", lambda quest: quest.replace(depends_on=["q3"]))
    Store(home).update("q4", lambda quest: quest.replace(depends_on=["q2"]))
    async with using(home) as user:
        await user.sees("d land")
        await user.press("V", "d")
        await user.sees("Land 4 quests")
        await user.press("y")
        await user.sees("Finished 2 of 4", "refused: it waits for q2")
    assert sorted(path.name for path in repo.glob("q?.txt")) == ["q1.txt", "q3.txt"]
    assert git_line(repo, "log", "-2", "--format=%s").splitlines() == ["Quest q1", "Quest q3"]
    assert Board(home).load("q2").status == "active"


@pytest.mark.slow
async def test_a_marked_stack_lands_as_one_commit_each(home, repo):
    for key, blockers in {"q2": [], "q1": ["q2"]}.items():
        edit(
            started(home, key, f"cmd:grep -q {key} new.txt", depends_on=blockers), {"new.txt": key}
        )
        succeeds("quest", "prove", key)
    async with using(home) as user:
        await user.sees("d land")
        await user.press("V", "d")
        await user.sees("Land 2 quests")
        await user.press("y")
        await user.sees("Finished 2 of 2")
    assert [git_line(repo, "show", f"main~{back}:new.txt") for back in (1, 0)] == ["q2", "q1"]


@pytest.mark.slow
async def test_a_conflict_shows_unasked_until_it_is_mended(home, repo, monkeypatch):
    monkeypatch.setattr(conflict_watch, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(conflict_watch, "_SHARE", 1)
    edit(folder := started(home), FIX)
    async with using(home) as user:
        await user.sees("d land")
        commit(repo, {"app.txt": "uno\n"})
        await user.sees("≠ cannot land", "≠ Quest q1", "conflicts with main in app.txt")
        edit(folder, {"app.txt": "uno\n"})
        await user.stops_seeing("≠")


def hook(repo, name, script):
    path = repo / ".git" / "hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.mark.slow
async def test_a_hook_is_quoted_and_the_edited_message_is_kept_and_lands(home, repo):
    edit(started(home), FIX)
    hook(repo, "commit-msg", 'grep -q "AB-1" "$1" || { echo Sorry; echo name a [ticket]; exit 1; }')
    async with using(home) as user:
        await user.sees("d land")
        await user.press("d", "e", *" AB-", "enter", "y")
        await user.sees("Refused, d shows why", "✗ refused")
        await user.press("d")
        await user.sees("y land", "name a [ticket]", "Quest: q1 AB-")
        await user.press("e", "1", "enter", "y")
        await user.sees("Landed “Quest q1” on main")
    assert "AB-1" in git_line(repo, "log", "-1", "--format=%B")
