"""A warm checkout says what a fresh clone would say."""

import json
import shutil
import sys
from contextlib import contextmanager
from subprocess import run

import pytest

from garnish_tui.attempts import setup
from garnish_tui.board.board import Board
from garnish_tui.board.project_file import ProjectFile
from garnish_tui.process.job import Job
from garnish_tui.proof.checkout import Origin, checkouts_folder, clean_checkout
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused
from tests.support.world import git, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]

INSTALL = "mkdir -p node_modules/dep; test -e node_modules/dep/x || echo 1 > node_modules/dep/x"


@pytest.fixture
def checkout_at(home, repo):
    @contextmanager
    def claim(revision, script, cold=False):
        board = Board(home)
        origin = Origin(repo, ProjectFile.model_construct(setup=script), revision, repo)
        setup.grant_trust(board, setup.UntrustedSetup(repo / ".git", [script]))
        with clean_checkout(board, origin, revision, Job(), cold) as checkout:
            yield checkout

    return claim


def says(checkout, command):
    done = run(["sh", "-c", command], cwd=checkout.top, capture_output=True, text=True, check=False)
    return (done.stdout + done.stderr).strip()


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def test_plain_dependencies_are_installed_once_whatever_the_version(repo, checkout_at, tmp_path):
    script = f"{INSTALL}; echo >> {tmp_path}/runs"
    for version, wanted, runs in (("1", "1", 1), ("2", "1", 1), ("2", "2", 2)):
        manifest = json.dumps({"version": version, "dependencies": {"dep": wanted}})
        toml = f'[project]\nname = "a"\nversion = "{version}"\n'
        revision = commit(repo, {"package.json": manifest, "pyproject.toml": toml})
        with checkout_at(revision, script) as checkout:
            assert says(checkout, "ls -A node_modules; ls node_modules/dep") == "dep\nx"
            edit(checkout.top, {"node_modules/.vite/a": "", "node_modules/dep/a.tsbuildinfo": ""})
        assert len((tmp_path / "runs").read_text()) == runs


def test_a_dependency_that_a_gate_edited_is_installed_again(repo, checkout_at):
    old, new = commit(repo, {"a": "old"}), commit(repo, {"a": "new"})
    with checkout_at(new, INSTALL) as checkout:
        edit(checkout.top, {"node_modules/dep/x": "edited"})
        checkout.switch(old, Job())
        assert says(checkout, "cat node_modules/dep/x a") == "1\nold"


@pytest.mark.parametrize("output", ["dist/a", "node_modules/.prisma/a", "app.txt"])
def test_what_the_set_up_builds_is_built_again_with_dependencies_warm(repo, checkout_at, output):
    old, new = commit(repo, {"src/f": "old"}), commit(repo, {"src/f": "new"})
    script = f"{INSTALL}; mkdir -p $(dirname {output}); cat src/* > {output}"
    with checkout_at(new, script) as checkout:
        installed = (checkout.top / "node_modules/dep/x").stat().st_mtime_ns
        checkout.switch(old, Job())
        assert says(checkout, f"cat {output}") == "old"
    with checkout_at(new, script) as checkout:
        assert says(checkout, f"cat {output}") == "new"
        assert (checkout.top / "node_modules/dep/x").stat().st_mtime_ns == installed


def test_a_set_up_that_skips_its_build_when_it_finds_dependencies_starts_over(repo, checkout_at):
    old, new = commit(repo, {"src/f": "old"}), commit(repo, {"src/f": "new"})
    with checkout_at(new, f"test -d node_modules || ({INSTALL}; cat src/* > built)") as checkout:
        checkout.switch(old, Job())
        assert says(checkout, "cat built") == "old"


def test_a_commit_that_does_not_build_has_no_build_of_another(repo, checkout_at):
    old, new = commit(repo, {"src/f": "old"}), commit(repo, {"src/f": "new"})
    with checkout_at(new, f"{INSTALL}; grep -q new src/* && touch built") as checkout:
        checkout.switch(old, Job())
        assert checkout.setup_failure and not (checkout.top / "built").exists()
        checkout.switch(new, Job())
        assert not checkout.setup_failure and (checkout.top / "built").exists()


def test_cargo_keeps_its_dependency_builds_and_no_finished_program(repo, checkout_at):
    revision = commit(repo, {"src/main.rs": ""})
    built = ("target/.rustc_info.json", "target/debug/deps/dep.rlib", "target/debug/shop")
    with checkout_at(revision, "") as checkout:
        edit(checkout.top, dict.fromkeys(built, ""))
        checkout.switch(revision, Job())
        assert [(checkout.top / name).exists() for name in built] == [True, True, False]


