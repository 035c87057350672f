"""Files that are protected in part: Rust's source files, and manifests."""

import json
import tomllib

import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.proof.crossing import cross
from garnish_tui.proof.protected import Protection
from tests.support.changes import commit, edit, started
from tests.support.cli import refused
from tests.support.world import git

pytestmark = pytest.mark.usefixtures("person")


@pytest.fixture
def crossed(repo):
    def make(old, new, protect=()):
        commits = []
        for files in (old, new):
            for name in [name for name, text in files.items() if text is None]:
                git(repo, "rm", "-q", name)
            commit(repo, {name: text for name, text in files.items() if text is not None})
            commits.append(git(repo, "rev-parse", "HEAD").strip())
        return cross(repo, *commits, Protection([], protect, ".", lambda path: ""))

    return make


@pytest.fixture
def show(repo):
    return lambda commit, path: git(repo, "show", f"{commit}:{path}").strip()


def paths(crossing):
    return [file.path for file in crossing.protected]


@pytest.mark.parametrize(
    "shape",
    [
        "//! Café.\nfn f() {{ {code} }}\n\n#[cfg(test)]\nmod tests {{ fn {test}() {{}} }}",
        "fn f() {{ {code} }}\n/// Doc.\n#[test]\n// Why.\n#[ignore]\nfn {test}() {{}}\nfn g() {{}}",
        'fn f() {{ "}} #[test] {code}" }}\n#[cfg(all(unix, test))]\nmod {test} {{}}',
        "mod a {{\nfn f() {{ {code} }}\n#[tokio::test]\nasync fn {test}() {{}}\n}}",
        "impl A {{\n#[cfg(test)]\nfn {test}() {{}}\nfn f() {{ {code} }}\n}}",
        "#[cfg(any(test, unix))]\nfn f() {{ {code} }}\nmod t {{ #![cfg(test)] fn {test}() {{}} }}",
        "#[cfg(not(test))]\nfn f() {{ {code} }}\n#[cfg(test)]\nfn f() {{ {test} }}",
    ],
)
def test_rusts_test_blocks_are_crossed(crossed, show, shape):
    def text(code, test):
        return shape.format(code=code, test=test)

    crossing = crossed({"src/lib.rs": text(1, "was")}, {"src/lib.rs": text(2, "now")})
    assert paths(crossing) == ["src/lib.rs"]
    assert show(crossing.new_tests, "src/lib.rs") == text(1, "now")
    assert show(crossing.old_tests, "src/lib.rs") == text(2, "was")


BLOCK = "\n#[cfg(test)]\nmod tests { #[test] fn t() {} }"


@pytest.mark.parametrize("new", ["", BLOCK.replace("#[test]", "#[test] #[ignore]")])
def test_a_change_of_blocks_alone_is_all_tests(crossed, new):
    crossing = crossed({"a.rs": "fn f() {}" + BLOCK}, {"a.rs": "fn f() {}" + new})
    assert (crossing.new_tests, crossing.old_tests) == (crossing.change, crossing.base)


@pytest.mark.parametrize("block, protect", [(BLOCK, []), ("", ["!a.rs"])])
def test_a_change_of_code_alone_is_not_crossed(crossed, block, protect):
    crossing = crossed({"a.rs": "fn f() {}" + BLOCK}, {"a.rs": "fn g() {}" + block}, protect)
    assert (paths(crossing), crossing.old_tests) == ([], crossing.change)


def test_a_module_that_only_tests_build_is_protected_whole(crossed):
    declared = {
        "src/lib.rs": 'mod a;\n#[cfg(test)] #[path = "odd.rs"] mod b;',
        "src/a.rs": "#[cfg(test)]\nmod checks;\nmod real;",
    }
    tests = ["src/a/checks.rs", "src/a/checks/deep.rs", "src/odd.rs"]
    names = [*tests, "src/a/real.rs"]
    crossing = crossed(declared | dict.fromkeys(names, "// 1"), dict.fromkeys(names, "// 2"))
    assert paths(crossing) == tests


