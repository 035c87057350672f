import subprocess
import sys

import pytest

from garnish_tui.base import yaml
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import EXAMPLES, HELP, parse_check


@pytest.mark.parametrize("kind", EXAMPLES)
def test_each_example_parses_and_dumps_as_written(kind):
    check = parse_check(f"{kind}:{EXAMPLES[kind]}")
    assert check.runs_commands == (kind in ("command", "mcp_handshake")) != check.cheap
    assert check.describe() and kind in HELP and not check.remote
    written = {"type": kind, **yaml.load(EXAMPLES[kind])}
    assert check.model_dump(by_alias=True, exclude_unset=True) == written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file_exist:{path: a}", "did you mean file_exists:?"),
        ("github:check", "did you mean checks?"),
        ("github:checks:", "no pull request"),
        ("github:checks:--web", "no pull request"),
        ("github:checks:#-R", "no pull request"),
        ("file_exists:a.txt", "such as file_exists:{path"),
        ("file_exists:{path: a", "close each brace"),
        ("file_exists:{path:a}", "space after the colon"),
        ("file_exists:{path: {sandbox}/a}", "quote values"),
        ("file_exists:{pth: a}", "file_exists: pth: unknown key; did you mean path?"),
        ("file_exists:{path: a, path: b}", "given twice"),
        ("file_exists:{path: ''}", "path: must not be empty"),
        ("file_exists:{path: 1}", "path: must be text"),
        ("git:{}", "needs one of commit_count"),
        ("git:{dirty: null}", "dirty: has no value"),
        ("git:{dirty: yes}", "must be true or false"),
        ("git:{commit_count: true}", "commit_count: must be a whole number"),
        ("git:{commit_count: {min: 2, max: 1}}", "min is above max"),
        ("command:{command: a, stdout: {contain: x}}", "stdout.contain: unknown key; did you mean"),
        ("command:{command: a, stdout: {regex: '('}}", "stdout.regex: is no JavaScript"),
        ("command:{command: []}", "command: command: must not be empty"),
        ("command:{command: a, timeout_ms: 0}", "greater than 0"),
        ("json_path:{file: a, path: '$[', assert: exists}", "is no JSONPath"),
        ("json_path:{file: a, path: $, assert: exist}", "did you mean exists?"),
    ],
)
def test_a_bad_check_names_the_cause(text, message):
    with pytest.raises(BadCheck) as refusal:
        parse_check(text)
    assert message in str(refusal.value) and "\n" not in str(refusal.value)


def test_the_plain_forms_import_nothing_heavy():
    code = (
        "import sys; from garnish_tui.gates.parse import parse_check as p;"
        "p('cmd:x'); p('github:checks'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"ruamel", "jsonpath", "mcp", "regex", "garnish_tui.gates.probes"} & set(loaded)
