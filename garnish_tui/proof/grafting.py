"""Carrying what was added to a test file over to another version of it, and no other edit."""

import re
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.base.syntax import language_of, parse, parts, span
from garnish_tui.proof.rust_tests import RustFile

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_HEAD = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|[^=,\n])*""")  # Such as `LIMIT` or `it("adds"`.
_SUITE = re.compile(r"(test\.)?(describe|suite|context)\b")
_IMPORT = re.compile(r"(from|import|use)\s|(const|let|var)\s[^=]*=\s*require\(")
_SOURCE = re.compile(r"""from\s+\S+|require\(.*?\)|use\s+\w+|import\s*[("]""")


class _Item(NamedTuple):
    """A statement. Its text starts with the blank lines, comments and attributes before it."""

    text: str = ""
    is_import: bool = False
    # For a file or a group of tests: its items by name, and the text around them.
    opening: str = ""
    items: "dict[str, _Item] | None" = None
    closing: str = ""


def with_additions(path: str, target: str, before: str, after: str) -> str:
    """``target``, with the statements that ``after`` has and ``before`` lacks.

    All that is in ``target`` stays, but for an import that only ``after`` changed.
    """
    language = language_of(path)
    if not target.strip() or language is None:
        return target or after
    ending = "\r\n" if "\r\n" in target else "\n"
    texts = (text.replace("\r\n", "\n") for text in (target, before, after))
    own, old, new = (_group(text, parse(text, language), 0, slice(0, len(text))) for text in texts)
    grafted = _graft(own, old, new)
    return target if grafted == own.text else grafted.replace("\n", ending)


def with_rust_tests(path: str, code: str, tests: str) -> str:
    """One version's code with another's test blocks."""
    own, other = (RustFile(path, text, lambda file: False) for text in (code, tests))
    return own.with_tests_of(other)


def _graft(target: _Item, before: _Item, after: _Item) -> str:
    own = target.items or {}
    texts = {"": ""} | {name: item.text for name, item in own.items()}
    last = ""  # A new statement goes behind the one that it followed.
    for name, item in (after.items or {}).items():
        old = (before.items or {}).get(name, _Item())
        twin = own.get(name)
        if twin is None:
            if item.text != old.text and (item.items or item.is_import or not old.text):
                texts[last] += _on_new_line(item.text) if last else f"{item.text}\n"
            continue
        last = name
        if twin.items is not None and item.items is not None:
            texts[name] = _graft(twin, old, item)
        elif item.is_import and item.text != old.text and item.text.strip() not in target.text:
            is_untouched = twin.text == old.text
            texts[name] = item.text if is_untouched else twin.text + _on_new_line(item.text)
    return "".join([target.opening, *texts.values(), target.closing])


def _on_new_line(text: str) -> str:
    return text if text.startswith("\n") else f"\n{text}"


def _group(text: str, body: "SgNode", start: int, whole: slice) -> _Item:
    opening = text[whole.start : start]
    items: dict[str, _Item] = {}
    for node in parts(body):
        if node.kind().endswith("comment") or node.kind() == "attribute_item":
            continue
        name = _name(node)
        while name in items:
            name += "'"
        items[name] = _item(text, node, slice(start, span(node).stop))
        start = span(node).stop
    return _Item(text[whole], False, opening, items, text[start : whole.stop])


def _item(text: str, node: "SgNode", whole: slice) -> _Item:
    node = node.field("definition") or node
    if node.kind() == "class_definition" and (body := node.field("body")):
        return _group(text, body, span(body.prev() or body).stop, whole)
    body = node.field("body") if node.kind() == "mod_item" else None
    if node.kind() == "expression_statement" and _SUITE.match(node.text()):
        body = node.find(kind="statement_block")
    if body:
        return _group(text, body, span(body).start + 1, whole)
    return _Item(text[whole], is_import=bool(_IMPORT.match(node.text())))


def _name(node: "SgNode") -> str:
    """What finds the statement again once it was edited."""
    text = node.text()
    if _IMPORT.match(text):
        source = _SOURCE.search(text)
        return source[0].rstrip(' ("') if source else text
    if name := (node.field("definition") or node).field("name"):
        return name.text()
    head = _HEAD.match(text)
    return (head and head[0].strip()) or text
