"""The page as Chromium lays it out."""

import json
import re
from html import unescape

import pytest

from quests_store.page import render
from tests.support import browser
from tests.support.world import comment, quest

pytestmark = pytest.mark.slow

WIDE = [
    '<svg viewBox="0 0 1200 40"><text x="1100" y="20">End</text></svg>',
    '<svg width="1200" height="40"><text x="1100" y="20">End</text></svg>',
    "<table><tr>" + '<td style="white-space:nowrap">A_wide_column</td>' * 14 + "</table>",
]


def with_rich(contents, *more, **fields):
    blocks = [{"type": "rich", "format": "html", "content": content} for content in contents]
    return quest(body=[*blocks, *more], **fields)


def measured(of, script, *, width=375, dark=False):
    """What the script returns, given the page in a frame of that width."""
    with browser.serving() as site:
        site.pages["/quest"] = render(of)
        site.pages[
            "/"
        ] = f"""<iframe src="/quest" width="{width}"></iframe><script>onload = () => {{
            const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
            const overflows = box => box.scrollWidth > box.clientWidth;
            document.title = JSON.stringify((() => {{ {script} }})())}}</script>"""
        scheme = f"--blink-settings=preferredColorScheme={0 if dark else 1}"
        document = browser.chromium(site.url, scheme, "--virtual-time-budget=3000", "--dump-dom")
    return json.loads(unescape(re.search("<title>(.*)</title>", document)[1]))


def test_on_a_phone_wide_blocks_scroll_and_the_page_does_not():
    script = "return [all('.rich').map(overflows), overflows(page.documentElement)]"
    small = '<svg viewBox="0 0 60 30"></svg>'
    assert measured(with_rich([*WIDE, small]), script) == [[True, True, True, False], False]


def test_in_dark_mode_a_block_gets_the_ground_that_its_colours_need():
    is_light = {
        "<p>Plain</p>": False,
        '<svg><text fill="currentColor">Plain</text></svg>': False,
        '<p style="color:#eee">Pale</p>': False,
        '<p style="color:#222">Dark</p>': True,
        '<p style="background-color:#ffd">Marked</p>': True,
        '<svg><rect fill="#def"/><text>Label</text></svg>': True,
        '<svg><path stroke="black"/><text fill="white">Label</text></svg>': True,
    }
    script = """const light = colour => colour.match(/\\d+/)[0] > 128;
        return all('.rich').map(box => frames[0].getComputedStyle(box))
            .map(style => [light(style.backgroundColor), !light(style.color)])"""
    found = measured(with_rich(is_light), script, dark=True)
    assert found == [[light, light] for light in is_light.values()]


def test_print_cuts_nothing_and_unfolds_resolved_comments():
    code, resolved = {"type": "code", "text": "x" * 400}, comment("c1", status="resolved")
    script = """const state = () => [
            all('.rich, pre').map(overflows), page.querySelector('aside').checkVisibility()];
        const onScreen = state();
        for (const rule of page.styleSheets[0].cssRules)
            if (rule.media?.mediaText == 'print') rule.media.mediaText = 'all';
        return [onScreen, state()]"""
    found = measured(with_rich(WIDE, code, comments=[resolved]), script, width=700)
    assert found == [[[True] * 4, False], [[False] * 4, True]]
