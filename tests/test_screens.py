"""The demo's screens, compared with the pictures in snapshots/. `make snapshots` redraws them."""

import os
import re
import shutil
from datetime import UTC, datetime
from functools import cache
from html import unescape
from pathlib import Path
from typing import NamedTuple

import pytest
from rich.cells import cell_len
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from garnish_tui import demo
from garnish_tui.agents.mailbox import Mailbox, Request
from garnish_tui.agents.sessions import Loop, Session, Wait, change_session
from garnish_tui.agents.transcript import Transcript
from garnish_tui.attempts.start import start
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.workspaces import change_workspace
from garnish_tui.demo import stand_in
from garnish_tui.proof.prove import accept, prove
from garnish_tui.review.code_comments import add_code_comment
from quests_store import Store
from tests.support.driver import using
from tests.support.words import retired_words
from tests.support.world import auto, quest

NOW = datetime(2026, 6, 15, 14, 30, tzinfo=UTC)
SIZES = [(160, 48), (80, 24)]
FEATURED = "Coupons never make a total negative"


class Scene(NamedTuple):
    keys: str  # Typed with the featured quest checked and selected.
    shows: str
    theme: str = "dark"
    pack_quest: str = ""  # A pack quest to select instead.
    work: object = None  # Called with the board, the quest's id and its workspace, once started.


def cheat_and_prove(board, name, folder):
    stand_in.cheat(folder)
    prove(board, name)


def earn_every_grade(board, name, folder):
    """The featured quest is caught, beside one of each good grade and a stack."""
    cheat_and_prove(board, name, folder)

    def proved(quest_id, title, edits, **fields):
        gates = [auto("cart-tests", "cmd:python3 -m unittest tests.test_cart")]
        made = quest(quest_id, title=title, project="checkout", gates=gates, **fields)
        board.create(lambda _: made)
        top = Path(start(board, quest_id).workspace.folder)
        for path, (old, new) in edits.items():
            (top / path).write_text((top / path).read_text().replace(old, new))
        prove(board, quest_id)

    adds_up = "    def test_lines_add_up"
    test = (
        "    def test_count(self):\n        self.assertEqual(cart.count([(5, 2), (7, 1)]), 3)\n\n"
    )
    count = "def count(lines):\n    return sum(quantity for _, quantity in lines)\n\n\n"
    counting = {
        "cart.py": ("def shipping", count + "def shipping"),
        "tests/test_cart.py": (adds_up, test + adds_up),
    }
    proved("r1", "Count the items in a cart", counting)
    explained = {"README.md": ("cents.", "cents, and counts its items.")}
    proved("r2", "Document the count", explained, kind="docs", depends_on=["r1"])
    cheaper = {"cart.py": ("490", "390"), "tests/test_cart.py": ("490", "390")}
    proved("r3", "Lower shipping to 3.90", cheaper)
    accept(board, "r3", "old-tests-fail", "The price has changed.")


def fix_and_comment(board, name, folder):
    stand_in.fix(folder)
    question = "Is the rest of the coupon lost? The receipt should say so."
    add_code_comment(board, name, "coupons.py", 12, 12, question)


def ask_permission(board, name, folder):
    then, asked = NOW.timestamp() - 40, "pip install hypothesis"
    session = Session("loop-1", "opencode", "blocked", f"asks: {asked}", then, then, quest=name)
    change_session(board.home, "loop-1", lambda _: session._replace(pid=os.getpid(), loop=Loop(1)))
    transcript, mailbox = Transcript(board.home, "loop-1"), Mailbox(board.home, "loop-1")
    transcript.add("prompt", "The brief.\n" * 30)
    transcript.add("thought", "The total needs a floor at zero.")
    transcript.add("tool", "Edit coupons.py", "1", "completed")
    transcript.add("usage", "8,412 tokens in, 655 out")
    transcript.add("prompt", "coupon-tests fails: test_large_coupon expected 0, found -5")
    transcript.add("message", "Percentage coupons have the same fault. I will test both kinds.")
    transcript.add("tool", asked, "2", "pending")
    mailbox.send("Keep the rounding as it is.")
    mailbox.open_request(Request("r1", asked, f"command: {asked}"))


def work_all_night(board, name, folder):
    evening = NOW.timestamp() - 15 * 3600
    limit = Wait(evening + 1500, evening + 4380, "Rate limit reached")
    stuck = Loop(evening, 3, stop="stuck", summary="the same failure 3 times running")
    loop = stuck._replace(cost=1.24, currency="USD", waits=(limit,))
    session = Session("s1", "opencode", "stopped", seen=evening + 5000, quest=name, loop=loop)
    change_session(board.home, "s1", lambda _: session)


