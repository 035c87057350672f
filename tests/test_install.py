"""Each way to install gives a working ``garnish`` outside the checkout, and so do the lowest
versions of the dependencies that pyproject.toml allows.

This is slow and needs a package registry, so it runs only with ``GARNISH_TEST_INSTALL=1``.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.terminal import Terminal
from tests.support.world import ROOT, git

# Taken before the tests scrub it: pip needs the machine's index, proxy and certificates.
PIP_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

pytestmark = [
    pytest.mark.skipif(
        not os.environ.get("GARNISH_TEST_INSTALL"), reason="set GARNISH_TEST_INSTALL=1 to run it"
    ),
    pytest.mark.timeout(1200),
]


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """One venv for all, so that the dependencies are installed once."""
    venv = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", venv)
    return venv / "bin"


@pytest.fixture
def source(tmp_path):
    """A repository of the checkout as it is now, without what git ignores."""
    copy = tmp_path / "source"
    names = git(ROOT, "-c", f"safe.directory={ROOT}", "ls-files", "-coz", "--exclude-standard")
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git(copy, "init", "-q")
    git(copy, "add", ".")
    git(copy, "commit", "-q", "-m", "Copy")
    return copy


@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_an_installed_garnish_works(programs, source, tmp_path, way):
    def pip(*arguments):
        run(programs / "pip", *arguments, cwd=source, env=PIP_ENVIRONMENT)

    pip("uninstall", "--yes", "garnish-tui")
    assert not (programs / "garnish").exists()
    if way == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", "dist", ".")
        pip("install", *source.glob("dist/*.whl"))
    else:
        pip("install", "." if way == "folder" else f"git+{source.as_uri()}")
    shutil.rmtree(source)

    quest = (programs / "garnish", "quest")
    made = json.loads(run(*quest, "new", "--title", "Installed"))
    assert "Installed" in run(*quest, "view", made["quest_id"], "--text")
    # The screens and the demo need the data files of the wheel.
    script = (
        "import pathlib, garnish_tui.demo, garnish_tui.tui.launch\n"
        "print(garnish_tui.demo.build(pathlib.Path('demo').absolute()).home)"
    )
    home = run(programs / "python", "-c", script).strip()
    assert "Gift cards" in run(*quest, "ls", "--text", "--home", home)
    shipped = next(programs.parent.glob("lib/*/site-packages"))
    for package in ("garnish_tui", "quests_store"):
        for data in (*(ROOT / package).rglob("*css"), *(ROOT / package).rglob("*.js")):
            assert (shipped / data.relative_to(ROOT)).is_file()


def lowest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in project["dependencies"]:
        bound = re.fullmatch(r"([^<>=;]+)[>=]=([^,;]+)[^;]*(;.*)?", requirement)
        assert bound, f"{requirement} must start with a lower bound"
        yield f"{bound[1]}=={bound[2]}{bound[3] or ''}"


def test_the_board_opens_on_the_lowest_versions(source, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "lowest")
    programs = tmp_path / "lowest" / "bin"
    run(programs / "pip", "install", source, *lowest_versions(), env=PIP_ENVIRONMENT)
    # The board imports many libraries late or never, so import every module once.
    script = (
        "import importlib, pkgutil, garnish_tui, quests_store\n"
        "for package in garnish_tui, quests_store:\n"
        "    for module in pkgutil.walk_packages(package.__path__, package.__name__ + '.'):\n"
        "        if not module.name.endswith('__main__'):\n"
        "            importlib.import_module(module.name)\n"
        "import _ruamel_yaml  # The C parser. Pip only warns if the extra for it is missing."
    )
    run(programs / "python", "-c", script)
    with Terminal([programs / "garnish", "demo"]) as terminal:
        terminal.sees("Drafts 2", "DEFINITION OF DONE", "coupon-tests")
        terminal.send("q")
        assert terminal.exit_code() == 0
