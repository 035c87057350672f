"""Random keys, clicks and resizes, while another process writes."""

import os
import random
import subprocess
import sys

import pytest
from textual import events
from textual.geometry import Size

from garnish_tui.tui.actions import ACTIONS
from quests_store import Store
from tests.support.driver import using

# Quitting would end the test, and suspending would stop the whole run.
# A headless board cannot hand its terminal to an editor.
KEYS = [
    key
    for action in ACTIONS.values()
    for key in action.keys.split()
    if action.id not in ("board.quit", "board.suspend", "quests.edit")
]
KEYS += (
    ["escape"] * 12
    + ["ctrl+c", "ctrl+d"] * 3
    + ["enter", "ctrl+s", "y", "j"] * 4
    + [*"[]\\界", "backspace"]
)
SIZES = [(20, 5), (21, 40), (71, 6), (80, 24), (120, 10), (160, 48)]
WRITER = """
import itertools, pathlib, random, sys, time
from garnish_tui.board.board import Board
from garnish_tui.base.errors import EXPECTED
from tests.support.world import quest, toggle
board, dice = Board(pathlib.Path(sys.argv[1])), random.Random(sys.argv[2])
for turn in itertools.count():
    texts = [{"type": "text", "text": f"[b]{n}"} for n in range(dice.randrange(4))]
    changes = dice.choice([
        {"body": texts, "comments": []}, {"gates": [toggle("one")], "comments": []},
        {"status": dice.choice(["wip", "active", "done"])}, {"title": f"界 {turn}"}, None,
    ])
    try:
        key = dice.choice(board.folder.files() or [pathlib.Path("none")]).stem
        board.change(key, lambda stored: changes and stored.replace(**changes))
        if not changes:
            board.create(quest)
    except EXPECTED:
        board.create(quest)
    time.sleep(0.1)
"""


def _mouse(dice, size):
    kind = dice.choice([events.MouseDown, events.MouseDown, events.MouseScrollDown])
    x, y = dice.randrange(size[0]), dice.randrange(size[1])
    kinds = [kind, events.MouseUp] if kind is events.MouseDown else [kind]
    return [each(None, x, y, 0, 0, 1, False, False, False, x, y) for each in kinds]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("PYTEST_ROUNDS", "2"))))
async def test_the_board_survives(lived_in, monkeypatch, request, seed):
    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setattr("textual.app.App.exit", lambda *_, **__: None)
    dice, size = random.Random(seed), SIZES[-1]
    command = [sys.executable, "-c", WRITER, str(lived_in), str(seed)]
    with subprocess.Popen(command, cwd=request.config.rootpath) as writer:
        try:
            async with using(lived_in) as user:
                for _ in range(100):
                    if (throw := dice.random()) < 0.08:
                        size = user.app._driver._size = dice.choice(SIZES)
                        user.app.post_message(events.Resize(Size(*size), Size(*size)))
                    elif throw < 0.2:
                        for event in _mouse(dice, size):
                            user.app.post_message(event)
                    await user.press(*dice.choices(KEYS, k=dice.randint(1, 3)))
                    assert user.app.is_running
            assert writer.poll() is None
        finally:
            writer.kill()
    assert Store(lived_in).list()
