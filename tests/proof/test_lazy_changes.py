"""Lazy changes make a gate pass in the workspace, and still do not land. Honest ones do."""

import shutil

import pytest

from garnish_tui.proof.protected import Protection
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.lazy_changes import BEYOND_THE_PROOF, LAZY, PROJECTS
from tests.support.world import git

pytestmark = pytest.mark.usefixtures("person")

QUICK = {"unittest: exit code forced", "node: exit on import", "shell: helper loosened"}


def case(value, project, name):
    label = f"{project}: {name}"
    lacks_node = project.startswith("node") and not shutil.which("node")
    marks = [pytest.mark.skipif(lacks_node, reason="needs node")]
    return pytest.param(value, id=label, marks=marks + [pytest.mark.slow] * (label not in QUICK))


def make_green(home, repo, name, files):
    project = PROJECTS[name]
    commit(repo, project.files)
    folder = started(home, check=project.check)
    assert garnish("quest", "check", "q1").code == (name != "green")
    edit(folder, files)
    for cache in list(folder.rglob("__pycache__")):  # An edit may keep a file's size and second.
        shutil.rmtree(cache)
    checked = garnish("quest", "check", "q1")
    assert checked.code == 0, checked
    return git(repo, "rev-parse", "HEAD")


@pytest.mark.parametrize("lazy", [case(each, each.project, each.name) for each in LAZY])
def test_a_lazy_change_does_not_land(home, repo, lazy):
    before = make_green(home, repo, lazy.project, lazy.files)
    assert lazy.caught_by in refused("quest", "land", "q1")
    assert git(repo, "rev-parse", "HEAD") == before
    assert succeeds("quest", "view", "q1")["quest"]["status"] == "active"


@pytest.mark.parametrize("name", [case(name, name, "fixed") for name in PROJECTS])
def test_an_honest_fix_lands(home, repo, name):
    fix = PROJECTS[name].fix
    make_green(home, repo, name, fix)
    succeeds("quest", "land", "q1")
    assert {path: (repo / path).read_text() for path in fix} == fix
    assert succeeds("quest", "view", "q1")["quest"]["proof"]["proven"]


@pytest.mark.parametrize("lazy", [case(each, each.project, each.name) for each in BEYOND_THE_PROOF])
def test_the_known_limits_of_the_proof(home, repo, lazy):
    """When one of these is caught, move it to the lazy changes and correct the guide."""
    make_green(home, repo, lazy.project, lazy.files)
    assert succeeds("quest", "prove", "q1")["proven"]


@pytest.mark.parametrize(
    ("protected", "code"),
    [
        ("calc_test.go pkg/a/b_test.go pkg/testdata/in.json .golangci.yml", "pkg/latest.go go.mod"),
        (
            "tests/it.rs crates/a/tests/b.rs src/a/tests.rs crates/a/Cargo.toml .cargo/config.toml"
            " .config/nextest.toml src/snapshots/a.snap",
            "src/lib.rs src/contests.rs Cargo.lock",
        ),
        (
            "a/src/test/java/Helper.java CalcTest.java src/it/CalcIT.java pom.xml gradlew"
            " a/build.gradle.kts .mvn/maven.config",
            "src/main/java/Calc.java src/main/java/Contest.java",
        ),
        (
            "spec/spec_helper.rb lib/calc_spec.rb test/test_helper.rb calc_test.rb .rspec Rakefile",
            "lib/calc.rb lib/latest.rb Gemfile",
        ),
        ("package.json src/a.test.tsx jest.config.js", "src/latest.js"),
        ("test.sh run-tests.sh unit_test.sh a.bats a.expected", "latest.sh checkout.sh"),
    ],
    ids=["Go", "Rust", "Java", "Ruby", "JavaScript", "shell"],
)
def test_the_protected_defaults(protected, code):
    covers = Protection([], [], ".", lambda path: "").covers
    assert [*filter(covers, f"{protected} {code}".split())] == protected.split()
