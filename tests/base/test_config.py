import subprocess
import sys
from pathlib import Path

import pytest

from garnish_tui.base.config import read_config
from garnish_tui.base.config_file import save_setting
from garnish_tui.base.config_values import BadConfig, Config
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.project_file import parse_project_file
from quests_store.files import write_atomically
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, write


def configure(home, content):
    home.mkdir(exist_ok=True)
    (home / "config.yml").write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    ("written", "seconds"), [("90s", 90), ("1h 30m", 5400), ("45", 45), ("'45'", 45), ("0.5", 0.5)]
)
def test_durations(home, written, seconds):
    configure(home, f"timeouts:\n  gate: {written}\nloop:\n  max_time: {written}\n")
    config = read_config(home)
    assert (config.timeouts.gate, config.loop.max_time) == (seconds, seconds)
    assert config.loop.max_iters == 6


@pytest.mark.parametrize(
    ("content", "meant"),
    [
        ("challenger: off", {"challenger": []}),
        ("challenger: None", {"challenger": []}),
        ("challenger: other\xa0--strict", {"challenger": ["other", "--strict"]}),
        ("until: 7:30\u202fPM\nmax_cost: 2.50\xa0€", {"until": "19:30", "max_cost": 2.5}),
    ],
)
def test_settings_as_people_type_and_paste_them(home, content, meant):
    configure(home, content)
    assert read_config(home) == Config(**meant)


@pytest.mark.parametrize(
    ("allowed", "problem"),
    [
        ("off", "top of config.yml"),
        ("{write: '~/a, ~/b'}", "several paths"),
        ("{read: ~/a /b}", "several paths"),
        ("{write: [$HOME/.cache]}", "not expanded"),
        ("{read: ['~/.keys/*']}", "not expanded"),
        ("{env: 'ONE, TWO'}", "name alone"),
        ("{env: [$ONE]}", "name alone"),
        ("{env: [ONE=hush]}", "name alone"),
    ],
)
def test_a_sandbox_that_would_allow_something_else_is_refused(home, allowed, problem):
    configure(home, f"agents:\n  mine:\n    command: x\n    sandbox: {allowed}")
    for read in (lambda: read_config(home), lambda: parse_project_file(f"sandbox: {allowed}")):
        with pytest.raises(Refusal, match=problem) as caught:
            read()
        assert "hush" not in str(caught.value)


def test_a_sandbox_takes_paths_with_spaces_and_patterns_of_variables():
    allowed = parse_project_file("sandbox: {write: ~/Library/App Support, env: AWS_*}").sandbox
    assert (allowed.write, allowed.env) == (["~/Library/App Support"], ["AWS_*"])


@pytest.mark.parametrize("content", ["", "# nothing\n", "version: 1\nkeys:\n  # a: b\nloop:\n"])
def test_an_empty_file_or_section_gives_the_defaults(home, content):
    configure(home, content)
    assert read_config(home) == Config()


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("bell: true\nauther: x", ":2: auther: unknown key; did you mean author?"),
        ("theme: drak", ":1: theme: 'drak' is unknown; did you mean dark?"),
        ("timeouts:\n  gate: soon", ":2: timeouts.gate: 'soon' is not a time"),
        ("timeouts:\n  gate: 0", ":2: timeouts.gate: must be longer than 0"),
        ("loop:\n  max_time: 99999h", ":2: loop.max_time: '99999h' is longer than a year"),
        ("keys:\n  board.help: #", ":2: keys.board.help: has no value"),
        ("agent: pi 'x", ":1: agent: No closing quotation"),
        ("new: 1\nversion: 2", ":2: version: 2 is for a newer Garnish"),
        ("bell: true\n\ttheme: dark", ":2: indent with spaces"),
        ("author:\xa0x\nbell: true", ":2: a no-break space"),
        ("- a", ":1: must be a mapping"),
        ("challenger: on", ":1: challenger: must name an agent"),
        (b"bell: true\nauthor: Ren\xe9", ":2: is not UTF-8"),
    ],
)
def test_a_problem_names_its_line_and_the_file_is_not_overwritten(home, content, problem):
    configure(home, content)
    before = (home / "config.yml").read_bytes()
    with pytest.raises(BadConfig) as caught:
        save_setting(home, "theme", "light")
    (only,) = caught.value.problems
    assert f"config.yml{problem}" in only
    assert (home / "config.yml").read_bytes() == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# 私\ntheme:   'dark'  # eyes\n\nbell: true",
            "# 私\ntheme:   light  # eyes\n\nbell: true",
        ),
        ("\ufeffbell: true\r\n# end\r\n", "\ufeffbell: true\r\n# end\r\ntheme: light\r\n"),
        ("# only", "# only\ntheme: light\n"),
        ("---\n  bell: true\n...\n", "---\n  bell: true\n  theme: light\n...\n"),
        ("{bell: true}", "{theme: light, bell: true}"),
        ("loop:\n    max_iters: 2", "loop:\n    max_iters: 2\ntheme: light\n"),
    ],
)
def test_saving_changes_nothing_else(home, before, after):
    configure(home, before)
    save_setting(home, "theme", "light")
    assert (home / "config.yml").read_bytes() == after.encode()


