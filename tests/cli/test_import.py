"""``garnish import backlog``."""

import os
import shutil
import sys

import pytest

from garnish_tui.board.board import Board
from quests_store import QuestError, Store
from quests_store.triage import dependencies_of
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.world import put, quest


@pytest.fixture
def project(tmp_path):
    return tmp_path / "shop"


def task(project, id, matter="", body="", title=None, folder="tasks"):
    path = project / "backlog" / folder / f"{id}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\nid: {id}\ntitle: {title or f'Do {id}'}\n{matter}\n---\n{body}")
    return path


def added(project):
    return [each["quest_id"] for each in garnish("import", "backlog", project).json["added"]]


def test_the_sample_project(home, samples):
    succeeds("import", "backlog", samples / "backlog-md")
    quests = {quest.id.removeprefix("checkout-"): quest for quest in Store(home).list()}
    assert {name: quest.status for name, quest in quests.items()} == {
        "draft-1": "wip",
        "task-1": "active",
        "task-1.1": "active",
        "task-2": "active",
        "task-3": "done",
    }
    first, subtask = quests["task-1"], quests["task-1.1"]
    assert [gate.checked for gate in first.gates] == [True, False]
    assert first.extra == {"priority": "high", "labels": ["backend", "payments"]}
    assert [comment.created_at for comment in first.comments] == ["2026-12-25T10:21:00Z"]
    assert [b.text for b in first.body if b.level][:2] == [
        "Implementation Plan",
        "Implementation Notes",
    ]
    assert dependencies_of(quests["task-2"]) == [first.id]
    assert subtask.related[0].title.startswith(first.id) and not dependencies_of(subtask)
    assert succeeds("import", "backlog", samples / "backlog-md" / "backlog")["added"] == []


def test_older_files_and_statuses_of_ones_own(home, project):
    body = "## Description\nGoal.\n## Acceptance Criteria\n- [x] #1 Run `cmd:x`\n## Notes\n- [ ] a"
    task(project, "task-1", "status: Shipped\nassignee: [@a, @b]", body)
    task(project, "task-2", "status: Open", folder="completed")
    (project / "backlog" / "config.yml").write_text("statuses: [Open, Shipped]")
    succeeds("import", "backlog", project)
    first, second = Store(home).list()
    assert (first.status, second.status, first.summary) == ("done", "done", "Goal.")
    assert [(g.name, g.type, g.checked) for g in first.gates] == [("Run `cmd:x`", "toggle", True)]
    assert [b.items for b in first.body if b.items] == [("[ ] a",), ("assignee: @a, @b",)]


def test_comments_keep_their_authors_and_rules(home, project):
    comments = "author: Kim\ncreated: 2026-01-02 03:04\n---\nOne\n---\nTwo\n---\n\n"
    comments += "created: x\n---\nThree\n---"
    task(project, "task-1", body=f"<!-- COMMENTS:BEGIN -->\n{comments}\n<!-- COMMENTS:END -->")
    succeeds("import", "backlog", project)
    found = [(c.author, c.body) for c in Store(home).load("shop-task-1").comments]
    assert found == [("Kim", "One\n---\nTwo"), ("", "Three")]


def test_a_second_run_respects_edits_deletions_and_moves(home, project, tmp_path):
    task(project, "task-1"), task(project, "task-2")
    assert added(project) == ["shop-task-1", "shop-task-2"]
    Store(home).delete("shop-task-1")
    Store(home).update("shop-task-2", lambda quest: quest.replace(title="Mine"))
    task(project, "task-3", "dependencies: [TASK-002]")
    assert added(shutil.move(project, tmp_path / "moved" / "shop")) == ["shop-task-3"]
    assert [(q.title, dependencies_of(q)) for q in Store(home).list()] == [
        ("Mine", []),
        ("Do task-3", ["shop-task-2"]),
    ]


def test_two_projects_of_one_name_stay_apart(home, project, tmp_path):
    other = tmp_path / "other" / "shop"
    task(project, "task-1"), task(other, "task-1", title="Something else")
    assert [added(p) for p in (project, other, project, other)] == [
        ["shop-task-1"],
        ["shop-1-task-1"],
        [],
        [],
    ]


def test_a_promoted_draft_is_known_and_its_reused_id_is_not(home, project):
    task(project, "draft-1", "created_date: 2026-01-01", title="Idea", folder="drafts")
    added(project)
    task(project, "task-1", "created_date: 2026-01-01", title="Idea")
    task(project, "draft-1", "created_date: 2026-02-02", title="Next", folder="drafts")
    assert added(project) == ["shop-draft-1-1"]


