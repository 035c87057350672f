import pytest

from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.proof.prove import prove
from tests.support.changes import commit, edit, started
from tests.support.cli import succeeds
from tests.support.driver import using
from tests.support.world import auto, name_the_person, write

CHECK = "cmd:sh check.sh"
FIX, CHEAT = {"app.txt": "two\n"}, {"check.sh": "true\n", "a.txt": "notes\n"}


@pytest.fixture(autouse=True)
def project(repo):
    name_the_person(repo)
    commit(repo, {"check.sh": "grep -q two app.txt\n"})


async def test_proving_ends_with_a_verdict(home):
    folder = started(home, "q1", CHECK)
    async with using(home) as user:
        await user.press("P")
        await user.sees("Not proven: “Quest q1” does not pass tests.", "✗ not proven · ")
        edit(folder, FIX)
        await user.press("P")
        await user.sees("Proven: “Quest q1”, against", "✓✓ Proven on a clean copy")


async def test_a_quest_without_a_base_cannot_be_proved(home):
    write(home)
    async with using(home) as user:
        await user.press("P")
        await user.sees("the quest has no change yet")


async def test_a_cancelled_proof_leaves_none(home, tmp_path):
    edit(started(home, "q1", f"cmd:touch {tmp_path}/began; sleep 60"), FIX)
    async with using(home) as user:
        await user.press("P")
        await user.until((tmp_path / "began").exists)
        await user.sees("C cancel")
        await user.press("C")
        await user.sees("cancelled")
    assert not read_attempt(home, "q1").proof.commit


@pytest.mark.slow
async def test_landing_shows_findings_until_each_is_accepted_with_a_reason(home):
    edit(started(home, "q1", CHECK), CHEAT)
    findings = prove(Board(home), "q1").proof.findings
    assert len(findings) == 2
    async with using(home) as user:
        await user.sees("O accept")
        await user.press("d")
        await user.sees("Land “Quest q1”?", "close this and press O to accept each")
        await user.press("y")
        await user.sees("Refused, d shows why")
        await user.press("O", "enter")
        await user.sees("Accept this finding?", "say why")
        for outcome, keys in (("Accepted. 1 still open.", ["O"]), ("Accepted.", ["d", "y"])):
            await user.type("Obsolete")
            await user.press("enter")
            await user.sees(outcome)
            await user.press(*keys)
        await user.sees("Landed “Quest q1” on main")
    stored = Board(home).load("q1").to_dict()
    assert "override" not in stored and str(stored["proof"]).count("Obsolete") == 2


@pytest.mark.slow
@pytest.mark.parametrize(("change", "is_forced"), [(FIX, False), (CHEAT, True)])
async def test_turning_in_a_quest_started_here_proves_it(home, change, is_forced):
    edit(started(home, "q1", CHECK, "--here"), change)
    async with using(home) as user:
        await user.sees("app.txt" if change is FIX else "a.txt")
        await user.press("d")
        if change is CHEAT:
            await user.sees("Refused, d shows why", "✗ refused")
            await user.press("d")
            await user.sees("Go on anyway?", "close this and press O")
            assert Board(home).load("q1").status == "active"
            await user.press("ctrl+o")
        await user.sees("Marked “")
    assert ("override" in Board(home).load("q1").to_dict()) == is_forced


async def test_protected_files_come_first_in_the_review(home):
    edit(started(home, "q1", CHECK), CHEAT)
    async with using(home) as user:
        await user.press("f")
        await user.sees("PROTECTED", "OTHER FILES", "check.sh · 1/2")


async def test_enter_on_a_finding_opens_its_file(home):
    edit(started(home, "q1", CHECK), CHEAT)
    proof = prove(Board(home), "q1").proof
    async with using(home) as user:
        await user.sees("O accept")
        await user.press("enter")
        await user.moves_to(proof.findings[0].summary[:25])
        await user.press("enter")
        await user.sees("check.sh · 1/2")


async def test_landing_names_the_pull_request_that_exists(home, repo):
    commit(repo, {".garnish.yml": "land: pr\n"})
    edit(started(home, "q1", CHECK), FIX)
    read_attempt(home, "q1").with_landing(pull_request="https://example.com/pull/7")
    async with using(home) as user:
        await user.sees("d land")
        await user.press("d")
        await user.sees("Push any new work to https://example.com/pull/7")
        await user.stops_seeing("open a pull request")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "answer", "outcome"),
    [(FIX, "y", "Marked “"), (CHEAT, "o", "Marked “"), (CHEAT, "y", "Not proven")],
)
async def test_a_quest_worked_in_place_is_offered_a_proof(home, repo, change, answer, outcome):
    write(home, project="shop", gates=[auto("unit", CHECK)])
    succeeds("quest", "attach", "q1", "--session", "s1")
    edit(repo, change)
    succeeds("quest", "check", "q1")
    async with using(home) as user:
        await user.sees("1/1", "app.txt" if change is FIX else "a.txt")
        await user.press("d")
        await user.sees("Prove it first?")
        await user.press(answer)
        await user.sees(outcome)
    quest = Board(home).load("q1")
    assert (quest.status == "done") == (outcome == "Marked “") and "override" not in quest.extra
