"""The real runners report each test, and pick test files, with no configuration."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from garnish_tui.gates.check import CheckContext, run_check
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.runners.known import is_test_file
from garnish_tui.gates.runners.reported import run_reported
from garnish_tui.gates.runners.runner import Request
from garnish_tui.process.sandbox import Policy

JS_TOOLS = Path(__file__).parents[2] / ".tools/js/node_modules"
PYTEST = f"{sys.executable} -m pytest -p no:cacheprovider"
PY_HEAD = "import os, subprocess, unittest\nclass T(unittest.TestCase):\n"
PY = {
    "file": "test_{}.py",
    "mixed": PY_HEAD
    + "    def test_good(self): pass\n    def test_bad(self): self.fail('oh no')\n"
    + "    def test_later(self): self.skipTest('')\n",
    "good": PY_HEAD + "    def test_other(self): pass\n",
    "exits": PY_HEAD + "    def test_exits(self): os._exit(0)\n",
    "broken": "import missing_module\n",
    "nests": PY_HEAD
    + "    def test_nests(self): assert subprocess.run(['sh', 'inner/run']).returncode == 1\n",
}
JS = {
    "file": "{}.test.js",
    "mixed": "describe('s', () => { it('good', () => {}); it.skip('later', () => {});"
    "it('bad', () => { throw new Error('oh no') }) });",
    "good": "it('other', () => {});",
    "exits": "it('exits', () => { process.exit(0) });",
    "broken": "require('missing_module');",
    "nests": "it('nests', () => { const { NODE_TEST_CONTEXT, ...env } = process.env;"
    "const { status } = require('child_process').spawnSync('sh', ['inner/run'], { env });"
    "if (status !== 1) throw new Error(status) }, 60000);",
}
NODE_HEAD = "const { describe, it } = require('node:test');"
RUNNERS = {
    "pytest": (PYTEST, PY),
    "xdist": (f"{PYTEST} -p xdist.plugin -n 2", PY),
    "unittest": (f"{sys.executable} -m unittest", PY),
    "node": ("node --test", {k: v if k == "file" else NODE_HEAD + v for k, v in JS.items()}),
    "jest": (f"{JS_TOOLS}/.bin/jest -i --no-cache", JS),
    "vitest": (f"{JS_TOOLS}/.bin/vitest run --globals", JS),
}


class Project:
    def __init__(self, name):
        self.name = name
        self.command, self.texts = RUNNERS[name]

    def add(self, *kinds):
        files = [self.texts["file"].format(kind) for kind in kinds]
        for file, kind in zip(files, kinds, strict=True):
            Path(file).write_text(self.texts[kind])
        return files


@pytest.fixture(autouse=True)
def _no_other_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


@pytest.fixture(
    params=[pytest.param(name, marks=[pytest.mark.slow] * (name != "unittest")) for name in RUNNERS]
)
def project(request):
    name = request.param
    if name in ("node", "jest", "vitest") and not shutil.which("node"):
        pytest.skip("needs node")
    if name in ("jest", "vitest") and not (JS_TOOLS / name).is_dir():
        pytest.skip("needs `make js`")
    Path("package.json").write_text("{}")
    return Project(name)


def run(command, only=None):
    return run_reported(parse_check(f"cmd:{command}"), CheckContext(Path.cwd()), 120, only)


def outcomes(report):
    return sorted((re.split(r"\W|_", case.name)[-1], case.outcome) for case in report.cases)


def test_each_test_is_reported_and_the_output_stays(project):
    (file,) = project.add("mixed")
    verdict, report = run(project.command)
    assert outcomes(report) == [("bad", "failed"), ("good", "passed"), ("later", "skipped")]
    assert "oh no" in report.cases[0].message
    assert {case.file for case in report.cases} == {file}
    assert (verdict.status, report.stopped, report.picked) == ("fail", False, False)
    plain = run_check(parse_check(f"cmd:{project.command}"), CheckContext(Path.cwd()))

    def words(output):  # Times, the order of workers and the frames of stacks vary.
        lines = (line for line in output.split("\n") if not re.search(r"node:|\dms|%\]", line))
        return set(re.findall(r"[a-z]{3,}", "\n".join(lines)))

    assert words(verdict.output) == words(plain.output)


def test_picking_behind_make_leaves_out_other_files_and_nested_runs(project):
    nests, _ = project.add("nests", "mixed")
    Path("inner").mkdir()
    Path("inner/tests.txt").write_text(PY["mixed"])
    inner = f"cd inner; cp tests.txt tests.py; {sys.executable} -m unittest tests"
    Path("inner/run").write_text(inner)
    Path("Makefile").write_text(f"test:\n\t{project.command}\n")
    verdict, report = run("make test", [nests])
    assert (verdict.status, report.picked, report.stopped) == ("pass", True, False), verdict.output
    assert outcomes(report) == [("nests", "passed")]


def test_picking_nothing_passes_so_that_the_gate_goes_on(project):
    project.add("mixed")
    verdict, report = run(project.command, ["elsewhere.test.js"])
    assert (verdict.status, report.cases, report.picked) == ("pass", [], True), verdict.output


def test_a_file_that_cannot_load_is_no_failing_test(project):
    broken, _ = project.add("broken", "good")
    _, report = run(project.command)
    bad = [case for case in report.cases if case.outcome != "passed"]
    assert [(case.outcome, case.file) for case in bad] == [("unloaded", broken)]
    assert "missing_module" in bad[0].message


def test_an_early_exit_shows(project):
    project.add("exits")
    verdict, report = run(project.command)
    if project.name in ("xdist", "vitest"):  # They notice it themselves.
        assert outcomes(report) == [("exits", "failed")]
    else:
        assert (verdict.status, report.stopped) == ("pass", True)
        assert "stopped before their end" in verdict.caution


@pytest.mark.slow
def test_two_runs_count_once_each_and_own_reports_stay():
    Project("pytest").add("mixed", "good")
    Path("pytest.ini").write_text("[pytest]\naddopts = --junitxml=own.xml\n")
    _, report = run(f"{PYTEST} test_good.py; {PYTEST} test_mixed.py --junitxml=$GARNISH_REPORT")
    assert [name for name, _ in outcomes(report)] == ["bad", "good", "later", "other"]
    assert "test_other" in Path("own.xml").read_text()


@pytest.mark.slow
def test_picking_never_widens_a_gate():
    files = Project("pytest").add("mixed", "good")
    _, report = run(f"{PYTEST} test_mixed.py::T::test_good", files)
    assert outcomes(report) == [("good", "passed")]


@pytest.mark.slow
def test_pytest_still_reports_when_the_gate_sets_its_own_path():
    files = Project("pytest").add("good")
    _, report = run(f"PYTHONPATH=src {PYTEST}", files)
    assert outcomes(report) == [("other", "passed")]


def test_a_task_that_sets_the_plug_ins_variable_anew_still_reports(project, monkeypatch):
    good, _ = project.add("good", "mixed")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    command = project.command.replace(sys.executable, "python3")
    Path("Makefile").write_text(f"test:\n\tPYTHONPATH=src NODE_OPTIONS=--no-warnings {command}\n")
    _, report = run("make test", [good])
    assert (outcomes(report), report.picked) == ([("other", "passed")], True)


def test_reports_get_out_of_the_sandbox(project, sandbox):
    project.add("good")
    policy = Policy(write=(Path.cwd(),), read=(JS_TOOLS.resolve(),))
    context = CheckContext(Path.cwd(), policy=policy)
    verdict, report = run_reported(parse_check(f"cmd:{project.command}"), context, 120)
    assert (verdict.sandbox, verdict.status) == ("on", "pass"), verdict.output
    assert outcomes(report) == [("other", "passed")]


def test_a_failed_class_set_up_fails_its_tests():
    text = PY["good"] + "    @classmethod\n    def setUpClass(cls): raise OSError\n"
    Path("test_it.py").write_text(text)
    assert outcomes(run(RUNNERS["unittest"][0])[1]) == [("other", "failed")]


def test_the_projects_own_sitecustomize_still_loads(monkeypatch):
    Path("sitecustomize.py").write_text("print('mine')")
    monkeypatch.setenv("PYTHONPATH", os.fspath(Path.cwd()))
    verdict, report = run(f"{sys.executable} -c 'import unittest'")
    assert (verdict.output.strip(), report) == ("mine", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: "<a>" * 200, "nested too deeply"),
        (lambda: "<a>" + " " * 2**25, "32 MiB"),
        (lambda: "<a" + " b=''" * 2**21, "one of its tags"),
        (lambda: '<!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities"),
    ],
)
def test_a_report_beyond_the_limits_is_an_error_that_says_why(text, cause):
    Path("report").write_text(text())
    verdict, report = run("cp report $GARNISH_REPORT")
    assert (verdict.status, report) == ("error", None)
    assert cause in verdict.summary


def test_helpers_and_settings_are_no_test_files():
    tests = ["tests/test_a.py", "a_test.py", "src/a.test.tsx", "a.spec.mjs"]
    others = ["tests/conftest.py", "tests/helpers.py", "test_a/b.py", "jest.config.js"]
    assert [*filter(is_test_file, tests + others)] == tests


def test_a_name_with_a_tab_reads_the_same_in_every_checkout(tmp_path):
    tops = tmp_path / "a", tmp_path / "ab"
    cases = {Request(top, top, top, {}).case(f"{top}/t.js > a\tb", "passed") for top in tops}
    assert len(cases) == 1
