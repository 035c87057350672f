import json

import pytest

from garnish_tui.attempts.diff import read_change
from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.review import file_diff, record
from garnish_tui.review.file_diff import line_after, paths_with, read_file_diff
from tests.support.changes import commit, edit, started
from tests.support.world import git

pytestmark = pytest.mark.usefixtures("person")

LINES = "".join(f"line {n}\n" for n in range(1, 41))


@pytest.fixture
def work(home, repo):
    commit(repo, {"long.txt": LINES})
    return started(home)


def change(home):
    return read_change(Board(home), "q1")


def content(home, path, **options):
    diff = change(home)
    return read_file_diff(diff, next(f for f in diff.files if f.path == path), **options)


def since(home):
    found = record.since_review(change(home), record.read_review(home, "q1").reviewed)
    return found and {file.path: (file.added, file.removed) for file in found.files}


def test_edits_are_exact_whatever_the_persons_git_settings(home, repo, work, monkeypatch):
    for setting in ("diff.external=false", "color.diff=always", "diff.interHunkContext=9"):
        git(repo, "config", *setting.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u5")
    text = "top\n" + LINES.replace("line 3\n", "").replace("line 6\n", "six\x0c\n@@ -1 +1 @@\n")
    edit(work, {"long.txt": text})
    edits = content(home, "long.txt").edits
    assert [(edit.old, edit.new) for edit in edits] == [
        (range(1, 1), range(1, 2)),
        (range(3, 4), range(4, 4)),
        (range(6, 7), range(6, 8)),
    ]
    assert [line_after(edits, line) for line in (1, 3, 4, 6, 7)] == [2, 4, 4, 6, 8]


def test_what_is_summarised_and_what_can_be_opened(home, work, monkeypatch):
    monkeypatch.setattr(file_diff, "HUGE_CHANGED_LINES", 30)
    attributes = "made.py linguist-generated\nhidden.py binary\n"
    texts = {"uv.lock": "a\n", "made.py": "a\n", "hidden.py": "a\n", "many.txt": LINES * 2}
    texts["nul.js"] = "// \0\nconsole.log('git calls this binary')\n"
    edit(work, {".gitattributes": attributes, "logo": "\0", "wide.js": "x" * 6000, **texts})
    for path in (*texts, "wide.js"):
        assert content(home, path).can_open
        assert "".join(content(home, path, opened=True).new) == (work / path).read_text()
    assert content(home, "logo", opened=True).withheld == "binary"


def test_a_search_is_for_plain_text_in_changed_lines(home, work):
    edit(work, {"a b.txt": "Call(x[0])\n", "long.txt": LINES + "callx0\n"})
    assert paths_with(change(home), "call(x[0])") == {"a b.txt"}
    assert paths_with(change(home), "line 7") == set()


@pytest.mark.parametrize("update", ["merge", "rebase"])
def test_a_second_review_leaves_out_the_targets_work(home, repo, work, update):
    commit(work, {"long.txt": LINES.replace("line 2\n", "two\n"), "mine.txt": "mine\n"})
    assert since(home) is None
    record.note_reviewed(home, "q1", change(home))
    commit(repo, {"long.txt": LINES.replace("line 30\n", "thirty\n"), "theirs.txt": "theirs\n"})
    git(work, update, "main")
    assert since(home) == {}
    edit(work, {"long.txt": (work / "long.txt").read_text() + "end\n", "mine.txt": None})
    assert since(home) == {"long.txt": (1, 0), "mine.txt": (0, 1)}


def test_marking_one_file_hides_nothing_of_the_others(home, work):
    edit(work, {"app.txt": None, "long.txt": None, "moved.txt": LINES, "unread.txt": "new\n"})
    diff = change(home)
    for file in diff.files[:2]:
        record.mark_read(home, "q1", diff, file, is_read=True)
    assert since(home) == {"unread.txt": (1, 0)}


def test_a_record_that_is_damaged_or_newer(home, work):
    record.note_reviewed(home, "q1", change(home))
    path = paths.reviews(home, "q1") / "review.json"
    stored = json.loads(path.read_text())
    for damage in ({"tree": "f" * 40}, {"base": "e" * 40}, {"tree": "--output=x", "read": 3}):
        path.write_text(json.dumps(stored | damage))
        assert since(home) is None
    path.write_text(json.dumps(stored | {"version": 2}))
    with pytest.raises(Refusal, match="newer Garnish"):
        since(home)


@pytest.mark.parametrize(
    "later",
    [
        {},
        {"long.txt": LINES + "more\nand more\n", "*.txt": "a name like a pattern\n"},
        {"long.txt": None, "moved.txt": LINES + "more\n", "new.txt": None},
        {".gitattributes": "new.txt binary\n"},
    ],
)
def test_line_counts_that_are_taken_over_equal_fresh_ones(home, work, later):
    edit(work, {"long.txt": LINES + "more\n", "new.txt": "one\n"})
    earlier = change(home).files
    edit(work, later)
    assert read_change(Board(home), "q1", earlier) == change(home)


def test_lines_are_counted_only_in_new_versions(home, work):
    edit(work, {"a.txt": "one\n", "b.txt": "one\n"})
    earlier = [file._replace(added=99) for file in change(home).files]
    edit(work, {"b.txt": "two\n"})
    assert [file.added for file in read_change(Board(home), "q1", earlier).files] == [99, 1]
