"""What plans and trackers' descriptions give as gates, objectives and links."""

import json

import pytest

from garnish_tui.importers.markdown.plans import PlanReader
from garnish_tui.importers.trackers.quest_parts import described
from quests_store import Store
from tests.support.cli import succeeds

READERS = [lambda text: described("T", text), lambda text: PlanReader(text, "T").whole().quest]


def words(quest):
    return [block.text or list(block.items) for block in quest.body]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    "criteria",
    [
        "## Acceptance Criteria\n- One\n- Two",
        "### ✅ Acceptance criteria:\n1. One\n2. [ ] Two",
        "**Acceptance Criteria:**\n* One\n* Two",
        "Definition of done:\n\n- One\n- Two",
        "## Success Criteria *(mandatory)*\n### Quick\n- One\n### Safe\n- Two",
        "## Acceptance criteria\n**Quick**\n- One\n\n**Safe**:\n- Two",
        "## Acceptance criteria\nAll of:\n- One\n- Two\n\nLeave out:\n- Other",
        "## Definition of done\n- [ ] One\n- [ ] Two\n\n* Other",
        "# Acceptance criteria\n- One\n- Two\n### Risks\n- Other",
    ],
)
def test_plain_criteria_become_toggles(read, criteria):
    quest = read(f"It is off.\n\n- Before\n\n{criteria}\n\n# Notes\n\n- After")
    assert [(g.name, g.type) for g in quest.gates] == [("One", "toggle"), ("Two", "toggle")]
    assert quest.summary == "It is off."
    assert words(quest)[0] == ["Before"] and words(quest)[-2:] == ["Notes", ["After"]]
    assert (["Other"] in words(quest)) == ("Other" in criteria)


@pytest.mark.parametrize("read", READERS)
def test_a_criterion_keeps_its_tick_and_details_and_code_holds_none(read):
    code = "```\n## Acceptance criteria\n- No\n```"
    quest = read(f"Off.\n\n{code}\n\n## Acceptance criteria\n- [x] One\n- Two\n  - by much")
    assert [(g.name, g.checked) for g in quest.gates] == [("One", True), ("Two", False)]
    assert words(quest)[-1] == ["Two\n• by much"]


@pytest.mark.parametrize(
    ("text", "objective"),
    [
        ("**Describe the bug**\nIt is off.\n\n**Version**\n2", "It is off."),
        ("**Describe the bug**\n\nIt is off. <!-- Be brief. -->", "It is off."),
        ("**Describe the bug**\nA clear and concise description of what the bug is.", "T"),
        ("Thanks for taking the time to report this!\n\nIt is off.", "It is off."),
        ("### Context\n\n_No response_\n\n### What happened?\n\nIt is off.", "It is off."),
        ("## Summary\n\n[Say what is wrong]\n\n## Problem\n\nIt is off.", "It is off."),
        ("### Acceptance criteria\n\nAll of these:\n\n- One", "T"),
        ("None of the totals add up.", "None of the totals add up."),
        ("**Totals are off.**", "Totals are off."),
        ("**Symptom:** it is off.", "Symptom: it is off."),
    ],
)
def test_a_tasks_objective_is_what_its_author_said(text, objective):
    assert described("T", text).summary == objective


@pytest.mark.parametrize(
    "opening",
    [
        "**Tests**: They are optional.\n\n**Organization**: Tasks are grouped by story.",
        "## Overview\n\nThis implementation plan breaks the shop down into coding tasks.",
        "**Goal:** [One sentence on what this builds]",
    ],
)
def test_a_plans_objective_is_not_its_templates(opening):
    tasks = "## Task 1: Read\n\n**Step 1: Test**\n\nRun it.\n\n## Task 2: Write\n\nSuch as:\n- CSV"
    reader = PlanReader(f"# Export\n\n{opening}\n\n{tasks}")
    assert reader.whole().quest.summary == "Carry out the plan: Read; Write."
    first, second = (plan.quest for plan in reader.parts())
    assert (first.summary, second.summary) == ("Read", "Write")
    assert "Step 1: Test" in words(first) and words(second)[-2:] == ["Such as:", ["CSV"]]


def test_links_get_ids(home, tmp_path):
    plan = PlanReader("# T\n\n## Links\n\n- [A](https://example.com/a)\n- [B](b.md)").whole()
    assert [link.id for link in plan.quest.related] == ["link-1", "link-2"]
    url = "https://example.com/acme/shop/issues/2"
    issue = {"number": 2, "title": "Do", "state": "OPEN", "url": url, "parent": {"number": 1}}
    (path := tmp_path / "issues.json").write_text(json.dumps([issue]))
    succeeds("import", "github", path)
    [quest] = Store(home).list()
    assert [(r.id, r.type) for r in quest.related] == [("link-1", "parent"), ("link-2", "issue")]
