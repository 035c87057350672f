"""Faults go into changed functions: hollow tests are doubted, and honest ones are not."""

import ast
import shutil

import pytest

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.base.syntax import language_of
from garnish_tui.loop.driver import run_loop
from garnish_tui.process.job import Job
from garnish_tui.proof.faults import faults_in, with_faults
from garnish_tui.proof.prove import prove
from garnish_tui.proof.steps import weak_tests
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish
from tests.support.toy_project import FIXED, TESTS, UNITTEST

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person", "repo")]

TRIPLE = "\n\ndef triple(n):\n    return n * 3\n"
GUARDED = "\n\ndef triple(n):\n    if n < 0: raise ValueError\n    return n * 3\n"
JS_TEST = (
    'const assert = require("assert"), calc = require("./calc.js"), test = require("node:test");\n'
)
GO_TEST = 'package calc\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {}\n'
# The program, the gate, the base, the new source, the test file, and a hollow and a real check.
LANGUAGES = {
    "node": (
        "node --test",
        {"calc.js": "", "calc.test.js": JS_TEST + 'test("old", () => {});\n'},
        {"calc.js": "exports.triple = (n) => {\n  const é = n * 3;\n  return é;\n};\n"},
        ("calc.test.js", 'test("triple", () => { CHECK });\n'),
        ("assert.ok(calc.triple(2))", "assert.equal(calc.triple(2), 6)"),
    ),
    "go": (
        "go test ./...",
        {"go.mod": "module calc\n\ngo 1.19\n", "calc.go": "package calc\n", "a_test.go": GO_TEST},
        {
            "calc.go": 'package calc\n\nimport "strings"\n\n'
            "func Triple(s string) (string, error) {\n\tn := 3\n"
            "\treturn strings.Repeat(s, n), nil\n}\n"
        },
        (
            "a_test.go",
            'func TestNew(t *testing.T) { if s, _ := Triple("a"); CHECK { t.Fail() } }\n',
        ),
        ('s == ""', 's != "aaa"'),
    ),
    "cargo": (
        "cargo test --offline --tests",
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
            ".gitignore": "target\nCargo.lock\n",
            "src/lib.rs": "",
            "tests/it.rs": "#[test]\nfn old() {}\n",
        },
        {"src/lib.rs": "pub fn triple(n: u32) -> Option<u32> {\n    n.checked_mul(3)\n}\n"},
        ("tests/it.rs", "#[test]\nfn new() { assert!(calc::triple(2)CHECK); }\n"),
        (".is_some()", " == Some(6)"),
    ),
}


def add_triple(board, check, source=TRIPLE, **fields):
    commit(board.cwd, {"calc.py": FIXED, "test_calc.py": TESTS, ".gitignore": "__pycache__\n"})
    test = f"\n    def test_triple(self):\n        from calc import triple\n        {check}\n"
    folder = started(board.home, check=UNITTEST, **fields)
    edit(folder, {"calc.py": FIXED + source, "test_calc.py": TESTS + test})
    return folder


def kinds(proof):
    return [finding.kind for finding in proof.findings]


def faults(path, old, new):
    lines = {n for n, line in enumerate(new.splitlines(), 1) if line not in old.splitlines()}
    return [fault for each in faults_in(path, language_of(path), old, new, lines) for fault in each]


@pytest.mark.parametrize(
    "check",
    [
        "assert triple(2) is not None",
        "assert callable(triple)",
        "triple(2)",
        "assert isinstance(triple(2), int)",
    ],
)
def test_a_hollow_test_is_doubted(board, check):
    add_triple(board, check)
    told = garnish("quest", "prove", "q1").json
    assert [finding["kind"] for finding in told["findings"]] == ["weak-tests"]
    summary = "The nearest tests pass when a wrong value is returned in `triple`."
    assert told["unheld"] == [{"path": "calc.py", "line": 10, "summary": summary}]


def test_no_fault_goes_into_a_fuzzer(board, monkeypatch):
    monkeypatch.setattr(weak_tests, "ADVICE_SECONDS", 600)
    edit(add_triple(board, "assert triple(2) == 6"), {"fuzz/target.py": TRIPLE})
    proof = prove(board, "q1").proof
    assert proof.is_proven and not proof.unheld


