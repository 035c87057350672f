import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.base import desktop
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import find_home
from garnish_tui.base.records import read_record, updating
from garnish_tui.base.text import inert
from tests.support.world import wait_for


def test_each_way_to_choose_a_home_beats_the_one_before(monkeypatch):
    assert find_home() == Path.home() / ".garnish"
    for name in (".questmaster", ".garnish"):
        (Path.home() / name / "quests").mkdir(parents=True)
        assert find_home() == Path.home() / name
    for variable in ("QUESTMASTER_HOME", "GARNISH_HOME"):
        monkeypatch.setenv(variable, f"~/{variable}")
        assert find_home() == Path.home() / variable
    assert find_home("chosen") == Path.cwd() / "chosen"


@given(st.text(st.characters(max_codepoint=0xFF) | st.characters(categories=["Cs", "Cf"])))
def test_inert_text_holds_no_control_but_the_line_break(text):
    shown = inert(text).replace("\n", "")
    assert not {unicodedata.category(character) for character in shown} & {"Cc", "Cs"}


def test_inert_leaves_writing_alone():
    assert inert("[/api] 日本語\r\n👩‍💻") == "[/api] 日本語\n👩‍💻"


def test_a_damaged_record_starts_over_and_a_newer_one_is_refused():
    path = Path("record.json").absolute()
    path.write_text("{")
    with updating(path) as record:
        record["kept"] = True
    assert read_record(path) == {"kept": True, "version": 1}
    path.write_text('{"version": 2}')
    with pytest.raises(Refusal, match="newer Garnish"):
        read_record(path)


@pytest.mark.parametrize("url", ["file:///etc/passwd", "javascript:alert(1)", "--help", ""])
def test_only_web_and_mail_links_open(url, monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    with pytest.raises(Refusal, match="only http"):
        desktop.open_link(url)


def test_a_link_reaches_the_browser_as_one_word(monkeypatch):
    monkeypatch.setenv("BROWSER", """sh -c 'printf %s "$0" > u; mv u url'""")
    desktop.open_link("https://example.com/a b;$(c)")
    wait_for(Path("url").exists)
    assert Path("url").read_text() == "https://example.com/a b;$(c)"
