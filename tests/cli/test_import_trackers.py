"""``garnish import beads``, ``taskmaster`` and ``github``."""

import json
import subprocess

import pytest

from quests_store import Store
from quests_store.triage import dependencies_of, labels_of, priority_of
from tests.support.cli import garnish, refused, spawn, succeeds

PATHS = {
    "beads": ".beads/issues.jsonl",
    "taskmaster": ".taskmaster/tasks/tasks.json",
    "github": "issues.json",
}


@pytest.fixture
def write(tmp_path):
    def write(tracker, content):
        path = tmp_path / "shop" / PATHS[tracker]
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = content if tracker == "beads" else [content]
        path.write_text("\n".join(map(json.dumps, lines)))
        return path

    return write


def bead(name, *edges, **keys):
    edges = [{"depends_on_id": f"bd-{other}", "type": kind} for kind, other in edges]
    made = {"issue_type": "task", "created_at": "2026-01-02T03:04:05.123456789Z"}
    return {"id": f"bd-{name}", "title": f"Do {name}", "dependencies": edges} | made | keys


def task(number, **keys):
    return {"id": number, "title": f"Do {number}", "description": f"About {number}."} | keys


def issue(number, repository="acme/shop", **keys):
    url = f"https://example.com/{repository}/issues/{number}"
    return {"number": number, "title": f"Do {number}", "state": "OPEN", "url": url} | keys


def added(tracker, path, *options):
    return [each["quest_id"] for each in succeeds("import", tracker, path, *options)["added"]]


def triage(home):
    return {q.id: (q.status, priority_of(q), list(dependencies_of(q))) for q in Store(home).list()}


SMALL = {
    "beads": [bead("a", acceptance_criteria="Passes `cmd:make`")],
    "taskmaster": {"tasks": [task(1, details="## Acceptance criteria\n- [ ] Passes `cmd:make`")]},
    "github": [issue(1, body="- [ ] Passes `cmd:make`")],
}


@pytest.mark.parametrize("tracker", SMALL)
def test_each_task_is_imported_once_and_brings_no_command(home, write, tracker, tmp_path):
    path = write(tracker, SMALL[tracker])
    planned = added(tracker, path, "--dry-run")
    assert not home.exists()
    assert added(tracker, path) == planned
    [quest] = Store(home).list()
    assert [(g.name, g.type, g.check) for g in quest.gates] == [("Passes `cmd:make`", "toggle", "")]
    (copy := tmp_path / "copy.txt").write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    again = {"dry_run": False, "added": [], "skipped": planned, "unreadable": []}
    assert succeeds("import", tracker, copy) == again


@pytest.mark.parametrize("tracker", SMALL)
def test_the_wrong_command_names_the_right_one(write, tracker):
    path = write(tracker, SMALL[tracker])
    other = "github" if tracker == "beads" else "beads"
    assert f"garnish import {tracker} " in refused("quest", "new", "--from", path)
    assert f"garnish import {tracker} " in refused("import", other, path)


@pytest.mark.parametrize("tracker", SMALL)
@pytest.mark.parametrize("text", ["", "12\tOPEN\tTitle", '[{"id":', "[" * 9999, '["\\ud800"]'])
def test_a_broken_file_is_refused(write, tracker, text):
    (path := write(tracker, [])).write_text(text)
    assert path.name in refused("import", tracker, path)


def test_beads(home, write):
    edges = [("blocks", "a"), ("blocks", "gone"), ("parent-child", "c")]
    beads = [
        bead("a", status="open"),
        bead("b", *edges, priority=2, labels=["api"], comments=[{"author": "x", "text": "Why?"}]),
        bead("c", status="deferred", priority=4),
        bead("gone", status="tombstone"),
        bead("a", status="closed", priority=0),
    ]
    warnings = garnish("import", "beads", write("beads", beads).parent.parent).err
    assert warnings == "Warning: bd-b only links to bd-gone: it was archived or deleted\n"
    assert triage(home) == {
        "bd-a": ("done", "high", []),
        "bd-b": ("active", "medium", ["bd-a"]),
        "bd-c": ("wip", "low", []),
    }
    quest = Store(home).load("bd-b")
    assert [link.type for link in quest.related] == ["parent", "depends on"]
    assert (labels_of(quest), quest.comments[0].body) == (["api"], "Why?")


def test_a_bad_line_costs_only_itself(write):
    path = write("beads", [bead("a"), bead("b", labels="x"), {"id": "bd-c"}])
    path.write_text(path.read_text() + "\n=======\n")
    result = garnish("import", "beads", path)
    assert (result.code, len(result.json["added"])) == (1, 1)
    assert [each["reason"] for each in result.json["unreadable"]] == [
        "line 2: its labels must be a list",
        "line 3: it has no title",
        "line 4: it is not JSON: column 1: Expecting value",
    ]


