import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quests_store.page.prose import inline, passage


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("See https://example.com/a?b=1&c=2.", ["https://example.com/a?b=1&c=2"]),
        ("The RFC (https://example.com/a_(b), Title)", ["https://example.com/a_(b)"]),
        ("[RFC](https://example.com/a)'s end", ["https://example.com/a"]),
        ("<HTTP://example.com>, mailto:a@b.test!", ["HTTP://example.com", "mailto:a@b.test"]),
        ("見るhttps://example.com/税。次", ["https://example.com/税"]),
        ("**http://[::1]:80/a**", ["http://[::1]:80/a"]),
        ("`https://example.com`", []),
        ("[a](javascript:b) file:///a data:text/html,a //example.com https://... mailto:.", []),
    ],
)
def test_an_address_is_a_link_without_the_punctuation_around_it(text, addresses):
    assert list(map(unescape, re.findall('href="(.*?)"', inline(text)))) == addresses


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("`<b>`", '<code class="inline">&lt;b&gt;</code>'),
        ("``a`b``", '<code class="inline">a`b</code>'),
        ("a ` b\nc ` d", "a ` b\nc ` d"),
        ("<b>*a*</b>", "&lt;b&gt;*a*&lt;/b&gt;"),
    ],
)
def test_only_closed_backticks_make_code(text, markup):
    assert inline(text) == markup


@given(st.lists(st.sampled_from([*"`\n <>\"'&().a", "```", "https://", "mailto:"])).map("".join))
def test_nothing_but_backticks_is_lost_and_no_other_tag_appears(text):
    rest = re.sub(r'</?(a|code)( \w+="[^"<>]*")*>', "", inline(text))
    assert not set(rest) & set('<>"')
    assert unescape(rest).replace("`", "") == text.replace("`", "")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("```sh\necho `a`\n\n<b>\n```", ["echo `a`\n\n&lt;b&gt;"]),
        ("Run:\r\n~~~\r\na\r\n~~~\r\nthen\r\n```\r\nb\r\n```", ["a", "b"]),
        ("Parent\n• ```\n  if a:\n    - b\n  ```", ["if a:\n  - b"]),
        ("> ```\n> a\n> ```", ["a"]),
        ("````md\n```\na\n```\n````", ["```\na\n```"]),
        ("```\nnever closed", []),
    ],
)
def test_a_closed_fence_is_a_block_of_code(text, code):
    assert re.findall("<pre><code>(.*?)</code>", passage(text), re.DOTALL) == code


@given(st.lists(st.sampled_from([*'\n <"&a•-', "1. ", "```", "\n```\n"])).map("".join))
def test_a_passage_loses_only_spaces_and_backticks(text):
    rest = re.sub(r'</?(div|span|pre|code)( \w+="[^"<>]*")*>', "", passage(text))
    assert not set(rest) & set('<>"')
    assert re.sub(r"[\s`]", "", unescape(rest)) == re.sub(r"[\s`]", "", text)
