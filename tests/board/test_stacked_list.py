"""Dependants are listed under their blockers."""

from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.row_queries import Listing
from garnish_tui.board.dependencies import Dependency
from garnish_tui.layout.marks import footing
from tests.support.cli import garnish
from tests.support.world import write


def test_a_stack_stays_in_its_group_and_a_cycle_loses_no_quest():
    listing = Listing([*"abcdefxyz"], [("shop", 6), ("blog", 3)])
    blockers = {"a": ["e"], "c": ["b"], "d": ["gone"], "f": ["c", "d"], "x": ["y"], "y": ["x"]}
    stacked = listing.stacked(blockers | {"z": ["a"]})
    assert "".join(stacked.keys) == "bcdfeazxy"
    assert stacked.narrowed({*"acdf"}).under == {"f": "d"}


def test_the_list_follows_a_new_dependency(board):
    for key in "abc":
        write(board.home, key)
    catalog = Catalog(board)
    assert catalog.read_all().rows.listing("active").keys == [*"abc"]
    board.change("a", lambda quest: quest.replace(depends_on=["b"]))
    assert catalog.read_all().rows.listing("active").keys == [*"bac"]
    lines = garnish("quest", "ls", "--text").out.splitlines()
    assert [line.strip()[0] for line in lines[1::2]] == [*"◆└◆"]
    assert lines[4].endswith("blocked by b")


def test_a_quest_is_on_its_blockers_only_once_none_blocks():
    landed = Dependency("a", "a", status="done")
    proven = Dependency("b", "b", status="active", is_stacked=True)
    unproven = Dependency("c", "c", status="active")
    assert footing([landed], lambda other: other.id) is None
    assert footing([landed, proven], lambda other: other.id)[0] == "on b"
    assert footing([proven, unproven], lambda other: other.id)[0] == "blocked by c"
