"""The JSON Schema and the validator must agree about every declared key."""

import json
from contextlib import suppress
from typing import get_args, get_origin

import pytest
from hypothesis import given
from jsonschema import Draft202012Validator

from quests_store import Quest, QuestError, codec, validate
from quests_store.element import Element, declared_keys
from quests_store.schema import file_schema
from quests_store.triage import new_problems
from tests.quests_store.examples import full_quest, valid_quests
from tests.support.cli import succeeds
from tests.support.world import ROOT

SCHEMA = Draft202012Validator(file_schema())
TRIAGE = {"priority": "low", "labels": ["ui"], "depends_on": ["q0"]}
LEFT_OUT = object()
VALUES = [LEFT_OUT, None, "", "banana", 0, 7, True, [], ["banana"], [7], {}]
# Rules that compare two keys or two elements, which the schema leaves to the validator.
COMPARING_RULES = ("anchor.id", "anchor.item", "check: a toggle has none", "checked: only a toggle")


def refusals(document):
    """Why the board would not store this as a new quest."""
    try:
        validate(quest := Quest.from_dict(document))
    except QuestError as error:
        return list(getattr(error, "problems", [str(error)]))
    return list(new_problems(None, quest))


def objects_in(element, node):
    yield element, node
    for name, key in declared_keys(element).items():
        is_list = get_origin(key.annotation) is tuple
        kind = get_args(key.annotation)[0] if is_list else key.annotation
        if name in node and isinstance(kind, type) and issubclass(kind, Element):
            for child in node[name] if is_list else [node[name]]:
                yield from objects_in(kind, child)


@pytest.mark.slow
def test_the_schema_and_the_validator_agree_on_every_value_of_every_key():
    document, checked = full_quest().to_dict() | TRIAGE, set()
    for element, node in list(objects_in(Quest, document)):
        original, schema = dict(node), Draft202012Validator(file_schema(element))
        for name, key in declared_keys(element).items():
            if key.in_extra and name not in TRIAGE:
                continue  # The validator keeps any value of these.
            for value in [*VALUES, *key.choices]:
                node.pop(name, None) if value is LEFT_OUT else node.update({name: value})
                reasons = refusals(document)
                case = (element.__name__, name, value, reasons)
                if schema.is_valid(node):
                    assert all(any(rule in r for rule in COMPARING_RULES) for r in reasons), case
                else:
                    # The validator takes an empty triage value of any type as "not set".
                    assert reasons or (key.in_extra and value in ("", [])), case
                node.clear()
                node.update(original)
            checked.add(element.__name__)
    assert checked == {"Quest", "Related", "Attachment", "Gate", "Block", "Comment", "Anchor"}


@pytest.mark.slow
@given(valid_quests())
def test_every_valid_quest_fits_the_schema(quest):
    SCHEMA.validate(quest.to_dict())


def valid_files_under(folder):
    for path in (*folder.rglob("*.json"), *folder.rglob("*.html")):
        with suppress(QuestError):
            validate(codec.loads(text := path.read_text()))
            yield json.loads(text if path.suffix == ".json" else codec.extract(text))


def test_released_quests_fit_the_schema():
    documents = list(valid_files_under(ROOT / "tests/released/version-1/home/quests"))
    assert len(documents) == 3 and all(map(SCHEMA.is_valid, documents))


def test_the_samples_fit_the_schema_as_they_are_written(samples):
    documents = list(valid_files_under(samples / "questmaster"))
    assert len(documents) >= 11
    for document in documents:
        SCHEMA.validate(document)


@pytest.mark.parametrize(
    "wrong", [{"status": "banana"}, {"priority": "urgent"}, {"gates": [{}]}, {"override": "me"}]
)
def test_the_printed_schema_refuses_nonsense(wrong):
    Draft202012Validator.check_schema(printed := succeeds("schema", "quest"))
    schema = Draft202012Validator(printed)
    override = {"by": "Jo", "at": "2026-06-09T11:13:20Z", "gates": ["tests fails"]}
    sound = full_quest().to_dict() | {"override": override, "myOwnKey": 1}
    assert schema.is_valid(sound)
    assert not schema.is_valid(sound | wrong) and not schema.is_valid({})
