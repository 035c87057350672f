"""A learner who has run ``garnish init``, with the real Pi and a scripted model."""

import json
import queue
import subprocess
import threading
from contextlib import contextmanager

from garnish_tui.learn.agents import pinned_pi
from tests.support.cli import GARNISH, garnish
from tests.support.pi import PI, real_pi

SECONDS = 60


class Learner:
    def __init__(self, home, model):
        self.home, self.model = home, model
        self.sandbox, self.agent_dir = home / "sandbox", home / "agent"

    def command(self, *arguments):
        return [*GARNISH, "learn", "--", "--model", "mock/m", *map(str, arguments)]

    def run(self, *arguments, code=0):
        """One headless run, such as ``run("-p", "Hello")``. It must use up the model's script."""
        done = subprocess.run(
            self.command(*arguments),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=SECONDS,
        )
        assert (done.returncode, list(self.model.script)) == (code, []), (done, self.model.heard)
        return done

    @contextmanager
    def chat(self, *arguments):
        """A session with someone at the keyboard, over Pi's RPC mode."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(self.command("--mode", "rpc", *arguments), **pipes) as process:
            try:
                yield Chat(process)
                process.stdin.close()
                assert process.wait(SECONDS) == 0
            finally:
                process.terminate()


class Chat:
    def __init__(self, process):
        self.seen = []  # Every record that Pi has sent.
        self.agrees = True  # The answer to each confirm.
        self._process, self._records = process, queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def say(self, message, *, agrees=True):
        """A prompt or a slash command, until Pi has dealt with it."""
        self.agrees = agrees
        reply = self.send("prompt", message=message)
        if reply.get("data", {}).get("disposition") != "handled":
            self.until(lambda record: record["type"] == "agent_settled")

    def send(self, kind, **fields):
        """An RPC command, and its response."""
        self._write(type=kind, **fields)
        reply = self.until(lambda record: record["type"] == "response")
        assert reply["success"], reply
        return reply

    def until(self, wanted):
        while True:
            self.seen.append(record := self._records.get(timeout=SECONDS))
            assert record, "Pi has left"
            if record.get("method") == "confirm":
                self._write(type="extension_ui_response", id=record["id"], confirmed=self.agrees)
            if wanted(record):
                return record

    def shown(self, method):
        """Pi's requests to its interface: notify, confirm or setWidget."""
        return [record for record in self.seen if record.get("method") == method]

    def _write(self, **record):
        print(json.dumps(record), file=self._process.stdin, flush=True)

    def _listen(self):
        for line in self._process.stdout:
            self._records.put(json.loads(line))
        self._records.put(None)


def lend_pi(home):
    """Put the Pi of ``make pi`` where ``init`` would install it, so that npm need not run."""
    pinned_pi.prefix(home).parent.mkdir(parents=True, exist_ok=True)
    pinned_pi.prefix(home).symlink_to(PI.parents[2])


@contextmanager
def new_learner(home, monkeypatch, answers=""):
    """For a fixture, given the ``home`` fixture. It skips the test where Pi cannot run."""
    home.mkdir(exist_ok=True)
    with real_pi(home / "agent", monkeypatch) as pi:
        monkeypatch.delenv("PI_CODING_AGENT_DIR")
        lend_pi(home)
        result = garnish("init", "--no-launch", stdin=answers)
        assert result.code == 0, result
        yield Learner(home, pi.model)


def add_short_course(home):
    """Three levels that shadow the shipped course, so that its wording is free to change."""
    folder = home / "packs" / "agent-course"
    folder.mkdir(parents=True)
    unlocks = {"talk": ["tool:file", "tool:shell"], "work": ["context"], "reach": ["mcp"]}
    levels = [
        {"id": name, "title": name.title(), "order": order, "unlocks": features}
        for order, (name, features) in enumerate(unlocks.items())
    ]
    pack = {"id": "agent-course", "title": "Short", "version": "1.0.0", "levels": levels}
    (folder / "pack.json").write_text(json.dumps(pack))
    for name, level, check in [
        ("arrive", "talk", {"type": "event", "match": {"event": "session_start"}}),
        ("vouch", "talk", {"type": "confirm", "prompt": "I have looked around"}),
        ("write", "work", {"type": "file_exists", "path": "note.txt"}),
        ("call", "reach", {"type": "event", "match": {"event": "tool_result", "source": "mcp"}}),
    ]:
        quest = {"id": name, "level": level, "title": name.title(), "xp": 10, "required": True}
        quest |= {"checks": [check], "hints": ["Just try."]}
        (folder / f"{name}.md").write_text(f"---\n{json.dumps(quest)}\n---\nGo and {name}.\n")
