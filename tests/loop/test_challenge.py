"""A second agent must show a failing test."""

import json

import pytest

from garnish_tui.agents.sessions import own_sessions
from tests.support import acp_agent
from tests.support.changes import edit, started
from tests.support.cli import garnish, succeeds
from tests.support.toy_project import BUGGY, FIXED, PYTEST, TESTS, UNITTEST, make_toy_project
from tests.support.world import git

HALF_RIGHT = BUGGY.replace("n // 3", "(n + 1) // 2")
ODD = "\n    def test_odd(self):\n        self.assertEqual(half(7), 3)\n"
NEW_FILE = "import unittest\nfrom calc import half\n\n\nclass More(unittest.TestCase):" + ODD


@pytest.fixture
def folder(home, repo, request):
    make_toy_project(repo)
    check = getattr(request, "param", UNITTEST)
    folder = started(home, check=check, summary="Halves round down.")
    edit(folder, {"calc.py": HALF_RIGHT})
    return folder


def writing(files, then="true"):
    lines = [f"cat > {name} <<'END'\n{text}END" for name, text in files.items()]
    return ["sh", "-c", "\n".join([*lines, then])]


def challenge(files, then="true"):
    return garnish("quest", "challenge", "q1", "--", *writing(files, then))


def findings():
    return [finding["kind"] for finding in garnish("quest", "prove", "q1").json["findings"]]


@pytest.mark.slow
def test_the_finding_stays_until_the_tests_pass_and_then_they_join(folder):
    spoilt = TESTS.replace("(2), 4", "(2), 5")
    result = challenge({"test_calc.py": spoilt + ODD, "calc.py": "broken(\n"})
    assert (result.code, result.json["challenged"]) == (1, True)
    assert result.json["paths"] == ["test_calc.py"]
    assert git(folder, "status", "--porcelain").split() == ["M", "calc.py"]
    edit(folder, {"test_calc.py": TESTS + ODD.replace("3)", "4)")})
    assert findings() == ["challenged"]
    own = ODD.replace("odd", "own").replace("7", "6")
    edit(folder, {"calc.py": FIXED, "test_calc.py": TESTS + own})
    assert findings() == []
    assert (folder / "test_calc.py").read_text() == TESTS + ODD + own


@pytest.mark.slow
@pytest.mark.parametrize("folder", [UNITTEST, PYTEST], indirect=True, ids=["unittest", "pytest"])
@pytest.mark.parametrize(
    "files",
    [
        {"test_more.py": "import missing\n" + NEW_FILE},
        {"test_more.py": NEW_FILE.replace("3)", "4)"), "calc.py": BUGGY},
        {"test_calc.py": TESTS + "        self.fail()\n"},
        {"test_calc.py": TESTS + "\n    def setUp(self):\n        self.fail()\n" + ODD},
        {
            "test_more.py": NEW_FILE.replace("3)", "len(open('n.golden').read()))"),
            "n.golden": "abc\n",
        },
    ],
    ids=["unloaded", "source", "old test", "set-up", "dropped data"],
)
def test_what_shows_nothing(folder, files):
    result = challenge(files)
    assert (result.code, result.json["result"], result.json["paths"]) == (0, "nothing", [])


@pytest.mark.slow
def test_a_failure_must_repeat(folder, tmp_path):
    ran = tmp_path / "ran"
    fails_once = f"open('{ran}', 'a').write('.') and open('{ran}').read() > '.', True"
    flaky = NEW_FILE.replace("half(7), 3", fails_once)
    assert challenge({"test_more.py": flaky}).json["result"] == "nothing"
    assert len(ran.read_text()) > 1


def test_a_challenger_that_fails_changes_nothing(folder):
    result = challenge({"test_more.py": NEW_FILE}, "exit 3")
    assert (result.code, result.json["result"]) == (0, "failed")
    assert findings() == []


@pytest.mark.slow
@pytest.mark.parametrize("is_ruled_wrong", [True, False])
def test_it_lands_with_the_tests_unless_a_person_rules_them_wrong(folder, repo, is_ruled_wrong):
    git(repo, "config", "user.name", "tester")
    git(repo, "config", "user.email", "tester@example.com")
    assert challenge({"test_more.py": NEW_FILE}).code == 1
    assert "challenged" in garnish("quest", "land", "q1").err
    if is_ruled_wrong:
        succeeds("quest", "accept", "q1", "challenged", "--why", "Nobody halves odd numbers.")
    edit(folder, {"calc.py": FIXED})
    succeeds("quest", "land", "q1")
    assert (repo / "test_more.py").exists() != is_ruled_wrong


@pytest.mark.slow
def test_the_loop_gives_the_worker_the_tests_of_two_rounds(folder, home):
    second = NEW_FILE.replace("half(7), 3", "half(-3), -1")
    script = writing({"next": NEW_FILE, "last": second}, "")
    script[-1] += "test -f test_more.py && mv last test_sign.py || mv next test_more.py"
    script[-1] += """; echo '{"type": "result", "total_cost_usd": 0.25}'"""
    (home / "config.yml").write_text(json.dumps({"challenger": script}))
    worker = """p=$(cat)
        case $p in *'half(7), 3'*) sed -i.bak 's|(n + 1)|n|' calc.py;; esac
        case $p in *'half(-3), -1'*) sed -i.bak 's|n // 2|int(n / 2)|' calc.py;; esac
        rm -f calc.py.bak"""
    end = garnish("quest", "loop", "q1", "--", "sh", "-c", worker).json
    assert end["stop"] == "green" and "3 turns" in end["summary"]
    assert [(folder / f"test_{n}.py").read_text() for n in ("more", "sign")] == [NEW_FILE, second]
    assert "has had its 2 rounds" in challenge({}).err
    assert [each.loop.cost for each in own_sessions(home) if each.loop] == [0.5]


@pytest.mark.slow
def test_an_acp_challenger_gets_the_quest_and_the_diff_but_no_tools(folder, tmp_path):
    succeeds("quest", "challenge", "q1", "--acp", "--", *acp_agent.command(tmp_path, []))
    [prompt] = acp_agent.prompts(tmp_path)
    assert "Halves round down." in prompt and "+    return (n + 1) // 2" in prompt
    assert acp_agent.heard(tmp_path, "session/new")[0]["params"]["mcpServers"] == []


@pytest.mark.slow
def test_in_the_sandbox_it_reaches_neither_the_board_nor_the_workspace(sandbox, folder, board):
    tries = f"""echo spoilt > {folder}/calc.py; cat {folder}/calc.py && exit 1
        cat {board.home}/quests/q1.* && exit 1
        garnish quest ask q1 --body Why 2>&1 | grep 'out of reach'"""
    assert challenge({"test_more.py": NEW_FILE}, tries).json["challenged"]
    assert (folder / "calc.py").read_text() == HALF_RIGHT and not board.load("q1").comments
