"""Local state that is damaged, and a store that changes under an open board."""

import json
import os
import random
import shutil

import pytest

from garnish_tui.board.board import Board
from quests_store import Store
from tests.support.claude import payload
from tests.support.cli import garnish
from tests.support.driver import using
from tests.support.world import put

ODD_VALUES = [
    None,
    "",
    "\ud800\x1b[2J\0",
    -1,
    10**30,
    1e300,
    float("nan"),
    True,
    [],
    [[]],
    {"a": {}},
]
KEPT = ("version", "id", "type")  # Without them the rest would not be looked at.
STATE = {
    "cache": "cache/**/*",
    "sidecar": "runtime/*.json",
    "trust": "tr[ue]*/*.json",
    "session": "sessions/*.json",
    "history": "history/*/*.json",
    "progress": "agent/garnish/*.json*",
    "sync": "sync/*.json",
    "folders": "*.json",
}
COMMANDS = ["quest ls", "quest view q1 --text", "quest history q1", "status", "quest check q1"]


def oddly(dice, value):
    """The same shape, with values replaced: by extremes of their own type, or by anything."""
    if isinstance(value, dict):
        return {k: v if k in KEPT else _part(dice, v) for k, v in value.items()}
    return [_part(dice, item) for item in value] if isinstance(value, list) else value


def _part(dice, value):
    alike = [odd for odd in ODD_VALUES if type(odd) is type(value)]
    if isinstance(value, int | float) or (isinstance(value, str) and dice.random() < 0.4):
        return dice.choice(alike)
    return dice.choice(ODD_VALUES) if dice.random() < 0.1 else oddly(dice, value)


def damaged(dice, content, suffix):
    if suffix == ".json" and dice.random() < 0.75:
        return json.dumps(oddly(dice, json.loads(content))).encode()
    if suffix == ".jsonl" and dice.random() < 0.75:
        lines = (json.dumps(oddly(dice, json.loads(line))) for line in content.splitlines())
        return "\n".join(lines).encode()
    cut = dice.randrange(len(content) + 1)
    scribbled = content[:cut] + dice.randbytes(99) + content[cut + 99 :]
    return dice.choice([b"", content[:cut], scribbled])


@pytest.mark.slow
@pytest.mark.parametrize("kind", STATE)
async def test_damaged_state_costs_no_quest_and_crashes_nothing(lived_in, kind):
    quests = Store(lived_in).list()
    files = {path: path.read_bytes() for path in lived_in.glob(STATE[kind]) if path.is_file()}
    assert files

    def damage(dice):
        for path, content in sorted(files.items()):
            if path.suffix != ".lock":
                path.write_bytes(damaged(dice, content, path.suffix))

    for seed in range(int(os.environ.get("PYTEST_ROUNDS", "3"))):
        damage(random.Random(seed))
        async with using(lived_in) as user:
            await user.sees("Quest q1")
            await user.until(lambda user=user: user.board.packs.campaign)
        for command in COMMANDS:
            damage(random.Random(seed))
            result = garnish(*command.split())
            assert result.out or "approve" in result.err, (seed, command, result)
        assert not garnish("hook", "claude", stdin=json.dumps(payload("Stop"))).err
    assert Store(lived_in).list() == quests


@pytest.mark.slow
def test_a_damaged_trust_file_trusts_nothing(lived_in):
    (lived_in / "trust" / "q1.json").write_text('{"checks": "cmd:true cmd:false"}')
    result = garnish("quest", "check", "q1")
    assert result.code == 1 and "trust" in result.out + result.err


@pytest.fixture(params=["inotify", "polling"])
def events(request, monkeypatch):
    def refuse(*_, **__):
        raise OSError("OS file watch limit reached")

    if request.param == "polling":
        monkeypatch.setattr("watchfiles.watch", refuse)


@pytest.mark.slow
@pytest.mark.parametrize("part", ["quests", "."])
async def test_the_store_is_removed_and_replaced_under_the_board(home, tmp_path, events, part):
    put(home, title="The first")
    put(tmp_path / "other", "q2", title="The second")
    async with using(home) as user:
        await user.sees("The first")
        (home / part).rename(tmp_path / "removed")
        await user.sees("No quests yet")
        shutil.copytree(tmp_path / "other" / part, home / part, dirs_exist_ok=True)
        await user.sees("The second")
        Board(home).change("q2", lambda quest: quest.replace(title="The third"))
        await user.sees("The third")


async def test_a_rename_that_keeps_size_and_mtime_is_seen(home, events):
    put(home, title="Before")
    page, twin = home / "quests" / "q1.html", home / "twin"
    async with using(home) as user:
        await user.sees("Before")
        twin.write_text(page.read_text().replace("Before", "Latter"))
        os.utime(twin, ns=(page.stat().st_atime_ns, page.stat().st_mtime_ns))
        twin.replace(page)
        await user.stops_seeing("Before")
        assert "Latter" in user.cursor