def test_taskmaster(home, write):
    subtasks = [task(1), task(2, dependencies=[1, "1.1"])]
    tasks = [
        task(1, status="cancelled", subtasks=[task(1, status="pending")]),
        task(2, priority="critical", dependencies=[1], subtasks=subtasks),
    ]
    tags = {"master": {"tasks": tasks}, "auth": {"tasks": [task(1, status="deferred")]}}
    added("taskmaster", write("taskmaster", tags))
    assert triage(home) == {
        "shop-tm-1": ("wip", "", []),
        "shop-tm-1.1": ("wip", "", []),
        "shop-tm-2": ("active", "high", ["shop-tm-1"]),
        "shop-tm-2.1": ("active", "high", ["shop-tm-1"]),
        "shop-tm-2.2": ("active", "high", ["shop-tm-1", "shop-tm-2.1", "shop-tm-1.1"]),
        "shop-tm-auth-1": ("wip", "", []),
    }


def test_taskmaster_renumbers_tasks_and_reuses_numbers(write):
    added("taskmaster", write("taskmaster", {"tasks": [task(1)]}))
    path = write("taskmaster", {"tasks": [task(1, id=5), task(9, id=1)]})
    assert added("taskmaster", path) == ["shop-tm-1-1"]


def test_github(home, write):
    blockers = [issue(1), issue(7, state="CLOSED"), issue(8), issue(3, "acme/other")]
    issues = [
        issue(1, state="CLOSED", labels=[{"name": "priority: low"}]),
        issue(2, blockedBy={"nodes": blockers}, labels=[{"name": "P1"}]),
        issue(3, body="Goal.\r\n\r\nBlocked by #2 and #99\r\n\r\n- [x] #2 first"),
        issue(4, pull_request={"url": "x"}),
    ]
    warnings = garnish("import", "github", write("github", issues)).err
    assert "only links to gh-99" in warnings and "shop-gh-8, which is not there" in warnings
    assert triage(home) == {
        "shop-gh-1": ("done", "low", []),
        "shop-gh-2": ("active", "high", ["shop-gh-1", "shop-gh-8"]),
        "shop-gh-3": ("active", "", ["shop-gh-2"]),
    }
    quest = Store(home).load("shop-gh-3")
    assert (quest.summary, quest.gates[0].name) == ("Goal.", "#2 first")


def test_github_issues_are_known_by_repository_and_number(write):
    added("github", write("github", [issue(1)]))
    assert added("github", write("github", [issue(2, title="Do 1")])) == ["shop-gh-2"]
    assert added("github", write("github", [issue(1, title="Retitled")])) == []
    assert added("github", write("github", [issue(1, "x/shop", title="Else")])) == ["shop-1-gh-1"]


def test_github_issues_come_through_a_pipe(home, repo):
    pages = json.dumps([issue(1, title="Café")], ensure_ascii=False) + json.dumps([issue(2)])
    child = spawn("import", "github", "-", stdin=subprocess.PIPE)
    assert (child.communicate(pages)[1], child.returncode) == ("", 0)
    stored = {quest.id: (quest.title, quest.project) for quest in Store(home).list()}
    assert stored == {"shop-gh-1": ("Café", "shop"), "shop-gh-2": ("Do 2", "shop")}
    assert succeeds("import", "github", "-", stdin=pages)["skipped"] == ["shop-gh-1", "shop-gh-2"]
    assert "standard input: it is empty" in refused("import", "github", "-")


def test_a_number_with_a_point_is_read_as_it_was_written(home, write):
    tasks = [task(1.0, subtasks=[task(1), task(10)]), task(2, dependencies=[1.0, "TENTH"])]
    path = write("taskmaster", {"tasks": tasks})
    path.write_text(path.read_text().replace('"TENTH"', "1.10"))
    added("taskmaster", path)
    assert triage(home)["shop-tm-2"] == ("active", "", ["shop-tm-1", "shop-tm-1.10"])
    assert added("github", write("github", [issue(1) | {"number": 1.0}])) == ["shop-gh-1"]
    added("beads", write("beads", [bead("a", priority=0.0)]))
    assert triage(home)["bd-a"] == ("active", "high", [])


@pytest.mark.parametrize("number", ["n/a", float("nan"), 1.5])
def test_an_issue_needs_a_real_number(write, number):
    result = garnish("import", "github", write("github", [issue(1) | {"number": number}]))
    assert (result.code, result.json["added"]) == (1, []) and "whole number" in result.err


def test_colour_codes_and_capitals_change_nothing(home, write):
    beads = [bead("a", title="\x1b[31mRed\x1b[0m\0"), bead("b", ("Blocks", "a"))]
    added("beads", write("beads", [*beads, bead("c", status="Tombstone")]))
    assert triage(home) == {"bd-a": ("active", "", []), "bd-b": ("active", "", ["bd-a"])}
    assert Store(home).load("bd-a").title == "Red"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('```json\n{"tasks": []}\n```', "line 1, column 1: remove the ``` lines"),
        ('{\n// Mine.\n"tasks": []}', "line 2, column 1: remove the comment"),
        ('{"tasks": [],\n}', "trailing comma"),
    ],
)
def test_the_slips_of_a_hand_edit_are_named(text, cause):
    assert cause in refused("import", "taskmaster", "-", stdin=text)