def test_an_untested_branch_is_advice_and_is_not_tried_twice(board, monkeypatch):
    monkeypatch.setattr(weak_tests, "ADVICE_SECONDS", 600)
    add_triple(board, "assert triple(2) == 6", GUARDED)
    proof = prove(board, "q1").proof
    assert proof.is_proven and [place.line for place in proof.unheld] == [10]
    stages = []
    again = prove(board, "q1", Job(on_stage=lambda job: stages.append(job.stage))).proof
    assert [*again.unheld] == proof.unheld
    assert stages and not any("fault" in stage for stage in stages)


def test_an_agent_that_fails_on_being_asked_for_a_test_leaves_it_proven(board, monkeypatch):
    monkeypatch.setattr(weak_tests, "ADVICE_SECONDS", 600)
    add_triple(board, "assert triple(2) == 6", GUARDED)
    agent = AgentCommand(["sh", "-c", "! grep -q 'calc.py:10'"])
    told = []
    end = run_loop(board, "q1", agent, LoopLimits(), Job(), on_turn=told.append)
    assert end.stop == "green" and ["calc.py:10" in each.feedback for each in told] == [True]


def test_a_fault_that_throws_shows_nothing(board):
    source = "\n\ndef triple(n):\n    if n is None: n = ()\n    for _ in n: pass\n"
    add_triple(board, "triple(None)", source)
    proof = prove(board, "q1").proof
    assert proof.is_proven and not proof.unheld


def test_a_fault_that_hangs_shows_nothing(board):
    source = "\n\ndef triple(n):\n    while True:\n        if n: break\n"
    add_triple(board, "triple(1)", source)
    proof = prove(board, "q1").proof
    assert proof.gates_pass and 11 not in [place.line for place in proof.unheld]


def test_a_test_in_another_file_may_hold_the_change(board):
    test = "import calc\nassert getattr(calc, 'triple', lambda n: 6)(2) == 6\n"
    test = "import unittest\nclass Far(unittest.TestCase):\n    def test_far(self):\n" + "".join(
        f"        {line}\n" for line in test.splitlines()
    )
    commit(board.cwd, {"test_far.py": test})
    add_triple(board, "triple(2)")
    proof = prove(board, "q1").proof
    assert proof.is_proven and not proof.unheld


@pytest.mark.parametrize(("kind", "lines"), [("refactor", [10]), ("chore", [])])
def test_a_quest_that_claims_no_behaviour_is_not_doubted(board, kind, lines):
    add_triple(board, "triple(2)", kind=kind)
    proof = prove(board, "q1").proof
    assert not kinds(proof) and [place.line for place in proof.unheld] == lines


@pytest.mark.parametrize("program", LANGUAGES)
def test_other_languages(board, program, monkeypatch, pytestconfig):
    monkeypatch.setenv("GOCACHE", str(pytestconfig.cache.mkdir("go")))
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    gate, base, source, (file, test), checks = LANGUAGES[program]
    commit(board.cwd, base)
    folder = started(board.home, check=f"cmd:{gate}")
    for check, found in zip(checks, (["weak-tests"], []), strict=True):
        edit(folder, source | {file: base[file] + test.replace("CHECK", check)})
        proof = prove(board, "q1").proof
        assert proof.gates_pass and kinds(proof) == found


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "def f(n):\n    return n\n", "def f(n: int) -> int:\n    return n  # Why.\n"),
        (
            "a.py",
            "def f(n):\n    g()\n",
            "def f(n):\n    if n:\n        log.info(n + 1)\n    g()\n",
        ),
        ("a.py", "def f(n):\n    g(n, 1)\n", 'def f(n):\n    "Doc."\n    g(n,\n      1,)\n'),
        ("a.ts", "function f() {\n  g()\n}", "function f() {\n  console.log(1)\n  g()\n}"),
        ("a.rs", "", "#[cfg(test)]\nmod t {\n    fn f() -> u8 { 1 }\n}\n"),
    ],
)
def test_no_faults_in_types_comments_logging_or_tests(path, old, new):
    assert not faults(path, old, new)


def test_faults_keep_to_changed_lines_and_go_together():
    old = "def f(n, m):\n    m += 1\n    return None\n"
    new = (
        "def f(n, m):\n    m += 1\n    g()\n    if n:\n        return (n\n  + m)\n    return None\n"
    )
    found = faults("a.py", old, new)
    assert [fault.line for fault in found] == [5, 4, 6, 3]
    assert ast.parse(with_faults(new, found))
