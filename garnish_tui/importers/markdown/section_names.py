"""The ways in which a plan refers to its task sections: "Task 2", "T014", "US1", "1-3", "Setup"."""

import re
from collections.abc import Iterator, Sequence

from garnish_tui.importers.markdown.plain_text import Document
from garnish_tui.importers.markdown.sections import Section
from garnish_tui.importers.markdown.tasks import task_name

_NOUN = r"(?:task group|task|step|phase|chunk|part|stage|milestone)s?|(?:user )?stor(?:y|ies)|us|t"
_NUMBER = r"\d{1,4}(?:\.\d{1,3})*"
_SPAN = rf"({_NUMBER})(?:(?:-|–|\.\.| to | through )(?:(?:{_NOUN})[ -]?)?({_NUMBER}))?\b"
_SPANS = rf"{_SPAN}(?:(?:,? and |, ?| ?[&+/] ?)#?{_SPAN})*"
_NAMED = re.compile(rf"\b(?P<noun>{_NOUN})[ -]?#?(?P<spans>{_SPANS})")
_BARE = re.compile(rf"\W*(?:both )?#?(?P<spans>{_SPANS})")
_LEADING = re.compile(rf"(?:(?:{_NOUN})[ -]?#?{_SPANS}\+?(?:,? and |, | ?[&+/] ?)?)+")
_FILLER = re.compile(r"\b(?:and|both|is|are|done|complete[ds]?|lands?|landed|merged|only)\b|[\W\d]")
_BEFORE_TITLE = r"(?:^|\b(?:and|on|of|the|both) |[,+&])\W*"
_ASIDE = re.compile(r"\([^()]*\)")
_LONGEST_RANGE = 200
_NOUNS = {"t": "task", "us": "story", "stories": "story"}

Name = tuple[str, str]  # A noun, which may be empty, and a number.


class SectionNames:
    """All text is in lower case, and a section is its position."""

    def __init__(self, document: Document, sections: Sequence[Section]) -> None:
        self._numbered: dict[Name, int] = {}
        self._steps: dict[Name, int] = {}  # Such as T014, with the section that holds each.
        self._titled: dict[str, int] = {}
        for position, section in enumerate(sections):
            title = section.title.lower()
            if own := _NAMED.match(title) or _BARE.match(title):
                noun, number = _first_name(own)
                self._numbered.setdefault((noun, number), position)
                self._numbered.setdefault(("", number), position)
                title = title[own.end() :]
            if len(words := re.split(r" [-–—(\[&]|: ", title.lstrip(":.)-–— "))[0].strip()) > 2:
                self._titled.setdefault(words, position)
            for name in _names_in(re.split(r"depend|after", title)[0]):
                if name[0] == "story":
                    self._numbered.setdefault(name, position)
        self._has_nouns = any(noun for noun, _ in self._numbered)
        for position, section in enumerate(sections):
            items = (n for node in section.own_nodes for n in node.walk() if n.type == "list_item")
            for item in items:
                step = _NAMED.match(task_name(document, item).lower())
                if step and _noun(step) == "task":
                    self._steps.setdefault(_first_name(step), position)

    def find(self, text: str, *, is_field: bool) -> tuple[set[int], list[str]]:
        """The sections that the text names, and the numbered names that are of no section.

        A number alone names a section only in a field, or if there is nothing else in the text.
        """
        names = [*_names_in(text)]
        outside = _ASIDE.sub("", text)
        if is_field:
            bare = filter(None, map(_BARE.match, re.split(r",| and ", _NAMED.sub("", outside))))
            names += (name for match in bare for name in _spelled_out(match))
        elif match := is_only_names(outside) and _BARE.match(outside):
            names += _spelled_out(match)
        found = {name: self._holder(name) for name in names}
        in_asides = {*_names_in(text)} - {*_names_in(outside)}
        unknown = [
            " ".join(name).strip()
            for name in found
            if found[name] is None and name not in in_asides
        ]
        titled = (
            position
            for title, position in self._titled.items()
            if title in outside and re.search(rf"{_BEFORE_TITLE}{re.escape(title)}(?!\w)", outside)
        )
        numbered = (position for position in found.values() if position is not None)
        return {*numbered, *titled}, unknown

    def subjects(self, text: str) -> set[int]:
        """The sections that a line is about, if it starts by naming them."""
        text = re.sub(r"^(?:\[x\])?\W*", "", text)
        head = re.split(r": | [-–—] ", text)[0].strip(" :")
        before_aside, _, aside = head.partition("(")
        if names := _LEADING.match(head) or _BARE.fullmatch(head) or _LEADING.match(aside):
            return self._open_ended(names[0])
        return {self._titled[name]} if (name := before_aside.strip()) in self._titled else set()

    def _open_ended(self, text: str) -> set[int]:
        """Spec-kit's "Phase 3+" is every user story from there on."""
        names = [*_names_in(text)] or [n for m in _BARE.finditer(text) for n in _spelled_out(m)]
        # A statement on a step of a section says nothing of the whole section.
        found = {p for name in names if (p := self._position(name)) is not None}
        if found and text.rstrip().endswith("+"):
            stories = (p for (noun, _), p in self._numbered.items() if noun == "story")
            return found | {position for position in stories if position > min(found)}
        return found

    def _position(self, name: Name) -> int | None:
        noun, number = name
        return self._numbered.get((noun if self._has_nouns else "", number))

    def _holder(self, name: Name) -> int | None:
        """The section of this name, or else the one with such a step."""
        noun, number = name
        outer = noun, number.partition(".")[0]
        places = self._position(name), self._steps.get(name), self._position(outer)
        return next((position for position in places if position is not None), None)


def has_names(text: str) -> bool:
    return bool(_NAMED.search(text))


def is_only_names(text: str) -> bool:
    """True of "tasks 1 and 3 are done", and not of "task 1, run the tests" or "3 seconds"."""
    return not _FILLER.sub("", _NAMED.sub("", _ASIDE.sub("", text)))


def _names_in(text: str) -> Iterator[Name]:
    return (name for match in _NAMED.finditer(text) for name in _spelled_out(match))


def _spelled_out(match: re.Match[str]) -> Iterator[Name]:
    noun = _noun(match)
    for first, last in re.findall(_SPAN, match["spans"]):
        if first.isdigit() and last.isdigit() and 0 < int(last) - int(first) <= _LONGEST_RANGE:
            yield from ((noun, str(number)) for number in range(int(first), int(last) + 1))
        else:
            yield from ((noun, _plain(number)) for number in (first, last) if number)


def _first_name(match: re.Match[str]) -> Name:
    return _noun(match), _plain(re.findall(_NUMBER, match["spans"])[0])


def _noun(match: re.Match[str]) -> str:
    noun = match.groupdict().get("noun", "").removeprefix("user ")
    return _NOUNS.get(noun, noun.removesuffix("s"))


def _plain(number: str) -> str:
    return ".".join(str(int(part)) for part in number.split("."))
