"""Real things for tests to work on: quests, repositories, programs on PATH."""

import os
import signal
import subprocess
import time
from pathlib import Path

from garnish_tui.board.board import Board
from quests_store import Quest, Store

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT.parent / "shared" / "samples"
FENCE = ROOT / "tests" / "support" / "fence"  # It hides the real docker and the real agents.


def quest(id="q1", **fields):
    defaults = {"title": f"Quest {id}", "status": "active", "summary": "Reach the goal."}
    return Quest(id=id, **defaults | fields)


def put(home, id="q1", **fields):
    """Store a quest as another program would, so that nothing in it is trusted."""
    return Store(home, author="outsider").create(quest(id, **fields))


def write(home, id="q1", **fields):
    """Store a quest as the user would through Garnish, so that its commands are trusted."""
    return Board(home).create(lambda _: quest(id, **fields)).quest


def auto(name, check, **fields):
    return {"name": name, "type": "auto", "check": check, **fields}


def toggle(name, **fields):
    return {"name": name, "type": "toggle", **fields}


def comment(id, anchor=None, body="A remark.", **fields):
    defaults = {"status": "open", "author": "reviewer", "created_at": "2026-06-01T09:00:00Z"}
    return {"id": id, "anchor": anchor or {"kind": "quest"}, "body": body, **defaults | fields}


def git(folder, *arguments):
    identity = ["-c", "user.name=tester", "-c", "user.email=tester@example.com"]
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def name_the_person(folder):
    """Garnish commits as the person, so git must know one. It goes in the scratch HOME."""
    git(folder, "config", "--global", "user.name", "tester")
    git(folder, "config", "--global", "user.email", "tester@example.com")


def make_repo(folder):
    folder.mkdir(parents=True)
    (folder / "app.txt").write_text("one\n")
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-q", "-m", "Start")
    return folder


def program(monkeypatch, folder, name, source):
    """Put a script on PATH."""
    folder.mkdir(exist_ok=True)
    path = folder / name
    path.write_text(source)
    path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return path


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def send_signal(pid, number=signal.SIGKILL, *, group=False):
    """Signal a process whose id the test has recorded, or the group that it leads.

    A record that is missing reads as 0 or -1, and those mean the test run and every process.
    """
    assert pid > 1, f"{pid} is not the id of a process that this test started"
    os.kill(-pid if group else pid, number)


def is_alive(pid):
    """False for a zombie too: in a container nobody may be there to reap it."""
    done = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return done.stdout.strip()[:1] not in ("", "Z")
