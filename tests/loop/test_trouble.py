"""Reading an agent's failure and its cost. The wordings are those of the real agents."""

import json
from datetime import UTC, datetime

import pytest

from garnish_tui.agents.roster import same_trouble
from garnish_tui.agents.sessions import Loop, Wait
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.loop.decide import overdue
from garnish_tui.loop.headless_stream import Stream
from garnish_tui.loop.trouble import Trouble, diagnose, next_wait

NOW = datetime(2026, 12, 30, 13, 0, tzinfo=UTC)
EPOCH = int(NOW.timestamp())
HOUR = 3600
BILLING = "You exceeded your current quota, please check your plan and billing details."

# Each with the seconds until its reset, or None if it names none that can be believed.
LIMITS = {
    "Rate limit exceeded. Try again later.": None,
    "exceeded retry limit, last status: 429 Too Many Requests, request id: 9c84-SJC": None,
    'API Error: 529 {"type":"error","error":{"type":"overloaded_error"}}': None,
    "503 The model is overloaded.": None,
    "Selected model is at capacity. Please try a different model.": None,
    "Internal error ({'codexErrorInfo': 'usageLimitExceeded'})": None,
    "quota_exhausted": None,
    "Internal error: Overloaded ({'service': 'session', 'errorName': 'APIError'})": None,
    "Internal error: This request would exceed your account's rate limit.": None,
    '429: {"message":"Slow down."}': None,
    "rate limit, retry after 30s": 30,
    "HTTP 429\nRetry-After: 120": 120,
    "Rate limit reached for o4-mini. Please try again in 7m12s. Visit /account/billing.": 432,
    "Rate limit reached. Please try again in 500ms.": 0.5,
    "You've hit your usage limit. Try again in 2 days 3 hours 5 minutes.": 51 * HOUR + 300,
    "You've hit your usage limit. Purchase more credits or try again at 3:05 PM.": 2 * HOUR + 300,
    "You've hit your usage limit. Try again at Jan 2nd, 2027 1:00 PM.": 72 * HOUR,
    "You have exhausted your capacity on this model. Your quota will reset after 1h2m3s.": 3723,
    f"{BILLING} See https://ai.google.dev/\n* Quota exceeded for metric\nPlease retry in 9s.": 9,
    f"Claude AI usage limit reached|{EPOCH + 90}": 90,
    f'Error: {{"type":"usage_limit_reached","resets_at":{EPOCH + 77}}}': 77,
    "5-hour limit reached ∙ resets 2am": 13 * HOUR,
    "You’ve hit your limit · resets 1:30am (Asia/Dhaka)": 6.5 * HOUR,
    "You're out of extra usage · resets 5pm (America/Los_Angeles)": 12 * HOUR,
    "Weekly limit reached · resets Dec 31 at 12am": 11 * HOUR,
    "Usage limit reached, resets at 15:00": 2 * HOUR,
    "Quota exceeded until 2026-12-30T15:00:00+01:00.": HOUR,
    "Rate limit exceeded. Retry after 2026-12-30 13:10:00 UTC": 600,
    "You've hit your limit · resets 12:59pm": None,
    "You've hit your limit · resets 3pm (No/Where)": None,
    "You've hit your limit · resets 77:99": None,
    "Rate limit exceeded, retry in 999999999 days": None,
    "Working.\nError: 429 slow down\n    at f (a.js:1)\n    at g (a.js:2) {\n  a: 1\n}\nBye": None,
}
FULL = [
    "Prompt is too long",
    "400 This model's maximum context length is 8192 tokens.",
    "Codex ran out of room in the model's context window. Start a new thread.",
    "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).",
    "429 Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 50000.",
]
OTHERS = [
    "",
    "Credit balance is too low",
    f"429 {BILLING}",
    'Error: 429 {"code": "insufficient_quota"}',
    "Rate limit exceeded, retrying\nInvalid API key · Please run /login",
    "I added the rate limit and the quota, and overloaded the operator.",
    "Wrote 429 lines to limits.py",
    "FAILED test_api.py::test_rate_limit_exceeded\nassert 'Too Many Requests' == 'OK'\n1 failed",
    "The server now answers 429 Too Many Requests.\nTypeError: x is undefined",
    "Error: 429 Too Many Requests\nReading a.py\nEditing a.py\nKilled",
]


def test_a_limit_is_known_with_its_reset():
    troubles = {said: diagnose(said, NOW) for said in LIMITS}
    found = {said: (t.kind, t.reset - EPOCH if t.reset else None) for said, t in troubles.items()}
    assert found == {said: ("limit", seconds) for said, seconds in LIMITS.items()}


