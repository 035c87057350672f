"""The check strings of board gates."""

import re

from garnish_tui.base.spelling import suggest
from garnish_tui.gates.check import BadCheck, Check
from garnish_tui.gates.github import parse_github
from garnish_tui.gates.shell import ShellCheck

EXAMPLES = {
    "file_exists": "{path: dist/app.whl}",
    "json_path": "{file: package.json, path: $.version, assert: non_empty}",
    "yaml_path": "{file: app.yml, path: $.debug, assert: {equals: false}}",
    "command": "{command: make e2e, stdout: {contains: ok}, timeout_ms: 60000}",
    "git": "{clean_tree: true}",
    "skill_valid": "{path: .claude/skills/ship/SKILL.md}",
    "mcp_handshake": "{server: docs}",
}

HELP = f"""\
cmd:make test passes on exit 0
github:checks, github:review-approved, github:pr-merged (add :NUMBER or :URL)
file_exists:{EXAMPLES["file_exists"]}    git:{EXAMPLES["git"]}
json_path:{EXAMPLES["json_path"]} (yaml_path too)
command:{EXAMPLES["command"]}
skill_valid:{EXAMPLES["skill_valid"]}    mcp_handshake:{EXAMPLES["mcp_handshake"]}"""


# One word and a colon is meant as a kind, even if misspelt. So is a kind that lacks its colon,
# though git and command are also programs.
_NAMES_A_KIND = re.compile(
    rf"[\w-]+:|(?:{'|'.join(EXAMPLES)})\s*[:{{]|(?:cmd|github)(?:[\s:]|$)", re.IGNORECASE
)


def typed_check(text: str) -> str:
    """The check that a person means: a bare command is short for ``cmd:``."""
    text = text.strip()
    return text if not text or _NAMES_A_KIND.match(text) else f"cmd:{text}"


def parse_check(text: str) -> Check:
    kind, _, argument = (part.strip() for part in text.partition(":"))
    if kind == "cmd":
        if not argument:
            raise BadCheck("cmd: needs a command, such as cmd:make test")
        return ShellCheck(argument)
    if kind == "github":
        return parse_github(argument)
    if kind in EXAMPLES:
        return _parse_probe(kind, argument)
    kinds = [f"{name}:" for name in ("cmd", "github", *EXAMPLES)]
    hint = suggest(f"{kind}:", kinds, otherwise=f"start with one of {' '.join(kinds)}")
    raise BadCheck(f"{kind!r} is no kind of check: {hint}")


def _parse_probe(kind: str, argument: str) -> Check:
    from pydantic import ValidationError

    from garnish_tui.base import schema, yaml
    from garnish_tui.gates.probes.union import read_probe

    example = f"{kind}:{EXAMPLES[kind]}"
    if not argument.startswith("{"):
        raise BadCheck(f"{kind}: needs a mapping in braces, such as {example}")
    try:
        fields = yaml.load(argument)
    except yaml.BadYaml as error:
        raise BadCheck(
            f"{kind}: {error.reason}; close each brace, and quote values that hold , [ ] {{ or }}"
        ) from None
    if fields.setdefault("type", kind) != kind:
        raise BadCheck(f"{kind}: remove the key type, which names another kind of check")
    if glued := next((key for key in fields if ":" in key), None):
        raise BadCheck(f"{kind}: put a space after the colon in {glued!r}")
    try:
        return read_probe(fields)
    except ValidationError as error:
        faults = ". ".join(map(str, schema.problems(error, fields))).replace("?.", "?")
        raise BadCheck(f"{kind}: {faults}") from None
