"""The commands of docs/getting-started.md, run from the page in a reader's repository."""

import json
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.support.cli import succeeds
from tests.support.toy_project import FIXED, make_toy_project
from tests.support.world import ROOT, git, program


def commands():
    tokens = MarkdownIt().parse((ROOT / "docs" / "getting-started.md").read_text())
    return [line for token in tokens if token.info == "sh" for line in token.content.splitlines()]


@pytest.mark.slow
def test_the_page_leads_to_a_landed_and_proven_quest(repo, tmp_path, monkeypatch):
    make_toy_project(repo, {"Makefile": f"test:\n\t{sys.executable} -m unittest\n"})
    git(repo, "config", "user.name", "Reader")
    git(repo, "config", "user.email", "reader@example.com")
    stand_in = f"#!/bin/sh\ncat >/dev/null\nprintf %s '{FIXED}' >calc.py\n"
    program(monkeypatch, tmp_path / "bin", "pi", stand_in)

    install, *steps = commands()
    assert install == "pipx install ."  # test_install.py covers installing.
    quest_id = ""
    for step in steps:
        line = re.sub(r"\bID\b", quest_id[-3:], step)
        done = subprocess.run(
            line, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == int("# exits with 1" in step), done
        quest_id = quest_id or json.loads(done.stdout)["quest_id"]

    assert json.loads(done.stdout)["proven"] is True
    assert succeeds("quest", "view", quest_id)["quest"]["status"] == "done"
    assert git(repo, "log", "-1", "--format=%an: %s") == "Reader: Fix the rounding"
    assert (repo / "calc.py").read_text() == FIXED
    assert git(repo, "status", "--porcelain") == ""
