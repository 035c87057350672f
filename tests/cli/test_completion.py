import pytest

from garnish_tui.cli import completion
from garnish_tui.cli.root import garnish
from tests.support.world import auto, comment, put, toggle


@pytest.fixture
def offered(home, monkeypatch):
    gates = [auto("tests", "cmd:true"), toggle("looks $(good)"), toggle("review")]
    comments = [comment("c1"), comment("c2", status="resolved")]
    put(home, "q1", gates=gates, comments=comments)
    put(home, "q2", title="Two\nlines")

    def offered(line, tail=""):
        monkeypatch.setenv("COMP_LINE", f"garnish {line}")
        monkeypatch.setenv("COMP_TAIL", tail)
        return bash().complete().replace("plain,", "").splitlines()

    return offered


def bash():
    return completion.Bash(garnish, {}, "garnish", "_GARNISH_COMPLETE")


@pytest.mark.parametrize(
    ("line", "tail", "words"),
    [
        ("quest view ", "", ["q1", "q2"]),
        ("quest gate-toggle q1 ", "", [r"looks\ \$\(good\)", "review"]),
        ('quest gate-toggle q1 "', "", ["review"]),
        ("quest comment resolve q1 ", "", ["c1"]),
        ("quest comment reopen q1 c", "c", ["c2"]),
        ("quest comment add q1 --anchor q", "q", ["quest"]),
        ("quest comment add q1 --anchor gate:t", "t", ["tests"]),
        ("quest comment add q1 --anchor=gate:r", "r", ["review"]),
        ("quest gate-toggle missing ", "", []),
    ],
)
def test_offers(offered, line, tail, words):
    assert offered(line, tail) == words


def test_titles_are_help_and_a_cold_cache_loses_no_id(offered, monkeypatch):
    monkeypatch.setattr("garnish_tui.board.catalog.index.READ_AT_ONCE", 1)
    for expected in (None, "Two lines"):
        items = bash().get_completions(["quest", "view"], "")
        assert [(i.value, i.help) for i in items] == [("q1", "Quest q1"), ("q2", expected)]


def test_home_is_honoured_and_never_created(offered, tmp_path):
    put(tmp_path / "other", "elsewhere")
    assert offered("--home $TMPDIR/other quest view ") == ["elsewhere"]
    assert offered(f"quest view --home={tmp_path}/none ") == []
    assert not (tmp_path / "none").exists()
