"""Finding text in the indexed quests, without scanning those whose answer is known already."""

import re
from collections.abc import Mapping, Sequence, Set

from garnish_tui.board.catalog.database import IN_LIST, TEXT, as_list
from garnish_tui.board.catalog.index import Index
from garnish_tui.board.catalog.rows import Row

_FORGIVEN_FROM = 4  # Letters. Shorter words are one typo away from too much.
_TWICE_FORGIVEN_FROM = 9


class TextSearch:
    """The scans for one query, in an index of ``size`` quests. All text here is normalized.

    Each search takes from the one before only what it needs, so nothing else is kept for long.
    """

    def __init__(self, index: Index[Row], size: int) -> None:
        self._index, self._size = index, size
        self._found: dict[tuple[str, str], Set[str]] = {}  # By column and text.
        self._earlier: dict[tuple[str, str], Set[str]] = {}
        self._changed: Set[str] = set()
        self._typos: _Typos | None = None

    def resume(self, earlier: "TextSearch", changed: Set[str]) -> None:
        """Trust what the earlier search found, except about the quests that have ``changed``."""
        if not self._is_few(len(changed)):
            return
        # A copy, since another thread may still be searching.
        self._earlier, self._changed = dict(earlier._found), changed
        if typos := earlier._typos:
            titles = self._index.select("title", f"key {IN_LIST}", as_list(changed))
            if all(typos.titles.get(key) == titles.get(key) for key in changed):
                self._typos = typos

    def containing(self, column: str, text: str) -> Set[str]:
        """The keys of the quests whose ``words``, ``facets``, ``title`` or ``name`` hold this."""
        if (column, text) not in self._found:
            self._found[column, text] = self._search(column, text)
        return self._found[column, text]

    def meant(self, word: str) -> Sequence[str]:
        """The words of titles that a typo may stand for. Empty if a title has it as typed."""
        return typos.meant(word) if (typos := self._typos_for(word)) else ()

    def mistyped(self, word: str) -> Set[str]:
        """The keys of the quests whose title has a word that was ``meant``."""
        return typos.holders(word) if (typos := self._typos_for(word)) else set()

    def _search(self, column: str, text: str) -> Set[str]:
        changed = self._changed
        if (keys := self._earlier.get((column, text))) is not None:
            hits = self._scan(column, text, changed)
            is_same = all((key in keys) == (key in hits) for key in changed)
            return keys if is_same else (keys - changed) | hits
        # Only a quest that holds a part of the text can hold the whole of it.
        parts = [
            keys
            for (searched, part), keys in self._earlier.items()
            if searched == column and part in text and self._is_few(len(keys) + len(changed))
        ]
        return self._scan(column, text, min(parts, key=len) | changed if parts else None)

    def _is_few(self, quests: int) -> bool:
        """Whether looking up so many by key is quicker than scanning all."""
        return quests < self._size / 2

    def _scan(self, column: str, text: str, among: Set[str] | None) -> Set[str]:
        holds = f"instr({column}, {TEXT})"
        if among is None:
            return self._index.select("0", holds, text).keys()
        return self._index.select("0", f"key {IN_LIST} AND {holds}", as_list(among), text).keys()

    def _typos_for(self, word: str) -> "_Typos | None":
        if len(word) < _FORGIVEN_FROM or not word.isalpha() or self.containing("title", word):
            return None
        self._typos = self._typos or _Typos(self._index.select("title", "title NOT NULL"))
        return self._typos


class _Typos:
    """What mistyped words may stand for among these titles, which are by key."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        self.titles = titles
        words = dict.fromkeys(re.findall(r"\w+", "\n".join(titles.values())))
        self._words = [word for word in words if word.isalpha()]
        self._meant: dict[str, Sequence[str]] = {}

    def meant(self, word: str) -> Sequence[str]:
        if word not in self._meant:
            self._meant[word] = self._near(word)
        return self._meant[word]

    def holders(self, word: str) -> Set[str]:
        if not (meant := self.meant(word)):
            return set()
        has_one = re.compile(rf"\b({'|'.join(meant)})\b").search
        return {key for key, title in self.titles.items() if has_one(title)}

    def _near(self, word: str) -> Sequence[str]:
        from rapidfuzz.distance.OSA import distance

        most = 1 if len(word) < _TWICE_FORGIVEN_FROM else 2
        # The start of a longer word counts too, since the typing may not be over.
        lengths = range(max(len(word) - 1, _FORGIVEN_FROM), len(word) + 2)
        return [
            known
            for known in self._words
            if len(known) >= lengths.start
            and any(distance(word, known[:n], score_cutoff=most) <= most for n in lengths)
        ]
