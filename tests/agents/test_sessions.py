import json

import pytest

from garnish_tui.agents.mailbox import Mailbox, Request
from garnish_tui.agents.sessions import Loop, change_session, read_session, session_file


@pytest.mark.parametrize("time", [1e300, -1e300, 10**400, float("nan"), "noon", True])
def test_a_time_that_is_no_date_counts_as_left_out(home, time):
    change_session(home, "s", lambda session: session)
    stored = {"id": "s", "seen": time, "loop": {"since": time, "iterations": 2}}
    session_file(home, "s").write_text(json.dumps(stored))
    session = read_session(home, "s")
    assert (session.seen, session.loop) == (0, Loop(iterations=2))


def test_the_first_answer_to_a_request_stands(home):
    mailbox = Mailbox(home, "s")
    mailbox.open_request(Request("r1", "rm -r build"))
    assert mailbox.answer("r1", "refuse") and mailbox.answer("r1", "always")
    assert mailbox.read().requests["r1"].answer == "refuse"
    assert not mailbox.read().open_requests
