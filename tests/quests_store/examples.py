"""Quests for the library's tests, and a second reader written from the format alone."""

import json
import re

from hypothesis import strategies as st

from quests_store import Quest
from quests_store.places import anchors
from tests.support.world import auto, comment, quest, toggle


def full_quest():
    """Every kind of element, with a comment on every kind of anchor."""
    return quest(
        title="Ship coupons",
        date="2026-06-01",
        project="shop",
        related=[{"id": "rfc", "type": "doc", "title": "Design", "url": "https://example.com/d"}],
        attachments=[{"item_id": "a1", "type": "html", "title": "Old report"}],
        gates=[auto("tests", "cmd:make test", before="pr"), toggle("review", checked=True)],
        body=[
            {"type": "heading", "level": 2, "text": "Approach"},
            {"type": "text", "id": "why", "text": "Codes expire.\n\n税込み 🎟️"},
            {"type": "list", "id": "steps", "ordered": True, "items": ["Parse", "Check", "Apply"]},
            {"type": "code", "lang": "sh", "text": "make coupons"},
            {"type": "rich", "format": "mermaid", "fallback": "The flow", "content": "a --> b"},
            {"type": "callout", "fallback": "Mind the quota"},
        ],
        comments=[
            comment("c1", body="On the quest"),
            comment("c2", {"kind": "gate", "id": "tests"}, "On the gate"),
            comment("c3", {"kind": "related", "id": "rfc"}, "On the link"),
            comment("c4", {"kind": "block", "id": "why"}, "On the block", status="resolved"),
            comment("c5", {"kind": "block", "id": "steps", "item": 0}, "On the item"),
        ],
    )


def questmaster_reads(page):
    blocks = re.findall(r'<script[^>]*\bid="quest"[^>]*>(.*?)</script>', page, re.DOTALL)
    return json.loads(blocks[-1].strip())


_AWKWARD = ["</script>", "<!--", "<script ", 'id="quest">', "\u2028", "\\", "\\ud83d", "\r\n", "\0"]
_pieces = st.sampled_from(_AWKWARD) | st.text(st.characters(codec="utf-8"), max_size=5)
_text = st.lists(_pieces, max_size=4).map("".join)
_words = _text.map("w{}".format)
_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | _text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_text, inner, max_size=2),
    max_leaves=3,
)


def _object(required, **optional):
    return st.fixed_dictionaries(required, optional={"x-extra": _json, **optional})


def _unique(elements, key):
    return st.lists(elements, max_size=4, unique_by=lambda element: element.get(key) or object())


_formats = st.sampled_from(["html", "table", "mermaid", "chart", "image"])
_blocks = st.one_of(
    _object({"type": st.just(kind), **required}, id=_text, **optional)
    for kind, required, optional in [
        ("heading", {"level": st.integers(1, 6), "text": _words}, {}),
        ("text", {"text": _words}, {}),
        ("code", {"text": _words}, {"lang": _text}),
        ("list", {"items": st.lists(_text, min_size=1, max_size=3)}, {"ordered": st.booleans()}),
        ("rich", {"format": _formats, "fallback": _words}, {"content": _text}),
        ("callout", {}, {"fallback": _text}),
    ]
)
_gates = _object(
    {"name": _words, "type": st.just("auto"), "check": _words}, before=st.just("pr")
) | _object({"name": _words, "type": st.just("toggle")}, checked=st.booleans())
_plans = _object(
    {
        "id": st.text("abZ9-_ 税<\"&'", min_size=1, max_size=8),
        "title": _words,
        "status": st.sampled_from(["wip", "active", "done"]),
        "summary": _words,
        "related": _unique(_object({"title": _words}, id=_text, type=_text, url=_text), "id"),
        "gates": _unique(_gates, "name"),
        "body": _unique(_blocks, "id"),
    },
    date=_text,
    project=_text,
    attachments=_unique(_object(dict.fromkeys(("item_id", "type", "title"), _words)), "item_id"),
)


@st.composite
def valid_quests(draw):
    plan = Quest(**draw(_plans))
    remark = _object(
        {
            "id": _words,
            "anchor": st.sampled_from([anchor for anchor, _ in anchors(plan)]),
            "status": st.sampled_from(["open", "resolved"]),
            "body": _words,
            "created_at": _words,
        },
        author=_text,
        resolved_at=_text,
    )
    return plan.replace(comments=draw(_unique(remark, "id")))
