import ast
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

from garnish_tui import layout, tui
from garnish_tui.tui import conditions
from garnish_tui.tui.actions import ACTIONS, GROUPS
from garnish_tui.tui.dialog_actions import DIALOGS
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.dialogs.review.code_keys import CodeKeys
from garnish_tui.tui.dialogs.review.moves import Moves
from garnish_tui.tui.dialogs.review.panes import ReviewPanes
from garnish_tui.tui.dialogs.review.screen import ReviewScreen
from garnish_tui.tui.dialogs.review.search import Search
from tests.support.words import retired_words

PARTS = {ReviewScreen: (ReviewPanes, Moves, Search, CodeKeys)}


def dialog_classes():
    modules = pkgutil.walk_packages(tui.__path__, f"{tui.__name__}.")
    members = (each for module in modules for each in vars(import_module(module.name)).values())
    return {each for each in members if isinstance(each, type) and issubclass(each, Dialog)}


def test_every_board_action_has_a_handler_of_its_own():
    handlers = {action.load_handler() for action in ACTIONS.values()}
    assert len(handlers) == len(ACTIONS) and all(map(callable, handlers))


def test_no_key_of_the_board_hides_another():
    hidden = set()
    for action in ACTIONS.values():
        keys = {(pane, key) for pane in action.panes for key in action.keys.split()}
        assert not keys & hidden, action.id
        if action.condition is conditions.always:
            hidden |= keys


def test_every_row_of_a_dialog_has_a_method_and_every_method_a_row():
    for dialog in dialog_classes() - {Dialog}:
        parts = [dialog, *PARTS.get(dialog, ())]
        rows = {f"do_{action.name}" for action in dialog.ACTIONS}
        assert rows <= {name for part in parts for name in dir(part)}
        assert {name for part in parts for name in vars(part) if name.startswith("do_")} <= rows


def test_every_dialog_with_a_table_is_in_the_key_reference():
    assert {dialog.ACTIONS for dialog in dialog_classes()} - {()} == set(DIALOGS.values())


@pytest.mark.parametrize("title", DIALOGS)
def test_no_key_of_a_dialog_hides_another(title):
    keys = [key for action in DIALOGS[title] for key in action.keys.split()]
    assert len(keys) == len(set(keys))


def test_the_tables_use_no_retired_word():
    rows = [*ACTIONS.values(), *(row for table in DIALOGS.values() for row in table)]
    texts = [*GROUPS, *DIALOGS, *(text for row in rows for text in (row.help, row.hint))]
    assert [text for text in texts if isinstance(text, str) and retired_words(text)] == []
    assert retired_words("Turn it in, or run quest verify: 2 held") == ["Turn it in", "held"]


def test_no_phrase_of_the_screen_has_a_retired_word():
    """This reaches the messages that no scene shows. A single word is taken for a name."""
    files = [file for package in (tui, layout) for file in Path(package.__path__[0]).rglob("*.py")]
    found = []
    for file in files:
        source = file.read_text(encoding="utf-8")
        if file.name == "to_markdown.py" or not retired_words(source):  # An export is no screen.
            continue
        nodes = [*ast.walk(ast.parse(source))]
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        phrases = (text for text in texts if isinstance(text, str) and " " in text)
        found += ((file.name, phrase) for phrase in phrases if retired_words(phrase))
    assert found == []
