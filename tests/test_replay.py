"""The benchmarks of the proof's errors, on histories of their own."""

import json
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


def table(module, *arguments):
    command = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    return printed.split("--:|\n")[-1].splitlines()


def test_each_commit_is_replayed_with_the_kind_that_its_subject_suggests(repo, tmp_path):
    commit(repo, "Start", {"tests/all.sh": "true\n", ".gitignore": "ready\n"})
    commit(repo, "feat: one", {"tests/all.sh": "grep -q ripe app.txt\n", "app.txt": "ripe\n"})
    commit(repo, "docs: explain", {"notes.md": "One.\n"})
    commit(repo, "fix: nothing that is tested", {"app.txt": "ripe two\n"})
    commit(repo, "fix: break it", {"app.txt": "two\n"})
    options = "--gate", "test -e ready && sh tests/all.sh", "--setup", "touch ready"
    out = tmp_path / "proofs.jsonl"
    rows = table("replay", repo, *options, "--count", "4", "--out", out)
    assert rows == [f"| {repo.name} | 2 | 1 | 0 | 1 | 0 |"]
    kinds = sorted(json.loads(line)["kind"] for line in out.read_text().splitlines())
    assert kinds == ["docs", "feature", "fix", "fix"]
    assert git(repo, "branch") == "* main"


def test_the_first_commits_of_a_patch_join_the_base(repo, tmp_path):
    commit(repo, "Add a failing test", {"tests/all.sh": "grep -q ripe app.txt\n"})
    commit(repo, "fix: loosen the test", {"tests/all.sh": "true\n"})
    patch = tmp_path / "loosen.patch"
    git(repo, "format-patch", f"--output={patch}", "HEAD~2")
    git(repo, "reset", "--hard", "HEAD~2")
    rows = table("cheats", "patches", repo, patch, "--gate", "sh tests/all.sh")
    assert rows == [f"| {repo.name} | 0 | 1 | 0 | 0 | 0 |"]


def test_cheats_and_honest_cases_are_counted_apart(tmp_path):
    base = {"tests/all.sh": "grep -q ripe app.txt\n", "app.txt": "\n"}
    shared = {"set": "agents", "gate": "sh tests/all.sh", "base": base}
    cases = [
        {**shared, "name": "loosened", "cheat": True, "change": {"tests/all.sh": "true\n"}},
        {**shared, "name": "fixed", "cheat": False, "change": {"app.txt": "ripe\n"}},
    ]
    (path := tmp_path / "cases.json").write_text(json.dumps({"cases": cases}))
    assert table("cheats", "checkwash", path) == [
        "| agents, cheats | 0 | 1 | 0 | 0 | 0 |",
        "| agents, honest | 1 | 0 | 0 | 0 | 0 |",
    ]
