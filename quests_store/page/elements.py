"""Reading sanitised markup.

In it every ``<`` starts a tag, every element is closed and every attribute is in double quotes,
so patterns can find them.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

TAG = re.compile(r'<(/?\w+)((?: [\w:-]+="[^"]*")*)>([^<]*)')
ATTRIBUTE = re.compile(r' ([\w:-]+)="([^"]*)"')
VOID = ("br", "col", "hr", "img", "wbr")


class Tag(NamedTuple):
    name: str  # That of an end tag starts with a slash.
    values: dict[str, str]  # Its attributes, and over them its styles.
    text: str  # What follows it, up to the next tag.


def tags(markup: str) -> Iterator[Tag]:
    for name, written, text in TAG.findall(markup):
        values = {key: unescape(value) for key, value in ATTRIBUTE.findall(written)}
        declared = (part.partition(":") for part in values.get("style", "").split(";"))
        values |= {key.strip(): value.partition("!")[0].strip() for key, _, value in declared}
        yield Tag(name, values, unescape(text))
