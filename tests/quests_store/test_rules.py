import json
import re

import pytest

from quests_store import InvalidQuest, QuestError, loads, validate
from tests.quests_store.examples import full_quest

FIELD_OF_RULE = {
    "Q1": "id|title|summary|status",
    "Q2": "status",
    "Q3": "id",
    **dict.fromkeys(["G1", "G2"], "gates.name"),
    "G3": "gates.type",
    **dict.fromkeys(["G4", "G5"], "gates.check"),
    "G6": "gates.checked",
    "G7": "gates.before",
    "R1": "related.title",
    "R2": "related.id",
    "A1": "attachments.(item_id|type|title)",
    "A2": "attachments.item_id",
    "B1": "body.type",
    "B2": "body.id",
    "B3": "body.text",
    "B4": "body.level",
    "B5": "body.items",
    "B6": "body.format",
    "B7": "body.fallback",
    **dict.fromkeys(["C1", "C2"], "comments.id"),
    "C3": "comments.status",
    "C4": "comments.(body|created_at)",
    "N1": "comments.anchor.kind",
    **dict.fromkeys(["N2", "N3"], "comments.anchor.id"),
    **dict.fromkeys(["N4", "N5"], "comments.anchor.item"),
    "P1": "title|body.level|gates.checked",
}


def test_all_that_questmaster_refuses_is_refused_by_field(samples):
    cases = json.loads((samples / "questmaster/invalid.json").read_bytes())
    assert len(cases) == 57
    for case in cases:
        with pytest.raises(QuestError) as refusal:
            validate(loads(json.dumps(case["quest"])))
        field = re.sub(r"\[\d+\]", "", str(refusal.value).partition(":")[0])
        assert re.fullmatch(FIELD_OF_RULE[case["rule"][:2]], field), case["name"]


def with_value(field, value):
    document = node = full_quest().to_dict()
    *steps, key = re.findall(r"\w+", field)
    for step in steps:
        node = node[int(step) if step.isdigit() else step]
    node[key] = value
    return loads(json.dumps(document))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("id", bad) for bad in ["", "a/b", "a\\b", "a..b", "a\0", "税" * 67]),
        ("title", ""),
        ("summary", ""),
        ("status", "Done"),
        ("gates[1].name", ""),
        ("gates[1].name", "tests"),
        ("gates[1].type", "manual"),
        ("gates[0].check", ""),
        ("gates[1].check", "cmd:true"),
        ("gates[0].checked", True),
        ("gates[0].before", "merge"),
        ("related[0].title", ""),
        ("attachments[0].type", " "),
        ("body[0].type", ""),
        ("body[0].level", 7),
        ("body[1].level", 2**63),
        ("body[3].id", "why"),
        ("body[3].text", ""),
        ("body[2].items", []),
        ("body[4].format", "video"),
        ("body[4].fallback", ""),
        ("comments[0].id", " "),
        ("comments[1].id", "c1"),
        ("comments[0].status", "closed"),
        ("comments[0].body", "\n"),
        ("comments[0].created_at", ""),
        ("comments[0].anchor.kind", "body"),
        ("comments[0].anchor.id", "q1"),
        ("comments[1].anchor.id", "gone"),
        ("comments[1].anchor.item", 0),
        ("comments[3].anchor.id", "gone"),
        ("comments[3].anchor.item", 0),
        ("comments[4].anchor.item", 3),
        ("comments[4].anchor.item", -1),
    ],
)
def test_a_broken_rule_names_its_field(field, value):
    with pytest.raises(InvalidQuest) as refusal:
        validate(with_value(field, value))
    assert refusal.value.problems[0].startswith(f"{field}: ")


def test_every_problem_is_reported_at_once():
    validate(full_quest())
    with pytest.raises(InvalidQuest) as refusal:
        validate(full_quest().replace(title="", summary=""))
    assert refusal.value.problems == ("title: is required", "summary: is required")
