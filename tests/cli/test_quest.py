import json
import shutil
from pathlib import Path

import pytest
from rich.cells import cell_len

from quests_store import Store, dumps
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, comment, put, quest, toggle, write

HOSTILE = "[/api] \x1b]0;title\x07 \x9b2J \u202e list[int]"


def test_a_quest_from_draft_to_deletion(home, repo):
    made = succeeds("quest", "new", "--title", "Coupons")
    name = made["quest_id"]
    path = str(home / "quests" / f"{name}.html")
    assert made == {
        "quest_id": name,
        "path": path,
        "status": "wip",
        "title": "Coupons",
        "project": "shop",
    }
    approved = garnish("quest", "approve", name)
    assert approved.json == {"quest_id": name, "status": "active"}
    assert "still has placeholders (gate, objective, plan)" in approved.err
    assert succeeds("quest", "withdraw", name) == {"quest_id": name, "status": "wip"}
    gate = "define-real-auto-gates"
    assert succeeds("quest", "gate-toggle", name, gate) == {
        "quest_id": name,
        "gate": gate,
        "checked": True,
    }
    assert succeeds("quest", "done", name)["status"] == "done"
    assert garnish("quest", "open", name).out == f"{path}\n"
    assert succeeds("quest", "delete", name) == {"quest_id": name, "deleted": True}
    assert succeeds("quest", "ls") == {"quests": []}


def test_a_comment_from_posting_to_deletion(home):
    put(home, body=[{"type": "list", "id": "steps", "items": ["One"]}])
    line = ("add", "q1", "--anchor", "body:steps#item:0", "--body-file", "-")
    added = succeeds("quest", "comment", *line, stdin="\ufeffWhy?\r\nSay.\r\n")
    assert list(added) == ["quest_id", "comment_id", "anchor", "status", "comment"]
    assert added["anchor"] == {"kind": "block", "id": "steps", "item": 0}
    assert (added["comment"]["body"], added["comment"]["author"]) == ("Why?\nSay.", "tester")

    def do(verb, *more):
        return succeeds("quest", "comment", verb, "q1", added["comment_id"], *more)

    assert do("edit", "--body", "How?")["comment"]["body"] == "How?"
    assert do("resolve")["status"] == "resolved"
    assert succeeds("quest", "comment", "list", "q1", "--open")["comments"] == []
    assert "resolved_at" not in do("reopen")["comment"]
    assert do("delete")["deleted"] is True
    assert garnish("quest", "comment", "list", "q1", "--text").out == "No comments.\n"


def test_apply_replaces_content_but_not_status_or_id(home):
    put(home)
    Path("new.json").write_text(dumps(quest(title="Better", status="done")))
    succeeds("quest", "apply", "q1", "--file", "new.json")
    assert Store(home).load("q1") == quest(title="Better")
    assert "cannot change" in refused("quest", "apply", "q1", "--file=-", stdin=dumps(quest("q2")))


