import json

import pytest
from mcp import Client

from garnish_tui.mcp.server import QuestServer
from quests_store import Store
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import comment, put, quest


@pytest.fixture(autouse=True)
def stocked(home):
    put(home, "quest-1042", comments=[comment("comment-77"), comment("comment-87")])
    put(home, "quest-1142")


def found(*command):
    return succeeds("quest", *command)["quest_id"]


def depend(name, *others):
    text = json.dumps(quest(name, depends_on=others).to_dict())
    return garnish("quest", "apply", name, "--file", "-", stdin=text)


def stored_dependencies(home, name):
    return Store(home).load(name).to_dict()["depends_on"]


@pytest.mark.parametrize("command", ["withdraw", "history", "delete"])
def test_a_unique_ending_stands_for_the_id(command):
    assert found(command, "042") == "quest-1042"


def test_the_ending_is_looked_up_in_a_home_that_is_named_after_it(tmp_path):
    put(tmp_path / "other", "other-042")
    assert found("brief", "042", "--json", "--home", tmp_path / "other") == "other-042"


def test_an_ambiguous_ending_names_the_candidates():
    assert "quest-1042, quest-1142" in refused("quest", "delete", "42")
    assert "quest-1042, quest-1142" in refused("quest", "loop", "42", "--", "true")
    assert "there is no quest '104'" in refused("quest", "view", "104")


def test_an_exact_id_wins_even_once_it_is_deleted(home):
    put(home, "042")
    assert found("delete", "042") == "042"
    assert "there is no quest '042'" in refused("quest", "delete", "042")


def test_a_deleted_quest_is_restored_by_its_ending():
    found("delete", "142")
    assert found("restore", "142") == "quest-1142"


def test_the_id_inside_a_renamed_file_counts(home):
    (home / "quests" / "quest-1142.html").rename(home / "quests" / "mine-142.html")
    assert found("withdraw", "1142") == found("withdraw", "142") == "quest-1142"


def test_a_comment_is_named_by_its_ending():
    assert succeeds("quest", "comment", "resolve", "042", "87")["comment_id"] == "comment-87"
    assert "comment-77, comment-87" in refused("quest", "comment", "delete", "042", "7")


def test_a_new_dependency_is_stored_whole(home):
    assert depend("quest-1142", "042", "quest-1042").err == ""
    assert stored_dependencies(home, "quest-1142") == ["quest-1042"]
    assert "cycle" in depend("quest-1042", "142").err


def test_an_unknown_dependency_warns_and_never_comes_to_mean_another_quest(home):
    result = depend("quest-1142", "999")
    assert result.code == 0 and "there is no quest '999'" in result.err
    put(home, "quest-1999", status="done")
    assert "there is no quest '999'" in depend("quest-1142", "999", "042").err
    assert stored_dependencies(home, "quest-1142") == ["999", "quest-1042"]
    assert "quest-1142" in garnish("quest", "ls", "--compact", "--filter", "is:blocked").out


def test_a_drafted_plan_warns_of_an_unknown_dependency(home):
    plan = "---\ndepends_on: ['042', nope]\n---\n# Title\n\nThe goal.\n"
    result = garnish("quest", "new", "--from", "-", stdin=plan)
    assert "there is no quest 'nope'" in result.err
    assert stored_dependencies(home, result.json["quest_id"]) == ["quest-1042", "nope"]


async def test_mcp_tools_take_endings_and_warn(home):
    found("withdraw", "142")  # An agent sets dependencies only in a draft.
    async with Client(QuestServer(home).protocol) as client:
        resolved = await client.call_tool(
            "resolve_comment", {"quest_id": "042", "comment_id": "77"}
        )
        saved = await client.call_tool(
            "revise_quest", {"quest_id": "142", "depends_on": ["042", "nope"]}
        )
        unclear = await client.call_tool("view_quest", {"quest_id": "42"})
    assert resolved.structured_content["comment_id"] == "comment-77"
    assert not saved.is_error, saved.content
    assert "'nope'" in saved.structured_content["warnings"][0]
    assert stored_dependencies(home, "quest-1142") == ["quest-1042", "nope"]
    assert unclear.is_error and "quest-1042, quest-1142" in unclear.content[0].text
