"""Source text that gives a wrong value of the right type.

It is never null, zero or empty where that can be helped, since even a hollow test notices those.
"""

import re
from typing import TYPE_CHECKING

from garnish_tui.base.syntax import Language, parts

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Wrap = tuple[str, str]  # What goes before a piece of code, and what after.

# Where types are known only at run time, a value that cannot be skewed throws with this name.
NO_FAULT = "garnish_no_fault"
_PYTHON = (
    "(lambda v: {'bool': lambda: not v, 'int': lambda: v + 1, 'float': lambda: v / 2 + 0.41,"
    " 'str': lambda: v[:1] + 'x' + v[1:], 'bytes': lambda: v[:1] + b'x' + v[1:],"
    " 'list': lambda: v + v[-1:] or [41], 'dict': lambda: {k: 41 for k in v} or {41: 41}}"
    f".get(v.__class__.__name__, lambda: {NO_FAULT})())(("
)
_TYPESCRIPT = (
    "((v: any): any => { if (typeof v === 'boolean') return !v;"
    " if (typeof v === 'number') return v % 1 ? v / 2 : v + 1;"
    " if (typeof v === 'string') return v.slice(0, 1) + 'x' + v.slice(1);"
    " if (Array.isArray(v)) return v.concat(v.length ? v.slice(-1) : [41]);"
    f" if (!v || v.constructor !== Object) throw new TypeError('{NO_FAULT}');"
    " const w: any = {}; for (const k in v) w[k] = 41; return w; })(("
)
_UNSKEWED = {"none", "null", "undefined", "this", "lambda", "arrow_function", "function_expression"}
_UNSKEWED |= {"new_expression", "expression_list", "tuple", "assignment", "yield"}


def around(value: "SgNode", function: "SgNode", language: Language) -> Wrap | None:
    """What makes a value wrong that this function returns."""
    if language not in ("go", "rust"):
        return skewed(value, language)
    types = _result_types(function)
    if types == ["bool"]:
        return "!(", ")"
    if not types:
        return None
    if language == "rust":
        return f"if true {{ {_rust(types[0])} }} else {{ ", " }"
    wrong = ", ".join(map(_go, types))
    return None if wrong == value.text() else (f"{wrong}; return ", "")


def skewed(value: "SgNode", language: Language) -> Wrap | None:
    if value.kind() in _UNSKEWED or value.text() == "self":
        return None
    if language == "python":
        return _PYTHON, "))"
    return _TYPESCRIPT.replace(": any", "") if language == "javascript" else _TYPESCRIPT, "))"


def early_return(function: "SgNode", first: "SgNode", language: Language) -> str:
    """What empties a function when it is put before its first statement. Empty if nothing does."""
    types = _result_types(function)
    if language == "go":
        return f"if true {{ return {', '.join(map(_go, types))} }}; "
    if language == "rust":
        return f"if true {{ return {''.join(map(_rust, types))}; }} "
    if re.search(r"\b(return +[^\s;]|yield\b)", function.text()):
        return ""  # Its type is not known.
    if language == "python":
        return "return\n" + " " * first.range().start.column
    return "if (!0) return; "


def _result_types(function: "SgNode") -> list[str]:
    result = function.field("result") or function.field("return_type")
    if result is None:
        return []
    if result.kind() != "parameter_list":
        return [result.text()]
    return [
        kind.text()
        for each in parts(result)
        if (kind := each.field("type"))
        for _ in each.field_children("name") or [each]
    ]


def _go(kind: str) -> str:
    if re.fullmatch(r"u?int\d*|byte|rune", kind):
        return "41"
    if kind.startswith("[]"):
        return f"{kind}{{{_go(kind[2:])}}}"
    if kind.startswith("*"):
        return f"new({kind[1:]})"
    known = {"string": '"fault"', "error": "nil", "bool": "false", "float64": "0.41"}
    return known.get(kind, f"*new({kind})")


def _rust(kind: str) -> str:
    if re.fullmatch(r"[ui](\d+|size)", kind):
        return "41"
    if holder := re.fullmatch(r"(?:\w+::)*(Option|Result|Vec)<([^,<>]+(?:<.*>)?)(,.*)?>", kind):
        shape = {"Option": "Some({})", "Result": "Ok({})", "Vec": "vec![{}]"}[holder[1]]
        return shape.format(_rust(holder[2]))
    if re.fullmatch(r"String|&('\w+ )?str", kind):
        return '"fault".into()'
    return "0.41" if kind in ("f32", "f64") else "Default::default()"
