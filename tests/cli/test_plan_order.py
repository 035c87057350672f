"""What the quests of a split plan wait for, and which gates they get."""

import pytest

from garnish_tui.importers.markdown.plans import PlanReader
from quests_store import Store
from quests_store.triage import dependencies_of
from tests.support.cli import garnish, succeeds
from tests.support.world import auto, toggle, write

PHASES = """\
## Phase 1: Setup
- [ ] T001 Make the folder
## Phase 2: Foundational (Blocking Prerequisites)
- [ ] T002 [P] Add the model
## Phase 3: User Story 1 - Add
- [ ] T003 Add the command
## Phase 4: User Story 2 - List
- [ ] T004 Add the table (depends on T002)
## Phase 5: Polish & Docs
- [ ] T005 Write the manual
## Dependencies
"""


def plan(third="", title="Three", after=""):
    return f"## Task 1: Store\n## Task 2: Two\n## Task 3: {title}\n\n{third}\n\n## Notes\n\n{after}"


def waits(text):
    return [[each + 1 for each in part.waits] for part in PlanReader(text).parts()]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("", [2]),
        ("Depends on task 1.", [1]),
        ("Do it well. This task depends on Tasks 1 and 2.", [1, 2]),
        ("After 1 and 2", [1, 2]),
        ("**Files:** a.py\n**Blocked by:** #01 the store", [1]),
        ("- _Depends on: T1_", [1]),
        ("Dependencies: Tasks 1-2", [1, 2]),
        ("Depends on: Store", [1]),
        ("Depends on:\n\n- 1\n- 2", [1, 2]),
        ("### Dependencies\n\nNone", []),
        ("**Blocked by:** None, can start at once", []),
        ("No dependencies.", []),
        ("Depends on task 1, but not on task 2.", [1]),
        ("Depends on task 1 (task 2 is optional) - parallel with task 2", [1, 2]),
        ("Depends on nothing but task 1.", [1]),
        ("**Blocked by:** None, except Task 2", [2]),
        ("**Blocked by:** None, but easier once task 1 is in", [1, 2]),
        # None of these says all that the task needs.
        ("Depends on the new schema.", [2]),
        ("Write a parser with no dependencies.", [2]),
        ("Goal: no dependencies.", [2]),
        ("It does not depend on task 1.", [2]),
        ("After 1 second, retry.", [2]),
        ("Requires: 1 reviewer", [2]),
        ("Dependencies: requests 1.2", [2]),
        ("_Requirements: 1.1_", [2]),
        ("```\nDepends on: none\n```", [2]),
        ("After task 1, the tests fail.", [1, 2]),
        ("- [ ] Parse it (depends on task 1)", [1, 2]),
    ],
)
def test_what_a_task_says(said, expected):
    assert waits(plan(said)) == [[], [1], expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (plan(title="Three (after 1)"), [[], [1], [1]]),
        (plan(title="Clean up after task 1"), [[], [1], [2]]),
        (plan(after="No dependencies."), [[], [1], [2]]),
        (plan(after="Task 2 has no dependencies. Task 3 depends on Task 2."), [[], [], [2]]),
        (plan(after="- Task 1 → Task 3"), [[], [1], [1]]),
        (plan(after="```\nTask 1 → Task 3\n```"), [[], [1], [1, 2]]),
        (plan(after="| Task | Depends on |\n|-|-|\n| 2 | - |\n| 3 | 1 |"), [[], [], [1]]),
        (plan("Depends on: none", after="Task 1 blocks Task 3"), [[], [1], [1]]),
        ("## Task 1\n## Task 2\nNo dependencies\n## Task 3", [[], [], [1, 2]]),
        ("## Task 1\nDepends on task 2\n## Task 2\n## Task 3", [[2], [], [1, 2]]),
        ("- [ ] T1 a\n- [ ] T2 [P] b\n- [ ] T3 [P] c\n- [ ] T4 d", [[], [1], [1], [2, 3]]),
        ("- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n  - Depends on: 1", [[], [1], [1]]),
    ],
)
def test_what_the_plan_says(text, expected):
    assert waits(text) == expected


@pytest.mark.parametrize(
    ("said", "stories"),
    [
        ("- **User Stories (Phase 3+)**: All depend on Foundational phase", [[2], [2]]),
        ("- **Foundational (Phase 2)**: BLOCKS all stories\n- US2: Independent", [[2], [2]]),
        ("- **User Story 2 (P2)**: Can start after US1 - may use Setup", [[2], [2, 3]]),
        ("- **US2**: No dependencies on other stories", [[2], [2, 3]]),
        ("- **Phase 4**: T004 can run after Phase 1", [[2], [1, 2, 3]]),
    ],
)
def test_phases_and_stories(said, stories):
    found = waits(f"{PHASES}{said}\n- **Polish**: Depends on all desired stories (T005 needs US1)")
    assert found[:4] == [[], [1], *stories]
    assert 4 in found[4]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (plan("Depends on task 9"), "“task 9”, which is no section"),
        (plan("Depends on task 1", after="Task 1 depends on task 3"), "form a cycle"),
    ],
)
def test_what_cannot_hold_is_named_and_the_plan_is_taken_in_order(text, warning):
    assert waits(text) == [[], [1], [2]]
    assert warning in PlanReader(text).parts()[0].warnings[0]


def split(home, text, *options):
    made = succeeds("quest", "new", "--from", "-", "--split", *options, stdin=text)
    return [Store(home).load(each["quest_id"]) for each in made["quests"]]


def checks(quest):
    return [gate.check for gate in quest.gates]


def test_the_drafts_get_the_projects_gate_and_their_blockers(home, repo):
    (repo / ".garnish.yml").write_text("gates: [make test]\n")
    text = "## Task 1\nAfter 2\n- [ ] tests\n## Task 2\n- [ ] Green: `cmd:make test`\n"
    first, second = split(home, text)
    assert [gate.name for gate in first.gates] == ["tests-2", "tests"]
    assert (checks(first), checks(second)) == (["cmd:make test", ""], ["cmd:make test"])
    assert (dependencies_of(first), dependencies_of(second)) == ([second.id], [])
    assert "trust" in garnish("quest", "check", first.id).out
    assert first.summary == "Task 1"
    assert checks(split(home, plan(), "--gate", "true")[0]) == ["cmd:true"]
    assert checks(split(home, f"---\nproject: other\n---\n{plan()}")[0]) == []


@pytest.mark.parametrize(
    ("changes", "project_file", "reason"),
    [
        ({}, "", ""),
        ({"gates": [toggle("seen")]}, "", "no auto gate"),
        ({"gates": [auto("odd", "nonsense")]}, "", "gates[0].check"),
        ({"project": "elsewhere"}, "", "where is the project"),
        ({}, "setup: make deps", "set-up is not trusted"),
        ({}, "target: gone", "no branch 'gone'"),
    ],
)
def test_approving_says_when_no_agent_could_work_it(home, repo, changes, project_file, reason):
    (repo / ".garnish.yml").write_text(project_file)
    write(home, **{"status": "wip", "gates": [auto("tests", "cmd:true")], **changes})
    approved = garnish("quest", "approve", "q1")
    assert approved.json["status"] == "active"
    assert reason in approved.err and ("no agent can work it" in approved.err) == bool(reason)
