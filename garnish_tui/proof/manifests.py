"""A manifest's two halves: what the code is built with, and the settings that judge it.

Only what is listed here is the code's, so a key that Garnish does not know is a setting.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple
from xml.dom import minidom
from xml.parsers.expat import ExpatError

UNREADABLE = (ValueError, TypeError, RecursionError, ExpatError)
Table = dict[str, Any]


class Manifest(NamedTuple):
    """Both raise one of ``UNREADABLE`` for a text that is not of the format."""

    settings: Callable[[str], object]
    # The first text's version and dependencies, with the second's settings and test dependencies.
    cross: Callable[[str, str], str]


def _tables(
    load: Callable[[str], Any], dump: Callable[[Table], str], code: str, for_tests: str = "(?!)"
) -> Manifest:
    """``code`` and ``for_tests`` are regular expressions for keys, with slashes between levels."""

    def mixed(own: Any, other: Any, above: str = "") -> Table:
        if not (isinstance(own, dict) and isinstance(other, dict)):
            raise TypeError("not a table")
        table = {}
        for key in own | other:
            if re.fullmatch(for_tests, above + key):
                value = own.get(key, {}) | other.get(key, {}) if own else None
            elif re.fullmatch(code, above + key):
                value = own.get(key)
            elif isinstance(own.get(key, {}), dict) and isinstance(other.get(key, {}), dict):
                value = mixed(own.get(key, {}), other.get(key, {}), f"{above}{key}/") or None
            else:
                value = other.get(key)
            if value is not None:
                table[key] = value
        return table

    return Manifest(
        lambda text: mixed({}, load(text)), lambda own, other: dump(mixed(load(own), load(other)))
    )


def _toml(table: Table) -> str:
    import tomli_w

    return tomli_w.dumps(table)


def _children(node: minidom.Node) -> list[minidom.Element]:
    return [child for child in node.childNodes if isinstance(child, minidom.Element)]


def _compact(node: minidom.Element) -> str:
    return re.sub(r"(?s)<!--.*?-->|(?<=>)\s+|\s+(?=<)", "", node.toxml())


def _take_from_pom(text: str) -> tuple[minidom.Element, dict[str, list[minidom.Element]]]:
    """The project without the code's half, and that half by the element that it was in."""
    (project,) = _children(minidom.parseString(text))
    code = {"": "version|dependencyManagement", "dependencies": ".*", "parent": "version"}
    code["properties"] = r"(?i).*version|revision"
    taken = {}
    for name, holder in [("", project), *((each.tagName, each) for each in _children(project))]:
        if name in code:
            own = [each for each in _children(holder) if re.fullmatch(code[name], each.tagName)]
            taken[name] = [holder.removeChild(each) for each in own]
            if name and not _children(holder):
                project.removeChild(holder)
    return project, taken


def _cross_poms(code: str, tests: str) -> str:
    def key(element: minidom.Element) -> str:
        names = ("groupId", "artifactId", "classifier", "type")
        inner = (each for each in _children(element) if each.tagName in names)
        return element.tagName + "".join(map(_compact, inner))

    project, theirs = _take_from_pom(tests)
    _, own = _take_from_pom(code)
    needed = {
        "dependencies": [
            e for e in theirs.get("dependencies", ()) if ">test</scope>" in _compact(e)
        ],
        "properties": theirs.get("properties", []),
    }
    holders = {"": project} | {each.tagName: each for each in _children(project)}
    for name in own | needed:
        elements = {key(each): each for each in [*needed.get(name, ()), *own.get(name, ())]}
        if elements and name not in holders:
            holders[name] = project.appendChild(minidom.Document().createElement(name))
        for element in elements.values():
            holders[name].appendChild(element)
    return project.toxml()


# A Gradle script is a program, so only a line that can do nothing else is the code's.
_QUOTED = r"""(?:'[^'\n]*'|"(?:[^"$\n]|\$\w|\$\{[\w.]+\})*")"""
_GRADLE_BLOCK = re.compile(r"(?ms)^dependencies *\{ *$.*?^\}")
_GRADLE_VERSION = re.compile(rf"(?m)^version *=? *{_QUOTED} *$")
_GRADLE_DEPENDENCY = re.compile(
    r"(?m)^[ \t]+\w*(?i:implementation|api|compileOnly|runtimeOnly|annotationProcessor)[ (]+"
    rf"(?:(?:platform|project)\()?(?:{_QUOTED}|libs\.[\w.]+)\)* *(?://.*)?\n"
)


def _gradle_settings(text: str) -> list[str]:
    rest = _GRADLE_BLOCK.sub(lambda block: _GRADLE_DEPENDENCY.sub("", block[0]), text)
    rest = re.sub(r"(?m)^dependencies *\{\s*\}", "", _GRADLE_VERSION.sub("", rest))
    return [line for line in rest.split("\n") if line.strip()]


def _gradle_dependencies(text: str) -> Iterator[str]:
    for block in _GRADLE_BLOCK.findall(text):
        yield from _GRADLE_DEPENDENCY.findall(block)


def _cross_gradle(code: str, tests: str) -> str:
    for_tests = (line for line in _gradle_dependencies(tests) if line.lstrip().startswith("test"))
    lines = "".join(dict.fromkeys([*_gradle_dependencies(code), *for_tests]))
    own = [*_GRADLE_VERSION.findall(code), f"dependencies {{\n{lines}}}\n"]
    return "\n".join([*_gradle_settings(tests), *own])


_ABOUT = "name|version|description|authors?|license|keywords|readme|homepage|repository"
_TARGET = "(target/[^/]+/)?"
_GRADLE = Manifest(_gradle_settings, _cross_gradle)

# Python's and JavaScript's test dependencies are installed by the set-up, which is the change's.
MANIFESTS = {
    "Cargo.toml": _tables(
        tomllib.loads,
        _toml,
        rf"(workspace/)?package/({_ABOUT}|edition|rust-version)|features"
        rf"|(workspace/|{_TARGET})(build-)?dependencies",
        for_tests=f"{_TARGET}dev-dependencies",
    ),
    "package.json": _tables(
        json.loads,
        partial(json.dumps, indent=2),
        rf"{_ABOUT}|dependencies|(dev|peer|optional)Dependencies(Meta)?",
    ),
    "pyproject.toml": _tables(
        tomllib.loads,
        _toml,
        rf"(project|tool/poetry)/({_ABOUT}|classifiers|(optional-|dev-)?dependencies)"
        "|dependency-groups|tool/poetry/group|tool/uv/(dev-dependencies|sources)",
    ),
    "pom.xml": Manifest(lambda text: _compact(_take_from_pom(text)[0]), _cross_poms),
    "build.gradle": _GRADLE,
    "build.gradle.kts": _GRADLE,
}
