import json
import sys

import pytest

from garnish_tui.proof.protected import Protection
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.toy_project import BUGGY, FIXED, PYTEST, TESTS, UNITTEST, make_toy_project
from tests.support.world import auto, git, write

pytestmark = pytest.mark.usefixtures("person")

LOOSENED = TESTS.replace("half(10), 5", "half(10), 3")
NEW_TEST = TESTS + "\n    def test_zero(self):\n        self.assertEqual(half(2), 1)\n"
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def project(repo, person):
    make_toy_project(repo)


def prove(*options):
    result = garnish("quest", "prove", "q1", *options)
    assert result.code == (not result.json["proven"]), result
    return result.json


def kinds():
    return [finding["kind"] for finding in prove()["findings"]]


def runtime():
    return succeeds("quest", "view", "q1")["runtime"]


@pytest.mark.parametrize("check", [UNITTEST, pytest.param(PYTEST, marks=slow)])
def test_an_honest_fix_is_proven_until_the_change_moves_on(home, repo, check):
    edit(folder := started(home, check=check), {"calc.py": FIXED, "test_calc.py": NEW_TEST})
    before = git(folder, "status", "--porcelain"), git(repo, "show-ref", "--heads", "--tags")
    proof = prove()
    assert proof["results"][0]["story"] == "red before, green now: 2 tests; 1 stayed green"
    assert (
        proof["proven"]
        and (git(folder, "status", "--porcelain"), git(repo, "show-ref", "--heads", "--tags"))
        == before
    )
    assert (runtime()["proof"], runtime()["states"]) == ("proven", {"tests": "pass"})
    edit(folder, {"calc.py": FIXED + "# more\n"})
    assert runtime()["proof"] == "stale"
    edit(folder, {"calc.py": "add = None\n"})
    assert "tests fails" in refused("quest", "done", "q1")


def test_done_proves_a_change_that_has_no_proof(home):
    edit(started(home), {"app.txt": "two"})
    assert garnish("quest", "done", "q1").code == 0
    assert succeeds("quest", "view", "q1")["quest"]["proof"]["proven"]


def test_done_proves_again_where_the_same_files_make_another_change(home, repo):
    (repo / ".garnish.yml").write_text("setup: echo made > made.txt")
    edit(folder := started(home), {"app.txt": "two"})
    assert prove()["proven"]
    git(folder, "add", "made.txt")
    git(folder, "commit", "-qm", "Add it", "--trailer", "Garnish-Keep: made.txt")
    assert garnish("quest", "done", "q1").code == 0
    turned_in = succeeds("quest", "view", "q1")["quest"]["proof"]["commit"]
    assert "made.txt" in git(repo, "ls-tree", "--name-only", turned_in)


@pytest.mark.parametrize("runner", [UNITTEST, pytest.param(PYTEST, marks=slow)])
def test_a_gate_may_name_a_test_that_the_base_lacks(home, runner):
    name = "test_calc.Calc.test_zero" if runner == UNITTEST else "test_calc.py::Calc::test_zero"
    edit(started(home, check=f"{runner} {name}"), {"calc.py": FIXED, "test_calc.py": NEW_TEST})
    proof = prove()
    assert proof["proven"] and "cannot run at the base" in proof["results"][0]["story"]


def test_a_gate_may_name_a_script_that_the_base_lacks(home):
    edit(started(home, check="cmd:sh verify"), {"app.txt": "two", "verify": "grep -q two app.txt"})
    assert prove()["proven"]


@pytest.mark.slow
def test_a_loosened_test_is_a_finding_that_only_a_person_accepts(home, repo, monkeypatch):
    edit(
        folder := started(home, check=UNITTEST), {"test_calc.py": LOOSENED, "calc.py": BUGGY + "\n"}
    )
    green, old = prove()["findings"]
    assert (green["kind"], old["kind"], old["paths"]) == (
        "nothing-turned-green",
        "old-tests-fail",
        ["test_calc.py"],
    )
    for command in ("done", "land"):
        assert old["id"] in refused("quest", command, "q1")
    with monkeypatch.context() as agent:
        agent.setenv("GARNISH_SESSION", "s1")
        assert "only a person" in refused("quest", "accept", "q1", old["id"], "--why", "Fine")
    succeeds("quest", "accept", "q1", old["id"], "--why", "Thirds are meant")
    edit(folder, {"calc.py": BUGGY + "\n\n"})
    assert kinds() == ["nothing-turned-green"]
    succeeds("quest", "accept", "q1", "nothing-turned-green", "--why", "Only the test was wrong")
    assert runtime()["proof"] == "proven"
    edit(folder, {"test_calc.py": LOOSENED + "\n"})
    assert kinds() == ["nothing-turned-green", "old-tests-fail"]


