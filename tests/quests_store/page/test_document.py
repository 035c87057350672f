import re
import subprocess
import sys

import pytest

from quests_store import loads
from quests_store.codec import embed
from quests_store.page import render
from tests.quests_store.examples import full_quest, questmaster_reads
from tests.support.world import ROOT, auto, comment, quest


def shown(of):
    return render(of).partition("<main>")[2].partition("</main>")[0]


def rich(content, format="html"):
    block = {"type": "rich", "format": format, "fallback": "Stand-in", "content": content}
    return shown(quest(body=[block]))


def test_the_page_is_small_and_ends_with_the_quest():
    page = render(full_quest())
    assert page.endswith(f"\n{embed(full_quest())}\n</body>\n</html>\n")
    assert questmaster_reads(page) == full_quest().to_dict()
    assert len(page.encode()) < 12_000


def test_samples_keep_their_meta_tags_title_and_json(samples):
    head = re.compile(r'<meta name="docs-[^>]*>|<title>.*</title>').findall
    paths = list((samples / "questmaster/home/quests").iterdir())
    assert len(paths) == 8
    for path in paths:
        theirs = path.read_text()
        ours = render(loads(theirs))
        assert (head(ours), questmaster_reads(ours)) == (head(theirs), questmaster_reads(theirs))


def test_meta_tags_are_escaped_and_empty_ones_left_out():
    page = render(quest(title='<"it\'s" & co>', related=["A", "B"]))
    assert dict(re.findall(r'<meta name="docs-(\w+)" content="(.*)">', page)) == {
        "type": "quest",
        "id": "q1",
        "title": "&lt;&#34;it&#39;s&#34; &amp; co&gt;",
        "status": "active",
        "summary": "Reach the goal.",
        "related": "A, B",
    }


def test_everything_shows_with_comments_under_their_anchors():
    order = (
        "Ship coupons|On the quest|tests|cmd:make test|before PR|On the gate|review|Design|"
        "On the link|Approach|Codes expire|<details><summary>1 resolved|On the block|</details>|"
        "<ol>|Parse|On the item|Check|make coupons|a --&gt; b|The flow|Mind the quota"
    )
    rest = shown(full_quest())
    for words in order.split("|"):
        _, found, rest = rest.partition(words)
        assert found, words
    assert "Old report" not in shown(full_quest())


def test_a_comment_whose_anchor_dangles_still_shows():
    assert "Lost" in shown(quest(comments=[comment("c1", {"kind": "gate", "id": "x"}, "Lost")]))


@pytest.mark.parametrize(
    ("url", "is_link"),
    [
        ("https://example.com/a", True),
        (" HTTP://example.com", True),
        ("mailto:team@example.com", True),
        ("javascript:void(0)", False),
        ("java\tscript:void(0)", False),
        ("data:text/html,hello", False),
        ("file:///notes", False),
        ("//example.com", False),
        ("other.html", False),
    ],
)
def test_only_web_and_mail_addresses_are_links(url, is_link):
    assert ("href=" in shown(quest(related=[{"title": "T", "url": url}]))) == is_link
    assert ("href=" in rich(f'<a href="{url}">T</a>')) == is_link


@pytest.mark.parametrize(
    "markup",
    [
        '<table><tbody><tr><td colspan="2" style="text-align:right">7</td></tr></tbody></table>',
        '<svg role="img"><path d="M0 0L9 9" stroke="red"></path><text x="1">A</text></svg>',
        '<img src="data:image/png;base64,AAAA" alt="Dot">',
    ],
)
def test_tables_charts_and_inline_images_are_kept(markup):
    assert markup in rich(markup)


def test_a_chart_still_finds_its_own_gradient():
    chart = rich('<svg><linearGradient id="quest"/><rect fill="url(#quest)"/></svg>', "chart")
    assert '<linearGradient id="rich0-quest">' in chart
    assert 'fill="url(#rich0-quest)"' in chart


def test_an_image_is_drawn_only_from_a_data_uri():
    assert '<img src="data:image/png;base64,AAAA"' in rich("data:image/png;base64,AAAA", "image")
    for source in ("https://example.com/a.png", "a.png", "data:text/html,hello", ""):
        assert "<img" not in rich(source, "image")
        assert "Stand-in" in rich(source, "image")