def test_a_cold_checkout_that_a_kill_left_is_removed_and_one_in_use_is_not(home, repo, checkout_at):
    revision = git(repo, "rev-parse", "HEAD")
    edit(left := checkouts_folder(home, repo) / "cold-5", {"a/shop/file": ""})
    with checkout_at(revision, "", cold=True) as first, checkout_at(revision, "", cold=True):
        assert first.top.exists() and not left.exists()


def test_a_package_that_is_linked_to_the_persons_checkout_is_foreign(repo, checkout_at):
    script = f"mkdir node_modules; ln -s .. node_modules/own; ln -s {repo} node_modules/shop"
    with checkout_at(git(repo, "rev-parse", "HEAD"), script) as checkout:
        assert checkout.imports.foreign_import() == repo
        (checkout.top / "node_modules/shop").unlink()
        assert checkout.imports.foreign_import() is None


def test_a_foreign_import_is_noticed_where_python_is_told_to_write_no_bytecode(
    home, repo, monkeypatch
):
    commit(repo, {"src/calc.py": ""})
    monkeypatch.setenv("PYTHONPATH", str(repo / "src"))
    edit(started(home, check=f"cmd:{sys.executable} -B -c 'import calc'"), {"src/calc.py": "("})
    assert "from another checkout" in garnish("quest", "prove", "q1").json["results"][0]["summary"]


@pytest.mark.parametrize("name", [".garnish.yml", ".worktreeinclude"])
def test_an_endless_or_large_settings_file_is_refused_by_name(home, repo, name):
    write(home, "q1", project="shop")
    (repo / name).symlink_to("/dev/zero")
    assert f"{name} is a folder, a pipe or a device" in refused("quest", "start", "q1")
    (repo / name).unlink()
    edit(repo, {name: "a\n" * 40_000})
    assert f"{name} is larger than 64 KiB" in refused("quest", "start", "q1")


def test_a_deep_project_file_is_refused_by_name(home, repo):
    write(home, "q1", project="shop")
    edit(repo, {".garnish.yml": "protect: " + "[" * 60_000})
    assert ".garnish.yml:1: nested more than" in refused("quest", "start", "q1")


@needs("npm")
def test_npm_prepares_each_commit(repo, checkout_at):
    manifest = {"name": "shop", "scripts": {"prepare": "mkdir -p dist && cp src/* dist"}}
    lock = {"name": "shop", "lockfileVersion": 3, "packages": {"": {"name": "shop"}}}
    files = {"package.json": json.dumps(manifest), "package-lock.json": json.dumps(lock)}
    old = commit(repo, files | {"src/old.js": ""})
    new = commit(repo, {"src/old.js": None, "src/new.js": ""})
    with checkout_at(new, "npm ci --offline --no-audit --no-update-notifier") as checkout:
        checkout.switch(old, Job())
        assert says(checkout, "ls dist") == "old.js"


# A build backend that needs nothing from a registry. It compiles a library into the tree or wheel.
BACKEND = """import os, subprocess, zipfile
def build(folder, is_editable):
    subprocess.run(["cc", "-shared", "-o", "calc.so", "calc.c"], check=True)
    name, info = "calc-1-py3-none-any.whl", "calc-1.dist-info/"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.writestr("calc.pth", os.getcwd()) if is_editable else wheel.write("calc.so")
        wheel.writestr(info + "METADATA", "Metadata-Version: 2.1\\nName: calc\\nVersion: 1\\n")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        names = [*wheel.namelist(), info + "RECORD"]
        wheel.writestr(names[-1], "".join(f"{n},,\\n" for n in names))
    is_editable or os.remove("calc.so")
    return name
def build_wheel(folder, *_, **__): return build(folder, False)
def build_editable(folder, *_, **__): return build(folder, True)
"""
PYPROJECT = """[project]\nname = "calc"\nversion = "1"
[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n"""


@needs("uv")
@needs("cc")
@pytest.mark.parametrize("option", ["", "--no-editable"])
def test_uv_compiles_each_commit(repo, checkout_at, option):
    files = {"backend.py": BACKEND, "pyproject.toml": PYPROJECT}
    old = commit(repo, files | {"calc.c": "int one() { return 2; }"})
    new = commit(repo, {"calc.c": "int one() { return 1; }"})
    call = (
        "import ctypes, importlib.util as u; print(ctypes.CDLL(u.find_spec('calc').origin).one())"
    )
    gate = f'.venv/bin/python -I -c "{call}"'
    with checkout_at(new, f"uv sync --offline --python {sys.executable} {option}") as checkout:
        assert says(checkout, gate) == "1"
        checkout.switch(old, Job())
        assert says(checkout, gate) == "2"
