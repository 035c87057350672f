import pytest
from pydantic import ValidationError

from garnish_tui.base import yaml
from garnish_tui.base.schema import Strict, problems
from garnish_tui.gates.probes.union import AnyProbe

BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("", None),
        ("[no, on, 2026-13-45, 12:30, 1_0, '1']", ["no", "on", "2026-13-45", "12:30", "1_0", "1"]),
        ("[010, 0x1f, 0o7, 1e3, ~, True, !!str 1]", [10, 31, 7, 1000.0, None, True, "1"]),
        ("\ufeffa: |\r\n  1\r\n80: x\r\n", {"a": "1\n", "80": "x"}),
        ("{url: http://host:1/a}", {"url": "http://host:1/a"}),
        ("- &a {x: 1, y: 1}\n- {<<: *a, y: 2}", [{"x": 1, "y": 1}, {"x": 1, "y": 2}]),
    ],
)
def test_values(text, data):
    assert yaml.load(text) == data


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a: 1\nb: 2\na: 3", 3),
        ("a: 1\nb: c: d", 2),
        ("a: 1\nb: \0", 2),
        ("a: 1\n---\nb: 2", 2),
        ("a: &a [*a]", 1),
        pytest.param("[" * 5000, 1, id="deep"),
        pytest.param(BOMB, 6, id="aliases"),
        pytest.param("a" * 5_000_000, 1, id="large"),
    ],
)
def test_faults_have_a_line(text, line):
    with pytest.raises(yaml.BadYaml) as fault:
        yaml.load(text)
    assert fault.value.line == line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\n\tb: 2", "line 6: indent with spaces"),
        ("a:\xa01\nb: 2", "line 6: a no-break space"),
        ("```yaml\na: 1\n```", "line 5: remove the ``` lines"),
    ],
)
def test_the_marks_of_pasted_text_are_named(text, cause):
    with pytest.raises(yaml.BadYaml, match=cause):
        yaml.load(text, first_line=5)


def test_a_model_s_problems_are_found_in_the_file():
    class Quest(Strict):
        checks: list[AnyProbe]

    text = "checks:\n- type: command\n  command: ls\n  stdout:\n    regx: a\n- type: gti\n- {}"
    data = yaml.load(text)
    with pytest.raises(ValidationError) as error:
        Quest.model_validate(data)
    found = problems(error.value, data)
    assert [(yaml.line_of(text, each.location, first_line=2), str(each)) for each in found] == [
        (6, "checks[0].stdout.regx: unknown key; did you mean regex?"),
        (7, "checks[1].type: 'gti' is unknown; did you mean git?"),
        (8, "checks[2].type: is missing"),
    ]
