import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.gates.cautions import check_caution, pass_cautions
from tests.support.world import auto, put

HIDING = {
    "false | tail -5": "pipe into `tail`",
    "cd . && false 2>&1 | tee log && echo ok": "pipe into `tee`",
    "false |\n  /bin/cat": "pipe into `cat`",
    "false | grep x | head": "pipe into `head`",
    "false | cat || exit 1; echo ok": "pipe",
    "false | cat; code=$?; exit $code": "pipe",
    "set -e; false | cat; test 1": "pipe",
    "bash -c 'set -o pipefail; set +o pipefail; false | cat'": "pipe",
    "timeout 9 bash -ec 'false | cat'": "pipe",
    "(false | cat)": "pipe",
    "if true; then false | cat; fi": "pipe",
    "false | cat # pipefail": "pipe",
    "false || true": "`|| true`",
    "false||:": "`|| :`",
    "false || exit 0": "`|| exit 0`",
    "false && echo good || echo bad >&2": "`|| echo`",
    "false || { echo bad; }": "`|| {…}`",
    "false || true && echo ok": "`|| true`",
    "set -e; false || true; echo done": "`|| true`",
    "cd . && (false || true)": "`|| true`",
    "for f in a b; do false $f || true; done": "`|| true`",
    "false; true": "`; true`",
    "false\necho $?\n": "`; echo`",
    "false; exit 0": "`; exit 0`",
    "false; rm gone || true": "`; rm`",
    "false &": "`&`",
}


@pytest.mark.parametrize(("script", "words"), HIDING.items())
def test_a_script_that_passes_though_its_command_fails(script, words):
    assert subprocess.run(["/bin/sh", "-c", script], capture_output=True).returncode == 0
    assert words in check_caution(f"cmd:{script}")


@pytest.mark.parametrize(
    "script",
    [
        "true",
        "echo ok; exit 0",
        "make lint && make test 2>&1",
        "make test &>log",
        "set -euo pipefail; make test | tail",
        "bash -o pipefail -c 'make test | tail'",
        "bash -c 'make test | tail; exit ${PIPESTATUS[0]}'",
        "app | grep -q ready",
        "! app | LC_ALL=C grep error",
        "app | sort | diff - expected",
        "app | jq -e .ok",
        "git ls-files | xargs shellcheck",
        "echo 3 | app",
        'test "$(app | wc -l)" = 3',
        "pytest -k 'a || true' \"b | tail\" \\| c",
        "app '|' tail ';' true",
        "make test || exit 1",
        "make test || exit 1; echo ok",
        "make test || { echo bad; exit 1; }",
        "make test || make test",
        "cleanup || true; make test",
        "cleanup || true && make test",
        "set -e; cleanup || true; make test",
        "make test && (rm -r tmp || true)",
        "set -e\nmake test\necho done",
        "make test; code=$?; cleanup || true; exit $code",
        "if app | cat; then exit 1; fi; echo ok",
        "for f in *; do lint $f || exit 1; done; echo ok",
        "case $x in a|b) make test;; esac",
        "server & make test",
        "python - <<EOF\na | b\nEOF",
    ],
)
def test_what_is_plainly_meant_gets_no_caution(script):
    assert check_caution(f"cmd:{script}") == ""


@pytest.mark.parametrize(
    ("check", "is_doubted"),
    [
        ("command:{command: make test | tail}", True),
        ("command:{command: [sh, -c, make test || true]}", True),
        ("command:{command: [app, '|', tail]}", False),
        ("command:{command: app | wc -l, stdout: {contains: '3'}}", False),
        ("command:{command: make test | tail", False),
        ("file_exists:{path: a | b}", False),
    ],
)
def test_other_kinds_of_check(check, is_doubted):
    assert bool(check_caution(check)) == is_doubted


PIECES = [
    "a",
    "true",
    "sh",
    "-c",
    "if",
    "then",
    "fi",
    "for",
    "do",
    "done",
    "{",
    "}",
    "(",
    ")",
    "|",
    "||",
    "&&",
    ";",
    "&",
    "\n",
    "'",
    '"',
    ">",
    "!",
    "set",
    "exit",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_a_half_typed_script_gets_a_caution_or_none(pieces):
    caution = check_caution(f"cmd:{' '.join(pieces)}")
    assert not caution or "hides" in caution


@pytest.mark.parametrize(
    ("output", "caution"),
    [
        ("3 passed, 1 skipped in 0.1s", ""),
        ("2 skipped in 0.1s", "it passed, but no test ran (2 skipped)"),
        ("\n… 9 bytes left out …\nno tests ran in 0.1s", ""),
        ("1 failed, 2 passed in 0.1s", "it passed, but its output reports 1 failed test"),
        ("log: 2 failed\n3 passed in 0.1s", ""),
        ("checks: 2 failed", "it passed, but printed: checks: 2 failed"),
        ("checks: 0 failed, after 2 failed attempts", ""),
    ],
)
def test_the_output_of_a_pass(judge, output, caution):
    Path("log").write_text(output)
    assert judge("cmd:cat log").caution == caution
    assert judge("command:{command: [cat, log]}").caution == caution


def test_an_empty_run_passes_with_a_caution_and_a_failure_needs_none(judge):
    check = f"cmd:{sys.executable} -c 'import unittest; unittest.main(exit=False)'"
    assert pass_cautions(check, judge(check)) == ("it passed, but no test ran",)
    check = "cmd:echo 1 failed; false | cat && false"
    assert pass_cautions(check, judge(check)) == ()


@pytest.mark.slow
def test_cautions_reach_every_report_and_stop_nothing(home, repo):
    put(home, status="active", project=repo.name, gates=[auto("t", "cmd:false|echo 1 failed")])

    def garnish(*words):
        argv = [sys.executable, "-m", "garnish_tui", "quest", *words]
        done = subprocess.run(argv, capture_output=True, text=True, cwd=repo, check=True)
        return done.stdout + done.stderr

    words = "the pipe into"
    assert words in garnish("validate", "q1")
    assert words in garnish("check", "q1", "--trust", "--text")
    assert words in json.loads(garnish("check", "q1"))["results"][0]["cautions"][1]
    assert words in json.loads(garnish("view", "q1"))["runtime"]["cautions"]["t"][1]
    assert "printed: 1 failed" in garnish("view", "q1", "--text")
    assert words in garnish("view", "q1", "--markdown")
    assert json.loads(garnish("done", "q1"))
