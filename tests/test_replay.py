"""The replay benchmark, on a history of its own."""

import subprocess
import sys

import pytest

from tests.support.changes import edit
from tests.support.world import ROOT, git

pytestmark = pytest.mark.slow


def commit(repo, subject, files):
    edit(repo, files)
    git(repo, "add", ".")
    git(repo, "commit", "-q", "-m", subject)


def test_any_clone_is_replayed_with_its_own_gate_and_set_up(repo):
    commit(repo, "Test one", {"tests/one.sh": "grep -q one app.txt\n", ".gitignore": "ready\n"})
    commit(repo, "Add two", {"tests/two.sh": "grep -q two app.txt\n", "app.txt": "one two\n"})
    commit(repo, "Test more", {"tests/more.sh": "test -s app.txt\n"})
    options = "--gate", "test -e ready && sh {tests}", "--setup", "touch ready"
    command = [sys.executable, "-m", "benchmarks.replay", repo, *options, "--range", "HEAD~2.."]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    assert printed.splitlines()[-2:] == [
        "| code, only adds tests | proven | 1 |",
        "| tests, no code | nothing-turned-green | 1 |",
    ], printed
    assert "Test one" not in printed and git(repo, "branch") == "* main"
