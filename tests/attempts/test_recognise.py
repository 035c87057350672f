import pytest

from garnish_tui.attempts.recognise import recognise, save_project_file
from garnish_tui.base.errors import Refusal
from garnish_tui.board.edit.new_quest import gates_from
from garnish_tui.board.project_file import parse_project_file

pytestmark = pytest.mark.usefixtures("person")

GROUPS = """[dependency-groups]
typing = ["mypy", "pytest"]
test = [{include-group = "typing"}, "pytest-cov>=4"]
"""
EXTRAS = "[project]\noptional-dependencies = {docs = ['sphinx'], dev = ['pytest>=8']}"
VENV = "python3 -m venv .venv && .venv/bin/pip install -q pytest"
NODE = '{"scripts": {"test": "node --test"}}'


@pytest.mark.parametrize(
    ("files", "gates", "setup"),
    [
        ({".garnish.yml": "gates: ./check", "Makefile": "test:"}, ["./check"], ""),
        ({".garnish.yml": "land: merge", "Makefile": "lint test: all"}, ["make test"], ""),
        (
            {"Makefile": ".PHONY: test\ntest := 1\nunit-test:\n", "go.mod": ""},
            ["go test ./..."],
            "",
        ),
        (
            {"Makefile": "test:", "package.json": NODE, "package-lock.json": ""},
            ["make test"],
            "npm ci",
        ),
        ({"package.json": NODE}, ["npm test"], "npm install --no-package-lock"),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, [], ""),
        ({"package.json": "[", "Cargo.toml": ""}, ["cargo test"], ""),
        ({"test_sums.py": ""}, ["python3 -m pytest"], ""),
        (
            {"test_sums.py": "", "src/sums/__init__.py": ""},
            ["PYTHONPATH=src python3 -m pytest"],
            "",
        ),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, ["uv run pytest"], "uv sync"),
        ({"pyproject.toml": "[project]"}, [], ""),
        (
            {"pyproject.toml": GROUPS, "uv.lock": ""},
            ["uv run --group test pytest"],
            "uv sync --group test",
        ),
        (
            {"pyproject.toml": EXTRAS, "uv.lock": ""},
            ["uv run --extra dev pytest"],
            "uv sync --extra dev",
        ),
        (
            {"pyproject.toml": "[dependency-groups]\ndev = ['pytest']", "uv.lock": ""},
            ["uv run pytest"],
            "uv sync",
        ),
        (
            {"pyproject.toml": "dependency-groups = ['pytest']", "uv.lock": ""},
            ["uv run pytest"],
            "uv sync",
        ),
        (
            {"pyproject.toml": EXTRAS, "poetry.lock": ""},
            ["poetry run pytest"],
            "poetry install --extras dev",
        ),
        (
            {"pyproject.toml": EXTRAS, ".venv/pyvenv.cfg": ""},
            [".venv/bin/python -m pytest"],
            f"{VENV} -e '.[dev]'",
        ),
        (
            {"pyproject.toml": GROUPS, ".venv/pyvenv.cfg": ""},
            [".venv/bin/python -m pytest"],
            f"{VENV} 'pip>=25.1' && .venv/bin/pip install -q --group test",
        ),
    ],
)
def test_a_project_is_recognised(repo, files, gates, setup):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    found = recognise(repo)
    assert ([*found.gates], found.setup) == (gates, setup)


def test_a_saved_file_reads_back_and_is_never_overwritten(repo):
    gates, setup = (
        ["make test", "true", "echo 'a: b' # \"c\"", "git:{clean_tree: true}"],
        "[ -d é ]",
    )
    save_project_file(repo, gates, setup)
    with pytest.raises(Refusal, match="exists already"):
        save_project_file(repo, ["false"], "")
    saved = parse_project_file((repo / ".garnish.yml").read_text())
    assert (saved.gates, saved.setup) == (gates, setup)


@pytest.mark.parametrize("command", ["make", "npm run test:unit", "git diff --quiet", "./a.py::b"])
def test_a_bare_command_means_cmd(command):
    assert [gate.check for gate in gates_from([command, f"cmd:{command}"])] == [f"cmd:{command}"]


@pytest.mark.parametrize(
    "check",
    ["github:chekcs", "cdm:make", "cmd make", "github checks", "git {clean_tree: true}", ""],
)
def test_a_mistyped_kind_is_no_command(check):
    with pytest.raises(Refusal):
        gates_from([check])