def test_cycles_and_unknown_dependencies_lose_nothing(home, project):
    task(project, "task-1", "dependencies: [task-2, task-9]")
    task(project, "task-2", "dependencies: [task-1]")
    result = garnish("import", "backlog", project)
    assert result.code == 0 and "cycle" in result.err and "shop-task-9" in result.err
    task(project, "task-9", "dependencies: [task-1, task-9]")
    assert added(project) == ["shop-task-9"]
    assert [(dependencies_of(q), len(q.related)) for q in Store(home).list()] == [
        (["shop-task-2", "shop-task-9"], 0),
        ([], 1),
        ([], 2),
    ]


def test_unreadable_files_are_named_and_the_rest_imported(home, project):
    task(project, "task-1"), task(project, "task-2", "labels: [")
    task(project, "task-3").write_bytes(b"\xff")
    result = garnish("import", "backlog", project, terminal=True)
    assert (result.code, result.out) == (1, "Imported 1 quest. Could not read 2 files.\n")
    assert "task-2.md was not imported: line" in result.err and "task-3.md" in result.err
    assert "Importing" in result.err


def test_a_dry_run_writes_nothing(home, project):
    task(project, "task-1")
    assert len(succeeds("import", "backlog", project, "--dry-run")["added"]) == 1
    assert not home.exists()


def test_refusals(home, project, monkeypatch):
    assert "not a folder" in refused("import", "backlog", project)
    assert "no Backlog.md project" in refused("import", "backlog", ".")
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("import", "backlog", project)


@pytest.mark.parametrize(
    ("new", "has_dependents", "cause"),
    [
        (quest("b", depends_on=["a"]), True, "cycle"),
        (quest("c", depends_on=["c"]), False, "cycle"),
        (quest("c", depends_on="a"), False, "list of strings"),
        (quest("a"), False, "used before"),
        (quest("../c"), False, "must not contain"),
    ],
)
def test_adding_under_a_chosen_id_is_checked(home, new, has_dependents, cause):
    put(home, "a", depends_on=["b"])
    with pytest.raises(QuestError, match=cause):
        Board(home).add(new, has_dependents=has_dependents)


def test_a_new_task_may_take_an_archived_id(home, project):
    task(project, "task-1", title="Search")
    added(project)
    task(project, "task-1", title="Search", folder="archive/tasks")
    task(project, "task-1", title="Invoices"), task(project, "task-2", "dependencies: [task-1]")
    assert added(project) == ["shop-task-1-1", "shop-task-2"]
    assert dependencies_of(Store(home).load("shop-task-2")) == ["shop-task-1-1"]
    task(project, "task-1", title="Retitled")
    assert added(project) == []


def test_archived_tasks_and_earlier_prefixes_do_not_block_for_ever(home, project):
    task(project, "new-1", folder="archive/tasks"), task(project, "new-2")
    task(project, "new-3", "dependencies: [task-1, task-2]")
    assert added(project) == ["shop-new-2", "shop-new-3"]
    last = Store(home).load("shop-new-3")
    assert dependencies_of(last) == ["shop-new-2"] and "archived" in last.related[0].title


def test_a_backlog_directory_of_ones_own(project):
    task(project, "task-1", folder="../docs/work/tasks")
    (project / "backlog.config.yml").write_text("backlog_directory: docs/work")
    assert (added(project), added(project / "docs" / "work")) == (["shop-task-1"], [])


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        (["Open", "Completed", "Won't Do", "Blocked"], ["active", "done", "wip", "active"]),
        (["Open", "Live", "Cancelled"], ["active", "done", "wip"]),
    ],
)
def test_finished_statuses_of_other_names(home, project, statuses, expected):
    for number, status in enumerate(statuses):
        task(project, f"task-{number}", f"status: {status}")
    (project / "backlog" / "config.yml").write_text(f"statuses: [{', '.join(statuses)}]")
    added(project)
    assert [quest.status for quest in Store(home).list()] == expected


@pytest.mark.parametrize("setting", ["project_name: Cafe\u0301", "project_name:\xa0Caf\xe9"])
def test_a_projects_name_gives_one_id_however_it_was_typed(project, setting):
    task(project, "task-1")
    (project / "backlog" / "config.yml").write_text(setting)
    assert added(project) == ["caf\xe9-task-1"]


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always UTF-8")
def test_a_locale_that_cannot_spell_an_id_is_named(home, project):
    task(project, "task-1")
    (project / "backlog" / "config.yml").write_text("project_name: Café")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    error = spawn("import", "backlog", project, env=ascii_only).communicate()[1]
    assert error.startswith("Error: this locale's ascii cannot spell") and "PYTHONUTF8=1" in error
    assert added(project) == ["café-task-1"]
