"""Rich content is drawn as its author meant it, or not at all.

Nothing here keeps the page safe: all that is drawn has passed through ``sanitise``.
"""

import re
from collections import Counter
from html.parser import HTMLParser

from quests_store.page.markup import Undrawable
from quests_store.page.sanitise import sanitise

# A drawing looks the same without these.
_UNSEEN_TAGS = ("html", "head", "body", "meta", "metadata")
_UNSEEN_ATTRIBUTE = re.compile(
    r"(aria-|data-|xml).*|class|id|role|version|href|target|rel|name|scope|datetime|loading"
)
_UNSEEN_STYLE = re.compile(r"(cursor|transition|pointer-events|user-select|shape-rendering).*")

_PROPERTY = re.compile(r"(?:^|;)\s*([\w-]+)\s*:")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_IS_DOCUMENT = re.compile(r"<(style|body)\b", re.IGNORECASE)
_PSEUDO_CLASS = re.compile(r"::?[\w-]+")
_INLINED_OR_UNSEEN = re.compile(r":(root|not|hover|focus|(first|last|nth)-(child|of-type))")
_HEAD = re.compile(r"<head\b.*?</head>", re.DOTALL)
_ROOTS = re.compile(r"(?<=<)(/?)(?:html|body)\b")
_MOST_INLINED = 20_000_000  # The characters of a style sheet, times the tags that it may style.
_MOST_NAMED = 4


def faithful(content: str, scope: str) -> str:
    """The sanitised content. Raises ``Undrawable`` if sanitising would change how it looks."""
    if _IS_DOCUMENT.search(content):
        content = _with_styles_inlined(content)
    markup = sanitise(content, scope).strip()
    if lost := list(_Parts(content).seen - _Parts(markup).seen):
        raise Undrawable(f"this page leaves out its {', '.join(lost[:_MOST_NAMED])}")
    return markup


class _Parts(HTMLParser):
    """Counts the tags, attributes and styles that can show, and gathers the style sheets."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.seen: Counter[str] = Counter()
        self.sheets = ""
        self._is_in_sheet = False
        try:
            self.feed(markup)
        except (AssertionError, ValueError):  # An unknown "<![", or an endless "&#".
            raise Undrawable("its markup cannot be read") from None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_in_sheet = tag == "style"
        if tag in _UNSEEN_TAGS:
            return
        self.seen[f"<{tag}>"] += 1
        for name, value in attrs:
            if name == "style":
                styles = set(_PROPERTY.findall(_COMMENT.sub("", value or "").lower()))
                self.seen.update(sorted(s for s in styles if not _UNSEEN_STYLE.fullmatch(s)))
            elif not _UNSEEN_ATTRIBUTE.fullmatch(name):
                self.seen[name] += 1

    def handle_endtag(self, tag: str) -> None:
        self._is_in_sheet = False

    def handle_data(self, data: str) -> None:
        if self._is_in_sheet:
            self.sheets += data.replace("<![CDATA[", "").replace("]]>", "")


def _with_styles_inlined(content: str) -> str:
    """A style sheet would reach the whole page, so its rules move onto the elements."""
    import css_inline

    parts = _Parts(content)
    if len(parts.sheets) * content.count("<") > _MOST_INLINED:
        raise Undrawable("its style sheet is too large")
    # These would be lost with the head, or applied where they were not meant to be.
    outside = [name for name in ("<script>", "<link>", "media") if name in parts.seen]
    try:
        if lost := outside or _beyond_inlining(parts.sheets):
            raise Undrawable(f"this page leaves out its {lost[0]}")
        document: str = css_inline.inline(content, load_remote_stylesheets=False)
    except (ValueError, RecursionError):
        raise Undrawable("its style sheet cannot be read") from None
    return _ROOTS.sub(r"\1div", _HEAD.sub("", document, 1))


def _beyond_inlining(sheet: str) -> list[str]:
    import tinycss2

    found = []
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "at-rule":
            found.append(f"@{rule.at_keyword}")
        elif rule.type == "error" or any(token.type == "{} block" for token in rule.content):
            found.append("style sheet")
        else:
            selector = tinycss2.serialize(rule.prelude)
            found += (
                name
                for name in _PSEUDO_CLASS.findall(selector)
                if not _INLINED_OR_UNSEEN.fullmatch(name)
            )
    return found