def test_who_the_author_is(home, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "git")
    assert Board(home).author == "git"
    configure(home, "author: configured")
    assert Board(home).author == "configured"
    monkeypatch.setenv("QUESTMASTER_AUTHOR", "named")
    assert Board(home).author == "named"


@pytest.mark.parametrize(
    ("in_git", "author"),
    [("Zoë Li", "Zoë Li"), ("", "tester"), ("Bot (agent)", "tester"), ("sync", "tester")],
)
def test_the_author_falls_back_to_a_persons_name_in_git(home, in_git, author):
    (Path.home() / ".gitconfig").write_text(f"[user]\nname = {in_git}\n", encoding="utf-8")
    assert Board(home).author == author


def test_the_author_needs_no_git_and_is_never_an_agent(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert Board(home).author == "tester"
    monkeypatch.setenv("USER", "agent")
    assert Board(home).author == "someone"


def test_the_gate_time_out_applies(home, repo):
    write(home, gates=[auto("slow", "cmd:sleep 600")])
    configure(home, "timeouts: {gate: 100ms}")
    assert "timed out after 0.1 s" in garnish("quest", "check", "q1").out


def test_only_commands_that_need_a_setting_refuse(home, repo):
    write(home, gates=[auto("fine", "cmd:true")])
    configure(home, "bell: loud")
    assert succeeds("quest", "ls")
    assert "config.yml:1: bell" in refused("quest", "check", "q1")
    assert "config.yml:1: bell" in refused("quest", "withdraw", "q1")


def test_without_a_file_no_parser_is_loaded(home):
    script = (
        "import sys, pathlib; from garnish_tui.tui.preferences import read_preferences;"
        f"read_preferences(pathlib.Path({str(home)!r}));"
        "sys.exit(any('ruamel' in name or 'config_file' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_settings_read_the_same_from_the_cache_and_follow_an_edit(home):
    home.mkdir()
    (home / "config.yml").write_text("agent: pi -p\nkeys: {quests.new: N}\nloop: {max_time: 1m}")
    assert read_config(home) == read_config(home) != Config()
    cache = home / "cache" / "config"
    cache.write_bytes(cache.read_bytes().replace(b'"pi"', b'"rm"'))
    assert read_config(home).agent == ["pi", "-p"]
    (home / "config.yml").write_text("agent: other")
    assert read_config(home) == Config(agent=["other"])


def test_an_edit_while_the_settings_are_read_is_not_cached_as_the_old_text(home, monkeypatch):
    def edit_meanwhile(*_):
        write_atomically(path, b"author: New")

    write_atomically(path := home / "config.yml", b"author: Old")
    with monkeypatch.context() as patched:
        patched.setattr("garnish_tui.base.disk_cache.load", edit_meanwhile)
        assert read_config(home).author == "New"
    path.write_text("author: Old")
    assert read_config(home).author == "Old"
