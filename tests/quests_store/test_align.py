import pytest

from quests_store.align import align
from quests_store.places import Place, PlaceTracker
from tests.support.world import auto, quest, toggle

LONG = "Every webhook carries a key, and the ledger refuses a key that it has seen before. " * 4


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        (["a", "b"], ["new", "b", "a"], {0: 2, 1: 1}),
        (["test", "build", "test"], ["build", "test"], {1: 0, 2: 1}),
        (["Build once"], ["Lint", "Build it once"], {0: 1}),
        (["税込み価格を表示する"], ["在庫", "税込み価格を必ず表示する"], {0: 1}),
        ([LONG], ["Intro", LONG.replace("key", "token")], {0: 1}),
        (["a", "b", "c"], ["a", "rewritten", "c"], {0: 0, 1: 1, 2: 2}),
        (["a", "b", "c"], ["a", "one", "two", "c"], {0: 0, 2: 3}),
    ],
)
def test_list_items(old, new, pairs):
    assert align(old, new, "items") == pairs


def test_a_generated_id_that_passed_to_another_block_does_not_mislead():
    old = [text("Drop the cache", id="block-1"), text("Ship on Monday")]
    assert align(old, [text("Ship on Monday night", id="block-1")], "body") == {1: 0}


def test_a_chosen_id_holds_through_any_rewrite():
    old = [text("Drop the cache", id="why")]
    assert align(old, [text("Drop the cache"), text("Other", id="why")], "body") == {0: 1}


def test_a_gate_is_known_by_name_check_or_likeness_but_not_by_position():
    old = [auto("tests", "cmd:make"), toggle("review"), toggle("docs")]
    new = [auto("ci", "cmd:make"), toggle("design-review"), toggle("security")]
    assert align(old, new, "gates") == {0: 0, 1: 1}


def test_unknown_keys_of_any_type_do_no_harm():
    assert align([toggle("review", title=7, items=3)], [toggle("reviews")], "gates") == {0: 0}


def test_a_trail_follows_an_item_of_a_list_that_moved():
    old = quest(body=[{"type": "list", "items": ["Parse", "Check", "Apply"]}])
    trail = PlaceTracker(
        old, quest(body=[text("Intro"), {"type": "list", "items": ["Check", "Apply"]}])
    )
    assert trail.follow(Place("body", 0, 2)) == Place("body", 1, 1)
    assert trail.follow(Place("body", 0, 0)) is None
