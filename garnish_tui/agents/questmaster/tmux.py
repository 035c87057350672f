"""Typing a message to the agent of a Questmaster session."""

import subprocess
from pathlib import Path

from garnish_tui.base.errors import Refusal, explain
from garnish_tui.base.text import one_line
from quests_store.files import write_atomically

TYPED_BYTES = 200
_SECONDS = 10


def primary_pane(session_id: str) -> str:
    # Without the "=", tmux would also match a session whose name only starts with the id.
    panes = _tmux("list-panes", "-s", "-t", f"={session_id}:", "-F", "#{pane_id} #{@party_role}")
    for line in panes.splitlines():
        pane, _, role = line.partition(" ")
        if role == "primary":
            return pane
    raise Refusal(f"the tmux session {session_id} has no primary pane: restart it in Questmaster")


def deliver(session_id: str, message: str, spill: Path) -> None:
    """Type a short, plain message. Save any other message to ``spill``, and type its path."""
    pane, content = primary_pane(session_id), message.encode(errors="replace")
    # tmux takes a final semicolon for the end of its own command.
    if len(content) > TYPED_BYTES or not message.isprintable() or message.endswith(";"):
        write_atomically(spill, content, durable=False)
        message = one_line(f"Read {spill.absolute()} and act on it.")
    _tmux("send-keys", "-t", pane, "-l", "--", message)
    _tmux("send-keys", "-t", pane, "Enter")


def _tmux(*arguments: str) -> str:
    try:
        done = subprocess.run(
            ["tmux", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except OSError as error:
        raise Refusal(f"cannot run tmux: {explain(error)}") from None
    except subprocess.TimeoutExpired:
        raise Refusal(f"tmux did not answer within {_SECONDS} s") from None
    if done.returncode:
        raise Refusal(f"cannot reach the agent through tmux: {one_line(done.stderr.strip())}")
    return done.stdout
