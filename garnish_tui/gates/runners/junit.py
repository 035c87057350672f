"""The outcome of each test, from JUnit XML. It is read as a stream, so memory stays small."""

from collections.abc import Iterable
from pathlib import Path
from xml.parsers import expat

from garnish_tui.gates.runners.runner import BadReport, Report, Request, check_count, check_size
from garnish_tui.gates.verdict import Case, Outcome

_DEEPEST = 100
_MOST_NAMES = 10_000
_CHUNK = 1 << 20
_LARGEST_TAG = 4 << 20  # The parser holds a tag whole, at many times its size.
_TAG_TOO_LARGE = "its test report is too large: one of its tags is over the limit of 4 MiB"


def read_junit(files: Iterable[Path], request: Request) -> list[Report]:
    """A report for each file that holds one. If it breaks off after a test, it is stopped."""
    reports = (_Reader(request).read(file) for file in check_size(files))
    return [report for report in reports if report.cases or not report.stopped]


class _Reader:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._cases: list[Case] = []
        self._open: list[str] = []
        self._names: set[str] = set()
        self._wants_message = False

    def read(self, file: Path) -> Report:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._entity
        try:
            with file.open("rb") as stream:
                while chunk := stream.read(_CHUNK):
                    parser.Parse(chunk)
                    if stream.tell() - parser.CurrentByteIndex > _LARGEST_TAG:
                        raise BadReport(_TAG_TOO_LARGE)
            parser.Parse(b"", True)
        except (OSError, expat.ExpatError, ValueError, LookupError):
            return Report(self._cases, stopped=True)
        return Report(self._cases)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        in_case = self._open[-1:] == ["testcase"]
        self._open.append(tag)
        self._names.update((tag, *attributes))
        if len(self._open) > _DEEPEST:
            raise BadReport(f"its test report is nested too deeply: the limit is {_DEEPEST} levels")
        if len(self._names) > _MOST_NAMES:  # The parser keeps each name.
            raise BadReport("its test report has too many kinds of element to be JUnit XML")
        if tag == "testcase":
            name = ".".join(filter(None, map(attributes.get, ("classname", "name"))))
            outcome: Outcome = "skipped" if attributes.get("status") == "skipped" else "passed"
            self._cases.append(self._request.case(name, outcome))
            check_count(len(self._cases))
        elif in_case and self._cases[-1].outcome in ("passed", "skipped"):
            if tag in ("failure", "error"):
                self._fail(attributes.get("message", ""))
            elif tag == "skipped":
                self._cases[-1] = self._cases[-1]._replace(outcome="skipped")

    def _end(self, tag: str) -> None:
        self._open.pop()
        self._wants_message = False

    def _text(self, text: str) -> None:
        if self._wants_message:
            self._fail(text)

    def _fail(self, message: str) -> None:
        outcome: Outcome = "unloaded" if message == "collection failure" else "failed"
        self._cases[-1] = self._request.case(self._cases[-1].name, outcome, message)
        self._wants_message = not message.strip()

    def _entity(self, *declared: object) -> None:
        raise BadReport("its test report declares XML entities, which can grow without limit")
