"""What programs can see of Garnish, kept in surface.txt so that a change shows in review."""

import inspect
import json
from pathlib import Path

import click

import quests_store
from docs.generate import contexts
from garnish_tui.base.config_values import Config
from garnish_tui.mcp.tools import TOOLS
from garnish_tui.tui.actions import ACTIONS
from tests.support.cli import garnish
from tests.support.team import bare_repository
from tests.support.world import auto, comment, toggle, write

SNAPSHOT = Path(__file__).with_name("surface.txt")
# Each prints JSON. They run in this order, on one home.
CALLS = [
    "quest new",
    "quest approve q1",
    "quest next",
    "quest attach q1 --session s1",
    "quest check q1",
    "quest view q1",
    "quest detach --session s1",
    "quest ls",
    "quest validate q1",
    "quest start q1",
    "quest diff q1",
    "quest abandon q1",
    "quest start q1",
    "quest land q1 --force",
    "quest approve q1",
    "quest gate-toggle q1 review",
    "quest comment add q1 --anchor quest --body Why?",
    "quest comment list q1",
    "quest comment resolve q1 c1",
    "quest done q1 --force",
    "quest withdraw q1",
    "quest history q1",
    "quest delete q1",
    "quest restore q1",
    "quest",
    "status",
    "pack ls",
    "mission ls",
    "sync --remote ../quests.git",
]


def library():
    for name in quests_store.__all__:
        offered = getattr(quests_store, name)
        if not inspect.isclass(offered):
            yield f"library {name}{_parameters(offered)}"
        elif issubclass(offered, Exception):
            yield f"library {name} < {offered.__base__.__name__}"
        else:
            for member in (m for m in dir(offered) if m == "__init__" or m[0] != "_"):
                found = getattr(offered, member)
                yield f"library {name}.{member}{_parameters(found) if callable(found) else ''}"


def _parameters(function):
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return signature.replace(parameters=bare, return_annotation=signature.empty)


def commands():
    for context in contexts():
        yield context.command_path
        for parameter in context.command.params:
            if getattr(parameter, "hidden", False):  # Only Garnish itself passes it.
                continue
            names = parameter.opts if isinstance(parameter, click.Option) else [parameter.name]
            required = " (required)" * parameter.required
            if parameter.name not in ("home", "text", "json") or not context.parent:
                yield from (f"{context.command_path} {name}{required}" for name in names)


def answers():
    for call in CALLS:
        command = " ".join(call.partition(" q1")[0].partition(" --")[0].split())
        for key, value in json.loads(garnish(*call.split()).out).items():
            yield f"json {command}: {key}"
            inner = value[0] if isinstance(value, list) and value else value
            if isinstance(inner, dict):
                yield from (f"json {command}: {key}.{name}" for name in inner)


def tools():
    for name, tool in TOOLS.items():
        yield f"mcp {name}"
        for key, field in tool.takes.model_fields.items():
            yield f"mcp {name} {key}{' (required)' * field.is_required()}"


def settings():
    for name, default in Config()._asdict().items():
        yield f"config {name}"
        yield from (f"config {name}.{key}" for key in getattr(default, "_fields", ()))
    yield from (f"config keys.{action}" for action in ACTIONS)


def test_the_surface_is_as_its_snapshot_shows(home, repo, tmp_path, pytestconfig):
    gates = [auto("tests", "cmd:echo no; false"), toggle("review")]
    write(home, status="wip", project="shop", gates=gates, comments=[comment("c1")])
    bare_repository(tmp_path / "quests.git")
    offered = sorted({*library(), *commands(), *answers(), *tools(), *settings()})
    if pytestconfig.getoption("--snapshot-update"):
        SNAPSHOT.write_text("".join(f"{line}\n" for line in offered))
    recorded = SNAPSHOT.read_text().splitlines()
    changes = [f"- {line}" for line in recorded if line not in offered]
    changes += [f"+ {line}" for line in offered if line not in recorded]
    assert not changes, "\n".join(["if these changes are meant, run `make snapshots`:", *changes])
