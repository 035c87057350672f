"""``kill -9`` at each step of start, land, abandon and revert. The next run must complete it."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.changes import commit, edit
from tests.support.cli import garnish, succeeds
from tests.support.world import (
    auto,
    git,
    is_alive,
    make_repo,
    name_the_person,
    program,
    wait_for,
    write,
)

KILLED_GARNISH = Path(__file__).with_name("killed_garnish.py")
BRANCH = "quest/quest-q1"
PROJECT = {
    ".garnish.yml": "setup: mkdir -p deps; touch deps/a; step setup; touch deps/b\n"
    "teardown: step teardown\n",
    ".gitignore": ".env\n*.db\n",
    ".worktreeinclude": ".env\n",
}
# It kills Garnish if this is the step that the test chose.
STEP = """#!/bin/sh
cd "$(dirname "$0")"
if [ -e "fatal-$1" ]; then
  rm "fatal-$1"; echo $PPID > orphan
  read -r pid < pid && [ "$pid" -gt 1 ] && kill -9 "$pid"
fi
"""
# The git that was under way lives on, as it would after any kill.
GIT = """#!/bin/sh
case "$*" in
  *" read-tree --reset "*) step checkout ;;
  *) step "$3" ;;
esac
exec {git} "$@"
"""


class World:
    """A project and a quest, ready for the command. ``reset`` goes back to that."""

    def __init__(self, command, scratch, monkeypatch):
        self.command, self.root, self.bin = command, scratch / "world", scratch / "bin"
        self.repo, self.home = make_repo(self.root / "shop"), self.root / "home"
        monkeypatch.setenv("GARNISH_HOME", str(self.home))
        monkeypatch.chdir(self.repo)
        program(monkeypatch, self.bin, "step", STEP)
        shutil.rmtree(self.repo / ".git/hooks")
        name_the_person(self.repo)
        self.before = commit(self.repo, PROJECT | {"notes": "old"})
        edit(self.repo, {".env": "secret"})
        for name in ("q0", "q1"):
            gates = [auto("tests", "cmd:step gate; grep -q two app.txt")]
            write(self.home, name, project="shop", gates=gates)
        self.folder = self.home / "worktrees/shop/quest-q1"
        if command == "start":  # Another quest's start gives the trust.
            succeeds("quest", "start", "q0", "--trust")
        else:
            succeeds("quest", "start", "q1", "--trust")
            commit(self.folder, {"committed": "x"})
            edit(self.folder, {"app.txt": "two\n", "untracked": "x"})
            edit(self.folder, {"data.db": "rows", "logs/run.db": "rows"})
        if command == "revert":
            self.before = garnish("quest", "land", "q1").json["commit"]
        edit(self.repo, {"notes": "mine"})
        self._copy = shutil.copytree(self.root, scratch / "copy", symlinks=True)

    def reset(self):
        shutil.rmtree(self.root)
        shutil.copytree(self._copy, self.root, symlinks=True)
        os.chdir(self.repo)

    def run(self, point):
        arguments = [KILLED_GARNISH, str(point), self.root, "quest", self.command, "q1"]
        script = ["sh", "-c", 'echo $$ > "$0"; exec "$@"', self.bin / "pid", sys.executable]
        return subprocess.run([*script, *arguments], capture_output=True, text=True)

    def complete(self):
        result = garnish("quest", self.command, "q1")
        was_complete = any(w in result.err for w in ("landed already", "not started", "no landing"))
        assert result.code == 0 or was_complete, result
        getattr(self, f"_after_{self.command}")()
        assert git(self.repo, "status", "--porcelain") == "M notes"
        assert garnish("doctor").json["findings"] == []

    def _after_start(self):
        assert self._branches() == ["quest/quest-q0", BRANCH]
        assert (self.folder / "deps/b").exists() and (self.folder / ".env").read_text() == "secret"
        assert succeeds("quest", "diff", "q1")["files"] == []

    def _after_land(self):
        self._holds_all_work("main", commits=1)
        view = succeeds("quest", "view", "q1")
        assert (view["quest"]["status"], view["runtime"]["states"]) == ("done", {"tests": "pass"})
        assert self._branches() == []

    def _after_abandon(self):
        self._holds_all_work(BRANCH, commits=2)
        assert self._branches() == [BRANCH] and git(self.repo, "rev-parse", "main") == self.before

    def _after_revert(self):
        assert git(self.repo, "rev-parse", "main^") == self.before
        assert (self.repo / "app.txt").read_text() == "one\n" and self._branches() == [BRANCH]
        changed = [file["path"] for file in succeeds("quest", "diff", "q1")["files"]]
        assert changed == ["app.txt", "committed", "untracked"]

    def _holds_all_work(self, branch, commits):
        changed = git(self.repo, "diff", "--name-only", self.before, branch).split()
        assert changed == ["app.txt", "committed", "untracked"]
        assert git(self.repo, "rev-list", "--count", f"{self.before}..{branch}") == str(commits)
        assert list(self.home.glob("worktrees/*/*")) == []
        kept = self.home.glob("workspaces/kept/quest-q1/**/*.db")
        assert [file.read_text() for file in kept] == ["rows", "rows"]
        assert git(self.repo, "for-each-ref", "refs/garnish") == ""

    def _branches(self):
        return git(self.repo, "branch", "--list", "--format=%(refname:short)", "quest/*").split()


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("command", "step"),
    [
        ("start", "setup"),
        ("land", "merge"),
        ("abandon", "update-ref"),
        *(slow("start", step) for step in ("branch", "checkout")),
        *(
            slow("land", step)
            for step in ("checkout", "setup", "gate", "hook", "teardown", "branch")
        ),
        *(slow("abandon", step) for step in ("teardown", "reset")),
    ],
)
def test_killed_while_another_program_runs(tmp_path, monkeypatch, command, step):
    world = World(command, tmp_path, monkeypatch)
    program(monkeypatch, world.bin, "git", GIT.format(git=shutil.which("git")))
    if step == "hook":
        program(monkeypatch, world.repo / ".git/hooks", "pre-commit", "#!/bin/sh\nstep hook\n")
    (world.bin / f"fatal-{step}").touch()
    assert world.run(10**9).returncode == -signal.SIGKILL
    wait_for(lambda: not is_alive(int((world.bin / "orphan").read_text())))
    world.complete()


@pytest.mark.slow
@pytest.mark.timeout(1200)  # The command is run again for each of its many changes to the disk.
@pytest.mark.parametrize("half", [0, 1])
@pytest.mark.parametrize("command", ["start", "land", "abandon", "revert"])
def test_killed_after_each_change_to_the_disk(tmp_path, monkeypatch, command, half):
    world = World(command, tmp_path, monkeypatch)
    world.reset()
    points = world.run(-1).stderr.splitlines()[-1].split()
    assert len(points) > 5
    for point in points[half::2]:
        print("killed at", point, "of", points[-1])
        world.reset()
        assert world.run(point).returncode == -signal.SIGKILL
        world.complete()


def cut_off_merge(world, monkeypatch, victims):
    """The first ``git merge`` dies with files cut short and the index locked."""
    script = f"""#!/bin/sh
