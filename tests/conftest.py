"""Every test runs in a scratch HOME and folder, with a scrubbed environment."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from garnish_tui.board.board import Board
from tests.support.world import FENCE, SAMPLES, make_repo, name_the_person

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def search_path():
    """The PATH of tests. Rustup's launchers find no Rust in a scratch HOME, so they are skipped."""
    folders = [str(FENCE), str(Path(sys.executable).parent)]
    if shutil.which("rustup"):
        found = subprocess.run(["rustup", "which", "cargo"], capture_output=True, text=True)
        folders += map(os.path.dirname, found.stdout.splitlines())
    return os.pathsep.join([*folders, os.environ["PATH"]])


@pytest.fixture(autouse=True)
def scratch_world(tmp_path, monkeypatch, search_path):
    user, desk = tmp_path / "user", tmp_path / "desk"
    user.mkdir()
    desk.mkdir()
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    scrubbed = {
        "HOME": str(user),
        "PATH": search_path,
        "USER": "tester",
        "TZ": "UTC",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "TMPDIR": str(tmp_path),
        # Many gates report back through a file outside. The sandbox fixture turns it on.
        "GARNISH_SANDBOX": "off",
        # Even a test with a PATH of its own cannot reach the system's bus.
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={tmp_path}/no-bus",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(tmp_path),
    }
    for name, value in scrubbed.items():
        monkeypatch.setenv(name, value)
    time.tzset()
    monkeypatch.chdir(desk)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty Garnish home that child processes use too."""
    path = tmp_path / "home"
    monkeypatch.setenv("GARNISH_HOME", str(path))
    return path


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A git repository called shop with one commit, as the current folder."""
    path = make_repo(tmp_path / "shop")
    monkeypatch.chdir(path)
    return path


@pytest.fixture
def sandbox(home, monkeypatch):
    """The sandbox is on, as it is by default."""
    from garnish_tui.board.confinement import why_unconfined

    monkeypatch.delenv("GARNISH_SANDBOX")
    if reason := why_unconfined(Board(home)):
        pytest.skip(f"there is no sandbox here: {reason}")


@pytest.fixture
def engine(tmp_path, monkeypatch):
    """A scripted Docker engine, with its ``docker`` on PATH."""
    from tests.support.docker import scripted_docker

    with scripted_docker(monkeypatch, tmp_path / "docker-bin") as engine:
        yield engine


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the sample files of the three formats are not in ../shared/samples")
    return SAMPLES


@pytest.fixture
def board(home):
    return Board(home)


@pytest.fixture
def person(repo):
    """The repository's owner, who has a name in git."""
    name_the_person(repo)
