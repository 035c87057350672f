from pathlib import Path

import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.board.edit import comments, external_editor
from quests_store import Store, dumps
from tests.support.world import put, quest


class Typist:
    """Makes one replacement each time the editor opens."""

    def __init__(self, *replacements, meanwhile=lambda: None):
        self.replacements, self.meanwhile, self.saw = list(replacements), meanwhile, []

    def __call__(self, path):
        self.saw.append(path.read_text())
        path.write_text(self.saw[-1].replace(*self.replacements.pop(0)))
        self.meanwhile()


def test_a_refused_edit_reopens_with_the_error_and_the_text(board):
    put(board.home)
    typist = Typist(('"Quest q1"', '"Mine" oops'), (" oops", ""))
    external_editor.edit(board, "q1", typist)
    line = typist.saw[1].splitlines().index('  "title": "Mine" oops,') + 1
    assert f"// bad JSON at line {line}," in typist.saw[1]
    assert board.load("q1").title == "Mine"


def test_giving_up_keeps_the_text(board):
    stored = put(board.home)
    with pytest.raises(Refusal, match="kept in") as refusal:
        external_editor.edit(board, "q1", Typist(('"Quest q1"', "Hours of work"), ("", "")))
    assert "Hours of work" in Path(str(refusal.value).rpartition("kept in ")[2]).read_text()
    assert board.load("q1") == stored


def test_quitting_without_a_change_saves_nothing(board, tmp_path):
    put(board.home)
    assert external_editor.edit(board, "q1", Typist(("", ""))) is None
    assert not list(tmp_path.glob("garnish-*"))


def test_a_change_made_meanwhile_is_kept(board):
    put(board.home)
    typist = Typist(
        ("Quest q1", "Mine"), meanwhile=lambda: comments.add(board, "q1", "quest", "Hi")
    )
    saved = external_editor.edit(board, "q1", typist).quest
    assert (saved.title, saved.comments[0].body) == ("Mine", "Hi")


def test_the_loser_of_a_conflict_is_kept_in_a_comment(board):
    put(board.home)

    def retitle():
        Store(board.home).update("q1", lambda stored: stored.replace(title="Theirs"))

    saved = external_editor.edit(board, "q1", Typist(("Quest q1", "Mine"), meanwhile=retitle)).quest
    assert saved.title == "Mine" and "Theirs" in saved.comments[0].body


def test_editing_repairs_an_invalid_quest(board):
    put(board.home)
    (board.folder.path / "odd.json").write_text(dumps(quest("odd", status="finished")))
    typist = Typist(('"finished"', '"done"'))
    assert external_editor.edit(board, "odd", typist).quest.status == "done"
    assert "// status: must be" in typist.saw[0]
