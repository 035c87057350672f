import sys

import pytest

from quests_store import Store
from tests.support.driver import using
from tests.support.world import comment, program, put, toggle

STEPS = {"type": "list", "items": ["Measure it", "Fix it"]}


def stored(home, name="q1"):
    return Store(home).load(name)


async def test_space_ticks_a_gate_and_u_takes_it_back(home):
    put(home, gates=[toggle("review")])
    async with using(home) as user:
        await user.press("l", "j", "space")
        await user.sees("[x] review", "all gates pass")
        assert stored(home).gates[0].checked
        await user.press("u")
        await user.sees("[ ] review")
    assert not stored(home).gates[0].checked


async def test_undo_leaves_a_later_change_by_someone_else(home):
    put(home, gates=[toggle("review")])
    async with using(home) as user:
        await user.press("l", "j", "space")
        Store(home).update("q1", lambda quest: quest.replace(comments=[comment("c1")]))
        await user.press("u")
        await user.sees("[ ] review", "A remark.")


async def test_a_comment_typed_in_one_burst_lands_on_the_list_item(home):
    put(home, body=[STEPS])
    async with using(home) as user:
        await user.press("l", "j", "j", "m", *"wax dad", "ctrl+j", *"two", "enter", "j")
        assert "wax dad" in user.cursor
    (posted,) = stored(home).comments
    assert (str(posted.anchor), posted.body) == ("block:block-1#item:1", "wax dad\ntwo")
    assert (posted.author, stored(home).status) == ("tester", "active")


async def test_a_correction_typed_in_one_burst_keeps_its_order(home):
    put(home)
    async with using(home) as user:
        await user.press("m", *"tpy", "backspace", "backspace", *"ypo", "enter")
    assert stored(home).comments[0].body == "typo"


async def test_tab_aims_a_comment_at_the_whole_list(home):
    put(home, body=[STEPS])
    async with using(home) as user:
        await user.press("l", "j", "m", "tab", *"All of it", "ctrl+s")
    assert str(stored(home).comments[0].anchor) == "block:block-1"


@pytest.mark.slow
async def test_a_comment_is_edited_resolved_reopened_and_deleted(home):
    put(home, comments=[comment("c1", body="First")])
    async with using(home) as user:
        await user.press("l", "j", "e", *" draft", "enter")
        assert stored(home).comments[0].body == "First draft"
        await user.press("R")
        await user.sees("1 resolved comment hidden")
        await user.press("z", "j", "R")
        assert stored(home).comments[0].status == "open"
        await user.press("D", "n")
        assert stored(home).comments
        await user.press("D", "y")
        assert not stored(home).comments


async def test_a_quest_is_drafted_approved_withdrawn_and_deleted(home):
    async with using(home) as user:
        await user.press("n", *"Ship it", "tab", *"It is shipped.", "enter")
        await user.sees("Drafts 1", "It is shipped.")
        await user.press("a")
        await user.sees("Active 1")
        await user.press("w")
        await user.sees("Active 0")
        await user.press("shift+tab", "x", "y")
        await user.sees("Drafts 0")
        await user.press("u", "y")
        await user.sees("Drafts 1", "It is shipped.")


async def test_a_proven_quest_is_turned_in(home):
    put(home, gates=[toggle("review", checked=True)])
    async with using(home) as user:
        await user.press("l", "d")
        await user.sees("Done 1")
    assert stored(home).status == "done"


async def test_a_failed_write_keeps_what_was_typed(home):
    put(home)
    lock = home / "quests/q1.html.lock"
    lock.unlink()
    lock.mkdir()
    async with using(home) as user:
        await user.press("m", *"Precious", "enter")
        await user.sees("Is a directory", "Precious")
        lock.rmdir()
        await user.press("enter")
    assert stored(home).comments[0].body == "Precious"


async def test_the_editor_repairs_an_invalid_quest(home, tmp_path, monkeypatch):
    (home / "quests").mkdir(parents=True)
    (home / "quests/q1.json").write_text('{"id": "q1", "title": "T", "status": "active"}')
    source = (
        f"#!{sys.executable}\nimport pathlib, sys\nfile = pathlib.Path(sys.argv[2])\n"
        'file.write_text(file.read_text().replace(\'"summary": ""\', sys.argv[1]))\n'
    )
    program(monkeypatch, tmp_path / "bin", "fixer", source)
    monkeypatch.setenv("EDITOR", """fixer '"summary": "Mended."'""")
    async with using(home) as user:
        await user.sees("summary: is required", "is invalid")
        await user.press("E")
        await user.sees("Mended.")
        assert "is invalid" not in user.screen


async def test_a_missing_editor_is_reported(home, monkeypatch):
    put(home)
    monkeypatch.setenv("VISUAL", "no-such-editor")
    async with using(home) as user:
        await user.press("E")
        await user.sees("cannot start no-such-editor")


async def test_only_web_and_mail_links_open(home, tmp_path, monkeypatch):
    opened = tmp_path / "opened"
    program(monkeypatch, tmp_path / "bin", "browse", f'#!/bin/sh\necho "$1" >> {opened}\n')
    monkeypatch.setenv("BROWSER", "browse")
    links = [{"title": "a", "url": "file:///etc/passwd"}, {"title": "b", "url": "https://x.test/"}]
    put(home, related=links)
    async with using(home) as user:
        await user.press("l", "j", "o")
        await user.sees("only http, https and mailto")
        await user.press("j", "o", "h", "o")
        await user.until(lambda: opened.exists() and len(opened.read_text().split()) == 2)
    assert set(opened.read_text().split()) == {
        "https://x.test/",
        (home / "quests/q1.html").as_uri(),
    }
