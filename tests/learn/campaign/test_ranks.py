import pytest

from garnish_tui.learn.campaign.packs.loader import load_pack
from garnish_tui.learn.campaign.packs.model import Library
from garnish_tui.learn.campaign.progress import ranks
from garnish_tui.learn.campaign.progress.xp_state import replay
from tests.support.mission_files import DOCKER, numbered, write_missions


@pytest.fixture
def library(tmp_path):
    missions = [*map(numbered, range(1, 7)), numbered(7, like=DOCKER, difficulty="advanced")]
    return Library([load_pack(write_missions(tmp_path / "m", *missions), called="m").as_pack()])


def wins(*numbers, hints=0):
    won = {"type": "mission_completed", "xp": 10, "hints_used": hints}
    return [won | {"quest_id": f"m{number}"} for number in numbers]


def practice(names, pipeline=1):
    commands = dict.fromkeys(names, 2)
    return [{"type": "commands_practised", "commands": commands, "pipeline": pipeline}]


def test_hints_lower_the_reward_to_a_quarter():
    assert [ranks.reward(75, 20, hints) for hints in range(5)] == [75, 55, 35, 18, 18]


def test_each_rank_begins_at_its_threshold():
    names = ["Intern", "Operator", "Junior Sysadmin", "Sysadmin", "SRE", "Senior SRE"]
    for below, name, xp in zip(names, names[1:], (100, 250, 450, 650, 1100), strict=False):
        assert (ranks.rank(xp - 1), ranks.rank(xp)) == (below, name)
        assert ranks.next_rank(xp - 1) == (name, xp)
    assert ranks.next_rank(1100) is None


def test_a_level_is_a_hundred_xp():
    states = (replay([{"type": "xp_award", "amount": xp}], Library()) for xp in (0, 99, 100, 250))
    assert [state.player_level for state in states] == [1, 1, 2, 3]


@pytest.mark.parametrize(
    ("name", "nearly", "rest"),
    [
        ("first-fix", practice("a"), wins(1)),
        ("pipe-dream", practice("a", 2) * 2, practice("a", 3)),
        ("command-collector", practice([*"abcdefghi", "clear", "man"]), practice("j")),
        ("self-reliant", wins(1, 2, 3, 4, 4) + wins(5, hints=1) + wins(5), wins(6)),
        ("boss-slayer", wins(1, 2), wins(7, hints=2)),
        ("linux-completionist", wins(1, 2, 3, 4, 5, 7), wins(6)),
    ],
)
def test_an_achievement_comes_with_its_last_step(library, name, nearly, rest):
    assert name not in replay(nearly, library).achievements
    assert replay(nearly + rest, library).achievements.count(name) == 1


def test_a_win_counts_once_and_outlives_its_pack(library):
    assert replay(wins(1, 1), library).xp == 10
    assert (replay(wins(1), Library()).xp, replay([], Library()).achievements) == (10, [])