def test_the_tests_of_a_new_or_deleted_file_come_without_its_code(crossed, show):
    old = {"src/lib.rs": "mod gone;", "src/gone.rs": "fn g() {}" + BLOCK}
    new = {"src/lib.rs": "mod plain;\nmod made;", "src/gone.rs": None, "src/plain.rs": "fn p() {}"}
    new |= {"src/made/mod.rs": "mod deep;\nfn m() {}", "src/made/deep.rs": "fn d() {}" + BLOCK}
    crossing = crossed(old, new)
    assert show(crossing.new_tests, "src/lib.rs") == "mod gone;\nmod made;"
    assert show(crossing.new_tests, "src/made/mod.rs") == "mod deep;"
    assert show(crossing.new_tests, "src/made/deep.rs") == BLOCK.strip()
    assert show(crossing.new_tests, "src/gone.rs") == "fn g() {}"
    assert show(crossing.old_tests, "src/lib.rs") == "mod plain;\nmod made;\nmod gone;"
    assert show(crossing.old_tests, "src/gone.rs") == BLOCK.strip()


def test_endless_nesting_is_refused(crossed):
    with pytest.raises(Refusal, match="nested too deeply"):
        crossed({"a.rs": "fn f() {}"}, {"a.rs": "mod a {" * 700 + "}" * 700})


MANIFESTS = {
    "Cargo.toml": '[package]\nversion = "@V"\n[dependencies]\n@D = "1"\n[[test]]\nname = "@S"',
    "package.json": '\ufeff{"version": "@V", "dependencies": {"@D": "1"}, "scripts": {"t": "@S"}}',
    "pyproject.toml": '[project]\nversion = "@V"\ndependencies = ["@D"]\n[tool.pytest]\nx = "@S"',
    "pom.xml": '<?xml version="1.0"?>\n<project xmlns="x"><version>@V</version><dependencies>'
    "<dependency><artifactId>@D</artifactId></dependency></dependencies><build>@S</build></project>",
    "build.gradle": "version = '@V'\r\ndependencies {\r\n  api 'a:@D:1'\r\n  @S()\r\n}\r\n",
}


def manifest(name, code, setting):
    text = MANIFESTS[name].replace("@V", f"{code}_version").replace("@D", f"{code}_library")
    return {name: text.replace("@S", f"{setting}_setting")}


@pytest.mark.parametrize("name", MANIFESTS)
def test_dependencies_and_versions_are_no_test_settings(crossed, name):
    crossing = crossed(manifest(name, "old", "old"), manifest(name, "new", "old"))
    assert (paths(crossing), crossing.old_tests) == ([], crossing.change)


@pytest.mark.parametrize("name", MANIFESTS)
def test_only_a_manifests_settings_are_crossed(crossed, show, name):
    crossing = crossed(manifest(name, "old", "old"), manifest(name, "new", "new"))
    assert paths(crossing) == [name]
    for at, code, tests in [(crossing.new_tests, "old", "new"), (crossing.old_tests, "new", "old")]:
        words = [f"{s}_{w}" for s in ("old", "new") for w in ("version", "library", "setting")]
        found = {word for word in words if word in show(at, name)}
        assert found == {f"{code}_version", f"{code}_library", f"{tests}_setting"}


def test_new_tests_bring_their_dependencies_to_the_old_code(crossed, show):
    old = '[dependencies]\na = "1"'
    new = '[dependencies]\na = "2"\n[dev-dependencies]\nb = "1"'
    crossing = crossed({"Cargo.toml": old}, {"Cargo.toml": new, "tests/t.rs": "// New."})
    assert paths(crossing) == ["tests/t.rs"]
    mixed = {"dependencies": {"a": "1"}, "dev-dependencies": {"b": "1"}}
    assert tomllib.loads(show(crossing.new_tests, "Cargo.toml")) == mixed
    assert show(crossing.old_tests, "Cargo.toml") == new


@pytest.mark.parametrize(
    "name, new",
    [("package.json", "{"), ("package.json", "[]"), ("tests/a/package.json", '{"version": "2"}')],
)
def test_a_broken_manifest_or_a_fixture_is_protected_whole(crossed, name, new):
    crossing = crossed({name: json.dumps({"version": "1"})}, {name: new})
    assert crossing.old_tests == crossing.base


@pytest.mark.parametrize("pattern", ["golden\\", "[z-a]", "!"])
def test_a_bad_protect_pattern_is_named(pattern):
    with pytest.raises(Refusal) as refusal:
        Protection([], [pattern], ".", lambda path: "")
    assert f".garnish.yml: protect: '{pattern}'" in str(refusal.value)


def test_a_bad_scope_pattern_is_named(home, repo):
    edit(started(home, scope=["[z-a]"]), {"app.txt": "two"})
    assert "scope: '[z-a]' is not a valid pattern" in refused("quest", "prove", "q1")
