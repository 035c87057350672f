"""The outcome of each test, from the JUnit XML that a gate writes to ``$GARNISH_REPORT``."""

from pathlib import Path
from xml.etree import ElementTree

from garnish_tui.base.text import one_line
from garnish_tui.gates.verdict import Case, Outcome
from quests_store.files import bounded

_WORST_FIRST = ("failed", "unloaded", "skipped", "passed")
_LONGEST_MESSAGE = 200


def read_report(path: Path, folder: Path) -> list[Case] | None:
    """Failures come first. None if there is no report that can be read.

    The path may be a folder of reports. ``folder`` is where the tests ran, and is cut from names.
    """
    cases: list[Case] = []
    files = sorted(path.rglob("*.xml")) if path.is_dir() else [path]
    try:
        for file in files:
            root = ElementTree.parse(bounded(file)).getroot()
            cases += (_case(element, f"{folder}/") for element in root.iter("testcase"))
    except (OSError, ElementTree.ParseError, ValueError, LookupError):
        return None
    return sorted(cases, key=lambda case: _WORST_FIRST.index(case.outcome)) if files else None


def _case(element: ElementTree.Element, prefix: str) -> Case:
    parts = filter(None, (element.get("classname"), element.get("name")))
    name = one_line(".".join(parts)).replace(prefix, "")
    failure = next((child for child in element if child.tag in ("failure", "error")), None)
    if failure is None:
        is_skipped = element.find("skipped") is not None or element.get("status") == "skipped"
        return Case(name, "skipped" if is_skipped else "passed")
    message = (failure.get("message") or failure.text or "").strip().partition("\n")[0]
    outcome: Outcome = "unloaded" if message == "collection failure" else "failed"
    return Case(name, outcome, one_line(message)[:_LONGEST_MESSAGE])
