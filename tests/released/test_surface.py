"""What programs may rely on. A line of surface.txt stays for good, so add one deliberately."""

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

PINNED = Path(__file__).with_name("surface.txt")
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


def _once_required(offered):
    """An option that stops being required breaks no caller. The reverse does."""
    return {f"{line} (required)" for line in offered}


def test_nothing_is_taken_away_and_nothing_is_added_by_accident(home, repo, tmp_path):
    gates = [auto("tests", "cmd:echo no; false"), toggle("review")]
    write(home, status="wip", project="shop", gates=gates, comments=[comment("c1")])
    bare_repository(tmp_path / "quests.git")
    offered = {*library(), *commands(), *answers(), *tools(), *settings()}
    pinned = set(PINNED.read_text().splitlines())
    assert not pinned - offered - _once_required(offered), "programs rely on these"
    assert not offered - pinned, "add these to surface.txt if they are meant to stay for good"
