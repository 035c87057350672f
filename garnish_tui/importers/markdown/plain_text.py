"""Parsed Markdown as the plain text that a quest holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.base.errors import Refusal

LISTS = ("bullet_list", "ordered_list")
MAX_NESTING = 60
MAX_MARKUP = 60_000  # Parsing costs by the token and the mark, and little by the byte.

_MARK = re.compile(r"[\n!#$%&*+\-:<=>@\[\\\]^_`{}~]")  # The inline parser stops at these.


class _Parser(MarkdownIt):
    """Leaves URLs as they were typed, because they are only shown as text."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def _refuse_too_much(markup: int) -> None:
    if markup > MAX_MARKUP:
        raise Refusal("it has too much markup to read as one plan: divide it into smaller files")


def _limit_blocks(state: StateBlock, _start: int, _end: int, _silent: bool) -> bool:
    _refuse_too_much(len(state.tokens))
    return False


def _limit_marks(state: StateCore) -> None:
    texts = (token.content for token in state.tokens if token.type == "inline")
    _refuse_too_much(len(state.tokens) + sum(_MARK.subn("", text)[1] for text in texts))


_OPTIONS = {"maxNesting": MAX_NESTING, "inline_definitions": True, "store_labels": True}
# Disabling text_join keeps escaped characters apart from ordinary text.
_PARSER = _Parser("commonmark", _OPTIONS).enable("table").disable("text_join")
# With "blockquote" as an alternative, the rule also runs before each row of a table.
_PARSER.block.ruler.before("table", "limit_blocks", _limit_blocks, {"alt": ["blockquote"]})
_PARSER.core.ruler.before("inline", "limit_marks", _limit_marks)


class Document:
    def __init__(self, text: str) -> None:
        self._lines = re.split(r"\r\n?|\n", text)
        _refuse_too_much(len(self._lines))
        self._references: dict[str, object] = {}
        tokens = _PARSER.parse("\n".join([*self._lines, ""]), self._references)
        too_deep = Refusal("its lists, quotes or emphasis nest too deep: flatten them")
        if any(token.level >= MAX_NESTING - 1 for token in tokens):
            raise too_deep  # The parser would silently skip what lies deeper.
        try:
            root = Node(tokens)
            self._used = {node.meta.get("label") for node in root.walk() if node.type in _LINKS}
        except RecursionError:
            raise too_deep from None
        self.nodes = [node for node in root.children if not self._is_used_definition(node)]

    def spans(self, markdown: str) -> list[Node]:
        return Node(_PARSER.parseInline(markdown, self._references)).children[0].children

    def source(self, node: Node) -> str:
        start, end = node.map or (0, 0)
        return "\n".join(self._lines[start:end]).strip("\n")

    def text(self, nodes: Iterable[Node]) -> str:
        return "\n".join(filter(None, map(self._text, nodes)))

    def _text(self, node: Node) -> str:
        match node.type:
            case "paragraph" | "heading":
                return words(spans_of(node))
            case "blockquote":
                quoted = "\n\n".join(filter(None, map(self._text, node.children)))
                return "\n".join(f"> {line}".rstrip() for line in quoted.split("\n"))
            case "bullet_list" | "ordered_list":
                items = node.children
                return "\n".join(bulleted(marker(i), self.text(i.children)) for i in items)
            case "fence" | "code_block":
                return f"```{node.info}\n{node.content}```"
            case "html_block":
                return node.content.rstrip("\n")
            case "hr":
                return "---"
        return self.source(node)

    def _is_used_definition(self, node: Node) -> bool:
        """Whether this is a link definition whose URL has been written into the text."""
        if node.type != "definition" or node.meta["id"] not in self._used:
            return False
        self._used.remove(node.meta["id"])  # A repeated definition is unused, so it is kept.
        return True


_LINKS = ("link", "image")


def spans_of(node: Node) -> list[Node]:
    """The inline content of a paragraph, heading or cell."""
    return [span for span in node.children[0].children if span.type != "text" or span.content]


def is_bold(spans: Sequence[Node]) -> bool:
    """Whether all of it is, as in a line that stands in for a heading."""
    return [span.type for span in spans if span.content.strip(": ") or span.children] == ["strong"]


def marker(item: Node) -> str:
    return f"{item.info}. " if item.info else "• "


def bulleted(mark: str, text: str) -> str:
    return mark + indent(text, " " * len(mark)).removeprefix(" " * len(mark))


def address(span: Node) -> str:
    return str(span.attrs.get("href") or span.attrs.get("src") or "")


def words(spans: Sequence[Node]) -> str:
    return "".join(_words(spans))


def _words(spans: Sequence[Node]) -> Iterator[str]:
    for position, span in enumerate(spans):
        match span.type:
            case "softbreak":
                yield "\n" if _starts_with_label(spans[position + 1 : position + 4]) else " "
            case "hardbreak":
                yield "\n"
            case "code_inline":
                yield f"{span.markup}{span.content}{span.markup}"
            case "em" | "strong":
                # __init__.py and 2*3*4 were not meant as emphasis.
                before = spans[position - 1] if position else None
                inside_word = (
                    before and before.type == "text" and _ENDS_IN_WORD.search(before.content)
                )
                mark = span.markup if inside_word or span.markup == "__" else ""
                yield f"{mark}{words(span.children)}{mark}"
            case "link" | "image":
                label, url = words(span.children), address(span)
                more = [
                    url if url not in (label, f"mailto:{label}") else "",
                    span.attrs.get("title"),
                ]
                aside = ", ".join(str(part) for part in more if part)
                yield f"{label} ({aside})" if label and aside else label or aside
            case _:
                yield span.content


def _starts_with_label(spans: Sequence[Node]) -> bool:
    """A line such as `**Status:** Draft` was meant as a line of its own."""
    spans = [span for span in spans if span.type != "text" or span.content]
    if not spans or spans[0].type != "strong":
        return False
    after = spans[1].content if len(spans) > 1 else ""
    return after.startswith(":") or any(s.content.endswith(":") for s in spans[0].children[-1:])


_ENDS_IN_WORD = re.compile(r"[A-Za-z0-9/]\Z")
