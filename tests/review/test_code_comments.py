import shutil

import pytest

from garnish_tui.attempts.diff import read_change
from garnish_tui.base import paths
from garnish_tui.review.code_comments import add_code_comment, locate_comments
from tests.support.changes import commit, edit, started
from tests.support.world import git

pytestmark = pytest.mark.usefixtures("person")


def function(name, *body):
    return "".join([f"def {name}():\n", *(f"    {line}\n" for line in body), "\n"])


A, B, C = (function(name, "setup()", "return None") for name in "abc")
TOTAL = function("total", "price = sum(basket.prices)", "return price")
END = "main()\n"


def where(board):
    (found,) = locate_comments(board.load("q1"), read_change(board, "q1"))
    return "outdated" if found.outdated else str(found.code)


@pytest.mark.parametrize(
    ("before", "line", "after", "expected"),
    [
        (TOTAL, 2, {"x.py": A + TOTAL}, "x.py:6"),
        (TOTAL, 2, {"x.py": "class K:\n" + TOTAL.replace("    ", "\t\t")}, "x.py:3"),
        (TOTAL, 2, {"x.py": TOTAL.replace("\n", "\r\n")}, "x.py:2"),
        (TOTAL + A, 2, {"x.py": A, "y.py": B + TOTAL}, "y.py:6"),
        (TOTAL, 2, {"x.py": TOTAL.replace("sum", "max")}, "outdated"),
        (TOTAL, 2, {"x.py": None}, "outdated"),
        (A + B + END, 7, {"x.py": None, "y.py": A + B + END}, "y.py:7"),
        (A + B + END, 7, {"x.py": C + A + B + END}, "x.py:11"),
        (A + B + END, 7, {"x.py": B + A + END}, "x.py:3"),
        (A + B + END, 3, {"x.py": A + END}, "x.py:3"),
        (A + B + END, 7, {"x.py": A + END}, "outdated"),
        (A + B + END, 7, {"x.py": C + A + END}, "outdated"),
        (A + B + END, 7, {"x.py": A + B.replace("None", "0") + END}, "outdated"),
        (
            A + END,
            3,
            {"x.py": A.replace("None", "0") + END + function("z", "return None")},
            "outdated",
        ),
        (A + END, 3, {"x.py": A.replace("None", "0") + C + END}, "outdated"),
        ("x\n" * 99, 50, {"x.py": "x\n" * 99}, "x.py:50"),
        ("x\n" * 99, 50, {"x.py": "x\n" * 98}, "outdated"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_comment_follows_its_code_or_is_outdated(board, before, line, after, expected):
    folder = started(board.home)
    edit(folder, {"x.py": before})
    add_code_comment(board, "q1", "x.py", line, line, "Why?")
    edit(folder, after)
    shutil.rmtree(paths.reviews(board.home, "q1"))  # As on a teammate's machine.
    assert where(board) == expected


def test_a_copy_that_was_always_elsewhere_is_not_taken_for_a_move(board, repo):
    commit(repo, {"old.py": TOTAL})
    folder = started(board.home)
    edit(folder, {"x.py": TOTAL, "twin.py": TOTAL})
    add_code_comment(board, "q1", "x.py", 2, 2, "Why?")
    edit(folder, {"x.py": None, "old.py": TOTAL + END})
    assert where(board) == "outdated"


def test_it_follows_renames_and_merges(board, repo):
    commit(repo, {"x.py": A + B + TOTAL})
    folder = started(board.home)
    add_code_comment(board, "q1", "x.py", 6, 7, "Why?")
    for old, new in [("x.py", "y.py"), ("y.py", "z.py"), ("z.py", "x.py")]:
        git(folder, "mv", old, new)
        assert where(board) == f"{new}:6-7"
    tip = commit(repo, {"x.py": None, "lib/x.py": C + A + B + TOTAL})
    git(folder, "merge", "-q", tip)
    assert where(board) == "lib/x.py:10-11"


def test_a_comment_on_removed_lines_is_outdated_once_they_are_back(board, repo):
    commit(repo, {"x.py": A + TOTAL})
    folder = started(board.home)
    edit(folder, {"x.py": A})
    add_code_comment(board, "q1", "x.py", 6, 6, "Keep this.", removed=True)
    edit(folder, {"x.py": B + A})
    assert where(board) == "x.py:6 (removed)"
    edit(folder, {"x.py": B + A + TOTAL})
    assert where(board) == "outdated"


def test_the_lines_are_those_that_the_person_saw(board):
    folder = started(board.home)
    edit(folder, {"x.py": TOTAL})
    seen = read_change(board, "q1")
    edit(folder, {"x.py": A + TOTAL})
    comment = add_code_comment(board, "q1", "x.py", 2, 2, "Why?", diff=seen).quest.comments[0]
    assert str(comment.anchor) == "quest"
    assert comment.extra["code"]["lines"] == ["    price = sum(basket.prices)"]
    assert where(board) == "x.py:6"
