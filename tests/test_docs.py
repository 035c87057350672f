import re

import pytest

from docs.reference import contexts, pages
from tests.support.world import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_references_are_current():
    for path, text in pages().items():
        assert path.read_text() == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    for name, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if heading:
            titles = re.findall(r"^#+ (.+)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles]


def test_the_readme_leads_to_every_page():
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()]


def test_every_flag_that_a_page_gives_a_command_exists():
    flags = {c.command_path: {f for p in c.command.params for f in p.opts} for c in contexts()}
    text = "\n".join(page.read_text() for page in PAGES)
    examples = re.findall(r"(?:^|`)(garnish [^`#|>\n]*)", text, re.MULTILINE)
    assert examples
    for example in examples:
        command = max((name for name in flags if f"{example} ".startswith(f"{name} ")), key=len)
        used = set(re.findall(r" (--\w[\w-]*)", example.partition(" -- ")[0]))
        assert used <= flags[command] | {"--help"}, example
