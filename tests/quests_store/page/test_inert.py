"""Nothing in a quest runs, fetches, or gets in the way of the quest block."""

import html
import json
import re

import pytest

from quests_store.page import render
from quests_store.page.sanitise import sanitise
from tests.quests_store.examples import questmaster_reads
from tests.support import browser
from tests.support.world import auto, comment, quest

ACTIVE = [
    "<script>fetch('SITE/script')</script>",
    '<img src="SITE/img" srcset="SITE/srcset" onerror="fetch(\'SITE/onerror\')">',
    '<link rel="stylesheet" href="SITE/link"><style>@import "SITE/import";</style>',
    '<iframe src="SITE/frame"></iframe><object data="SITE/object"></object>',
    '<video poster="SITE/poster" src="SITE/video"></video><img src="relative">',
    '<p style="background:url(SITE/style);position:fixed">styled</p>',
    '<table background="SITE/table"><tr><td>cell</table>',
    '<svg onload="fetch(\'SITE/onload\')"><image href="SITE/image"/><use href="SITE/use#a"/></svg>',
    '<svg><rect width="9" height="9" fill="url(SITE/fill#a)" stroke="\\75rl(SITE/css#a)"/></svg>',
]
DISRUPTIVE = [
    '<meta http-equiv="refresh" content="0;url=SITE/refresh"><base href="SITE/base/">',
    '<script type="application/json" id="quest">{"id": "decoy"}</script>',
    '<p id="quest" title="<script id=quest>">twin</p><svg id="quest"></svg><img name="quest">',
    '"></div></main></body></html>',
    "<!-- <script>",
    '`<img src="SITE/code">` SITE/a"onclick="b ```\n<img src="SITE/fence">\n```',
    '<script id="quest">',
    *(f"<{name}>" for name in ("plaintext", "textarea", "title", "template", "xmp", "select")),
    "<svg><title><table><tr><td><svg><desc><![CDATA[",
]


def unruly_quest(site):
    snippets = [snippet.replace("SITE", site) for snippet in (*ACTIVE, *DISRUPTIVE)]
    text = "".join(snippets)
    blocks = [{"type": "rich", "format": "html", "content": snippet} for snippet in snippets]
    blocks += [
        {"type": "rich", "format": format, "content": content}
        for format in ("mermaid", "image")
        for content in (text, f"{site}/picture", f"data:image/png;{text}")
    ]
    blocks += [{"type": kind} for kind in ("heading", "text", "list", "code", text)]
    filled = {"text": text, "fallback": text, "lang": text, "items": [text], "level": 1}
    return quest(
        **dict.fromkeys(("id", "title", "status", "summary", "date", "project"), text),
        related=[{"title": text, "type": text, "url": url} for url in (text, f"{site}/{text}")],
        gates=[auto(text, text)],
        body=[block | filled for block in blocks],
        comments=[comment(text, body=text, author=text, created_at=text)],
    )


@pytest.fixture(autouse=True)
def nothing_falls_back(monkeypatch):
    """Safety must not rest on the check that a drawing is whole."""
    monkeypatch.setattr("quests_store.page.faithful.faithful", sanitise)


def test_a_text_scan_finds_one_quest_block():
    unruly = unruly_quest("http://127.0.0.1")
    page = render(unruly)
    before_block = page.partition('<script type="application/json" id="quest">\n')[0]
    assert "<script" not in before_block.lower()
    assert 'id="quest"' not in before_block
    assert questmaster_reads(page) == unruly.to_dict()


@pytest.fixture
def site():
    with browser.serving() as site:
        yield site


def visit(site, page):
    site.pages["/"] = page
    document = browser.dom(f"{site.url}/")
    return document, set(site.requests) - {"/", "/favicon.ico"}


@pytest.mark.slow
def test_the_sanitiser_alone_keeps_a_browser_quiet(site):
    unruly = unruly_quest(site.url)
    page, removed = re.subn('<meta http-equiv="Content-Security-Policy".*', "", render(unruly))
    probe = """<script>onload = () => document.body.dataset.found = JSON.stringify([
        [...document.querySelectorAll("#quest")].map(block => block.parentNode.tagName),
        document.scripts.length, JSON.parse(quest.textContent)])</script>"""
    document, fetched = visit(site, page.replace("<head>", f"<head>{probe}", 1))
    assert (removed, fetched) == (1, set())
    found = json.loads(html.unescape(re.search('<body data-found="([^"]*)"', document)[1]))
    assert found == [["BODY"], 2, unruly.to_dict()]


def with_raw_markup(site, page):
    return page.replace("<main>", "<main>" + "".join(ACTIVE).replace("SITE", site.url), 1)


@pytest.mark.slow
def test_the_policy_alone_keeps_a_browser_quiet(site):
    document, fetched = visit(site, with_raw_markup(site, render(quest())))
    assert "styled" in document
    assert fetched == set()


@pytest.mark.slow
def test_without_either_the_same_markup_is_noticed(site):
    _, fetched = visit(site, with_raw_markup(site, "<main></main>"))
    assert fetched >= {"/script", "/onerror", "/onload", "/link", "/style", "/frame", "/image"}


@pytest.mark.slow
def test_the_policy_admits_the_pages_own_style_and_the_source_panel_opens(site):
    site.pages["/quest"] = render(quest())
    document, _ = visit(
        site,
        """<iframe src="/quest"></iframe><script>onload = () => {
        const page = frames[0].document, block = page.getElementById("quest");
        const shown = () => frames[0].getComputedStyle(block).display, closed = shown();
        page.querySelector(".source summary").click();
        document.title = `${closed}, then ${shown()}`}</script>""",
    )
    assert "<title>none, then block</title>" in document
