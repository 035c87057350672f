"""The tests inside Rust's source files: finding them, and moving them to other code."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.base.syntax import parse, parts, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TEST_ATTRIBUTE = re.compile(r"(\w+::)*(test|bench|rstest|test_case|quickcheck|wasm_bindgen_test)")
_HOLDERS = ("mod_item", "impl_item", "trait_item")


class Item(NamedTuple):
    """A declaration. Its text starts with the blank lines, docs and attributes before it."""

    name: str  # What finds it again in another version of the file.
    text: str
    is_test: bool = False
    is_conditional: bool = False
    files: tuple[str, ...] = ()  # For ``mod name;``, where the module may be.
    inner: "Body | None" = None


class Body(NamedTuple):
    """A file, or an inline module, ``impl`` or trait. Its three parts make up its text."""

    opening: str
    items: list[Item]
    closing: str


class RustFile:
    def __init__(self, path: str, text: str, has_tests: Callable[[str], bool]) -> None:
        """``has_tests`` names the files that have tests, and that the other version lacks."""
        self._text = text
        self._folder, name = posixpath.split(path)
        self._has_tests = has_tests
        root = parse(text, "rust")
        self.is_all_tests = any(
            _is_for_tests(child) for child in parts(root) if child.kind() == "inner_attribute_item"
        )
        # The modules of a crate's root are beside it, and any file may be such a root.
        folders = [self._folder]
        if name not in ("lib.rs", "main.rs", "mod.rs"):
            folders.insert(0, path.removesuffix(".rs"))
        self._body = self._read(root, 0, slice(0, len(text)), folders)

    def tests(self) -> list[tuple[str, str]]:
        """Each test block, with the names of what it is in."""
        found = _walk(self._body)
        return [(place, item.text.strip()) for place, item in found if item.is_test]

    def test_modules(self) -> Iterator[str]:
        """The files that its test blocks may declare as modules."""
        for _, item in _walk(self._body):
            if item.is_test:
                yield from _declared(item)

    def with_tests_of(self, other: "RustFile") -> str:
        return other._graft(self._body, other._body)

    def _graft(self, code: Body, tests: Body) -> str:
        """Order matters to macros, so a block goes in front of the item that it preceded."""
        own = {item.name: item for item in code.items if not item.is_test}
        in_front: dict[str, str] = {}
        waiting = ""
        for item in tests.items:
            twin = own.get(item.name)
            if twin and not item.is_test:
                in_front[item.name] = in_front.get(item.name, "") + waiting
                waiting = ""
            elif (not twin or twin.is_conditional) and (text := self._tests_in(item)):
                waiting += text if text[0] in "\r\n" else f"\n{text}"
        theirs = [item for item in tests.items if item.inner and not item.is_test]
        texts = []
        for item in code.items:
            if item.is_test:
                continue
            texts.append(in_front.pop(item.name, ""))
            if item.inner:
                match = next((each for each in theirs if each.name == item.name), None)
                theirs = [each for each in theirs if each is not match]
                texts.append(self._graft(item.inner, (match and match.inner) or _NOTHING))
            else:
                texts.append(item.text)
        return "".join([code.opening, *texts, waiting, code.closing])

    def _tests_in(self, item: Item) -> str:
        """A module that the code lacks comes along for its tests, but without its own code."""
        if item.is_test or any(map(self._has_tests, item.files)):
            return item.text
        if item.inner and item.name.startswith("mod_item"):
            empty = item.inner._replace(items=[])
            text = self._graft(empty, item.inner)
            return text if text != empty.opening + empty.closing else ""
        return ""

    def _read(self, holder: "SgNode", start: int, whole: slice, folders: list[str]) -> Body:
        opening = self._text[whole.start : start]
        items = []
        attributes: list[SgNode] = []
        for node in parts(holder):
            is_comment = node.kind().endswith("comment")
            if node.kind() == "attribute_item" or (
                is_comment and (attributes or node.field("outer"))
            ):
                attributes.append(node)
                continue
            end = span(node).stop
            items.append(self._item(node, attributes, slice(start, end), folders))
            start = end
            attributes = []
        return Body(opening, items, self._text[start : whole.stop])

    def _item(
        self, node: "SgNode", attributes: list["SgNode"], whole: slice, folders: list[str]
    ) -> Item:
        fields = filter(None, map(node.field, ("name", "trait", "type")))
        names = [field.text() for field in fields] or [node.text()]
        is_test = any(map(_is_for_tests, attributes))
        is_conditional = any(_attribute(each)[0] == "cfg" for each in attributes)
        item = Item(" ".join([node.kind(), *names]), self._text[whole], is_test, is_conditional)
        if node.kind() not in _HOLDERS:
            return item
        below = [posixpath.join(folder, names[0].removeprefix("r#")) for folder in folders]
        if body := node.field("body"):
            marks = (each for each in parts(body) if each.kind() == "inner_attribute_item")
            inner = self._read(body, span(body).start + 1, whole, below)
            return item._replace(inner=inner, is_test=is_test or any(map(_is_for_tests, marks)))
        files = [f"{each}{ending}" for each in below for ending in (".rs", "/mod.rs")]
        for name, value in map(_attribute, attributes):
            if name == "path" and value:
                path = value.text().strip('"')
                files = [posixpath.normpath(posixpath.join(each, path)) for each in folders]
        return item._replace(files=tuple(files))


_NOTHING = Body("", [], "")


def _walk(body: Body, place: str = "") -> Iterator[tuple[str, Item]]:
    for item in body.items:
        yield place, item
        if item.inner and not item.is_test:
            yield from _walk(item.inner, f"{place}/{item.name}")


def _declared(item: Item) -> Iterator[str]:
    yield from item.files
    for each in item.inner.items if item.inner else ():
        yield from _declared(each)


def _attribute(node: "SgNode") -> tuple[str, "SgNode | None"]:
    """Its name, and its arguments or its value. A comment has neither."""
    attribute = next((each for each in parts(node) if each.kind() == "attribute"), None)
    if attribute is None:
        return "", None
    name = next(parts(attribute), attribute).text()
    return name, attribute.field("arguments") or attribute.field("value")


def _is_for_tests(node: "SgNode") -> bool:
    name, arguments = _attribute(node)
    if name == "cfg" and arguments:
        return _needs_test(arguments)
    return bool(_TEST_ATTRIBUTE.fullmatch(name))


def _needs_test(conditions: "SgNode") -> bool:
    """What is under ``any(test, ...)`` or ``not(test)`` is also built without the tests."""
    words = [*parts(conditions)]
    return any(
        word.text() == "test"
        or (word.text() == "all" and any(map(_needs_test, words[n + 1 :][:1])))
        for n, word in enumerate(words)
    )
