"""Reading code for the places that answer a literal with a constant, and for its literals.

The grammars share most names of nodes and fields, so one reader serves all the languages.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.base.syntax import parts, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MOST_ROWS = 8  # A longer table is data.

_STRING = re.compile(r"(template_)?string|(\w+_)?(string|char|rune)_literal")
_NUMBER = re.compile(r"integer|float|number|(int|integer|float)_literal")
_QUOTED = re.compile(r"""\w*(#*)("{3}|'{3}|["'`])(.*)\2\1""", re.DOTALL)
_FUNCTION = re.compile(
    r"(function|method)_(definition|declaration|item|expression)|arrow_function|func_literal|lambda"
)
_BRANCHES = ("if_statement", "elif_clause", "if_expression", "ternary_expression")
_ARMS = ("case_clause", "switch_case", "expression_case", "match_arm")
_TABLES = ("dictionary", "object", "literal_value", "array", "array_expression", "list")
_ROWS = ("pair", "keyed_element", "tuple", "tuple_expression", "array", "literal_element")
_BLOCKS = ("block", "statement_block", "statement_list", "expression_statement", "else_clause")
_RETURNS = ("return_statement", "return_expression", "yield", "yield_expression")
_ASSIGNMENTS = ("assignment", "assignment_expression", "assignment_statement")
_CALLS = ("call", "call_expression", "macro_invocation")
_BINDINGS = ("assignment", "variable_declarator", "const_spec", "var_spec", "const_item")
_MEMBERS = ("expression_list", "tuple", "tuple_expression", "literal_element", "field_initializer")
_EQUAL = {"==", "===", "in", "is"}
_UNEQUAL = {"!=", "!==", "not in", "is not"}
_COMPARES = re.compile(r"(equal\w*|\beq|\bis|\bhas|matches|close)$", re.IGNORECASE)
_SEARCHES = re.compile(r"(s_?with|prefix|suffix|includes|contains)$", re.IGNORECASE)
_ERROR = re.compile(r"Err|\berr(ors?)?\b|Exception|panic|todo|unimplemented|unreachable")


class Value(NamedTuple):
    """A string or a number. A number has no sign, since grammars differ on where that belongs."""

    text: str
    is_number: bool = False


class Case(NamedTuple):
    node: "SgNode"
    inputs: tuple[Value, ...]
    answer: tuple[Value, ...]  # Empty for such as ``true``, ``None`` or ``[]``.
    subject: str  # The code that is compared, or the name of the table.
    is_partial: bool = False  # The inputs may be parts of a string, as a prefix is.
    group: int | None = None  # Where the table or the switch starts that it is a part of.

    @property
    def is_row(self) -> bool:
        return self.group is not None and self.node.kind() in _ROWS


def walk(root: "SgNode") -> Iterator["SgNode"]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.named_children()[::-1]


def literals(root: "SgNode") -> Iterator[tuple[Value, "SgNode"]]:
    for node in walk(root):
        if _NUMBER.fullmatch(node.kind()):
            yield Value(_number(node.text()), is_number=True), node
        elif _STRING.fullmatch(node.kind()) and (quoted := _QUOTED.fullmatch(node.text())):
            yield Value(re.sub(r"""\\(["'])""", r"\1", quoted[3])), node


def functions_around(node: "SgNode") -> list["SgNode"]:
    """The innermost comes first. A decorator counts as a part of its function."""
    return [
        each
        for each in node.ancestors()
        if _FUNCTION.fullmatch(each.kind()) or each.kind() == "decorated_definition"
    ]


def has_general_way(case: Case) -> bool:
    """Whether other inputs get a computed answer. An enum's names have no such way beside them."""
    functions = functions_around(case.node)
    if case.is_row:
        name = re.escape(case.subject) or r"\}\)?"
        lookup = rf"\bin {name}|{name}\.(has|get)\(|ok := {name}\[|{name}\[.*\] *(\?\?|\|\|)"
        return bool(re.search(lookup, case.node.ancestors()[-1].text()))
    body = functions[0].field("body") if functions else None
    if body is None:
        return False
    results = [node for node in walk(body) if node.kind() in _RETURNS]
    return any(map(_computes, [*results, *_statements(body)[-1:]]))


def cases(root: "SgNode") -> Iterator[Case]:
    nodes = [*walk(root)]
    named = _named_strings(nodes)
    for case in _cases(nodes):
        meant = (value for name in case.subject.split() for value in named.get(name, ()))
        if inputs := case.inputs if case.is_row else (*case.inputs, *meant):
            yield case._replace(inputs=inputs)


def is_name(value: Value) -> bool:
    """Whether it is a single word, as the name of an option is."""
    return bool(re.fullmatch(r"[-.]{0,2}[A-Za-z_][A-Za-z_-]*\d{0,3}", value.text))


def _named_strings(nodes: Iterable["SgNode"]) -> dict[str, list[Value]]:
    """The constants that a case may compare with. To name a word or a number is good style."""
    named: dict[str, list[Value]] = {}
    for node in (each for each in nodes if each.kind() in _BINDINGS):
        name = node.field("left") or node.field("name")
        content = node.field("right") or node.field("value")
        if name and content:
            values = () if name.text() in named else _constant(content) or ()
            named[name.text()] = [v for v in values if not (v.is_number or is_name(v))]
    return named


def _cases(nodes: Iterable["SgNode"]) -> Iterator[Case]:
    for node in nodes:
        kind = node.kind()
        if kind in _BRANCHES:
            condition = node.field("condition")
            yield from _branch(condition, node.field("consequence"), _otherwise(node))
        elif kind == "conditional_expression" and len(three := _statements(node)) == 3:
            yield from _branch(three[1], three[0], three[2])
        elif kind in _ARMS:
            yield from _arm(node)
        elif kind in _TABLES:
            yield from _rows(node)
        elif kind in _RETURNS:
            yield from _short_cuts(node)
        elif kind in ("function_item", "arrow_function") and (body := node.field("body")):
            yield from _short_cuts(body)


def _number(text: str) -> str:
    digits = re.sub(r"_|([iuf](\d+|size)|n)$", "", text)
    with suppress(ValueError):
        return str(int(digits, 0))
    with suppress(ValueError):
        return str(float(digits)).removesuffix(".0")
    return text


def _statements(node: "SgNode") -> list["SgNode"]:
    idle = ("comment", "break_statement")
    return [each for each in parts(node) if not each.kind().endswith(idle)]


def _otherwise(branch: "SgNode") -> "SgNode | None":
    after = branch.next()
    return branch.field("alternative") or (after if after and after.kind() in _RETURNS else None)


def _constant(node: "SgNode", *, is_answer: bool = False) -> tuple[Value, ...] | None:
    """Its values, if it reads no variable. It may be wrapped, as in ``Some(vec![1])``."""
    needs_literal = False
    for each in walk(node):
        kind = each.kind()
        if kind in ("self", "this", "shorthand_property_identifier") or _FUNCTION.fullmatch(kind):
            return None
        if kind.endswith("identifier") and _ERROR.search(each.text()):
            return None
        if kind == "identifier" and _is_variable(each):
            if not (is_answer and _is_incidental(each)):
                return None
            needs_literal = True
    values = tuple(value for value, _ in literals(node))
    return values if values or not needs_literal else None


def _is_incidental(name: "SgNode") -> bool:
    """An answer may carry a variable along among its literals, or name its type's module."""
    holder = name.ancestors()[0]
    return holder.kind() in _MEMBERS or bool(re.match(r"\w+\.[A-Z]\w*$|datetime\.", holder.text()))


def _is_variable(name: "SgNode") -> bool:
    before = name.prev()
    holder = name.parent()
    after = name.next() or (holder and holder.kind() == "literal_element" and holder.next())
    if before and before.text() in (".", "::"):
        return False
    if after and (after.text()[:1] in "(!" or after.text() in (":", "::", "=")):
        return False
    return not re.fullmatch(r"[A-Z][a-z]\w*|_", name.text())


def _result(node: "SgNode") -> "SgNode":
    """What a block comes to: what its last statement returns, assigns or is."""
    while node.kind() in (*_BLOCKS, *_RETURNS) and (inner := _statements(node)):
        # A generator's bare ``return`` follows its answer.
        node = inner[-2] if inner[1:] and inner[-1].text().rstrip(";") == "return" else inner[-1]
    return (node.kind() in _ASSIGNMENTS and node.field("right")) or node


def _answer(node: "SgNode | None") -> tuple[Value, ...] | None:
    if node is None:
        return None
    result = _result(node)
    holder = result.parent()
    is_action = result.kind() in _CALLS and holder and holder.kind() == "expression_statement"
    if is_action or result.kind().endswith(("_statement", "_clause", "block", "_declaration")):
        return None
    values = _constant(result, is_answer=True)
    # A call with no literal in it may do anything.
    if not values and re.search(r"\b(?!new\b)[a-z_]\w*\(|^(continue|break|return)", result.text()):
        return None
    return values


def _computes(node: "SgNode") -> bool:
    result = _result(node)
    if result.kind() in ("match_expression", "if_expression"):
        ends = (arm.field("value") for arm in walk(result) if arm.kind() == "match_arm")
        return any(map(_computes, filter(None, [*ends, result.field("alternative")])))
    is_refusal = _ERROR.search(result.text())
    return not (result.kind().endswith("_statement") or is_refusal) and _constant(result) is None


def _branch(
    condition: "SgNode | None", then: "SgNode | None", otherwise: "SgNode | None"
) -> Iterator[Case]:
    for operators, outcome in ((_EQUAL, then), (_UNEQUAL, otherwise)):
        if condition and (answer := _answer(outcome)) is not None:
            yield from _compared(condition, operators, answer)


def _short_cuts(node: "SgNode") -> Iterator[Case]:
    """``return x == 7 or rule(x)`` is a branch that answers with true."""
    result = _result(node)
    operator = result.field("operator")
    if operator and operator.text() in ("or", "||", "and", "&&"):
        yield from _compared(result, _EQUAL if operator.text() in ("or", "||") else _UNEQUAL, ())


def _compared(condition: "SgNode", operators: set[str], answer: tuple[Value, ...]) -> list[Case]:
    inputs: list[Value] = []
    subjects = []
    is_partial = False
    for node in walk(condition):
        operands, searches = _operands(node, operators)
        for operand in operands:
            if values := _constant(operand):
                inputs += values
                is_partial |= searches and len(values) == 1
            else:
                subjects.append(operand.text())
    return [Case(condition, tuple(inputs), answer, " ".join(subjects), is_partial)] * bool(subjects)


def _operands(node: "SgNode", operators: set[str]) -> tuple[list["SgNode"], bool]:
    """What the node compares, and whether it looks for one inside the other."""
    kind = node.kind()
    if kind in ("comparison_operator", "binary_expression"):
        signs = {each.text() for each in node.children() if not each.is_named()}
        return _statements(node) * bool(signs & operators), "in" in signs
    if operators is _EQUAL and kind == "let_condition":
        return _statements(node), False
    if operators is _EQUAL and kind in _CALLS and len(inner := _statements(node)) > 1:
        callee, *_, arguments = inner
        searches = bool(_SEARCHES.search(callee.text()))
        if searches or _COMPARES.search(callee.text()):
            return [*_statements(callee)[:1], *_statements(arguments)], searches
    return [], False


def _arm(arm: "SgNode") -> Iterator[Case]:
    inner = _statements(arm)
    switch = next(
        (up for up in arm.ancestors() if re.search("switch_s|match_[se]", up.kind())), None
    )
    if len(inner) < 2 or switch is None or (answer := _answer(inner[-1])) is None:
        return
    if guarded := _compared(inner[0], _EQUAL, answer):
        yield from guarded
    elif inputs := tuple(value for value, _ in literals(inner[0])):
        subject = switch.field("value") or switch.field("subject")
        if subject and not re.search(r"\.\.|[<>]", re.sub(r"""["'].*["']""", "", inner[0].text())):
            yield Case(arm, inputs, answer, subject.text(), group=span(switch).start)


def _rows(table: "SgNode") -> Iterator[Case]:
    """Each row is keys and then an answer. A table with any other row has no cases."""
    rows = []
    for row in _statements(table):
        cells = _statements(row)
        if row.kind() == "literal_element" and cells:
            cells = _statements(cells[0])
        if row.kind() not in _ROWS or len(cells) < 2:
            return
        inputs = _keys(cells[:-1])
        if not inputs or (answer := _answer(cells[-1])) is None:
            return
        rows.append((row, inputs, answer))
        if len(rows) > MOST_ROWS:
            return
    name = _name_of(table) if rows else ""
    for row, inputs, answer in rows:
        yield Case(row, inputs, answer, name, group=span(table).start)


def _keys(cells: Iterable["SgNode"]) -> tuple[Value, ...]:
    keys: list[Value] = []
    for cell in cells:
        is_bare = cell.kind() == "property_identifier"
        keys += [Value(cell.text())] if is_bare else _constant(cell) or ()
    return tuple(keys)


def _name_of(table: "SgNode") -> str:
    for holder in table.ancestors()[:4]:
        name = holder.field("left") or holder.field("name") or holder.field("pattern")
        if name and span(name).stop <= span(table).start and not _FUNCTION.fullmatch(holder.kind()):
            return name.text()
    return ""
