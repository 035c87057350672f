import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.layout.code import code_lines
from garnish_tui.layout.lines import width_of
from tests.layout.texts import prose, shown

SOURCE = 'def greet():\n    if True:\n\t\treturn "hi"\n\n    # done\n'


def roles(lines):
    return {text.strip(): role.removesuffix("surface").strip() for ln in lines for text, role in ln}


@pytest.mark.parametrize("language", ["", "python", "no-such-language"])
def test_indentation_and_blank_lines_are_kept(language):
    first, *rest = shown(code_lines(SOURCE, language, 40))
    assert first.split() == ["▏def", "greet():", *language.split()]
    assert rest == ["▏    if True:", '▏        return "hi"', "▏", "▏    # done"]


@pytest.mark.parametrize("language", ["python", "py", "Python"])
def test_a_known_language_is_highlighted(language):
    found = roles(code_lines(SOURCE, language, 40))
    words = ("def", "greet", '"hi"', "# done")
    assert [found[word] for word in words] == ["note", "info", "good", "muted italic"]


def test_an_unknown_language_is_plain():
    assert roles(code_lines(SOURCE, "no-such-language", 40))['return "hi"'] == ""


def test_a_long_word_keeps_its_indentation():
    lines = shown(code_lines("if ready:\n    abcdefghijklmn", "", 16))
    assert lines == ["▏if ready:", "▏    abcdefghij", "▏klmn"]


def test_a_wide_language_name_is_shown_whole():
    assert shown(code_lines("x", "なでしこ", 30))[0].endswith(" なでしこ")


@given(prose, st.integers(8, 40))
def test_long_lines_wrap_on_an_even_slab(code, width):
    lines = code_lines(code, "", width)
    assert set(map(width_of, lines)) == {width}
    assert "".join("".join(line[1:] for line in shown(lines)).split()) == "".join(code.split())
