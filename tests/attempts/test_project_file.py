"""``.garnish.yml`` as people type and paste it."""

import pytest

from garnish_tui.board.project_file import parse_project_file

pytestmark = pytest.mark.usefixtures("person")

CLEAN = "setup: npm ci\nland: merge\nprotect:\n  - docs/api.md\ngates: npm test\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" ", "\xa0"),
        ("- ", "-\xa0"),
        ("npm ", "npm\xa0"),
        ("\n", "  # Why.\r\n"),
        ("merge", "Merge"),
    ],
)
def test_other_spellings_give_the_same_settings(old, new):
    read = parse_project_file(CLEAN.replace(old, new))
    assert (read.setup, read.land) == ("npm ci", "merge")
    assert (read.protect, read.gates) == (["docs/api.md"], ["npm test"])


def test_a_no_break_space_that_is_meant_can_be_escaped():
    assert parse_project_file(r'protect: "a\_b"').protect == ["a\xa0b"]