if [ "$3" = merge ] && mkdir {world.bin}/once; then
  touch .git/index.lock; printf tw > app.txt; printf x > committed; : > untracked
  kill -9 {victims}
fi
exec {shutil.which("git")} "$@"
"""
    program(monkeypatch, world.bin, "git", script)
    return world.run(10**9)


def test_a_git_killed_while_it_writes_the_checkout_is_named_and_undone(tmp_path, monkeypatch):
    world = World("land", tmp_path, monkeypatch)
    assert "git merge failed: killed by signal 9" in cut_off_merge(world, monkeypatch, "$$").stderr
    assert git(world.repo, "status", "--porcelain") == "M notes"
    world.complete()


def test_the_next_landing_undoes_a_half_written_checkout_but_no_later_edit(tmp_path, monkeypatch):
    world = World("land", tmp_path, monkeypatch)
    assert cut_off_merge(world, monkeypatch, "$PPID $$").returncode == -signal.SIGKILL
    edit(world.repo, {"untracked": "mine"})
    assert "in the way (untracked)" in garnish("quest", "land", "q1").err
    assert (world.repo / "untracked").read_text() == "mine"
    edit(world.repo, {"untracked": None})
    world.complete()


def test_work_done_after_a_set_up_was_killed_is_not_lost(tmp_path, monkeypatch):
    world = World("start", tmp_path, monkeypatch)
    (world.bin / "fatal-setup").touch()
    world.run(10**9)
    edit(world.folder, {"plan": "My plan"})
    assert "plan: `git add`" in garnish("quest", "start", "q1").err
    assert garnish("quest", "abandon", "q1").code == 0
    assert (world.home / "workspaces/kept/quest-q1/plan").read_text() == "My plan"
