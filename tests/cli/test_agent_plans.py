"""Plans in the shapes that coding agents write, whole and with ``--split``."""

import pytest

from garnish_tui.importers.markdown.plans import PlanReader
from quests_store import Store
from quests_store.triage import dependencies_of
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, write

STEPS = """\
# Export invoices

**Branch**: 12-export
**Status**: Draft

**Goal:** Invoices download as CSV.

## Part A

### Task 1: The writer

- [ ] **Step 1: Test it**

```sh
echo one
```

- [ ] **Step 2: Write it**

### Task 2: The button

Goal: One click saves the file.

- [ ] It builds: `cmd:make`

## Notes

Ask finance.
"""
NUMBERED = "# Tasks\n\n- [x] 1. Read\n- [-] 1.1 Parse\n- [ ] 2. Write\n- [ ]* 2.1 Fuzz\n"
SECTIONS = "## 1. Read\n\n- [ ] 1.1 Parse\n\n## 2. Write\n\n- [ ] 2.1 Print\n"


def texts(quest):
    return [block.text or list(block.items) for block in quest.body]


def split(home, text):
    made = succeeds("quest", "new", "--from", "-", "--split", stdin=text)
    return [Store(home).load(each["quest_id"]) for each in made["quests"]]


def test_steps_keep_their_place():
    assert texts(PlanReader(STEPS).whole().quest)[:6] == [
        "Branch: 12-export\nStatus: Draft",
        "Part A",
        "Task 1: The writer",
        ["Step 1: Test it"],
        "echo one",
        ["Step 2: Write it"],
    ]


@pytest.mark.parametrize(
    ("text", "title", "objective"),
    [
        (STEPS, "Export invoices", "Invoices download as CSV."),
        ("# T\n\nA note.\n\n**Goal**: Be\nquick.", "T", "Be quick."),
        ("# T\n\nBranch: x\nGoal: Be quick.\nOwner: me", "T", "Be quick."),
        ("# T\n\n**Status:** Draft\n\n## Risks\n\nFew.\n\n## Overview\n\nFast.", "T", "Fast."),
        ("# T\n\nNote: it is slow.", "T", "Note: it is slow."),
        ("## Why\n\nIt is slow.\n\n## What\n\nA cache.", "Add export", "It is slow."),
        ("## Fix it\n\nIt is slow.\n\n## Steps", "Fix it", "It is slow."),
        (SECTIONS, "Add export", "Carry out the plan: Read; Write."),
        (NUMBERED + "\n## Coverage\n\nAll:", "Add export", "Carry out the plan: Read; Write."),
    ],
)
def test_title_and_objective(home, tmp_path, text, title, objective):
    (path := tmp_path / "012-add-export" / "tasks.md").parent.mkdir()
    path.write_text(text)
    quest = Store(home).load(succeeds("quest", "new", "--from", str(path))["quest_id"])
    assert (quest.title, quest.summary) == (title, objective)


def test_a_task_in_progress_is_open_and_an_optional_one_is_no_gate():
    quest = PlanReader("- [-] a\n- [ ]* b\n- [x]\\* c\n- [ ] *d*\n- [-](e)").whole().quest
    assert [(gate.name, gate.checked) for gate in quest.gates] == [("a", False), ("d", False)]
    assert texts(quest) == [["a", "b (optional)", "c (optional, done)", "d", "- (e)"]]


def test_split_makes_a_chain(home):
    write(home)
    first, second = split(home, "---\ndepends_on: [q1]\n---\n" + STEPS)
    assert (first.title, first.summary) == ("Task 1: The writer", "The writer")
    assert (second.title, second.summary) == ("Task 2: The button", "One click saves the file.")
    assert [list(dependencies_of(q)) for q in (first, second)] == [["q1"], ["q1", first.id]]
    assert [gate.to_dict() for gate in second.gates] == [auto("It builds", "cmd:make")]
    assert texts(second) == [
        "Part 2 of 2 of “Export invoices”. Invoices download as CSV.",
        "Branch: 12-export\nStatus: Draft",
        ["It builds"],
        "Notes",
        "Ask finance.",
    ]


@pytest.mark.parametrize(
    ("text", "gates"),
    [
        (SECTIONS, [["1.1 Parse"], ["2.1 Print"]]),
        (NUMBERED, [["1. Read", "1.1 Parse"], ["2. Write"]]),
        ("# T\n\n## 1. Read\n\nA.\n\n## 2. Write\n\nB.", [[], []]),
    ],
)
def test_kinds_of_section(home, text, gates):
    quests = split(home, text)
    assert [quest.title for quest in quests] == ["1. Read", "2. Write"]
    assert [[gate.name for gate in quest.gates] for quest in quests] == gates


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# T\n\n- [ ] a", "fewer than two"),
        ('{"title": "T"}', "this is JSON"),
        ("## Task 1\n" * 101, "over 100"),
        (SECTIONS.replace("[ ] 2", "[x] 2"), "only a person"),
    ],
    ids=["one", "json", "many", "ticked"],
)
def test_a_refused_split_drafts_nothing(home, monkeypatch, text, cause):
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert cause in refused("quest", "new", "--from", "-", "--split", stdin=text)
    assert not list(Store(home).list())


def test_a_comment_reaches_a_block(home):
    name = succeeds("quest", "new", "--from", "-", stdin=STEPS)["quest_id"]
    succeeds("quest", "comment", "add", name, "--anchor", "block:b5", "--body", "Why?")
    assert "b5" in str(Store(home).load(name).comments[0].to_dict())


def test_a_receipt_is_not_part_of_the_plan(home, repo):
    write(home, gates=[auto("a", "cmd:true")], status="active")
    succeeds("quest", "done", "q1", "--force")
    markdown = garnish("quest", "view", "q1", "--markdown").out
    assert "## Receipt" in markdown
    assert texts(PlanReader(markdown).whole().quest) == []
    assert (
        texts(PlanReader("# T\n\nS\n\n## Receipt\n\n> Total: 4").whole().quest)[1] == "> Total: 4"
    )


def test_heavy_markup_is_refused_and_long_code_is_not(home):
    assert "too much markup" in refused("quest", "new", "--from", "-", stdin="*a* " * 40_000)
    assert PlanReader("```\n" + "*a* " * 40_000 + "\n```").whole().quest.body[0].type == "code"


def test_text_under_a_step_stays_there(home):
    first, _ = split(home, "## Task 1: Read\n\n- [ ] Parse\n\nMind the BOM.\n\n## Task 2: Write")
    assert (first.summary, texts(first)[1:]) == ("Read", [["Parse"], "Mind the BOM."])


def test_the_parts_are_listed_a_line_each(home):
    plan = "# Plan\n## Task 1: Read\n- [ ] a\n## Task 2: Write\n- [ ] b\n"
    said = garnish("quest", "new", "--from", "-", "--split", "--text", stdin=plan).out
    assert [line.split("  ")[-1] for line in said.splitlines()[1:]] == [
        "Task 1: Read",
        "Task 2: Write",
    ]
