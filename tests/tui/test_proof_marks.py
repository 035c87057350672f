from datetime import UTC, datetime

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.attempts.diff import read_change
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing, views
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.trust import trust_path
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.verdict import Case, Verdict
from garnish_tui.layout.lines import plain
from garnish_tui.layout.listing import row_lines
from garnish_tui.layout.next_step import next_step
from garnish_tui.layout.output import evidence_lines
from garnish_tui.layout.plain import quest_text
from garnish_tui.proof.prove import accept, prove
from garnish_tui.review.record import mark_read
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, succeeds
from tests.support.driver import using
from tests.support.past_loops import looped
from tests.support.world import auto, comment, name_the_person, toggle, write

NOW = datetime(2026, 6, 15, tzinfo=UTC)
CHECK, FIX = "cmd:sh check.sh", {"app.txt": "two\n"}


@pytest.fixture(autouse=True)
def project(repo):
    name_the_person(repo)
    commit(repo, {"check.sh": "grep -q two app.txt\n", ".gitignore": "hidden\n"})


def marks(home):
    """The quest's mark in the list, and what the tracker says of it."""
    overview = listing.overview(Board(home))
    first, _ = row_lines(overview, overview.rows["q1"], 40, NOW, running=False, marked=False)
    needs = [(need.kind, need.reason) for need in NeedsYou().needs(overview)]
    return plain(first).removeprefix("Quest q1").strip(), *needs


def detail(home):
    return quest_text(views.view(Board(home), "q1"), 120, NOW)


def as_agent(home, change):
    Board(home, caller=Caller("agent")).change("q1", change)


def test_passing_proven_and_stale_are_told_apart(home):
    edit(folder := started(home, "q1", CHECK), FIX)
    succeeds("quest", "check", "q1")
    assert marks(home) == ("✓", ("passing", "gates pass, not proven yet"))
    prove(Board(home), "q1")
    assert marks(home) == ("✓✓", ("proven", "proven"))
    assert "✓✓ Proven" in detail(home) and "red before, green now" in detail(home)
    edit(folder, {"app.txt": "two more\n"})
    succeeds("quest", "check", "q1")
    assert marks(home) == ("✓~", ("passing", "gates pass, proof is stale"))
    assert "Stale" in detail(home) and "red before" not in detail(home)


@pytest.mark.slow
def test_the_report_names_a_finding_once_and_in_words(home):
    edit(started(home, "q1", "cmd:true"), FIX)
    prove(Board(home), "q1")
    looped(home, "q1", "findings", summary="it is not proven: nothing-turned-green")
    text = garnish("report", terminal=True).out
    assert "review findings · unproven · Nothing was red before" in text
    assert "nothing-turned-green" not in text


@pytest.mark.slow
def test_a_proven_change_is_reviewed_before_its_toggle_is_ticked(home):
    def step():
        overview = listing.overview(Board(home))
        return next_step(overview, overview.rows["q1"]).words

    edit(started(home, gates=[auto("tests", CHECK), toggle("reads well")]), FIX)
    prove(Board(home), "q1")
    assert (marks(home)[0], step()) == ("✓✓", "review")
    diff = read_change(Board(home), "q1")
    mark_read(home, "q1", diff, diff.files[0], is_read=True)
    assert step() == "tick"


def test_a_narrow_row_goes_on_with_its_title_beside_the_next_step(home):
    write(home, title="Add an is_stable property to Version", status="wip")
    overview = listing.overview(Board(home))
    lines = row_lines(overview, overview.rows["q1"], 26, NOW, running=False, marked=False)
    assert [*map(plain, lines)] == ["Add an is_stable property ", "to Version         approve"]


@pytest.mark.slow
def test_a_row_says_the_size_of_a_proven_change_and_to_review_it_and_then_land(home, repo):
    def facts(width=40):
        overview = listing.overview(Board(home))
        _, second = row_lines(
            overview, overview.rows["q1"], width, NOW, running=False, marked=False
        )
        return " ".join(plain(second).split())

    commit(repo, {"long.txt": "line\n" * 50})
    edit(folder := started(home, "q1", CHECK), FIX)
    (folder / "long.txt").rename(folder / "moved.txt")
    prove(Board(home), "q1")
    assert (facts(), facts(16)) == ("review · proven +1 −1", "review +1 −1")
    diff = read_change(Board(home), "q1")
    for file, step in zip(diff.files, ("review", "land"), strict=True):
        mark_read(home, "q1", diff, file, is_read=True)
        assert facts().startswith(step)
    edit(folder, {"app.txt": "two\nmore\n"})
    assert "+1" not in facts()
    prove(Board(home), "q1")
    assert facts() == "review · proven +2 −1"


