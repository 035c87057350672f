"""``{agent_dir}`` and ``{sandbox}`` in paths and commands."""

import re
from pathlib import Path

from garnish_tui.gates.check import BadCheck, CheckContext

_VARIABLE = r"\{(agent_dir|sandbox)\}"
_SHELL_TOKEN = re.compile(rf"{_VARIABLE}|\$\{{\w+\}}|\\[\\\"$`']|\$\(|.", re.DOTALL)


def fill(template: str, context: CheckContext) -> str:
    if "\0" in template:
        raise BadCheck(f"{template!r} holds a NUL character")
    return re.sub(_VARIABLE, lambda match: _value(match[1], context), template)


def locate(template: str, context: CheckContext) -> Path:
    return (context.folder / fill(template, context)).absolute()


def fill_script(script: str, context: CheckContext) -> tuple[str, dict[str, str]]:
    """A shell script and the environment that it needs.

    Values travel in variables, so the shell never reads one as code. Quotes are followed only
    to keep each value one word.
    """
    environment, parts, within = {}, [], ["("]
    for token in _SHELL_TOKEN.finditer(script):
        text, quote = token[0], within[-1]
        if token[1]:
            name = f"GARNISH_CHECK_{token[1].upper()}"
            environment[name] = _value(token[1], context)
            before = {'"': "", "'": "'\""}.get(quote, '"')
            text = f"{before}${{{name}}}{before[::-1]}"
        elif quote == "'":
            if text.endswith("'"):
                within.pop()
        elif text == {"(": ")"}.get(quote, quote) and len(within) > 1:
            within.pop()
        elif text in ("$(", "`") or (quote != '"' and text in ("'", '"', "(")):
            within.append(text[-1])
        parts.append(text)
    return "".join(parts), environment


def _value(name: str, context: CheckContext) -> str:
    if name not in context.variables:
        raise BadCheck(f"{{{name}}} has no value here: use a path relative to the folder")
    return context.variables[name]
