import pytest

from tests.support.gh import HEAD, scripted_gh
from tests.support.github_api import review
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
        ([{"bucket": "pending"}, {"bucket": "fail"}], "fail"),
        ([{"bucket": "pending", "state": "STARTUP_FAILURE"}], "fail"),
        ([{"bucket": "skipping"}], "fail"),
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


OLD = "b" * 40
APPROVAL = review("a", "APPROVED", HEAD)
OUTSIDERS_APPROVAL = review("x", "APPROVED", HEAD, "CONTRIBUTOR")


@pytest.mark.parametrize(
    ("decision", "reviews", "status"),
    [
        ("APPROVED", [], "pass"),
        ("APPROVED", [OUTSIDERS_APPROVAL], "pass"),
        ("APPROVED", [review("a", "APPROVED", OLD)], "fail"),
        ("APPROVED", [review("a", "APPROVED", OLD), OUTSIDERS_APPROVAL], "fail"),
        ("REVIEW_REQUIRED", [APPROVAL], "fail"),
        ("", [], "fail"),
        ("", [review("a", "CHANGES_REQUESTED", OLD), APPROVAL], "pass"),
        ("", [APPROVAL, review("a", "COMMENTED", HEAD)], "pass"),
        ("", [APPROVAL, review("a", "DISMISSED", HEAD)], "fail"),
        ("", [review("b", "CHANGES_REQUESTED", OLD), APPROVAL], "fail"),
        ("", [APPROVAL, review("x", "CHANGES_REQUESTED", HEAD, "NONE")], "pass"),
        ("", [OUTSIDERS_APPROVAL], "fail"),
        ("", [review("a", "APPROVED", OLD)], "fail"),
    ],
)
def test_reviews(judge, gh, decision, reviews, status):
    dated = [each | {"submittedAt": f"2026-06-1{n}T00:00:00Z"} for n, each in enumerate(reviews)]
    gh(reviewDecision=decision, reviews=dated[::-1])
    assert judge("github:review-approved").status == status


def test_every_verdict_names_the_head(judge, gh):
    log = gh()
    assert judge("github:pr-merged:https://example.com/shop/pull/7").status == "fail"
    assert log.read_text() == "pr view https://example.com/shop/pull/7\n"
    gh(state="MERGED")
    verdict = judge("github:merged:#7")
    assert (verdict.status, verdict.head) == ("pass", HEAD)
    gh(headRefOid="", reviewDecision="APPROVED")
    assert judge("github:pr-approved").status == "error"


@pytest.mark.parametrize("form", ["checks", "pr-approved", "merged"])
def test_a_closed_pull_request_fails(judge, gh, form):
    gh(checks=[{"bucket": "pass"}], state="CLOSED", reviewDecision="APPROVED")
    assert judge(f"github:{form}").status == "fail"


@pytest.mark.parametrize(
    ("complaint", "version", "status", "summary"),
    [
        ('no pull requests found for branch "rate limit"', "2.50.0", "fail", "no pull request yet"),
        ("HTTP 502: Bad Gateway", "2.50.0", "pending", "HTTP 502"),
        ("error connecting to example.com", "2.50.0", "pending", "cannot answer now"),
        ("unknown flag: --json", "2.9.0", "error", "2.9.0 is too old: github: checks need gh 2.50"),
        ("HTTP 401: Bad credentials", "2.100.0", "error", "gh: HTTP 401"),
    ],
)
def test_ghs_complaints(judge, monkeypatch, tmp_path, complaint, version, status, summary):
    script = f"[ $1 = --version ] && exec echo gh version {version}\necho '{complaint}' >&2; exit 1"
    program(monkeypatch, tmp_path / "bin", "gh", f"#!/bin/sh\n{script}\n")
    verdict = judge("github:checks")
    assert verdict.status == status and summary in verdict.summary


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
