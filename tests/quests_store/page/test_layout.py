"""The page as Chromium lays it out."""

from uuid import uuid4

import pytest

from quests_store.page import render
from tests.support.tab import open_tab
from tests.support.world import comment, quest, wait_for

pytestmark = pytest.mark.slow

WIDE = [
    '<svg viewBox="0 0 1200 40"><text x="1100" y="20">End</text></svg>',
    '<svg width="1200" height="40"><text x="1100" y="20">End</text></svg>',
    "<table><tr>" + '<td style="white-space:nowrap">A_wide_column</td>' * 14 + "</table>",
]


def with_rich(contents, *more, **fields):
    blocks = [{"type": "rich", "format": "html", "content": content} for content in contents]
    return quest(body=[*blocks, *more], **fields)


@pytest.fixture(scope="module")
def tab():
    with open_tab() as tab:
        yield tab


@pytest.fixture
def measured(tab, tmp_path):
    def measure(of, script, *, width=375, dark=False, media="screen"):
        """What the script returns, given the page in a window of that width."""
        path = tmp_path / f"{uuid4()}.html"
        path.write_text(render(of), encoding="utf-8")
        tab.resize(width, scheme="dark" if dark else "light", media=media)
        tab.visit(path.as_uri())
        wait_for(lambda: tab.value("document.readyState + location") == f"complete{path.as_uri()}")
        return tab.value(f"""(() => {{
            const all = query => [...document.querySelectorAll(query)];
            const overflows = box => box.scrollWidth > box.clientWidth;
            const box = element => element.getBoundingClientRect();
            {script} }})()""")

    return measure


def test_on_a_phone_wide_blocks_scroll_and_the_page_does_not(measured):
    script = "return [all('.rich').map(overflows), overflows(document.documentElement)]"
    small = '<svg viewBox="0 0 60 30"></svg>'
    assert measured(with_rich([*WIDE, small]), script) == [[True, True, True, False], False]


def test_in_dark_mode_a_block_gets_the_ground_that_its_colours_need(measured):
    is_light = {
        "<p>Plain</p>": False,
        '<svg><text fill="currentColor">Plain</text></svg>': False,
        '<p style="color:#eee">Pale</p>': False,
        '<p style="color:rgb(250, 250, 250)">Pale</p>': False,
        '<p style="background:navy">On a dark ground</p>': False,
        '<svg><rect fill="#36c"/><text fill="snow">Label</text></svg>': False,
        '<p style="color:#222">Dark</p>': True,
        '<p style="background-color:#ffd">Marked</p>': True,
        '<svg><rect fill="#def"/><text>Label</text></svg>': True,
        '<svg><path stroke="black"/><text fill="white">Label</text></svg>': True,
    }
    script = """const light = colour => colour.match(/\\d+/)[0] > 128;
        return all('.rich').map(box => getComputedStyle(box))
            .map(style => [light(style.backgroundColor), !light(style.color)])"""
    found = measured(with_rich(is_light), script, dark=True)
    assert found == [[light, light] for light in is_light.values()]


def test_print_cuts_nothing_and_unfolds_resolved_comments(measured):
    code, resolved = {"type": "code", "text": "x" * 400}, comment("c1", status="resolved")
    script = "return [all('.rich, pre').map(overflows), all('aside')[0].checkVisibility()]"
    of = with_rich(WIDE, code, comments=[resolved])
    assert measured(of, script, width=700) == [[True] * 4, False]
    assert measured(of, script, width=700, media="print") == [[False] * 4, True]


def test_print_breaks_no_word_or_number_of_a_table(measured):
    cells = ["Deployment", "2026-06-01", "1,234,567.89", "many words " * 60, "x" * 200]
    tables = ["<table><tr><td>" + "<td>".join(row) for row in (cells, cells[:3] * 6)]
    script = """const broken = [], walker = document.createTreeWalker(all('section')[0], 4);
        while (walker.nextNode())
            for (const word of walker.currentNode.data.matchAll(/\\S+/g)) {
                const range = new Range();
                range.setStart(walker.currentNode, word.index);
                range.setEnd(walker.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) broken.push(word[0]);
            }
        return [broken, all('.rich').map(overflows)]"""
    found = measured(with_rich(tables), script, width=700, media="print")
    assert found == [["x" * 200], [False, False]]


@pytest.mark.parametrize("dark", [False, True])
def test_charts_keep_their_lengths_and_colours(measured, dark):
    bar = '<div title="bar" style="width:{}%;background:#00f;color:white">Label</div>'.format
    charts = [
        f"<div>{bar(90)}{bar(20)}</div>",
        "<style>p{background:blue;color:#fff} .a{width:90%} .b{width:20%}</style>"
        '<p title="bar" class="a">Label<p title="bar" class="b">Label',
        '<svg viewBox="0 0 9 9"><style>.frame{fill:none} svg>.bar{fill:red}</style>'
        '<rect class="frame" width="9" height="9"/><rect class="bar" width="5" height="2"/></svg>',
    ]
    script = """return [
        all('[title=bar]').map(bar => [
            Math.round(100 * box(bar).width / box(bar.parentNode).width),
            getComputedStyle(bar).backgroundColor, getComputedStyle(bar).color]),
        all('rect').map(rect => getComputedStyle(rect).fill)]"""
    bars, fills = measured(with_rich(charts), script, width=800, dark=dark)
    assert bars == [[share, "rgb(0, 0, 255)", "rgb(255, 255, 255)"] for share in (90, 20) * 2]
    assert fills == ["none", "rgb(255, 0, 0)"]


@pytest.mark.parametrize("media", ["screen", "print"])
def test_a_block_cannot_cover_or_restyle_the_page(measured, media):
    cover = '<div style="position:fixed;inset:-900px;z-index:9;background:red"></div>'
    blocks = [
        cover,
        f"<li><div><table><li></table></div></li>{cover}",
        '<p style="margin-top:-900px;height:900px;background:red">',
        "<style>.status, h1 {display:none}</style><p>Text",
    ]
    script = """return all('.status, h1').map(mark =>
        document.elementFromPoint(box(mark).x + 15, box(mark).y + 9) == mark)"""
    assert measured(with_rich(blocks), script, media=media) == [True, True]


def test_nested_bullets_hang_and_their_fences_are_code(measured):
    item = f"Parent\n• {'child ' * 30}\n  • grandchild\n    ```sh\n    make\n    ```"
    script = """return [all('li > .text, .bullet + span, .code').map(each => box(each).x),
        all('pre').map(each => each.innerText), all('main')[0].innerText.includes('`')]"""
    of = quest(
        body=[{"type": "list", "items": [item]}], comments=[comment("c", body="```\nb\n```")]
    )
    (_, parent, child, grandchild, code), shown, has_ticks = measured(of, script)
    assert parent + 15 < child < grandchild - 15 and abs(code - grandchild) < 2
    assert (shown, has_ticks) == (["b", "make"], False)