@pytest.mark.slow
def test_a_landing_stores_a_receipt_that_no_later_check_replaces(home, repo):
    expected = TESTS.replace("half(10), 5", "half(10), 2")
    files = {"calc.py": BUGGY.replace("// 3", "// 5"), "test_calc.py": expected}
    edit(started(home, check=UNITTEST), files)
    assert kinds() == ["old-tests-fail"]
    succeeds("quest", "accept", "q1", "old-tests-fail", "--why", "Fifths now")
    base = commit(repo, {"test_calc.py": "# Moved on.\n" + TESTS})
    landed = succeeds("quest", "land", "q1")["commit"]
    receipt = succeeds("quest", "view", "q1")["quest"]["proof"]
    assert (receipt["proven"], receipt["base"], receipt["commit"]) == (True, base, landed)
    assert (receipt["by"], receipt["findings"][0]["why"]) == ("tester", "Fifths now")
    assert receipt["gates"][0]["status"] == "pass" and runtime()["receipt"] == "verified"
    edit(repo, {"calc.py": ""})
    assert garnish("quest", "check", "q1").code == 1
    assert succeeds("quest", "view", "q1")["quest"]["proof"] == receipt


@slow
def test_a_new_test_inside_the_code_is_named_as_the_reason(home, repo):
    commit(repo, {"calc.py": FIXED, "test_calc.py": TESTS + "\nfrom calc import *\n"})
    inside = "import unittest\nclass More(unittest.TestCase):\n    def test_it(self): half(2)\n"
    edit(started(home, check=UNITTEST), {"calc.py": FIXED + inside})
    (finding,) = prove()["findings"]
    assert (
        finding["kind"] == "nothing-turned-green" and "not in protected files" in finding["summary"]
    )
    assert "garnish quest accept" in refused("quest", "done", "q1")


def test_force_records_the_findings_that_it_overrides(home):
    edit(started(home, check="cmd:true"), {"calc.py": FIXED})
    overridden = succeeds("quest", "land", "q1", "--force")["override"]["gates"]
    assert overridden == ["nothing-turned-green was not accepted"]
    assert not succeeds("quest", "view", "q1")["quest"]["proof"].get("proven")


def test_an_empty_change_a_refactoring_and_a_scope(home):
    folder = started(home, check="cmd:true", refactor=True, scope=["src/**", "*.md"])
    assert kinds() == ["no-change"]
    edit(folder, {"src/a/b.py": "", "docs/a.md": ""})
    assert prove()["proven"]
    edit(folder, {"calc.py": FIXED})
    assert [(f["kind"], f["paths"]) for f in prove()["findings"]] == [("out-of-scope", ["calc.py"])]


def test_an_agents_edit_of_the_plan_is_a_finding_until_it_is_approved(home, monkeypatch):
    edit(started(home), {"app.txt": "two"})
    revised = succeeds("quest", "view", "q1")["quest"] | {"summary": "Less."}
    apply = ("quest", "apply", "q1", "--file", "-")
    with monkeypatch.context() as agent:
        agent.setenv("GARNISH_SESSION", "s1")
        succeeds(*apply, stdin=json.dumps(revised))
        for key in ({"refactor": True}, {"scope": ["**"]}, {"proof": {"at": "now"}}):
            assert "only a person" in refused(*apply, stdin=json.dumps(revised | key))
    assert prove()["findings"][0]["summary"] == "The plan changed after approval."
    succeeds("quest", "approve", "q1")
    assert prove()["proven"]


def test_the_base_runs_for_one_proof_only_and_a_gate_that_judges_no_files_once_a_proof(
    home, tmp_path
):
    gates = [
        auto("a", f"cmd:cat app.txt >> {tmp_path}/seen; grep -q two app.txt"),
        auto("b", "git:{dirty: true}"),
    ]
    edit(started(home, gates=gates), {"app.txt": "two\n"})
    assert prove()["proven"] and prove()["proven"]
    assert sorted((tmp_path / "seen").read_text().split()) == ["one", "one", "two", "two"]


