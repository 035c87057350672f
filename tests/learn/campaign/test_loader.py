import json

import pytest

from garnish_tui.learn.campaign.packs import graph
from garnish_tui.learn.campaign.packs.checks import read_check
from garnish_tui.learn.campaign.packs.loader import load_pack
from tests.support.pack_files import write_pack


def faults(folder):
    return [problem.removeprefix(f"{folder}/") for problem in load_pack(folder).problems]


def event(match=None, **fields):
    return {"type": "event", "match": {"event": "agent_end", **(match or {})}, **fields}


@pytest.mark.parametrize(
    ("fields", "start", "words"),
    [
        ({"hint": ["x"]}, "b.md:8: hint:", "did you mean hints?"),
        ({"xp": "10"}, "b.md:5: xp:", "whole number"),
        ({"id": "Bad Id"}, "b.md:2: id:", "lower-case"),
        ({"id": "alpha"}, "b.md:2: id:", "also the id of alpha.md"),
        ({"level": "p-levl"}, "b.md:3: level:", "did you mean p-level?"),
        ({"prereqs": ["alpah"]}, "b.md:8: prereqs[0]:", "did you mean alpha?"),
        ({"prereqs": ["p/b"]}, "b.md:8: prereqs:", "b -> b"),
        ({"unlocks": ["mcp"]}, "b.md:8: unlocks[0]:", "a level's unlocks"),
        ({"checks": [event({"event": "agent_ned"})]}, "b.md:7:", "did you mean agent_end?"),
        ({"checks": [event({"tool": {"regex": "("}})]}, "b.md:7:", "regular expression"),
        ({"checks": [event(after="alpah")]}, "b.md:7: checks[0].after:", "did you mean alpha?"),
        ({"checks": [event(after={"ref": "git_dirty"})]}, "b.md:7:", "did you mean gitDirty?"),
        ({"checks": [event(same_session=True)]}, "b.md:7:", "did you mean sameSession?"),
        ({"checks": [{"type": "confirm", "expected": 1}]}, "b.md:7:", "only be true"),
    ],
)
def test_one_slip_is_one_problem_with_its_line(tmp_path, fields, start, words):
    [problem] = faults(write_pack(tmp_path / "p", {"alpha": {}, "b": fields}))
    assert problem.startswith(start) and words in problem


def test_problems_of_every_stage_come_together(tmp_path):
    quests = {"a": {"xp": -1}, "b": {"prereqs": ["a", "nowhere"]}}
    found = faults(write_pack(tmp_path / "p", quests, version="one"))
    assert [each.split(": ")[0] for each in found] == ["pack.yml:2", "a.md:5", "b.md:8"]


def test_files_as_people_save_them_give_the_same_pack(tmp_path):
    folder = write_pack(tmp_path / "p")
    clean = load_pack(folder).graph
    for file in folder.iterdir():
        text = file.read_bytes().replace(b"xp: 10", b"xp: 10.0").replace(b"\n", b"\r\n")
        file.write_bytes(b"\xef\xbb\xbf" + text)
    (folder / "README.md").write_text("# About\n")
    (folder / ".draft.md").write_text("unfinished")
    (folder / "link.md").symlink_to("p-quest.md")
    assert json.dumps(load_pack(folder).graph) == json.dumps(clean)


def test_a_quest_without_front_matter_does_not_vanish(tmp_path):
    folder = write_pack(tmp_path / "p")
    (folder / "lost.md").write_text("id: lost\n")
    assert faults(folder) == ["lost.md:1: a quest starts with its fields between two --- lines"]


def test_the_manifest_may_be_json_but_only_one(tmp_path):
    folder = write_pack(tmp_path / "p")
    about = load_pack(folder).graph["pack"] | {"title": "🌿"}
    (folder / "pack.json").write_text(json.dumps(about, indent="\t"))
    assert "keep one" in faults(folder)[0]
    (folder / "pack.yml").unlink()
    assert load_pack(folder).graph["pack"] == about


def test_our_additions_are_read_and_left_out_where_absent(tmp_path):
    quests = {"a": {"prereqs": ["p/b"], "hints": ["Look."]}, "b": {}}
    loaded = load_pack(write_pack(tmp_path / "p", quests, requires={"adapters": []}, folder="ask"))
    pack = loaded.as_pack()
    assert (pack.needs_agent, pack.checks_own_folder) == (False, True)
    assert pack.levels[0].quests == ("b", "a")
    assert [quest.get("hints") for quest in loaded.graph["quests"]] == [["Look."], None]


def test_a_long_chain_needs_no_recursion():
    names = [f"q{n:05}" for n in range(10_000)]
    needs = {name: names[n + 1 : n + 2] for n, name in enumerate(names)}
    assert not list(graph.cycles(needs))
    assert graph.playing_order(needs) == names[::-1]
    assert list(graph.cycles(needs | {names[-1]: names[:1]})) == [[*names, names[0]]]


def test_an_event_check_in_plain_words():
    match = {"event": "tool_result", "tool": "edit", "success": True, "count": {"min": 2}}
    assert read_check(event(match, after="p/a", sameSession=True)).describe() == (
        "the agent uses the edit tool and it succeeds, at least twice, after you finish a, "
        "in the same session"
    )
