import copy
import json
import re

import pytest

from quests_store import Anchor, QuestError, UnreadableQuest, dumps, loads, validate
from quests_store.page import render
from tests.quests_store.examples import full_quest
from tests.support.world import quest


def test_every_sample_reads_as_questmaster_reads_it(samples):
    folder = samples / "questmaster"
    expected = json.loads((folder / "expected.json").read_bytes())
    assert len(expected) == 12
    for name, document in expected.items():
        read = loads((folder / name).read_bytes())
        validate(read)
        written = read.to_dict()
        if name == "odd/lenient.json":  # Questmaster drops these.
            kept = written.pop("priority"), written["gates"][0].pop("owner")
            assert (*kept, written["body"][0].pop("tone")) == ("high", "mika", "warn")
        assert json.dumps(written) == json.dumps(document), name


def test_canonical_json_equals_questmasters_byte_for_byte(samples):
    (path,) = (samples / "questmaster/home-json/quests").iterdir()
    assert dumps(loads(path.read_bytes())).encode() == path.read_bytes()


def test_canonical_json_keeps_unicode_but_escapes_line_separators():
    assert dumps(quest(title="税\u2028", summary="S", date="")) == (
        '{\n  "id": "q1",\n  "title": "税\\u2028",\n  "status": "active",\n  "summary": "S"\n}'
    )


@pytest.mark.parametrize("write", [dumps, render])
@pytest.mark.parametrize("start", ["", "\ufeff", "\ufeff\r\n\r\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_bom_or_crlf_changes_nothing(write, start, newline):
    text = start + write(full_quest()).replace("\n", newline)
    assert loads(text) == loads(text.encode()) == full_quest()


def test_keys_match_in_any_case_the_last_wins_and_null_is_absent():
    read = loads('{"title": "a", "TITLE": "b", "title": "c", "Date": null, "related": ["Bare"]}')
    assert (read.title, read.date, read.related[0].title) == ("c", "", "Bare")
    assert not read.extra


def test_half_a_surrogate_pair_reads_as_a_replacement_character():
    read = loads(r'{"title": "\ud83d \uDE00 \ud83d\uDE00 \\ud83d"}')
    assert read.title == "\ufffd \ufffd 😀 \\ud83d"


def test_the_last_quest_block_of_a_page_counts():
    block = '<script data-x id="quest">{{"title": "{}"}}</script>'.format
    assert loads(f"<p>{block('decoy')}{block('real')}<script>1</script>").title == "real"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "line 1, column 1"),
        ("{} {}", "Extra data"),
        ("[]", "quest: must be an object"),
        ('{"title": 7}', "title: must be text"),
        ('{"gates": {}}', "gates: must be a list"),
        ('{"gates": [{"checked": 1}]}', "gates[0].checked: must be true or false"),
        ('{"body": [{"level": 2.0}]}', "body[0].level: must be a whole number"),
        ('{"body": [{"items": ["a", 1]}]}', "body[0].items[1]: must be text"),
        ('{"x": NaN}', "NaN"),
        ('{"x": ' + "[" * 100 + "]" * 100 + "}", "nests deeper"),
        pytest.param("[" * 100_000, "nests deeper", id="bottomless"),
        (b'{"title": "\xe9"}', "not UTF-8"),
        ('<html><script id="quest">{}', "no complete"),
    ],
)
def test_what_is_not_a_quest_is_refused_with_the_cause(text, reason):
    with pytest.raises(UnreadableQuest, match=re.escape(reason)):
        loads(text)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("quest", "quest"),
        (" gate : a:b ", "gate:a:b"),
        ("related:rfc", "related:rfc"),
        ("body:steps#item: 0", "block:steps#item:0"),
    ],
)
def test_anchor_shorthand(typed, meant):
    assert str(Anchor.parse(typed)) == meant


@pytest.mark.parametrize("typed", ["", "gate", "quest:x", "gate:a#item:1", "block:a#item:-1"])
def test_bad_anchor_shorthand_shows_the_forms(typed):
    with pytest.raises(QuestError, match="block:ID#item:N"):
        Anchor.parse(typed)


def test_an_element_is_a_value_that_cannot_be_changed():
    made = quest(gates=({"name": name} for name in "ab"), extra=1, self=2)
    assert made == loads(dumps(made)) != made.without("self")
    assert made.extra == {"extra": 1, "self": 2}
    assert len({made, made.replace(date=None), copy.deepcopy(made)}) == 1
    with pytest.raises(AttributeError, match="replace"):
        made.title = "Another"
    with pytest.raises(UnreadableQuest, match=r"^title: must be text; body\[0\].level: must"):
        made.replace(title=7, body=[{"level": True}])
