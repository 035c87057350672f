"""``garnish hook``.

It avoids click, which is slow to import and exits with 2 on bad usage. That exit code would block
the agent.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Event

from garnish_tui.agents.adapter import NAMES, Reply, adapter_for
from garnish_tui.agents.caller import OWN_QUEST_VARIABLE, SESSION_VARIABLE
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.home import find_home
from garnish_tui.base.records import parse_record
from garnish_tui.loop.hooks import respond

USAGE = f"garnish hook {'|'.join(NAMES)} [--home FOLDER]"
HELP = f"""Usage: {USAGE}

  Answer one hook event of an agent, given as JSON on stdin. `garnish connect`
  sets this up. It always exits with 0, so that a fault never stops the agent.
"""


def run(words: list[str], home: str | None) -> int:
    learner = words[1:] == ["--learner"]  # Only `garnish learn` sets a hook up like that.
    try:
        if "--help" in words or "-h" in words:
            sys.stdout.write(HELP)
        elif len(words) != 1 + learner or words[0] not in NAMES or home == "":
            raise Refusal(f"the usage is `{USAGE}`")
        else:
            _handle_event(words[0], find_home(home), learner)
        sys.stdout.flush()
    except BrokenPipeError:  # Python would flush again at exit, and fail with 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as fault:
        _report(fault)
    return 0


def _handle_event(agent: str, home: Path, learner: bool) -> None:
    adapter, payload = adapter_for(agent), _read_payload()
    if (event := adapter.parse_event(payload)) is None:
        return
    event = event._replace(agent=agent, driven=os.environ.get("GARNISH_LOOP") == "1")
    if OWN_QUEST_VARIABLE in os.environ:  # An event from the sandbox cannot choose these.
        event = event._replace(session=os.environ[SESSION_VARIABLE], cwd=str(Path.cwd()))
    try:
        with _cancelled_by_signals() as cancel:
            pass_on = partial(
                respond,
                home,
                accepts_context=adapter.accepts_context(payload),
                room=adapter.LONGEST_TEXT,
                cancel=cancel,
            )
            if learner:
                from garnish_tui.learn.course.hooks import respond_to_learner

                reply = respond_to_learner(home, event, pass_on)
            else:
                reply = pass_on(event)
    except Exception as fault:
        reason = _report(fault)
        # Tell the person only at a stop or a command, where silence would look like a pass.
        unchecked = event.name in ("agent_end", "command")
        reply = Reply(notice=f"Garnish checked nothing: {reason}" if unchecked else "")
    if output := adapter.format_reply(payload, reply):
        print(json.dumps(output))


def _read_payload() -> dict[str, object]:
    payload = None if sys.stdin.isatty() else parse_record(sys.stdin.buffer.read())
    if payload is None:
        raise Refusal("a hook needs the agent's event on stdin, as one JSON object")
    return payload


@contextmanager
def _cancelled_by_signals() -> Iterator[Event]:
    """An agent kills its hook when it is interrupted, and a running gate must then stop too."""
    cancel = Event()
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    earlier = {number: signal.signal(number, lambda *_: cancel.set()) for number in stops}
    try:
        yield cancel
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _report(fault: Exception) -> str:
    from garnish_tui.base.text import one_line

    reason = one_line(explain(fault) if isinstance(fault, EXPECTED) else repr(fault))
    with suppress(OSError, AttributeError):  # Closed by the caller.
        sys.stderr.write(f"Error: {reason}\n")
    return reason