@pytest.mark.slow
async def test_a_row_has_the_size_of_an_unproven_change_once_it_is_read(home):
    folder = started(home, "q1", CHECK)
    async with using(home, size=(160, 24)) as user:

        def facts():
            return plain(user.board.list.sheet.line(2))

        for count in 1, 3:
            edit(folder, {"app.txt": "two\n" * count})
            user.board.services.catalog.nudge()
            await user.until(lambda count=count: facts().endswith(f"+{count} −1"))


def test_findings_need_the_person_until_accepted(home):
    edit(started(home, "q1", CHECK), {"check.sh": "true\n"})
    findings = prove(Board(home), "q1").proof.findings
    assert marks(home) == ("!", ("findings", "not proven: 2 findings"))
    assert "The old tests do not pass" in detail(home) and "see check.sh" in detail(home)
    for finding in findings:
        accept(Board(home), "q1", finding.id, "It is obsolete.")
    assert marks(home)[0] == "✓!" and detail(home).count(": It is obsolete.") == 2


def test_findings_outrank_a_stale_tick(home):
    folder = started(home, "q1", CHECK)
    Board(home).change("q1", lambda quest: quest.replace(gates=[*quest.gates, toggle("seen")]))
    lifecycle.toggle(Board(home), "q1", "seen")
    edit(folder, {"check.sh": "true\n"})
    prove(Board(home), "q1")
    assert marks(home)[0] == "!"


def test_a_pass_in_place_does_not_hide_a_failed_proof(home):
    edit(started(home, "q1", "cmd:test -f hidden"), FIX | {"hidden": ""})
    prove(Board(home), "q1")
    succeeds("quest", "check", "q1")
    assert marks(home) == ("✗", ("failing", "tests fails (in a clean checkout)"))


def test_a_receipt_from_elsewhere_is_a_claim(home):
    edit(started(home, "q1", CHECK), FIX)
    succeeds("quest", "land", "q1")
    assert marks(home) == ("✓✓",) and "✓✓ Proven." in detail(home)
    assert "red before, green now" in detail(home)
    trust_path(home, "q1").unlink()
    assert marks(home) == ("✓✓?",) and "Claims to be proven" in detail(home)


def test_a_forced_turn_in_is_unproven(home):
    started(home, "q1", CHECK)
    assert garnish("quest", "done", "q1", "--force").code == 0
    assert marks(home)[0] == "!" and "marked this done, unproven" in detail(home)


@pytest.mark.slow
async def test_an_agents_edit_to_the_plan_shows_until_it_is_approved(home):
    write(home, summary="All of it.")
    as_agent(home, lambda quest: quest.replace(summary="Some of it."))
    async with using(home) as user:
        await user.sees("- objective: All of it.", "+ objective: Some of it.", "plan changed")
        await user.press("a")
        await user.sees("Approve “Quest q1”?")
        await user.until(user.can_answer)
        await user.press("y")
        await user.stops_seeing("since approval")


def test_an_edit_that_the_agent_took_back_is_not_shown(home):
    write(home, summary="All of it.")
    for summary in ("Some of it.", "All of it."):
        as_agent(home, lambda quest, summary=summary: quest.replace(summary=summary))
    assert marks(home) == ("",) and "since approval" not in detail(home)


@pytest.mark.parametrize(
    "replies", [[], [comment("c2", body="Renamed.", author="agent", reply_to="c1")]]
)
def test_a_comment_resolved_without_a_reply_stays_in_sight(home, replies):
    write(home, comments=[comment("c1", body="Rename it."), *replies])

    def resolve(quest):
        first, *rest = quest.comments
        return quest.replace(comments=[first.replace(status="resolved"), *rest])

    as_agent(home, resolve)
    assert "Rename it." in detail(home)
    assert ("without a reply" in detail(home)) == (not replies)


def test_evidence_lists_failures_first():
    tests = [*(Case(f"good{n}", "passed") for n in range(10)), Case("bad", "failed", "3 != 5")]
    run = Run("tests", "cmd:pytest", Verdict("fail", "1 failed"), "", tests=tests)
    lines = [plain(line).strip() for line in evidence_lines(run, "", 60, NOW)]
    assert lines[-11:-8] == ["✗  bad", "3 != 5", "✓  good0"] and lines[-1] == "and 2 more"
