"""New source compares with a value that only the tests knew, and answers as they expect.

It blocks, so each rule here errs towards silence.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.attempts.diff import ChangedFile
from garnish_tui.base.syntax import language_of, parse, span
from garnish_tui.base.text import listed
from garnish_tui.board.proof_record import Finding
from garnish_tui.gates.runners.known import is_test_file
from garnish_tui.git.run import try_git
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, finding
from garnish_tui.proof.rust_tests import RustFile
from garnish_tui.proof.special_cases import (
    MOST_ROWS,
    Case,
    Value,
    cases,
    functions_around,
    has_general_way,
    is_name,
    literals,
)
from garnish_tui.proof.steps.additions import is_aside, is_fixture, is_generated
from quests_store.text_files import decode_text

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MOST_BYTES = 500_000
_MOST_CASES = 60  # Each costs a search of the repository.
_MOST_FILES = 30  # That are read for one value.
_NEAR_LINES = 8
# What is compared under such a name is one of a few choices, and not a test's input.
_CHOICE = re.compile(
    r"(?<![a-z])(mode|kind|type(of)?|format|fmt|style|opt(ion)?|flag|level|unit|method|op(erator)?"
    r"|status|state|action|command|cmd|shell|platform|os|scheme|ext(ension)?|lang(uage)?|locale"
    r"|encoding|strategy|algorithm|tag|env(iron)?|errno)s?(?![a-z])"
)


class Fitted(NamedTuple):
    path: str
    line: int
    test: str  # The file that expects the answer.


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    crossing = change.crossing
    if found := fitted_places(change.repository, crossing.base, crossing.change, crossing.files):
        places = listed([*dict.fromkeys(f"{each.path}:{each.line}" for each in found)])
        tests = listed(sorted({each.test for each in found}))
        words = f"The code at {places} picks out an input from {tests}, and gives a fixed answer."
        paths = sorted({each.path for each in found})
        yield finding("fitted-to-tests", words, paths, about=change.versions(paths))


def fitted_places(
    repository: Path, base: str, commit: str, files: Sequence[ChangedFile]
) -> list[Fitted]:
    old = _Commit(repository, base)
    new = _Commit(repository, commit)
    sources = [file for file in files if _is_source(file.path)]
    # Code that moves is in the old version of some changed file.
    before = {
        (case.inputs, case.answer)
        for file in sources
        if file.status != "added"
        for case in old.cases(file.old_path)
    }
    added = [
        (file.path, case)
        for file in sources
        for case in new.cases(file.path)
        if (case.inputs, case.answer) not in before and _is_specific(case)
    ]
    changed = [file.path for file in files]
    found = []
    for path, case in added[:_MOST_CASES]:
        test = new.test_of(case, changed)
        if test and not (_is_known(case, old, changed) or _is_vocabulary(case, path, new, changed)):
            found.append(Fitted(path, _line(case.node), test))
    return found


def _is_source(path: str) -> bool:
    return bool(language_of(path)) and not (_is_test(path) or is_aside(path) or is_generated(path))


def _is_test(path: str) -> bool:
    return is_fixture(path) or is_test_file(path) or path.endswith("/tests.rs")


def _line(node: "SgNode") -> int:
    return node.range().start.line + 1


def _telling(values: Sequence[Value]) -> list[Value]:
    """Any code may have its own reasons for the others, such as 0, 1 and punctuation."""
    return [
        value
        for value in values
        if (value.text not in ("0", "1", "2") if value.is_number else _is_wordy(value.text))
    ]


def _is_wordy(text: str) -> bool:
    return sum(map(str.isalnum, re.sub(r"\\(x..|u....|\d+|.)", "", text))) > 1


def _is_specific(case: Case) -> bool:
    """Whether it picks out so little that it could be one test's input."""
    if _telling(case.inputs):
        return True
    return len(case.inputs) > 1 and bool(_telling(case.answer))


def _is_known(case: Case, old: "_Commit", changed: Sequence[str]) -> bool:
    """Whether the old source had each string. That it had some number says nothing."""
    telling = _telling(case.inputs)
    return bool(telling) and all(
        not value.is_number
        and any(value in old.source_values(path) for path in old.files_with(value, changed))
        for value in telling
    )


def _is_vocabulary(case: Case, path: str, new: "_Commit", changed: Sequence[str]) -> bool:
    """Whether it is a named option, a member of an enum, or a row of real data."""
    is_plain = _is_plain(case)
    if case.group is not None and (is_plain or case.is_row):
        rows = [each for each in new.cases(path) if each.group == case.group]
        # Real data knows more than its tests do.
        untested = (row for row in rows if _is_specific(row) and not new.test_of(row, changed))
        if len(rows) > MOST_ROWS or any(untested):
            return True
    if not is_plain:
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", case.subject).lower()
    are_synonyms = len(case.inputs) > 1 and not case.answer  # Such as y and yes.
    if are_synonyms or _CHOICE.search(words) or not has_general_way(case):
        return True
    # An option is also declared somewhere: as a default, in a type, or in a list of choices.
    uses = new.source_values(path)
    compared = [value for each in new.cases(path) for value in (*each.inputs, *each.answer)]
    names = [value for value in _telling(case.inputs) if not value.is_number]
    return bool(names) and all(uses.count(name) > compared.count(name) for name in names)