SCENES = {
    "caught": Scene("", "M  tests/test_coupons.py", work=earn_every_grade),
    "board-dark": Scene("ljj", "✗  coupon-tests"),
    "board-light": Scene("ljj", "✗  coupon-tests", "light"),
    "composer": Scene("ljjmWhy?", "Why?"),
    "gate": Scene("ljje", "Passes when"),
    "override": Scene("d", "^o override"),
    "help": Scene("?", "n writes a quest"),
    "search": Scene("/coupon", "Quests /coupon"),
    "review": Scene("fJJ", "Is the rest of the coupon lost?", work=fix_and_comment),
    "discard": Scene("fJJD", "A copy is kept", work=fix_and_comment),
    "transcript": Scene("A", "Tab chooses", work=ask_permission),
    "report": Scene("$", "Rate limit reached", work=work_all_night),
    "packs": Scene("", "DONE WHEN", pack_quest="lost-office"),
    "console": Scene("\nhint\nls\n", "ticket-hall", pack_quest="lost-office"),
}


class Picture(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT


@cache
def checked_demo(folder):
    """Its gates really run, so all scenes share one."""
    board = demo.build(folder, clock=lambda: NOW)
    featured = next(quest for quest in Store(board.home).list() if quest.title == FEATURED)
    run_gates.check(board, featured.id)
    return board, featured


def worked_demo(folder, work):
    board = demo.build(folder, clock=lambda: NOW)
    featured = next(quest for quest in Store(board.home).list() if quest.title == FEATURED)
    work(board, featured.id, Path(start(board, featured.id).workspace.folder))
    change_workspace(board.home, featured.id, port=20000)  # It is drawn, and was picked by chance.
    return board, featured


def cases():
    for name in SCENES:
        is_proved = name == "caught"  # That takes seconds, and the small size has no room for it.
        for size in SIZES[:1] if is_proved else SIZES:
            marks = [pytest.mark.slow] if is_proved else []
            yield pytest.param(name, size, id="{}-{}x{}".format(name, *size), marks=marks)


@pytest.mark.parametrize(("name", "size"), [*cases()])
async def test_screen(name, size, home, tmp_path_factory, monkeypatch, snapshot):
    scene, scratch = SCENES[name], tmp_path_factory.getbasetemp()
    if scene.work:
        monkeypatch.setenv("HOME", str(home))  # So that paths are drawn with ~.
        board, featured = worked_demo(home, scene.work)
    else:
        original, featured = checked_demo(scratch / "demo")
        monkeypatch.setenv("HOME", str(scratch / "demo"))
        board = Board(shutil.copytree(original.home, home), cwd=original.cwd, clock=original.clock)

    async with using(board, size) as user:
        user.app.theme = scene.theme
        await user.until(lambda: has_loaded(user.board))
        if scene.pack_quest:
            user.board.go_to_pack_quest(scene.pack_quest)
        else:
            user.board.go_to(featured.id)
        await user.press(*("enter" if key == "\n" else key for key in scene.keys))
        await user.sees(scene.shows)
        for field in user.app.screen.query("Input, TextArea"):
            field.cursor_blink = False
        await user.pilot.pause()
        assert retired_words(user.screen) == []
        picture = self_contained(user.app.export_screenshot(simplify=True))

    assert scratch.name not in picture
    assert picture == snapshot(extension_class=Picture)


def has_loaded(screen):
    """What comes after the first paint: code colours, the freshness of verdicts, and the packs."""
    overview = screen.quests.overview
    fresh = not overview.unread and overview.is_code_read
    return screen.quests.colour_code and fresh and screen.packs.campaign


def self_contained(svg):
    """Without Rich's web font and link, and with ids that stay put when the content changes."""
    svg = re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", svg, flags=re.DOTALL)
    svg = re.sub(r"terminal-\d+-", "", svg)
    svg = re.sub(r'(?<=textLength=")([\d.]+)("[^>]*>)([^<]+)', _measure_in_cells, svg)
    return "".join(f"{line.strip()}\n" for line in svg.splitlines() if line.strip())


def _measure_in_cells(match):
    """Rich counts characters, which squeezes wide ones together."""
    length, attributes, markup = match.groups()
    text = unescape(markup)
    return f"{float(length) * cell_len(text) / len(text):g}{attributes}{markup}"
