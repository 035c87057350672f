"""Judging an ``event`` check against the deeds."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from garnish_tui.base.text import counted
from garnish_tui.campaign.packs.checks import GIT_DIRTY
from garnish_tui.campaign.packs.model import local_id
from garnish_tui.campaign.progress.agent_events import QUEST_COMPLETED, Deed
from garnish_tui.gates.matchers import IntRules, StrRules, shown
from garnish_tui.gates.verdict import Verdict

_TEXTS = ("tool", "source", "server", "name", "path", "reason")

Test = Callable[[Any], bool]


class Anchor(NamedTuple):
    start: int  # The position of the first deed that counts.
    session: str


def judge(check: Mapping[str, Any], deeds: Sequence[Deed], completed: Container[str]) -> Verdict:
    """An anchor can recur, and one occurrence that satisfies the check is enough."""
    match, after = check["match"], check.get("after")
    same_session, name = check.get("sameSession", False), match["event"]
    anchors = list(_anchors(after, deeds, completed))
    if same_session:
        anchors = [anchor for anchor in anchors if anchor.session]
    else:
        anchors = [anchor._replace(session="") for anchor in anchors]
    if not anchors:
        return Verdict("fail", missing := _awaited(after, completed), found=missing)

    tests = dict(_tests(match))
    matches: dict[str, list[int]] = defaultdict(list)
    for position, deed in enumerate(deeds):
        if deed.name == name and all(test(deed.facts.get(key)) for key, test in tests.items()):
            matches[deed.session if same_session else ""].append(position)
    counts = [len(matches[a.session]) - bisect_left(matches[a.session], a.start) for a in anchors]
    enough = _number(match.get("count", {"min": 1}))
    passing = [count for count in counts if enough(count)]
    count = (passing or counts)[-1]

    found = counted(count, f"matching {name} event")
    found += " in the session" if same_session else ""
    found += f" since {_occasion(after)}" if after else ""
    latest = next(
        (deed for deed in reversed(deeds[anchors[-1].start :]) if deed.name == name), None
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


def _anchors(after: Any, deeds: Sequence[Deed], completed: Container[str]) -> Iterator[Anchor]:
    if not after:
        yield Anchor(0, _session_at(deeds, len(deeds)))
    elif isinstance(after, str):
        if (quest_id := local_id(after)) in completed:
            yield from _completion(quest_id, deeds)
    else:
        ref, name = after["ref"], after.get("event")
        if ref == GIT_DIRTY:
            yield from _dirtyings(deeds, name)
        if name == QUEST_COMPLETED and ref in completed:
            yield from _completion(ref, deeds)
        for position, deed in enumerate(deeds):
            label = deed.facts.get("ref") or deed.facts.get("id") or deed.facts.get("name")
            if label == ref and name in (None, deed.name):
                yield Anchor(position + 1, deed.session)


def _completion(quest_id: str, deeds: Sequence[Deed]) -> Iterator[Anchor]:
    """A quest is completed only once, so each session begun since then inherits the anchor.

    Otherwise closing the agent would put a ``sameSession`` quest out of reach for good.
    """
    marks = (
        position + 1
        for position, deed in enumerate(deeds)
        if deed.name == QUEST_COMPLETED and deed.facts.get("quest_id") == quest_id
    )
    start = max(marks, default=0)  # Without a mark, it was completed before the record began.
    yield Anchor(start, _session_at(deeds, start))
    for deed in deeds[start:]:
        if deed.name == "session_start":
            yield Anchor(start, deed.session)


def _dirtyings(deeds: Sequence[Deed], name: str | None) -> Iterator[Anchor]:
    """Each time that a session finds the sandbox dirty, having not found it so just before."""
    dirty: dict[str, bool] = {}
    for position, deed in enumerate(deeds):
        if name in (None, deed.name):
            if deed.dirty and not dirty.get(deed.session):
                # A tool's result is the cause of the change. Any other deed came upon it.
                yield Anchor(position + (deed.name == "tool_result"), deed.session)
            dirty[deed.session] = deed.dirty


def _session_at(deeds: Sequence[Deed], end: int) -> str:
    return next((deed.session for deed in reversed(deeds[:end]) if deed.session), "")


def _occasion(after: Any) -> str:
    if isinstance(after, str):
        return f"{after} was completed"
    return "the sandbox changed" if after["ref"] == GIT_DIRTY else str(after["ref"])


def _awaited(after: Any, completed: Container[str]) -> str:
    if isinstance(after, str) and local_id(after) not in completed:
        return f"{after} is not completed yet"
    if not isinstance(after, dict):
        return "the agent has had no session yet"
    if after["ref"] == GIT_DIRTY:
        return "no session has seen uncommitted changes in the sandbox yet"
    return f"{after['ref']} has not happened yet"
