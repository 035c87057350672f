"""Every parser gives a result or a refusal, whatever it is fed."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garnish_tui.base import yaml
from garnish_tui.base.errors import Refusal
from garnish_tui.board.catalog.query import FIELDS, parse_query
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import EXAMPLES, parse_check
from quests_store import codec
from quests_store.errors import QuestError, UnreadableQuest
from quests_store.model import Anchor
from quests_store.page import render
from tests.support.world import quest

thoroughly = settings(max_examples=200)


def soup(*fragments):
    """Text made mostly of the grammar's own pieces, which random characters would never form."""
    piece = st.one_of(st.sampled_from(fragments), st.sampled_from(fragments), st.text(max_size=2))
    return st.lists(piece, max_size=14).map("".join)


MARKUP = soup(
    *("<script", ' id="quest"', ">", "</script>", "</SCRIPT>", "<!--", "-->", "\\", "\\ud83d"),
    *('{"id":', '"title":', '"gates":', "[", "]", "{", "}", ",", '"', "null", "1e999", "\ufeff"),
)
YAML = ("{", "}", "[", "]", ": ", ", ", "- ", "&a ", "*a", "!!int ", "<<", "'", '"', "? ", "#", "1")


@thoroughly
@given(MARKUP | st.binary())
def test_any_file_is_a_quest_that_reads_back_or_is_refused(content):
    with suppress(UnreadableQuest):
        found = codec.loads(content)
        assert codec.loads(codec.dumps(found)) == found


@given(MARKUP, MARKUP)
def test_no_words_can_hide_or_replace_the_quest_in_its_page(summary, markup):
    block = {"type": "rich", "format": "html", "fallback": "x", "content": markup}
    made = quest(summary=summary, body=[block])
    assert codec.loads(render(made)) == made


@thoroughly
@given(soup("quest", "gate", "related", "block", "body", ":", "#item:", "0", "12", "-", " ", "²"))
def test_an_anchor_reads_back_or_is_refused(text):
    try:
        anchor = Anchor.parse(text)
    except QuestError as refusal:
        assert "is not an anchor" in str(refusal)
    else:
        assert Anchor.parse(str(anchor)) == anchor


@pytest.mark.parametrize("kind", ["cmd", "github", *EXAMPLES])
@given(data=st.data())
def test_a_check_is_parsed_or_refused_in_words(kind, data):
    example = EXAMPLES.get(kind, "checks:12")
    start, end = sorted(data.draw(st.integers(0, len(example))) for _ in range(2))
    inserted = data.draw(soup(*YAML, "type", "regex", "(", "$..", "path", "null", "http://"))
    try:
        check = parse_check(f"{kind}:{example[:start]}{inserted}{example[end:]}")
    except BadCheck as refusal:
        assert str(refusal).strip()
    else:
        assert check.runs_commands or kind not in ("cmd", "command")


@thoroughly
@given(
    soup(*(f"{name}:" for name in FIELDS), "-", ",", '"', "“", " ", "ready", "hi"), st.booleans()
)
def test_a_filter_has_no_empty_term_or_is_refused(text, typing):
    with suppress(Refusal):
        assert all(term.values for term in parse_query(text, typing=typing).terms)


@thoroughly
@given(soup(*YAML, "---\n", "---\n", "---", "\n", "\r\n", "id", "%YAML 1.3\n", "\t", "\ufeff", "|"))
def test_front_matter_is_split_the_same_with_any_line_ending(rest):
    text = f"---\n{rest}\n---\nThe body.".replace("\r", "")
    fields, body = yaml.front_matter(text)
    saved = yaml.front_matter("\ufeff" + text.replace("\n", "\r\n"))
    assert body.endswith("The body.")
    assert [part.replace("\r", "") for part in saved] == [fields, body]
    try:
        yaml.load(fields)
    except yaml.BadYaml as refusal:
        assert refusal.line >= 1
