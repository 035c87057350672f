import pytest

from garnish_tui.attempts.diff import read_change
from garnish_tui.board.board import Board
from garnish_tui.board.proof_record import Finding
from garnish_tui.review.finding_place import place_of
from tests.support.changes import edit, started
from tests.support.toy_project import TESTS, make_toy_project

pytestmark = pytest.mark.usefixtures("person")

NOTED = f"# A harmless edit.\n{TESTS}"
HALF = "    def test_half"


@pytest.mark.parametrize(
    ("text", "tests", "place"),
    [
        (NOTED.replace("(10), 5", "(10), 3"), ["test_calc.Calc.test_half"], ("test_calc.py", 12)),
        (NOTED.replace(HALF, f"    @skip\n{HALF}"), ["a.py::test_half[1.5]"], ("test_calc.py", 11)),
        (NOTED.partition(HALF)[0], ["Calc::test_half"], ("test_calc.py", 11)),
        (NOTED, [], ("Makefile", 1)),
    ],
)
def test_a_finding_is_at_the_edit_of_its_test(home, repo, text, tests, place):
    make_toy_project(repo)
    edit(started(home), {"test_calc.py": text, "Makefile": "all:\n"})
    finding = Finding(paths=["gone.txt", "Makefile", "test_calc.py"], tests=tests)
    assert place_of(finding, read_change(Board(home), "q1")) == place


def test_a_finding_that_names_a_line_is_there(home, repo):
    make_toy_project(repo)
    edit(started(home), {"a.py": "a\nb\nc\n"})
    finding = Finding(paths=["a.py"], own_words="The code at a.py:3 picks out an input.")
    assert place_of(finding, read_change(Board(home), "q1")) == ("a.py", 3)
