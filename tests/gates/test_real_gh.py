"""The real gh, against a stand-in for GitHub."""

import pytest

from garnish_tui.base.config_values import LoopLimits
from garnish_tui.loop import attachment, turn, verdicts
from garnish_tui.process.job import Job
from tests.support.github_api import HANG_UP, ci_run, real_gh, review
from tests.support.world import auto, git, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("repo")]

OUTAGES = [
    (502, {"message": "Bad Gateway"}),
    (503, "not the usual shape"),
    (429, {"message": "Too Many Requests"}),
    (403, {"message": "You have exceeded a secondary rate limit."}),
    (200, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit already exceeded"}]}),
    (200, {"errors": [{"message": "Something went wrong while executing your query."}]}),
    HANG_UP,
]


@pytest.fixture
def github(repo, monkeypatch):
    git(repo, "switch", "-qc", "topic")
    with real_gh(repo, monkeypatch) as github:
        yield github


@pytest.fixture
def head(repo):
    return git(repo, "rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("states", "status"),
    [
        (["SUCCESS", "SKIPPED"], "pass"),
        ([], "pending"),
        (["SUCCESS", "QUEUED"], "pending"),
        (["SKIPPED", "NEUTRAL"], "fail"),
        (["WAITING", "FAILURE"], "fail"),
        (["SUCCESS", "STARTUP_FAILURE"], "fail"),
        (["SUCCESS", "STALE"], "fail"),
        (["SUCCESS"] * 120 + ["CANCELLED"], "fail"),
        (["SUCCESS", "NOVEL"], "error"),
    ],
)
def test_checks(judge, github, head, states, status):
    github.open_pull("topic", head)
    github.checks[head] = [ci_run(f"job {n}", state) for n, state in enumerate(states)]
    verdict = judge("github:checks")
    assert (verdict.status, verdict.head) == (status, head), verdict


def test_an_approval_must_be_an_insiders_and_of_the_head(judge, github, head):
    pull = github.open_pull("topic", head, reviews=[review("a", "COMMENTED", head)] * 120)
    for latest, found in [
        (review("b", "APPROVED", head, "NONE"), "approved only from outside"),
        (review("a", "APPROVED", "1" * 40), "a approved an earlier commit"),
        (review("a", "APPROVED", head), "approved by a"),
        (review("a", "DISMISSED", head), "approved only from outside"),
    ]:
        pull["reviews"].append(latest)
        assert judge("github:review-approved").found.startswith(found)


def test_a_closed_pull_request_fails_until_the_branch_has_another(judge, github, head):
    closed = github.open_pull("topic", head, state="CLOSED")
    github.checks[head] = [ci_run("unit", "SUCCESS")]
    assert judge("github:checks").summary == "#1: closed, not merged"
    github.open_pull("topic", head, state="MERGED")
    assert [judge(f"github:{form}").status for form in ("checks", "merged")] == ["pass", "pass"]
    assert judge(f"github:merged:{closed['url']}").status == "fail"


def test_a_detached_head_has_no_pull_request(judge, github, repo):
    git(repo, "switch", "-q", "--detach")
    verdict = judge("github:checks")
    assert verdict.status == "fail" and "switch to a branch" in verdict.summary


def test_what_only_a_person_can_mend_is_an_error(judge, github):
    assert judge("github:checks:99").status == "error"
    github.faults += [(401, {"message": "Bad credentials"})] * 9
    verdict = judge("github:checks")
    assert verdict.status == "error" and "Bad credentials" in verdict.summary


@pytest.mark.parametrize("fault", OUTAGES)
def test_an_outage_is_pending(judge, github, fault):
    github.faults += [fault] * 9
    verdict = judge("github:checks")
    assert verdict.status == "pending", verdict


def test_a_loop_asks_for_a_pull_request_and_waits_out_outages(board, github, head, monkeypatch):
    def end_turn():
        return turn.judge_turn(board, "s1", LoopLimits(), Job())

    monkeypatch.setattr(verdicts, "CI_POLL_SECONDS", 0)
    write(board.home, project="shop", gates=[auto("ci", "github:checks")])
    attachment.attach(board, "q1", "s1")
    first = end_turn()
    assert first.stop is None and "no pull request yet" in first.feedback
    github.open_pull("topic", head)
    github.checks[head] = [ci_run("unit", "SUCCESS")]
    github.faults += OUTAGES
    assert (end_turn().summary, github.faults) == ("every auto gate passes after 2 turns", [])


@pytest.mark.parametrize("by", ["protected_by", "ruled_by"])
def test_a_required_check_is_waited_for_and_a_required_review_is_not(judge, github, head, by):
    github.open_pull("topic", head, mergeStateStatus="BLOCKED")
    github.checks[head] = [ci_run("preview", "SUCCESS")]
    setattr(github, by, ["unit"])
    verdict = judge("github:checks")
    assert (verdict.status, verdict.found) == ("pending", "required, and not reported yet: unit")
    github.checks[head].append(ci_run("unit", "SUCCESS"))
    assert judge("github:checks").status == "pass"