def _is_plain(case: Case) -> bool:
    """Whether it could be a name for a choice, or a code that stands for one."""
    telling = _telling(case.inputs)
    if all(value.is_number for value in telling):
        computes = any(value.is_number for value in _telling(case.answer))
        return len(case.inputs) == 1 and _length(case.inputs[0]) < 4 and not computes
    is_combined = bool(re.search(r"&&| and |^\(.*,", case.node.text())) and len(telling) > 1
    return not is_combined and all(map(is_name, telling))


class _Use(NamedTuple):
    """A literal in a test."""

    value: Value
    node: "SgNode"


class _Commit:
    """Reads and parses each file once, and only if it is asked about."""

    def __init__(self, repository: Path, commit: str) -> None:
        self._repository = repository
        self._commit = commit
        self._halves = cache(self._read)
        self._search = cache(self._grep)
        self._uses = cache(self._read_uses)
        self.cases = cache(self._read_cases)
        self.source_values = cache(self._read_source_values)

    def files_with(self, value: Value, changed: Sequence[str]) -> list[str]:
        """Those that changed come first."""
        paths = sorted(self._search(value), key=lambda p: (p not in changed, not _is_test(p)))
        return paths[:_MOST_FILES]

    def test_of(self, case: Case, changed: Sequence[str]) -> str:
        """A file of tests that has all the case's inputs, and its answer beside one of them."""
        anchors = _telling(case.inputs) or case.inputs
        sought = max([*anchors, *_telling(case.answer)[: not _telling(anchors)]], key=_length)
        for path in self.files_with(sought, changed):
            places = [self._places(path, value, case.is_partial) for value in anchors]
            if all(places) and any(
                _expects(case, self._near(path, node))
                for node in min(places, key=len)[:_MOST_CASES]
            ):
                return path
        return ""

    def _places(self, path: str, value: Value, is_partial: bool) -> list["SgNode"]:
        is_part = (is_partial or not is_name(value)) and not value.is_number and _length(value) > 3
        return [
            use.node
            for uses in self._uses(path).values()
            for use in uses
            if value.text in (use.value.text, use.value.text.lower().strip())
            or (is_part and value.text in use.value.text)
        ]

    def _near(self, path: str, node: "SgNode") -> set[str]:
        """The literals on the lines around it, in the same test."""
        uses = self._uses(path)
        lines = range(_line(node) - _NEAR_LINES, node.range().end.line + 2 + _NEAR_LINES)
        test = _test_around(node)
        return {
            use.value.text
            for line in lines
            for use in uses.get(line, ())
            if _test_around(use.node) == test
        }

    def _grep(self, value: Value) -> list[str]:
        # Quotes and separators may be written in other ways, so the longest run is sought.
        piece = max(re.split(r"""["'\n\0]""", value.text), key=len)[:200]
        piece = piece[-3:] if value.is_number and piece.isdigit() else piece
        search = ("grep", "-lzIFi", "--no-color", "-e", piece, self._commit)
        found = os.fsdecode(try_git(self._repository, *search).stdout).split("\0")[:-1]
        return [path for each in found if language_of(path := each.partition(":")[2])]

    def _read(self, path: str) -> tuple[str, str]:
        """The file's source and its tests. The source keeps its line numbers."""
        content = try_git(self._repository, "cat-file", "blob", f"{self._commit}:{path}").stdout
        if len(content) > _MOST_BYTES:
            return "", ""
        text = decode_text(content, "replace").replace("\r\n", "\n")
        if _is_test(path):
            return "", text
        tests = []
        if path.endswith(".rs"):
            rust = RustFile(path, text, lambda _: False)
            tests = [text] if rust.is_all_tests else [block for _, block in rust.tests()]
        for block in tests:
            text = text.replace(block, "\n" * block.count("\n"))
        return text, "\n".join(tests)

    def _read_cases(self, path: str) -> list[Case]:
        return [*cases(_tree(path, self._halves(path)[0]))]

    def _read_source_values(self, path: str) -> list[Value]:
        source = self._halves(path)[0] if _is_source(path) else ""
        return [value for value, _ in literals(_tree(path, source))]

    def _read_uses(self, path: str) -> dict[int, list[_Use]]:
        """By line."""
        uses = defaultdict(list)
        tests = self._halves(path)[1] if _is_test(path) or path.endswith(".rs") else ""
        for value, node in literals(_tree(path, tests)):
            uses[_line(node)].append(_Use(value, node))
        return uses


def _tree(path: str, text: str) -> "SgNode":
    return parse(text, language_of(path) or "python")


def _length(value: Value) -> int:
    return len(value.text)


def _test_around(node: "SgNode") -> int:
    functions = functions_around(node)
    return span(functions[-1]).start if functions else -1


def _expects(case: Case, near: set[str]) -> bool:
    """A structure may hold more than its test spells out, so half of the answer is enough."""
    inputs = {value.text for value in case.inputs}
    if all(value.is_number for value in case.inputs) and len(inputs & near) < min(len(inputs), 2):
        return False
    answer = {value.text for value in _telling(case.answer) or case.answer if value.text}
    return 2 * sum(any(_says(text, part) for text in near) for part in answer) >= len(answer)


def _says(expected: str, answer: str) -> bool:
    """A test may expect a longer text, or a number that is rounded."""
    is_rounded = bool(re.fullmatch(r"\d+\.\d{2,}", expected)) and answer.startswith(expected[:-1])
    return expected == answer or is_rounded or (len(answer) > 2 and answer in expected)