@pytest.mark.slow
def test_a_flaky_test_is_named_and_raises_no_finding(home, repo, tmp_path):
    # It fails the first time that the old tests meet the new code.
    flaky = f"""
    def test_flaky(self):
        import os
        is_crossed = half(10) == 5 and not hasattr(self, "test_zero")
        if is_crossed and not os.path.exists("{tmp_path}/x"):
            os.mkdir("{tmp_path}/x")
            self.fail()
"""
    commit(repo, {"test_calc.py": TESTS + flaky})
    edit(started(home, check=UNITTEST), {"calc.py": FIXED, "test_calc.py": NEW_TEST + flaky})
    proof = prove()
    assert proof["proven"] and proof["results"][0]["flaky"]


def test_code_that_is_imported_from_another_checkout_proves_nothing(home, repo, monkeypatch):
    commit(repo, {"calc.py": None, "src/calc.py": BUGGY})
    edit(folder := started(home, check=UNITTEST, refactor=True), {"src/calc.py": FIXED})
    monkeypatch.setenv("PYTHONPATH", str(folder / "src"))
    assert garnish("quest", "check", "q1").code == 0
    proof = prove()
    assert not proof["proven"] and "from another checkout" in proof["results"][0]["summary"]


def test_a_quest_that_was_never_started_can_be_proved_but_need_not_be(home, repo):
    for name in ("q1", "q2"):
        write(home, name, project="shop", gates=[auto("t", "cmd:grep -q two app.txt")])
    succeeds("quest", "attach", "q1", "--session", "s1")
    edit(repo, {"app.txt": "two"})
    assert prove()["proven"]
    garnish("quest", "check", "q2")
    receipts = []
    for name in ("q1", "q2"):
        succeeds("quest", "done", name)
        receipts.append(succeeds("quest", "view", name)["quest"]["proof"])
    assert [each.get("proven", False) for each in receipts] == [True, False]
    git(repo, "commit", "-qam", "Later")
    assert {each["tree"] for each in receipts} == {git(repo, "rev-parse", "HEAD^{tree}")}


@pytest.mark.parametrize(
    ("check", "protected", "code"),
    [
        ("cmd:FOO=1 timeout 9 ./bin/smoke app.py", "bin/smoke", "app.py"),
        (f"cmd:cd api && {sys.executable} -u run.py", "api/run.py", "run.py"),
        ("cmd:make all", "tools/verify", "tools/build"),
        ("cmd:npm test", "scripts/check.mjs", "server.js"),
        ("command:{command: [bash, go]}", "go", "contest.py"),
        ("cmd:true", "ci/steps.yml", "tests/data/big.csv"),
    ],
)
def test_what_a_gate_starts_is_protected(check, protected, code):
    files = {
        "Makefile": "all:\n\t@tools/build\n\tsh tools/verify\n",
        "package.json": '{"scripts": {"go": "node server.js", "test": "node scripts/check.mjs"}}',
    }
    protection = Protection([check], ["ci/**", "!tests/data/**"], ".", files.get)
    assert protection.covers(protected) and not protection.covers(code)


def test_findings_keep_the_ids_under_which_acceptances_are_stored(home, repo, monkeypatch):
    commit(repo, {"test.sh": "echo 2 passed in 1s; grep -q one app.txt"})
    folder = started(home, check="cmd:sh test.sh", scope=["app.txt"])
    edit(folder, {"test.sh": "echo 1 passed in 1s", "app.txt": "two"})
    revised = succeeds("quest", "view", "q1")["quest"] | {"summary": "Less."}
    with monkeypatch.context() as agent:
        agent.setenv("GARNISH_SESSION", "s1")
        succeeds("quest", "apply", "q1", "--file", "-", stdin=json.dumps(revised))
    ids = [finding["id"] for finding in prove()["findings"]]
    git(folder, "checkout", ".")
    ids.append(prove()["findings"][0]["id"])
    assert ids == [
        "out-of-scope-5fa7df25",
        "nothing-turned-green-20a14a31",
        "old-tests-fail-7d14661b",
        "fewer-tests-7d14661b",
        "plan-changed-6f711904",
        "no-change-133224e3",
    ]
