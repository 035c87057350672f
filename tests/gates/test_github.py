import pytest

from tests.support.gh import HEAD, scripted_gh
from tests.support.world import program


@pytest.fixture
def gh(monkeypatch, tmp_path):
    return lambda **script: scripted_gh(monkeypatch, tmp_path / "bin", **script)


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ([{"bucket": "PASS"}, {"bucket": "skipping"}], "pass"),
        ([{"state": "success"}, {"state": "NEUTRAL"}], "pass"),
        ([{"bucket": "pass"}, {"bucket": "fail"}], "fail"),
        ([{"state": "CANCELLED"}], "fail"),
        ([{"bucket": "pass"}, {"bucket": "pending"}], "pending"),
        ([], "pending"),
        ([{"bucket": "pass"}, {"state": "NOVEL"}], "error"),
    ],
)
def test_checks(judge, gh, rows, status):
    gh(checks=[{"name": "unit", **row} for row in rows])
    verdict = judge("github:checks-green")
    assert (verdict.status, verdict.head) == (status, HEAD)
    assert verdict.where.endswith("/pull/7")


def test_green_checks_of_a_newer_push_are_not_credited_to_the_old_head(judge, gh):
    gh(checks=[{"bucket": "pass"}], pushed="b" * 40)
    assert judge("github:checks").status == "pending"


def review(login, state, day):
    return {"author": {"login": login}, "state": state, "submittedAt": f"2026-06-0{day}T00:00:00Z"}


@pytest.mark.parametrize(
    ("decision", "reviews", "status"),
    [
        ("APPROVED", [], "pass"),
        ("REVIEW_REQUIRED", [review("a", "APPROVED", 1)], "fail"),
        ("", [], "fail"),
        ("", [review("a", "APPROVED", 2), review("a", "CHANGES_REQUESTED", 1)], "pass"),
        ("", [review("a", "APPROVED", 1), review("a", "COMMENTED", 2)], "pass"),
        ("", [review("a", "APPROVED", 2), review("b", "CHANGES_REQUESTED", 1)], "fail"),
    ],
)
def test_reviews(judge, gh, decision, reviews, status):
    gh(reviewDecision=decision, reviews=reviews)
    assert judge("github:review-approved").status == status


def test_only_a_merged_pull_request_needs_no_head(judge, gh):
    log = gh()
    assert judge("github:pr-merged:https://example.com/shop/pull/7").status == "fail"
    assert log.read_text() == "pr view https://example.com/shop/pull/7\n"
    gh(state="MERGED")
    verdict = judge("github:merged:#7")
    assert (verdict.status, verdict.head) == ("pass", "")
    gh(headRefOid="", reviewDecision="APPROVED")
    assert judge("github:pr-approved").status == "error"


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo please log in >&2; exit 4", "please log in"),
        ("echo hello", "not JSON"),
        ("echo {}", "no pull request"),
        ("sleep 60", "timed out after 1 s"),
    ],
)
def test_a_gh_in_trouble_is_an_error(judge, monkeypatch, tmp_path, script, reason):
    program(monkeypatch, tmp_path / "bin", "gh", f"#!/bin/sh\n{script}\n")
    verdict = judge("github:checks", seconds=1)
    assert verdict.status == "error" and reason in verdict.summary


def test_no_gh(judge, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not installed" in judge("github:checks").summary