def test_the_sanitiser_is_imported_only_for_rich_content():
    script = """
import sys
from quests_store import Quest
from quests_store.page import render

for block in {"type": "text"}, {"type": "rich", "format": "html", "content": "x"}:
    render(Quest(body=[block]))
    print("nh3" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT) == b"False\nTrue\n"


@pytest.mark.parametrize("block", [{"type": "divider"}, {"type": "text", "text": "---"}])
def test_a_rule_is_a_rule(block):
    assert "</h2>\n<hr>\n</section>" in shown(quest(body=[block]))


def test_code_is_marked_in_sentences_and_never_in_commands():
    body = [
        {"type": "heading", "level": 1, "text": "`heading`"},
        {"type": "text", "text": "`text`"},
        {"type": "list", "items": ["`item`"]},
        {"type": "code", "text": "echo `date`"},
        {"type": "rich", "format": "table", "content": "<table><tr><td>`&lt;cell`</table>"},
    ]
    gates, comments = [auto("`gate`", "cmd:echo `date`")], [comment("c1", body="`comment`")]
    page = shown(quest(summary="`goal`", body=body, gates=gates, comments=comments))
    marked = re.findall('<code class="inline">(.*?)</code>', page)
    assert marked == ["goal", "comment", "gate", "heading", "text", "item", "&lt;cell"]
    assert page.count("echo `date`") == 2


def test_a_finding_names_its_files():
    proof = {"at": "2026-06-01T09:00:00Z", "findings": [{"kind": "k", "paths": ["a.py", "<b>"]}]}
    assert "a.py, &lt;b&gt;" in shown(quest(status="done", proof=proof))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("<p>Drawn<script>draw()</script>", "&lt;script&gt;"),
        ("<script>draw()</script><style>p{top:0}</style><p>Drawn", "&lt;script&gt;"),
        ('<svg><use href="#a"/><text>Drawn</text></svg>', "&lt;use&gt;"),
        ('<img src="https://example.com/a.png">Drawn', "src"),
        ('<p style="color:red;mix-blend-mode:screen">Drawn', "mix-blend-mode"),
        ('<p style="background:url(a.png)">Drawn', "background"),
        ('<svg><text fill="var(--ink)">Drawn</text></svg>', "fill"),
        ("<style>p::before{content:'7'}</style><p>Drawn", "::before"),
        ("<style>@media print{p{top:0}}</style><p>Drawn", "@media"),
        ('<p style="color:white">Drawn<p style="color:black">Drawn', "colour of its ground"),
        ("<li><div><table><li>Drawn", "wrongly nested"),
        pytest.param(f"<style>p{{top:{'9' * 5000}px}}</style>Drawn", "cannot be read", id="long"),
        pytest.param(f"<style>{'(' * 3000}{')' * 3000}{{}}</style>Drawn", "style sheet", id="deep"),
    ],
)
def test_what_cannot_be_drawn_whole_falls_back_and_says_why(content, reason):
    page = rich(content)
    assert "Stand-in" in page and "Drawn" not in page
    assert reason in re.search("Not drawn: (.*?)</p>", page)[1]


def test_what_does_not_show_is_dropped_without_a_fallback():
    page = rich('<p class="done" id="a" data-n="1" style="cursor:help"><a href="b.md">Drawn</a>')
    assert "Drawn" in page and "Not drawn" not in page and 'class="done"' not in page


PROVEN = {
    "at": "2026-06-01T09:00:00Z",
    "proven": True,
    "gates": [{"name": "t", "check": "cmd:true", "story": "red before, green now"}],
}


@pytest.mark.parametrize(
    ("keys", "marks"),
    [
        ({"proof": PROVEN | {"landed": True}}, [(" done", "✓✓ Landed, proven")]),
        (
            {"proof": PROVEN | {"landed": False}},
            [(" active", "✓✓ Done, proven"), (" unproven", "↧ not landed")],
        ),
        ({"proof": PROVEN}, [(" active", "✓✓ Done, proven")]),
        ({"proof": PROVEN | {"proven": False}}, [("", "✓ Done, checked")]),
        (
            {"proof": PROVEN | {"landed": True}, "override": {"by": "tester"}},
            [(" unproven", "! Landed, unproven")],
        ),
        ({}, [("", "Done, not checked")]),
    ],
)
def test_only_proven_and_landed_work_has_the_solid_mark(keys, marks):
    page = shown(quest(status="done", kind="fix", gates=[auto("t", "cmd:true")], **keys))
    assert re.findall('<b class="status(.*?)">(.*?)</b>', page) == marks
    assert ">fix<" in page
