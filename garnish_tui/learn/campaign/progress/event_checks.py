"""Evaluates an ``event`` check against the agent's logged events."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from garnish_tui.base.text import counted
from garnish_tui.gates.matchers import IntRules, StrRules, shown
from garnish_tui.gates.verdict import Verdict
from garnish_tui.learn.campaign.packs.checks import GIT_DIRTY
from garnish_tui.learn.campaign.packs.model import local_id
from garnish_tui.learn.campaign.progress.agent_events import QUEST_COMPLETED, LoggedEvent

_TEXTS = ("tool", "source", "server", "name", "path", "reason")

Test = Callable[[Any], bool]


class Anchor(NamedTuple):
    start: int  # The position of the first event that counts.
    session: str


def judge(
    check: Mapping[str, Any], events: Sequence[LoggedEvent], completed: Container[str]
) -> Verdict:
    """An anchor can recur, and one occurrence that satisfies the check is enough."""
    match, after = check["match"], check.get("after")
    same_session, name = check.get("sameSession", False), match["event"]
    anchors = list(_anchors(after, events, completed))
    if same_session:
        anchors = [anchor for anchor in anchors if anchor.session]
    else:
        anchors = [anchor._replace(session="") for anchor in anchors]
    if not anchors:
        return Verdict("fail", missing := _why_no_anchor(after, completed), found=missing)

    tests = dict(_tests(match))
    matches: dict[str, list[int]] = defaultdict(list)
    for position, event in enumerate(events):
        if event.name == name and all(test(event.facts.get(key)) for key, test in tests.items()):
            matches[event.session if same_session else ""].append(position)
    counts = [len(matches[a.session]) - bisect_left(matches[a.session], a.start) for a in anchors]
    enough = _number(match.get("count", {"min": 1}))
    passing = [count for count in counts if enough(count)]
    count = (passing or counts)[-1]

    found = counted(count, f"matching {name} event")
    found += " in the session" if same_session else ""
    found += f" since {_describe_anchor(after)}" if after else ""
    latest = next(
        (event for event in reversed(events[anchors[-1].start :]) if event.name == name), None
    )
    if tests and latest and not (passing or count):
        found += f"; the last had {shown({key: latest.facts.get(key) for key in tests})}"
    return Verdict("pass" if passing else "fail", found, found=found)


def _tests(match: Mapping[str, Any]) -> Iterator[tuple[str, Test]]:
    for key, wanted in match.items():
        if key in _TEXTS:
            yield key, _text(wanted)
        elif key == "exit_code":
            yield key, _number(wanted)
        elif key == "min_assistant_turns":
            yield "assistant_turns", _number({"min": wanted})
        elif key == "tasks":
            yield key, _sized(_number(wanted.get("length", {"min": 0})))
        elif key not in ("event", "count"):
            yield key, _flag(wanted)


def _text(matcher: Any) -> Test:
    rules = StrRules.model_validate(matcher if isinstance(matcher, dict) else {"equals": matcher})
    return lambda value: isinstance(value, str) and rules.holds(value)


def _number(matcher: Any) -> Test:
    rules = IntRules.model_validate(matcher if isinstance(matcher, dict) else {"equals": matcher})
    return lambda value: type(value) in (int, float) and rules.holds(value)


def _flag(wanted: bool) -> Test:
    return lambda value: value is wanted


def _sized(test: Test) -> Test:
    def holds(value: Any) -> bool:
        if isinstance(value, dict):
            return test(value.get("length"))
        return isinstance(value, list) and test(len(value))

    return holds


def _anchors(
    after: Any, events: Sequence[LoggedEvent], completed: Container[str]
) -> Iterator[Anchor]:
    if not after:
        yield Anchor(0, _session_at(events, len(events)))
    elif isinstance(after, str):
        if (quest_id := local_id(after)) in completed:
            yield from _completion(quest_id, events)
    else:
        ref, name = after["ref"], after.get("event")
        if ref == GIT_DIRTY:
            yield from _dirty_anchors(events, name)
        if name == QUEST_COMPLETED and ref in completed:
            yield from _completion(ref, events)
        for position, event in enumerate(events):
            label = event.facts.get("ref") or event.facts.get("id") or event.facts.get("name")
            if label == ref and name in (None, event.name):
                yield Anchor(position + 1, event.session)


def _completion(quest_id: str, events: Sequence[LoggedEvent]) -> Iterator[Anchor]:
    """A quest is completed only once, so each session begun since then inherits the anchor.

    Otherwise closing the agent would put a ``sameSession`` quest out of reach for good.
    """
    marks = (
        position + 1
        for position, event in enumerate(events)
        if event.name == QUEST_COMPLETED and event.facts.get("quest_id") == quest_id
    )
    # With no such event, the quest was completed before the log began.
    start = max(marks, default=0)
    yield Anchor(start, _session_at(events, start))
    for event in events[start:]:
        if event.name == "session_start":
            yield Anchor(start, event.session)


def _dirty_anchors(events: Sequence[LoggedEvent], name: str | None) -> Iterator[Anchor]:
    """An anchor for each time that a session sees the sandbox go from clean to dirty."""
    dirty: dict[str, bool] = {}
    for position, event in enumerate(events):
        if name in (None, event.name):
            if event.dirty and not dirty.get(event.session):
                # A tool result caused the change, so counting starts after it. Any other event only
                # observed the change, and counts itself.
                yield Anchor(position + (event.name == "tool_result"), event.session)
            dirty[event.session] = event.dirty


def _session_at(events: Sequence[LoggedEvent], end: int) -> str:
    return next((event.session for event in reversed(events[:end]) if event.session), "")


def _describe_anchor(after: Any) -> str:
    if isinstance(after, str):
        return f"{after} was completed"
    return "the sandbox changed" if after["ref"] == GIT_DIRTY else str(after["ref"])


def _why_no_anchor(after: Any, completed: Container[str]) -> str:
    if isinstance(after, str) and local_id(after) not in completed:
        return f"{after} is not completed yet"
    if not isinstance(after, dict):
        return "the agent has had no session yet"
    if after["ref"] == GIT_DIRTY:
        return "no session has seen uncommitted changes in the sandbox yet"
    return f"{after['ref']} has not happened yet"
