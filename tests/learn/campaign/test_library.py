import subprocess
import sys

import pytest

from garnish_tui.learn.campaign.packs import discovery
from garnish_tui.learn.campaign.packs.library import library_stamp, read_library
from tests.support.pack_files import write_pack


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "shipped_root", lambda: tmp_path / "shipped")
    return tmp_path / "shipped"


def test_the_shipped_packs_load_and_a_missing_home_stays_missing(home):
    library = read_library(home)
    assert library.packs and not library.rejected and library_stamp(home)
    assert all(pack.shipped and pack.trusted for pack in library.packs)
    assert not home.exists()


def test_a_bad_pack_takes_down_only_those_that_need_it(home, shipped):
    write_pack(home / "packs/bad", {"b": {"xp": None}})
    write_pack(home / "packs/needy", {"n": {"prereqs": ["bad/b"]}})
    write_pack(home / "packs/fine", {"f": {"prereqs": ["base/base-quest"]}})
    write_pack(shipped / "base")
    library = read_library(home)
    assert list(library.by_id) == ["base", "fine"]
    assert library.quests["f"].prereqs == ("base-quest",)
    assert "n.md:8: needs bad/b" in library.rejected[1].problems[0]


def test_an_added_pack_shadows_a_shipped_one_unless_it_is_rejected(home, shipped):
    write_pack(shipped / "base", {"same": {}, "extra": {}})
    write_pack(shipped / "sequel", {"s": {"prereqs": ["base/extra"]}})
    write_pack(home / "packs/mine", {"same": {}})
    library = read_library(home)
    assert (list(library.by_id), library.rejected) == (["mine"], [])
    assert "shadows the shipped pack base: both have the quest id same" in library.notices[0]
    assert "sequel is set aside" in library.notices[1]
    write_pack(home / "packs/mine", {"same": {"prereqs": ["gone/away"]}})
    assert list(read_library(home).by_id) == ["base", "sequel"]


def test_added_packs_may_not_clash_or_wait_for_each_other(home, shipped):
    write_pack(home / "packs/a", {"same": {}})
    write_pack(home / "packs/b", {"same": {}})
    write_pack(home / "packs/c", {"x": {"prereqs": ["d/y"]}})
    write_pack(home / "packs/d", {"y": {"prereqs": ["c/x"]}})
    library = read_library(home)
    problems = {each.folder.name: each.problems[0] for each in library.rejected}
    assert list(library.by_id) == ["a"]
    assert "the quest id same is taken by the pack a" in problems["b"]
    assert "x -> y -> x" in problems["c"] and "x -> y -> x" in problems["d"]


def test_the_cache_follows_edits_and_survives_damage(home, shipped):
    write_pack(home / "packs/p", {"a": {}})
    first, stamp = read_library(home), library_stamp(home)
    assert (read_library(home), library_stamp(home)) == (first, stamp)
    [cached] = (home / "cache/packs").iterdir()
    cached.write_bytes(cached.read_bytes().replace(b'"xp":10', b'"xp":[]'))
    assert read_library(home) == first
    write_pack(home / "packs/p", {"a": {"xp": 200}})
    assert read_library(home).quests["a"].xp == 200 and library_stamp(home) != stamp


def test_a_cached_library_needs_no_parser(home):
    write_pack(home / "packs/p")
    read_library(home)
    script = (
        "import sys, pathlib; from garnish_tui.learn.campaign.packs.library import read_library;"
        "print('p' in read_library(pathlib.Path(sys.argv[1])).by_id,"
        " {'pydantic', 'ruamel'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script, home]) == b"True set()\n"
