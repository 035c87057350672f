import pytest

from garnish_tui.gates import js_regex
from garnish_tui.process.job import Unfinished

CASES = [
    ("^ok$", "ok", "ok\n"),
    ("a.b", "a b", "a\rb"),
    (r"\d", "7", "٧"),
    (r"^\w$", "e", "é"),
    (r"\s", "\xa0", "\x1c"),
    (r"^[^\S\n]$", "\t", "\n"),
    (r"^[\w-.]+$", "a-b.c", "a,b"),
    (r"(?<x>a)\k<x>", "aa", "ab"),
    (r"^(?:(a)|b)\1$", "b", "a"),
    ("a[^]b", "a\nb", "ab"),
    ("a[]|b", "b", "a]"),
    ("a{,2}", "a{,2}", "aa"),
    (r"\Aa\cJ\x41\u0042", "Aa\nAB", "a\nAB"),
    ("[[:a:]]", ":]", "a"),
    ("^..$", "😀", "a"),
    (r"(?<=a+)b\b", "aab", "abb"),
]


@pytest.mark.parametrize(("pattern", "hit", "miss"), CASES)
def test_javascript_meanings(pattern, hit, miss):
    assert js_regex.is_found(pattern, hit) and not js_regex.is_found(pattern, miss)


@pytest.mark.parametrize(
    "pattern", ["(?i)a", "(?P<a>b)", "a++", "[a", "a)", "[z-a]", "\\", "(a{9999}){9999}"]
)
def test_refused(pattern):
    with pytest.raises(ValueError, match="no JavaScript"):
        js_regex.checked(pattern)


def test_matching_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(js_regex, "SECONDS", 0.05)
    with pytest.raises(Unfinished, match="simplify"):
        js_regex.is_found("^(a|aa)+$", "a" * 80 + "!")