def test_what_no_wait_cures_is_no_limit():
    kinds = {said: diagnose(said, NOW).kind for said in FULL + OTHERS}
    assert kinds == dict.fromkeys(FULL, "full") | dict.fromkeys(OTHERS, "other")


def test_the_words_are_those_of_the_last_error():
    said = "Reading.\n\x1b[31mError: no such model\x1b[0m\n\nSee --help.\n"
    assert diagnose(said, NOW).words == "Error: no such model See --help."
    assert len(diagnose("x" * 100_000, NOW).words) == 501


def test_waits_double_unless_a_reset_is_named():
    def until(count, reset=0):
        return next_wait(Trouble("limit", reset=reset), [Wait()] * count, 100).until

    assert [until(count) - 100 for count in (0, 1, 2, 6, 7, 99)] == [10, 20, 40, 640, 900, 900]
    assert [until(30, reset=9000), until(0, reset=100), until(30, reset=100)] == [
        9000,
        100.25,
        1000,
    ]


def test_a_try_that_is_refused_again_is_part_of_the_wait():
    starts = [next_wait(Trouble("limit"), [Wait(0, 50)], now).since for now in (125, 1000)]
    assert starts == [50, 700] and next_wait(Trouble("limit"), [], 125).since == 125


def test_a_wait_does_not_count_towards_the_time_limit():
    loop = Loop(since=1000, waits=(Wait(10, 900), Wait(1010, 5000)))
    limits = LoopLimits(max_time=60)
    assert [bool(overdue(loop, limits, now)) for now in (4000, 5049, 5050)] == [False, False, True]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("401 at 03:10:11 in /w/one (req_01Ab)", "401 at 04:00:59 in /w/two (req_9z)", True),
        ("no login, id 123e4567-e89b-abcd", "no login, id 00000000-beef-1111", True),
        ("pi failed (exit 1): 401", "pi failed (exit 1): 404", False),
        ("pi failed: no login", "pi failed: no model", False),
        ("", "", False),
    ],
)
def test_two_troubles_are_compared_without_their_particulars(one, other, is_same):
    assert same_trouble(one, other) is is_same


def streamed(*events):
    stream = Stream()
    text = "".join(f"{e if isinstance(e, str) else json.dumps(e)}\n" for e in events)
    for start in range(0, len(text), 7):
        stream.feed(text[start : start + 7])
    return stream


@pytest.mark.parametrize("absurd", [float("nan"), 10**400, -1], ids=["nan", "huge", "negative"])
def test_an_absurd_cost_does_not_spoil_the_others(absurd):
    steps = ({"type": "step_finish", "part": {"cost": cost}} for cost in (0.25, absurd, 0.5))
    assert streamed(*steps).dollars == 0.75


def test_a_stream_gives_the_cost_that_it_reports():
    step = {"type": "step_finish", "part": {"cost": 0.25}}
    message = {"message": {"usage": {"cost": {"total": 0.5}}}}
    assert streamed(step, "text", step).dollars == 0.5
    assert (
        streamed({"type": "message_end", **message}, {"type": "turn_end", **message}).dollars == 0.5
    )
    assert streamed({"type": "result", "total_cost_usd": 2}).dollars == 2
    assert (
        streamed("cost: 3", {"cost": 3}, {"type": "result", "total_cost_usd": "3"}).dollars is None
    )


def test_a_stream_is_limited_only_by_its_own_error():
    def event(status):
        limit = {"status": status, "resetsAt": EPOCH + 60, "overageStatus": "rejected"}
        return {"type": "rate_limit_event", "rate_limit_info": limit}

    def meaning(*events):
        return diagnose(streamed(*events).last_words, NOW)[::2]

    result = {"type": "result", "subtype": "success", "is_error": True, "result": "No."}
    work = {"type": "user", "content": "Error: 429 Too Many Requests"}
    data = {"message": "No.", "statusCode": 429, "responseHeaders": {"retry-after": "30"}}
    error = {"type": "error", "error": {"data": data}}
    assert meaning(event("rejected"), result) == ("limit", EPOCH + 60)
    assert meaning(event("allowed"), work, result) == meaning(work, "Killed") == ("other", 0)
    assert meaning(error) == ("limit", EPOCH + 30)
    assert streamed(error).last_words == "No. (status 429, retry-after: 30)"
    assert meaning(error, {"type": "step_finish"}, "Killed") == ("other", 0)
    assert streamed(result).has_failed and not streamed(error).has_failed


def test_a_cost_that_cannot_be_added_changes_nothing():
    loop = Loop().charged(0.1, "USD").charged(0.2, "USD")
    assert (loop.cost, loop.currency) == (0.3, "USD")
    assert (
        loop.charged(1, "EUR")
        == loop.charged(float("nan"), "USD")
        == loop.charged(-1, "USD")
        == loop
    )
