"""A quest's kind: where it comes from, who may set it, and what it asks of a proof."""

import json
from types import SimpleNamespace

import pytest

from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import elements
from garnish_tui.board.permissions import PersonOnly, check_change
from garnish_tui.board.proof_record import Acceptance, Finding, Proof
from garnish_tui.layout.branch import notes
from garnish_tui.loop import attachment, briefing, turn
from garnish_tui.process.job import Job
from garnish_tui.proof.prove import prove
from quests_store.model import Quest
from quests_store.triage import kind_of
from tests.support.changes import edit, started
from tests.support.cli import garnish, succeeds
from tests.support.driver import using

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("repo")]
DOCS = {"README.md": "Read me.\n"}


def proved(board, files, **fields):
    edit(started(board.home, check="cmd:true", **fields), files)
    return prove(board, "q1").proof


def drafted(board, *options):
    return kind_of(board.load(succeeds("quest", "new", *options)["quest_id"]))


def test_a_new_quest_has_the_kind_that_is_named_or_suggested(board, tmp_path):
    assert drafted(board, "--title", "Update the README") == "docs"
    assert drafted(board, "--title", "Update the README", "--kind", "Bug") == "fix"
    assert drafted(board, "--title", "Update the README", "--kind", "none") == ""
    (plan := tmp_path / "plan.md").write_text("---\nkind: Test\n---\n# Fix it\n")
    assert drafted(board, "--from", str(plan)) == "tests"
    assert drafted(board, "--from", str(plan), "--kind", "doc") == "docs"
    assert "is not a kind: write fix" in garnish("quest", "new", "--kind", "epic").err


@pytest.mark.parametrize(
    ("tracker", "task", "kind"),
    [
        ("beads", {"id": "a-1", "issue_type": "chore"}, "chore"),
        ("github", {"number": 1, "issueType": {"name": "Bug"}}, "fix"),
        ("github", {"number": 1, "labels": [{"name": "documentation"}]}, "docs"),
    ],
)
def test_an_import_takes_the_trackers_word(board, tmp_path, tracker, task, kind):
    (export := tmp_path / "tasks.json").write_text(json.dumps([task | {"title": "Add more"}]))
    assert garnish("import", tracker, str(export)).code == 0
    assert [kind_of(board.load(path.stem)) for path in board.folder.files()] == [kind]


def test_an_agent_sets_it_in_a_draft_only():
    draft, active = Quest(status="wip"), Quest(status="active")
    check_change(draft, draft.replace(kind="docs"), "agent")
    with pytest.raises(PersonOnly, match="change the kind"):
        check_change(active, active.replace(kind="docs"), "agent")


@pytest.mark.parametrize(
    ("files", "offer"),
    [
        ({"tests/test_a.py": "", **DOCS}, "tests"),
        ({".github/workflows/ci.yml": "", "uv.lock": "", **DOCS}, "chore"),
        ({"src/docs/view.py": "", **DOCS}, ""),
    ],
)
def test_the_files_only_offer_a_kind(board, files, offer):
    proof = proved(board, files)
    assert (proof.offered_kind, proof.is_proven) == (offer, False)


def test_a_fix_that_changes_only_docs_is_the_agents_to_put_right(board):
    proof = proved(board, DOCS, kind="fix")
    assert [(f.kind, f.offered_kind) for f in proof.findings] == [("nothing-turned-green", "")]
    assert "kind is fix: a test must fail" in briefing.working_brief(board, "q1")


async def test_the_loop_stops_and_a_key_settles_it_with_no_new_run(board):
    edit(started(board.home, check="cmd:true"), DOCS)
    attachment.attach(board, "q1", "s1")
    briefing.news(board, "s1")
    decision = turn.judge_turn(board, "s1", LoopLimits(), Job())
    assert decision.stop == "findings" and "set the quest's kind" in decision.summary
    async with using(board.home) as user:
        await user.sees("No source changed", "= set its kind")
        await user.press("=", "enter")
        await user.sees("to docs")
    assert views.view(board, "q1").standing.grade == "nothing-broke"


def test_settling_it_as_a_fix_keeps_the_finding_and_a_second_change_needs_a_proof(board):
    proved(board, DOCS)
    assert succeeds("quest", "kind", "q1", "bug")["kind"] == "fix"
    standing = views.view(board, "q1").standing
    assert [(f.kind, f.offered_kind) for f in standing.open_findings] == [
        ("nothing-turned-green", "")
    ]
    elements.set_kind(board, "q1", "docs")
    assert views.view(board, "q1").proof_state == "stale"


def test_a_kind_from_elsewhere_awaits_approval(board):
    proved(board, DOCS)
    board.change("q1", lambda quest: quest.replace(kind="docs"))
    assert views.view(board, "q1").drift == ["+ kind: docs"]
    assert [finding.kind for finding in prove(board, "q1").proof.findings] == ["plan-changed"]


async def test_the_forms_suggest_and_set_it(board):
    async with using(board.home) as user:
        await user.press("n", *"ci: x", "enter")
        await user.sees("Drafts 1")
        (path,) = board.folder.files()
        assert kind_of(board.load(path.stem)) == "chore"
        await user.press("e", "shift+tab", "right", "enter")
        await user.sees("Edited the quest")
    assert "kind" not in board.load(path.stem).extra


def test_no_kind_is_offered_against_a_label_or_beside_another_finding(board):
    assert proved(board, DOCS, labels=["bug"]).offered_kind == ""
    offer = Finding("a", "nothing-turned-green", offered_kind="tests")
    cheat = Proof(findings=[offer, Finding("b", "fewer-tests")])
    assert cheat.offered_kind == ""
    assert cheat._replace(accepted={"b": Acceptance("Obsolete.")}).offered_kind == "tests"


def test_a_branch_is_offered_a_kind_only_where_that_would_settle_it():
    def offers(kind, *found):
        proof = Proof(findings=[Finding(each, each) for each in ("nothing-turned-green", *found)])
        return "--kind" in " ".join(notes(SimpleNamespace(skipped=()), proof, kind, "tests"))

    assert [offers(""), offers("fix"), offers("", "fewer-tests")] == [True, False, False]
