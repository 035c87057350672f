"""Go, Cargo and nextest for real, and the report folders of Maven and Gradle."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.runners.reported import run_reported
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    skip = pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")
    return lambda test: pytest.mark.slow(skip(test))


@pytest.fixture(autouse=True)
def offline(monkeypatch, pytestconfig):
    """Go builds its standard library on first use, so its cache outlasts the session."""
    monkeypatch.setenv("GOCACHE", str(pytestconfig.cache.mkdir("go")))
    for setting in ("GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "CARGO_NET_OFFLINE=true"):
        monkeypatch.setenv(*setting.split("="))


@pytest.fixture
def run(repo):
    def run(command, files, only=None):
        edit(repo, files)
        return run_reported(parse_check(f"cmd:{command}"), CheckContext(repo), 200, only)

    return run


def outcomes(report):
    return {case.name: case.outcome for case in report.cases}


def go_tests(body, package="a"):
    return f'package {package}\nimport "testing"\n{body}\n'


GO = {
    "go.mod": "module shop\ngo 1.21\n",
    "Makefile": "test:\n\tGOFLAGS= go test ./...\n",
    "a/a_test.go": go_tests(
        'func TestBad(t *testing.T) { t.Fatal("want 3") }\n'
        "func TestLater(t *testing.T) { t.Skip() }\n"
        'func TestTable(t *testing.T) { t.Run("x", func(t *testing.T) { t.Log("chatter") }) }'
    ),
    "b/b_test.go": go_tests("func TestGood(t *testing.T) {}", "b"),
    "c/c_test.go": go_tests("func TestLost(t *testing.T) { missing() }", "c"),
}


@needs("go", "make")
def test_go_reports_each_test_behind_make(run):
    verdict, report = run("make test", GO)
    assert outcomes(report) == {
        "shop/a.TestBad": "failed",
        "shop/a.TestLater": "skipped",
        "shop/a.TestTable[x]": "passed",
        "shop/b.TestGood": "passed",
        "shop/c": "unloaded",
    }
    assert report.cases[0][2:] == ("a_test.go:3: want 3", "a/a_test.go")
    assert verdict.status == "fail" and not report.stopped
    assert "--- FAIL: TestBad" in verdict.output and "ok  \tshop/b" in verdict.output
    assert "chatter" not in verdict.output and '"Action"' not in verdict.output
    verdict, report = run("make test", {}, only=["b/b_test.go"])
    assert (verdict.status, [*outcomes(report)]) == ("pass", ["shop/b.TestGood"])
    assert report.picked and "(cached)" not in verdict.output


@needs("go")
def test_go_keeps_the_output_and_the_flags_that_were_asked_for(run, repo):
    both = "go test -v ./b | grep -q '^--- PASS' && go -C b test -json | grep -q '\"Action\"'"
    verdict, report = run(both, GO)
    assert (verdict.status, len(report.cases)) == ("pass", 2)
    subprocess.run(["go", "env", "-w", "GOFLAGS=-tags=own"], check=True)
    assert run("go env GOFLAGS", {})[0].output.strip() == "-count=1 -tags=own"


@needs("go")
def test_go_code_that_leaves_before_its_tests_has_stopped(run):
    leaves = {"b/b.go": 'package b\nimport "os"\nfunc init() { os.Exit(0) }\n'}
    _, report = run("go test ./b", GO | leaves)
    assert report.stopped and not report.cases


CRATE = {
    ".gitignore": "/target\n/Cargo.lock\n",
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": '#[test] fn bad() { panic!("want 3") }\n#[test] #[ignore] fn later() {}\n',
    "tests/outer.rs": "#[test] #[should_panic] fn good() { panic!() }\n",
}


@needs("cargo")
def test_cargo_goes_on_after_a_red_binary(run):
    documented = CRATE["src/lib.rs"] + "/// ```\n/// ```\npub fn f() {}\n"
    verdict, report = run("cargo test -q", CRATE | {"src/lib.rs": documented})
    assert outcomes(report) == {
        "shop::bad": "failed",
        "shop::later": "skipped",
        "outer::good": "passed",
        "shop (doc)::src/lib.rs - f": "passed",
    }
    assert (verdict.found, report.cases[0].message, report.stopped) == ("exit 101", "want 3", False)
    _, report = run("cargo test --lib -- --nocapture --test-threads=1", {})
    assert outcomes(report) == {"shop::bad": "failed", "shop::later": "skipped"}
    verdict, report = run("cargo test", {}, only=["tests/outer.rs"])
    assert (verdict.status, [case.file for case in report.cases]) == ("pass", ["tests/outer.rs"])
    _, report = run("cargo test --lib", {"src/lib.rs": "#[test] fn a() { std::process::exit(0) }"})
    assert report.stopped and "passed" not in outcomes(report).values()
    _, report = run("cargo test", {"src/lib.rs": "#[test] fn a() { missing() }"})
    assert outcomes(report) == {"shop": "unloaded"}


@needs("cargo", "cargo-nextest")
def test_nextest_reports_each_test(run):
    verdict, report = run("cargo nextest run -j1", CRATE)
    wanted = {"shop::bad": "failed", "shop::later": "skipped", "shop::outer::good": "passed"}
    assert (outcomes(report), verdict.found, report.stopped) == (wanted, "exit 100", False)
    assert run("cargo nextest run -j1 --fail-fast", {})[1].stopped


@needs("cargo")
def test_rusts_inner_tests_prove_a_fix_in_the_sandbox(home, repo, person, sandbox):
    code = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n#[cfg(test)]\nmod tests {\n}\n"
    manifest = CRATE["Cargo.toml"] + "[lib]\ndoctest = false\n"
    commit(repo, CRATE | {"Cargo.toml": manifest, "src/lib.rs": code})
    tested = code.replace("{\n}", "{\n#[test] fn sum() { assert_eq!(super::add(1, 2), 3) }\n}")
    edit(started(home, check="cmd:cargo test"), {"src/lib.rs": tested.replace("a - b", "a + b")})
    proof = garnish("quest", "prove", "q1").json
    assert proof["proven"], proof
    assert proof["results"][0]["story"] == "red before, green now: 1 test; 1 stayed green"


@pytest.mark.parametrize("by_file", [True, False])
def test_cargo_builds_in_the_checkout_instead_of_a_shared_folder(run, repo, monkeypatch, by_file):
    monkeypatch.delenv("CARGO_HOME", raising=False)
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)
    asked = 'echo "in $CARGO_TARGET_DIR"'
    assert run(asked, CRATE)[0].output.strip() == "in"
    if by_file:
        edit(Path.home(), {".cargo/config.toml": '[build]\ntarget-dir = "shared"\n'})
    else:
        monkeypatch.setenv("CARGO_TARGET_DIR", str(repo.parent / "shared"))
    assert run(asked, {})[0].output.strip() == f"in {os.path.realpath(repo)}/target"


@pytest.mark.parametrize(
    "manifest, folder, unbuilt",
    [
        (
            "pom.xml",
            "app/target/surefire-reports",
            "[ERROR] Failed to execute goal a:b:3.1:testCompile (default) on project app: no",
        ),
        ("gradlew", "app/build/test-results/test", "Execution failed for task ':compileJava'."),
    ],
)
def test_only_this_runs_jvm_reports_count(run, manifest, folder, unbuilt):
    xml = '<testsuite><testcase classname="T" name="{}"/></testsuite>'
    files = {manifest: "", f"{folder}/TEST-old.xml": xml.format("old"), "new": xml.format("new")}
    # A file's time is coarse, so the stand-in writes until it has moved on.
    writes = f'until [ {folder}/TEST-new.xml -nt "${{GARNISH_REPORT%/*}}/gradle/started" ]; do'
    _, report = run(f"{writes} cp new {folder}/TEST-new.xml; done", files)
    assert outcomes(report) == {"T.new": "passed"}
    assert run("true", {})[1] is None
    _, report = run("cat said; false", {"said": unbuilt})
    assert [*outcomes(report).values()] == ["unloaded"]
