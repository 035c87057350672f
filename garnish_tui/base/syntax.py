"""Source code as a tree, by ast-grep. The parser is large, so it loads on first use."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Language = Literal["python", "javascript", "typescript", "tsx", "go", "rust"]

_LANGUAGES: dict[str, Language] = {
    ".py": "python",
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
}


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(PurePosixPath(path).suffix)


def parse(text: str, language: Language) -> "SgNode":
    """It never fails: what is not valid becomes a node of the kind ``ERROR``."""
    from ast_grep_py import SgRoot

    return SgRoot(text, language).root()


def span(node: "SgNode") -> slice:
    """Where the node is in the text that was parsed, in characters."""
    place = node.range()
    return slice(place.start.index, place.end.index)


def parts(node: "SgNode") -> Iterator["SgNode"]:
    """Its children, less keywords and punctuation."""
    return (child for child in node.children() if child.is_named())
