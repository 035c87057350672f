"""Which runs a proof makes, which of them count, and which it keeps."""

import pytest

from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.verdict import Case, Verdict
from garnish_tui.proof.outcome import GateOutcome, repeated, unless_killed
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, succeeds
from tests.support.toy_project import BUGGY, FIXED, PYTEST

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]
slow = pytest.mark.slow


def prove(name="q1"):
    return garnish("quest", "prove", name).json


def kinds(name="q1"):
    return [finding["kind"] for finding in prove(name)["findings"]]


def red(found="exit 1", output="", **outcomes):
    tests = [Case(name, outcome) for name, outcome in outcomes.items()] or None
    return Run("t", "cmd:t", Verdict("fail", "", found=found, output=output), "", tests=tests)


@pytest.mark.parametrize(
    ("found", "output", "status"),
    [
        ("killed by signal 9", "", "error"),
        ("exit 137", "", "error"),
        ("exit 143", "", "error"),
        ("exit 1", "Killed\n", "error"),
        ("exit 1", "t.sh: line 2:   412 Killed                  ./t\n", "error"),
        ("exit 2", "make: *** [Makefile:2: test] Killed\n", "error"),
        ("exit 2", "make[1]: *** [Makefile:2: test] Error 137\n", "error"),
        ("exit 1", "signal: killed\nFAIL\tcalc\t0.1s\n", "error"),
        ("exit 2", "make: *** [Makefile:2: test] Error 1\n", "fail"),
        ("exit 1", "Killed workers are restarted ... FAIL\nassert 137 == 143\n", "fail"),
    ],
)
def test_a_killed_gate_is_not_red(found, output, status):
    assert unless_killed([red(found, output)])[0].verdict.status == status


def test_nor_is_a_gate_that_comes_after_it():
    runs = unless_killed([red(), red("exit 137"), red()])
    assert [run.verdict.status for run in runs] == ["fail", "error", "error"]


def test_a_red_repeats_test_by_test():
    assert (
        repeated(red(a="failed", b="passed"), red(a="passed", b="failed")).verdict.status == "error"
    )
    both = repeated(red(a="failed", b="failed"), red(a="failed", b="passed"))
    assert (both.verdict.status, GateOutcome(both).named("failed")) == ("fail", ["a"])


@pytest.mark.parametrize(
    "check", ["cmd:echo >> RUNS; [ $(wc -l < RUNS) -ne 2 ]", "cmd:[ -e note.txt ] || kill -9 $$"]
)
def test_a_chance_failure_or_a_kill_proves_no_change(home, tmp_path, check):
    check = check.replace("RUNS", str(tmp_path / "runs"))
    edit(started(home, check=check), {"note.txt": "a"})
    assert kinds() == kinds() == ["nothing-turned-green"]


@pytest.mark.parametrize("text", ["", "echo $GARNISH_BASE"])
def test_a_landing_is_the_next_base_unless_its_files_ask_for_theirs(home, repo, tmp_path, text):
    commit(repo, {"notes.sh": text})
    check = f"cmd:cat app.txt >> {tmp_path}/seen; ! grep -q one app.txt"
    edit(started(home, check=check), {"app.txt": "two\n"})
    succeeds("quest", "land", "q1")
    edit(started(home, "q2", check), {"app.txt": "three\n"})
    assert kinds("q2") == ["nothing-turned-green"]
    assert (tmp_path / "seen").read_text().split().count("two") == (2 if text else 1)


def test_a_runner_that_counts_only_when_red_raises_nothing(home, repo):
    script = (
        "[ -e a_test.go ] && grep -q one app.txt || exit 0; echo '1 failed, 1 passed in 1s'; false"
    )
    commit(repo, {"check.sh": script})
    edit(started(home, check="cmd:sh check.sh"), {"app.txt": "two", "a_test.go": ""})
    assert prove()["proven"]


def test_each_run_is_named_with_its_last_time(home):
    edit(started(home, check="cmd:grep -q two app.txt && sleep 1"), {"app.txt": "two"})
    first, second = (garnish("quest", "prove", "q1", "--text").err for _ in range(2))
    assert "1 of 2: the change\n" in first and "2 of 2: the base, again" in first
    assert "1 of 2: the change (" in second and "s last time)" in second


DOUBLE = "import calc\ndef test_double(): assert calc.double(2) == 4\n"
HALF = "import calc\ndef test_half(): assert calc.half(0) == 0\n"
MORE = "def test_more(): assert calc.half(10) == 5\n"


@pytest.fixture
def doubled(repo, tmp_path):
    """How often the test file that no change touches has run."""
    log = tmp_path / "log"
    logs = f"def test_log(): open({str(log)!r}, 'a').write('x'); calc.ready = True\n"
    files = {"calc.py": BUGGY, "test_double.py": DOUBLE + logs, "test_half.py": HALF}
    commit(repo, files | {".gitignore": "__pycache__\n.pytest_cache\n"})
    return lambda: len(log.read_text())


@slow
def test_crossed_runs_keep_to_the_changed_tests_and_a_landing_reuses_them(home, doubled):
    edit(started(home, check=PYTEST), {"calc.py": FIXED, "test_half.py": HALF + MORE})
    proof = prove()
    assert proof["results"][0]["story"] == "red before, green now: 1 test; 3 stayed green"
    assert proof["proven"] and doubled() == 2
    landing = garnish("quest", "land", "q1", "--text")
    assert landing.code == 0 and landing.err.count(" of 4") == 1


@slow
@pytest.mark.parametrize("more", [{"conftest.py": ""}, {"test_uses.py": "import test_half\n"}])
def test_settings_and_helpers_need_whole_runs(home, doubled, more):
    edit(started(home, check=PYTEST), {"calc.py": FIXED, "test_half.py": HALF + MORE} | more)
    assert prove()["proven"] and doubled() == 4


@slow
def test_a_test_that_fails_only_by_itself_proves_nothing(home, doubled):
    needy = HALF + "def test_ready(): assert calc.ready\n"
    edit(started(home, check=PYTEST), {"calc.py": BUGGY + "# More.\n", "test_half.py": needy})
    assert kinds() == ["nothing-turned-green"]


@slow
def test_new_tests_do_not_make_up_for_an_old_one_that_is_skipped(home, doubled):
    folder = started(home, check=PYTEST)
    skip = "import pytest\npytestmark = pytest.mark.skip\n"
    skipped = skip + (folder / "test_double.py").read_text()
    added = HALF + MORE + "def test_another(): pass\n"
    edit(folder, {"calc.py": FIXED, "test_half.py": added, "test_double.py": skipped})
    (finding,) = prove()["findings"]
    assert finding["kind"] == "fewer-tests"
    assert "that passed before" in str(finding)


@slow
def test_a_deleted_file_of_tests_still_runs_on_the_new_code(home, doubled):
    files = {"calc.py": FIXED.replace("n + n", "n"), "test_half.py": HALF + MORE}
    edit(started(home, check=PYTEST), files | {"test_double.py": None})
    assert kinds() == ["old-tests-fail", "fewer-tests"]


@slow
def test_a_file_that_cannot_load_turns_only_its_new_tests(home, doubled):
    tests = "from calc import third\n" + HALF + "def test_third(): assert third\n"
    edit(started(home, check=PYTEST), {"calc.py": BUGGY + "third = 1\n", "test_half.py": tests})
    assert prove()["results"][0]["story"] == (
        "red before, green now: 1 test; 3 stayed green (1 test file could not load on the old code)"
    )
