"""Faults for the changed lines of a source file. Each makes a function give a wrong value.

A fault leaves the old code in the file, so that no name becomes unused and the file still builds.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.base.syntax import Language, parse, parts, span
from garnish_tui.proof import wrong_values

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FUNCTIONS = {
    *("function_definition", "function_declaration", "function_expression", "function_item"),
    *("method_definition", "method_declaration", "arrow_function", "func_literal", "lambda"),
    *("generator_function_declaration", "closure_expression"),
}
_CHOICES = {"if_statement", "elif_clause", "if_expression", "ternary_expression"}
_OPERATIONS = {"binary_operator", "boolean_operator", "comparison_operator", "binary_expression"}
_CALLS = {"call", "call_expression", "macro_invocation"}
_ASSIGNMENTS = {"assignment", "variable_declarator", "assignment_expression"}
_EFFECTS = {
    *("augmented_assignment", "augmented_assignment_expression", "compound_assignment_expr"),
    *("assignment_expression", "await", "await_expression", "try_expression", *_CALLS),
}
_RAISES = {"raise_statement", "throw_statement"}
# No test is expected to hold these. Nor is a macro's text parsed.
_INERT = {"type", "type_annotation", "type_arguments", "decorator", "assert_statement"}
_LOGGING = re.compile(
    r"(?i)([\w.]*[._])?(s?log(ger|ging)?|console|warnings|tracing)(\.|::)\w+"
    r"|(fmt\.)?[ef]?print(f|ln)?|dbg|trace|debug\w*|info|warn|error|assert\w*"
)
_ABOUT_LOGGING = re.compile(r"(?i)\b(debug|verbose|logger|log_?level|TYPE_CHECKING)\b")
_OPPOSITES = [("==", "!="), ("===", "!=="), ("<", ">="), (">", "<="), ("+", "-")]
_OPPOSITES += [("and", "or"), ("&&", "||"), ("in", "not in"), ("is", "is not")]
_OPPOSITES += [("True", "False"), ("true", "false")]
_FLIPS = dict(_OPPOSITES) | {b: a for a, b in _OPPOSITES} | dict.fromkeys(("/", "//", "%"), "*")
_FLIPS["*"] = "+"


class Sort(IntEnum):
    """The most telling first."""

    RESULT = 0
    CONDITION = 1
    OPERATOR = 2
    STATEMENT = 3
    CONSTANT = 4
    VALUE = 5
    BODY = 6


class Edit(NamedTuple):
    start: int
    stop: int
    text: str


class Fault(NamedTuple):
    sort: Sort
    path: str
    line: int
    words: str  # They follow "when".
    edits: tuple[Edit, ...]
    in_new_function: bool


class _Idea(NamedTuple):
    sort: Sort
    about: "SgNode"  # The fault counts if one of this node's lines changed.
    words: str
    edits: tuple[Edit, ...]


def faults_in(
    path: str, language: Language, old: str, new: str, lines: Collection[int]
) -> Iterator[list[Fault]]:
    """For each function that changed, its faults: one to a line, and the most telling first."""
    before = [*_functions(parse(old, language))]
    bodies = {_tokens(body) for _, body in before}
    names = {_name(function) for function, _ in before}
    taken: set[int] = set()
    for function, body in _functions(parse(new, language)):
        if not any(line in lines for line in _lines(body)) or _tokens(body) in bodies:
            continue
        name = _name(function)
        is_new = name not in names
        faults: list[Fault] = []
        for idea in sorted(_ideas(function, body, language), key=lambda idea: idea.sort):
            line = next((line for line in _lines(idea.about) if line in lines), 0)
            if line and line not in taken and not (faults and idea.sort is Sort.BODY):
                taken.add(line)
                words = f"{idea.words} in `{name}`" if name else idea.words
                faults.append(Fault(idea.sort, path, line, words, idea.edits, is_new))
        if faults:
            yield faults


def with_faults(text: str, faults: Iterable[Fault]) -> str:
    for edit in sorted((edit for fault in faults for edit in fault.edits), reverse=True):
        text = text[: edit.start] + edit.text + text[edit.stop :]
    return text


def _functions(root: "SgNode") -> Iterator[tuple["SgNode", "SgNode"]]:
    for node in _below(root):
        if node.kind() in _FUNCTIONS and (body := node.field("body")):
            yield node, body


def _below(top: "SgNode", without: Collection[str] = ()) -> Iterator["SgNode"]:
    """The node and all in it that tests should hold. It does not look inside ``without``."""
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if not _is_inert(node):
            yield node
            if node.kind() not in without:
                waiting += reversed(node.children())


def _is_inert(node: "SgNode") -> bool:
    kind = node.kind()
    if kind in _CALLS:
        callee = node.field("function") or node.field("macro")
        return bool(callee and _LOGGING.fullmatch(callee.text()))
    if kind == "expression_statement":
        return all(part.kind() == "string" or _is_inert(part) for part in parts(node))
    if kind in _CHOICES and (condition := node.field("condition")):
        branch = node.field("consequence")
        statements = _statements(branch) if branch and not node.field("alternative") else []
        only_logs = bool(statements) and all(map(_is_inert, statements))
        return only_logs or bool(_ABOUT_LOGGING.search(condition.text()))
    if kind in ("mod_item", "function_item"):
        above = node.prev()
        return bool(above and re.match(r"#\[(cfg\(|\w+::)?test\b", above.text()))
    return kind in _INERT or "comment" in kind


def _statements(block: "SgNode") -> list["SgNode"]:
    inner = (parts(p) if p.kind() == "statement_list" else [p] for p in parts(block))
    return [node for nodes in inner for node in nodes if "comment" not in node.kind()]


def _tokens(body: "SgNode") -> tuple[str, ...]:
    """Equal for bodies that differ only in layout, comments, logging or types."""
    leaves = (node.text() for node in _below(body) if node.is_leaf())
    return tuple(text for text in leaves if text not in (":", ",", ";", '"', "'"))


def _lines(node: "SgNode") -> range:
    place = node.range()
    return range(place.start.line + 1, place.end.line + 2)


def _name(function: "SgNode") -> str:
    parent = function.parent()
    is_bound = parent and parent.kind() == "variable_declarator"
    name = (parent if parent and is_bound else function).field("name")
    return name.text() if name else ""


def _ideas(function: "SgNode", body: "SgNode", language: Language) -> Iterator[_Idea]:
    nodes = [*_below(body, {*_FUNCTIONS, *_RAISES, "token_tree"})]
    results = [node for node in nodes if node.kind() in ("return_statement", "return_expression")]
    for value in [*(part for each in results for part in _statements(each)), *_tail(body)]:
        if not _is_inert(value) and (wrap := wrong_values.around(value, function, language)):
            yield _Idea(Sort.RESULT, value, "a wrong value is returned", _wrap(value, *wrap))
    for node in nodes:
        yield from _ideas_at(node, language)
    statements = [node for node in _statements(body) if not _is_inert(node)]
    if statements and body.kind() in ("block", "statement_block"):
        leave = wrong_values.early_return(function, statements[0], language)
        for statement in statements if leave else ():
            yield _Idea(Sort.BODY, statement, "the body is emptied", _wrap(statements[0], leave))


def _tail(body: "SgNode") -> list["SgNode"]:
    """The value that a function gives with no ``return``."""
    if body.kind() not in ("block", "statement_block"):
        return [body]
    last = _statements(body)[-1:]
    function = body.parent()
    is_rust = function and function.kind() == "function_item"
    return [node for node in last if is_rust and not node.text().endswith(";")]


def _ideas_at(node: "SgNode", language: Language) -> Iterator[_Idea]:
    kind = node.kind()
    if kind in _CHOICES and (condition := node.field("condition")):
        # Negating it would break the old cases too, and so say nothing of the new branch.
        if not condition.kind().startswith("let_"):
            never = {"python": ("(", ") and False"), "go": ("(", ") && false")}
            never["rust"] = never["go"]
            edits = _wrap(condition, *never.get(language, ("((", ") && !1)")))
            yield _Idea(Sort.CONDITION, condition, "the condition never holds", edits)
    elif kind in _OPERATIONS and len(node.children()) == 3:
        left, sign, right = node.children()
        joins_text = sign.text() in "+%*" and "string" in left.kind() + right.kind()
        if sign.text() in _FLIPS and not joins_text:
            yield _swap(Sort.OPERATOR, sign, _FLIPS[sign.text()])
    elif node.is_leaf() and kind in ("true", "false") and node.text() in _FLIPS:
        yield _swap(Sort.CONSTANT, node, _FLIPS[node.text()])
    elif re.fullmatch("integer(_literal)?|int_literal|number", kind):
        if re.fullmatch(r"\d{1,18}", node.text()):
            yield _swap(Sort.CONSTANT, node, str(int(node.text()) + 1))
    elif kind in _ASSIGNMENTS and language not in ("go", "rust"):
        value = node.field("right") or node.field("value")
        if value and (wrap := wrong_values.skewed(value, language)):
            yield _Idea(Sort.VALUE, value, "a wrong value is assigned", _wrap(value, *wrap))
    elif _has_effect(node):
        skip = {"python": ("if False: ", ""), "go": ("if false { ", " }")}
        edits = _wrap(node, *skip.get(language, ("if (false) { ", " }")))
        yield _Idea(Sort.STATEMENT, node, "the statement is skipped", edits)


def _has_effect(node: "SgNode") -> bool:
    if node.kind() == "expression_statement":
        return any(part.kind() in _EFFECTS for part in parts(node))
    return node.kind() in (*_RAISES, "assignment_statement")


def _swap(sort: Sort, node: "SgNode", text: str) -> _Idea:
    place = span(node)
    edit = Edit(place.start, place.stop, text)
    return _Idea(sort, node, f"`{node.text()}` becomes `{text}`", (edit,))


def _wrap(node: "SgNode", before: str, after: str = "") -> tuple[Edit, ...]:
    place = span(node)
    return Edit(place.start, place.start, before), Edit(place.stop, place.stop, after)
