import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from docs.generate import contexts, pages
from tests.support.world import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_references_are_current():
    for path, text in pages().items():
        assert path.read_text() == text, "run `make docs`"


def test_the_manual_stays_short():
    patterns = ["getting-started.md", "guide/**/*.md", "learning/**/*.md"]
    manual = [page for pattern in patterns for page in (ROOT / "docs").glob(pattern)]
    words = sum(len(page.read_text().split()) for page in manual)
    assert 0 < words <= 10_000, "move what is for look-up to docs/reference, or drop it"


def links(text):
    """The target of each link and image. The parser leaves out examples inside code."""
    for block in MarkdownIt("js-default").parse(text):
        for token in block.children or ():
            if target := token.attrGet("href") or token.attrGet("src"):
                yield target


def anchors(page):
    tokens = MarkdownIt("js-default").parse(page.read_text())
    titles = [title.content for start, title in pairwise(tokens) if start.type == "heading_open"]
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def broken_links(page):
    for link in links(page.read_text()):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    assert not list(broken_links(page))


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("[a](#title) [b](my%20page.md#title) [c](https://example.org) `[d](code.md)`", []),
        ('[a](../gone.md "Title") ![b](gone%5B1%5D.svg)', ["../gone.md", "gone%5B1%5D.svg"]),
        ("[a][name]\n\n[name]: gone.md", ["gone.md"]),
        ("| a |\n|---|\n| [b](gone.md) |", ["gone.md"]),
        ("[a](#comment)\n\n```sh\n# comment\n```", ["#comment"]),
    ],
)
def test_a_broken_link_is_found_however_it_is_written(tmp_path, text, broken):
    page = tmp_path / "my page.md"
    page.write_text(f"# Title\n\n{text}\n")
    assert list(broken_links(page)) == broken


def test_the_readme_leads_to_every_page():
    linked = {
        page.parent / urlsplit(link).path
        for page in (ROOT / "README.md", ROOT / "docs" / "README.md")
        for link in links(page.read_text())
    }
    assert not set(PAGES[1:]) - linked


def test_every_flag_that_a_page_gives_a_command_exists():
    flags = {c.command_path: {f for p in c.command.params for f in p.opts} for c in contexts()}
    text = "\n".join(page.read_text() for page in PAGES)
    examples = re.findall(r"(?:^|`)(garnish [^`#|>\n]*)", text, re.MULTILINE)
    assert examples
    for example in examples:
        command = max((name for name in flags if f"{example} ".startswith(f"{name} ")), key=len)
        used = set(re.findall(r" (--\w[\w-]*)", example.partition(" -- ")[0]))
        assert used <= flags[command] | {"--help"}, example
