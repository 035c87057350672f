"""The receipt in ``quest view --markdown`` and on the quest's page."""

import pytest

from garnish_tui.board.board import Board
from quests_store.page import render
from tests.support.cli import garnish
from tests.support.world import auto, quest

SIGNED = {"by": "tester", "at": "2026-06-01T09:00:00Z"}
PASSED = {"name": "tests", "check": "cmd:true", "status": "pass", "story": "red before, green now"}
FINDING = {"kind": "old-tests-fail", "summary": "1 old test fails.", "why": "It was <b>wrong</b>."}
RECEIPT = SIGNED | {"proven": True, "base": "a" * 40, "commit": "b" * 40, "gates": [PASSED]}


@pytest.fixture
def exported(home):
    def export(status="done", check="cmd:true", **keys):
        stored = quest(status=status, gates=[auto("tests", check)], **keys)
        (folder := Board(home).folder.path).mkdir(parents=True)
        (folder / "q1.html").write_text(page := render(stored))
        result = garnish("quest", "view", "q1", "--markdown")
        assert result.code == 0, result
        return page.partition("<main>")[2].partition("</main>")[0], result.out

    return export


def test_both_say_what_was_judged_and_what_was_accepted(exported):
    page, markdown = exported(proof=RECEIPT | {"findings": [FINDING | SIGNED]})
    for text in (page, markdown):
        assert "Accepted: a person accepted a finding" in text and "Proven" not in text
        assert "Marked done by tester on 2026-06-01 09:00 UTC." in text
        assert f"commit {'b' * 12}, base {'a' * 12}" in text
        assert "pass · red before, green now" in text and "1 old test fails." in text
        assert "Accepted by tester on 2026-06-01 09:00 UTC: It was" in text
        assert "<b>" not in text
    assert "✓! Done, accepted" in page and 'aria-label="passed"' in page and "1 of 1 passed" in page
    assert "- [x] tests" in markdown and "not run" not in markdown


@pytest.mark.parametrize("override", [SIGNED | {"gates": ["tests fails"]}, "by hand"])
@pytest.mark.parametrize("keys", [{}, {"proof": RECEIPT}])
def test_a_forced_turn_in_is_unproven_whatever_the_receipt_says(exported, override, keys):
    page, markdown = exported(override=override, **keys)
    assert '"status unproven">! Done, unproven' in page and "status done" not in page
    assert all("Unproven. Forced" in text and "Proven" not in text for text in (page, markdown))


def test_a_failed_gate_and_an_open_finding_show(exported):
    failed = {"gates": [PASSED | {"status": "fail"}], "findings": [FINDING | {"why": ""}]}
    page, markdown = exported(proof=RECEIPT | failed, override=SIGNED)
    assert 'aria-label="failed"' in page and "0 of 1 passed" in page and "Not accepted." in page
    assert "- [ ] tests" in markdown and "✗ fail" in markdown and "Not accepted." in markdown


def test_a_check_in_place_is_not_called_proven(exported):
    for text in exported(proof=RECEIPT | {"proven": False}):
        assert "Checked in place, with no proof." in text and "roven" not in text


@pytest.mark.parametrize(
    "keys", [{"status": "active", "proof": RECEIPT}, {"proof": "yes"}, {"proof": {"gates": 3}}, {}]
)
def test_without_a_receipt_the_page_points_to_the_board(exported, keys):
    page, markdown = exported(**keys)
    assert "results on the board" in page and "Receipt" not in page + markdown


def test_a_result_does_not_vouch_for_another_check(exported):
    page, markdown = exported(check="cmd:false", proof=RECEIPT)
    assert 'aria-label="automatic"' in page and "- [ ] tests" in markdown