@pytest.mark.parametrize(
    ("line", "stdin", "cause"),
    [
        ("view nope", "", "no quest 'nope'"),
        ("view ../q1", "", "must not contain"),
        ("gate-toggle q1 tests", "", "auto gate"),
        ("gate-toggle q1 nope", "", "it has tests"),
        ("apply q1 --file nope.json", "", "nope.json"),
        ("apply q1 --file -", "{", "bad JSON"),
        ("apply q1 --file -", b"\xff\xfe{", "not UTF-8"),
        ("comment add q1 --anchor gate:nope --body x", "", "gate:tests"),
        ("comment add q1 --anchor quest --body-file -", " \n", "needs some text"),
        ("comment add q1 --anchor quest --body \udcff", "", "Error"),
        ("new --title \udcff", "", "Error"),
        ("comment resolve q1 nope", "", "no comment"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(home, line, stdin, cause):
    stored = put(home, gates=[auto("tests", "cmd:true")])
    assert cause in refused("quest", *line.split(), stdin=stdin)
    assert Store(home).list() == [stored]


@pytest.mark.parametrize(("answer", "left"), [("y\n", 0), ("n\n", 1), ("\n", 1)])
def test_delete_asks_on_a_terminal(home, answer, left):
    put(home)
    result = garnish("quest", "delete", "q1", stdin=answer, terminal=True)
    assert "Delete q1" in result.err + result.out
    assert len(Store(home).list()) == result.code == left


def test_edit_runs_an_editor_with_arguments(home, monkeypatch):
    put(home)
    monkeypatch.setenv("EDITOR", "sed -i.bak 's/Quest q1/Edited/'")
    assert garnish("quest", "edit", "q1", terminal=True).out == "Saved q1.\n"
    assert Store(home).load("q1").title == "Edited"


@pytest.mark.parametrize("form", ["--text", "--json"])
def test_ls_lists_what_it_can_and_warns_of_the_rest(home, form):
    put(home, "sound")
    (home / "quests" / "torn.html").write_text("<html>")
    (home / "quests" / "odd.json").write_text(dumps(quest("odd", summary="")))
    result = garnish("quest", "ls", form)
    assert result.code == 0 and "sound" in result.out and "odd" in result.out
    broken, invalid = result.err.splitlines()
    assert broken.startswith("Warning: torn.html cannot be read")
    assert invalid.startswith("Warning: odd is invalid")


def test_ls_groups_by_project_then_status_within_the_width(home):
    put(home, "a", title="日本語" * 20)
    put(home, "b", project="shop", status="done")
    put(home, "c", project="shop", gates=[toggle("x", checked=True), toggle("y")])
    lines = garnish("quest", "ls", "--text", "--width", 40).out.splitlines()
    assert lines[:4] == ["shop", "  ◆ Quest c", "    c · active · 1/2 gates", "  ● Quest b"]
    assert lines[6] == "Unsorted" and max(map(cell_len, lines)) == 40


def test_listing_nothing_says_how_to_start_and_writes_nothing(home):
    assert "garnish quest new" in garnish("quest", "ls", "--text").out
    assert not home.exists()


def test_validate_reports_every_problem(home):
    put(home)
    (home / "quests" / "odd.json").write_text(dumps(quest("odd", title="", gates=[auto("a", "")])))
    error = refused("quest", "validate", "odd")
    assert "title: is required" in error and "gates[0].check" in error


@pytest.mark.parametrize("form", ["--text", "--json"])
@pytest.mark.parametrize("line", ["ls", "view q1", "comment list q1", "check q1"])
def test_outside_text_cannot_steer_the_terminal(home, line, form):
    remark, gate = (
        comment("c", body=HOSTILE, author=HOSTILE),
        auto(HOSTILE, f"cmd:echo '{HOSTILE}'"),
    )
    write(home, title=HOSTILE, project=HOSTILE, comments=[remark], gates=[gate])
    line += " --cwd ." * line.startswith("check")
    out = garnish("quest", *line.split(), form, terminal=True).out
    assert "[/api]" in out and not set(out) & set("\x1b\x07\x9b\u202e")
    if form == "--json":
        assert json.dumps(HOSTILE) in json.dumps(json.loads(out))


def test_a_store_of_questmaster_reads_as_it_does_there(home, samples):
    theirs = samples / "questmaster"
    shutil.copytree(theirs / "home", home)
    expected = json.loads((theirs / "view-quest-1781000000.json").read_text())
    seen = succeeds("quest", "view", "quest-1781000000")
    assert seen["quest"] == expected["quest"]
    assert seen["runtime"].keys() >= expected["runtime"].keys() - {"loop"}
    for key in ("gates", "gates_at"):
        assert seen["runtime"][key] == expected["runtime"][key]
    listed = succeeds("quest", "ls")["quests"]
    assert len(listed) == 8
    for each in listed:
        assert succeeds("quest", "validate", each["id"])["valid"]
        assert each["id"] in garnish("quest", "view", each["id"], "--text").out
