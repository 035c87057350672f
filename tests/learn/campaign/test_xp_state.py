from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from garnish_tui.learn.campaign.packs.model import Level, Library, Pack, PackQuest
from garnish_tui.learn.campaign.progress import awards, log
from garnish_tui.learn.campaign.progress.xp_state import Badge, replay

QUESTS = {
    "a": PackQuest("a", "p", "one", "A", "", 10, True, ()),
    "b": PackQuest("b", "p", "one", "B", "", 20, False, (), unlocks=["mcp"]),
    "c": PackQuest("c", "p", "two", "C", "", 40, True, ()),
}
LEVELS = [
    Level("one", "p", "One", "", 0, ["a", "b"], ["tool:file"]),
    Level("two", "p", "Two", "", 1, ["c"], ["context"]),
]
LIBRARY = Library([Pack("p", "P", "", "1.0.0", LEVELS, [*QUESTS.values()], Path())])
CHEAT = {"type": "unlock", "target": {"type": "level", "id": "two"}, "reason": "cheat"}


def done(name):
    return awards.completion(QUESTS[name])


def hinted(name):
    return {"type": "hint_opened", "quest_id": name, "level_id": QUESTS[name].level}


junk = st.sampled_from([None, True, 1.5, "", [], {}, ["a"]])
broken = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["quest_completed", "unlock", "xp_award", "badge_award", "new"])
        | junk
    },
    optional=dict.fromkeys(["quest_id", "target", "amount", "badge", "xp"], junk),
)
sound = st.sampled_from([*map(done, QUESTS), *map(hinted, QUESTS), CHEAT])
logs = st.lists(sound | broken, max_size=12)
quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)


@quick
@given(logs, logs)
def test_progress_only_grows(first, more):
    before, after = replay(first, LIBRARY), replay(first + more, LIBRARY)
    assert before.xp <= after.xp == sum(QUESTS[name].xp for name in after.completed)
    for part in ("completed", "completed_levels", "features", "levels", "badges"):
        assert set(getattr(before, part)) <= set(getattr(after, part))


@quick
@given(logs)
def test_nothing_is_owed_or_earned_twice(events):
    events = events + awards.pending_awards(replay(events, LIBRARY), LIBRARY)
    once, twice = replay(events, LIBRARY), replay(events * 2, LIBRARY)
    assert awards.pending_awards(once, LIBRARY) == []
    assert twice.to_json(LIBRARY) == once.to_json(LIBRARY)


def test_a_quests_unlocks_wait_for_its_level():
    assert awards.pending_awards(replay([done("b")], LIBRARY), LIBRARY) == []
    pending_awards = awards.pending_awards(replay([done("b"), done("a")], LIBRARY), LIBRARY)
    assert [e["target"]["id"] for e in pending_awards if "target" in e] == [
        "mcp",
        "tool:file",
        "two",
    ]


def test_badges():
    def badges(*events):
        return set(replay(events, LIBRARY).badges)

    clean = Badge("no_hint_clear", "one")
    assert badges(hinted("b"), done("a"), hinted("a")) == {clean}
    assert badges(hinted("a"), done("a"), done("b")) == {Badge("completionist", "one")}
    assert Badge("speedrunner") in badges(CHEAT, done("a"), done("c"))
    assert Badge("speedrunner") not in badges(CHEAT, done("a")) | badges(done("a"), done("c"))
    assert Badge("completionist") in badges(*map(done, QUESTS)) - badges(done("a"), done("c"))


def test_a_log_in_the_originals_format_replays(tmp_path):
    (path := tmp_path / "events.jsonl").write_text(
        '\ufeff{"type":"quest_completed","at":"2026-07-01T10:00:00+02:00","session_id":"s",'
        '"quest_id":"a","level_id":"one","required":true,"xp":99}\r\n\r\n'
        '{"type":"xp_award","amount":10,"quest_id":"a","total":10}\n'
        '{"type":"xp_award","amount":3}\n'
        '{"type":"quest_completed","quest_id":"gone","level_id":"old","required":true,"xp":5}\n'
        '{"type":"unlock","target":{"type":"feature","id":"skills"},"reason":"system"}'
    )
    state = replay(log.read_log(path), LIBRARY).to_json(LIBRARY)
    assert (state["xpTotal"], state["currentLevel"]) == (18, "two")
    assert state["unlockSet"] == {"features": ["skills"], "levels": ["one"]}
    assert state["levelCompletions"] == [
        {"levelId": "one", "at": "2026-07-01T10:00:00+02:00", "sourceQuestId": "a"}
    ]


def test_a_torn_line_costs_only_itself(tmp_path):
    path = tmp_path / "events.jsonl"
    for cut in range(1, 11):
        path.write_bytes(b'{"n":1}\n' + '{"n":"日"}'.encode()[:cut])
        assert log.read_log(path) == [{"n": 1}]
        log.append(path, [{"n": 2}], durable=False)
        assert log.read_log(path) == [{"n": 1}, {"n": 2}]
