"""Making overviews cheaply, by parsing only the files that have changed."""

from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import Any

from garnish_tui.agents.roster import read_roster
from garnish_tui.agents.skips import read_skips
from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.attempt import Attempt, current_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.index import Differences, Index
from garnish_tui.board.catalog.overview import Codes, Overview
from garnish_tui.board.catalog.row_queries import QUESTS, Rows
from garnish_tui.board.catalog.sidecars import APPROVALS, RUNS, Runs
from garnish_tui.board.catalog.summaries import Summaries
from garnish_tui.board.verdicts.freshness import Code, code_in, describe_folder
from garnish_tui.board.verdicts.judged_folder import FolderFinder
from garnish_tui.board.verdicts.projects import Entry, entry_for
from garnish_tui.board.workspaces import keys_with_workspace

CACHE_VERSION = 18

_NO_ATTEMPT = Attempt()


def cache_path(home: Path, name: str) -> Path:
    return paths.cache(home, f"{name}-{CACHE_VERSION}.db")


class Catalog:
    """One thread at a time may change it. ``overview`` is a new object after each change."""

    def __init__(self, board: Board, *, cached: bool = True) -> None:
        self._board, home = board, board.home
        path = partial(cache_path, home) if cached else lambda name: None
        quests = Index(board.folder.path, QUESTS, path("quests"))
        runs = Index(paths.verdicts(home), RUNS, path("runs"))
        approvals = Index(paths.trust(home), APPROVALS, path("trust"))
        self._indexes: list[Index[Any]] = [quests, runs, approvals]
        self.overview = Overview(
            board.folder.path, Rows(quests), Runs(runs), Summaries(approvals), from_memory=True
        )

    def refresh(self, only: Set[str] | None = None) -> Overview:
        """Look for changes everywhere, or ``only`` under these names. Some may stay ``unread``."""
        for index in self._indexes:
            index.refresh(only)
        return self._publish(from_memory=self.overview.from_memory and only is not None)

    def compare(self) -> list[Differences]:
        """Looks at every file, which may be slow. Any thread may call it."""
        return [index.compare() for index in self._indexes]

    def catch_up(self, compared: list[Differences]) -> Overview:
        """Apply what ``compare`` found."""
        for index, differences in zip(self._indexes, compared, strict=True):
            index.catch_up(differences)
        return self._publish(from_memory=False)

    def read_batch(self) -> Overview:
        """The quests go first, since the list needs nothing else."""
        if index := next((index for index in self._indexes if index.queued), None):
            index.read_batch()
        return self._publish(from_memory=self.overview.from_memory)

    def read_all(self) -> Overview:
        for index in self._indexes:
            index.read_all()
        return self._publish(from_memory=False)

    def refresh_roster(self) -> Overview:
        home = self._board.home
        return self._change(roster=read_roster(home), skips=read_skips(home))

    def read_attempts(self, only: Set[str] | None = None) -> dict[str, Attempt]:
        """Like ``read_code``, it may run git and any thread may call it."""
        found = {}
        for key in keys_with_workspace(self._board.home):
            if only is None or key in only:
                with suppress(*EXPECTED):
                    found[key] = current_attempt(self._board.home, key)
        return found

    def read_code(
        self,
        attempts: Mapping[str, Attempt],
        read: Callable[[Path | None], Code] | None = None,
        first: str = "",
    ) -> Iterator[tuple[str | Entry, Code]]:
        """Runs git, which may be slow. It changes nothing here, so any thread may call it."""
        overview = self.overview
        finder = FolderFinder(self._board, overview.roster)
        read, describe = cache(read or partial(code_in, self._board.home)), cache(describe_folder)

        def code_at(folder: Path | None, *, is_needed: bool) -> Code:
            """The content is only read where there is a verdict or a change to look at."""
            return describe(folder) if folder and not is_needed else read(folder)

        @cache
        def of_project(entry: Entry, *checked_in: str) -> Code:
            folder = next(filter(None, finder.project_folders(entry, checked_in)), None)
            return code_at(folder, is_needed=bool(checked_in))

        worked_on = {*attempts, *overview.keys_with_sessions()}
        for row in overview.each(sorted(worked_on, key=lambda key: (key != first, key))):
            if row.status != "done":
                checked_in = overview.packed_runs.folders.get(row.id, ())
                folder = finder.find(row.key, row.id, row.project, checked_in)
                workspace = attempts.get(row.key, _NO_ATTEMPT).workspace
                code = code_at(folder, is_needed=bool(checked_in or workspace.base))
                yield row.key, code
        for key, quest_id, project in overview.checked:
            if key not in worked_on:
                checked_in = overview.packed_runs.folders[quest_id]
                yield key, of_project(entry_for(project, quest_id), *checked_in)
        for entry in starmap(entry_for, overview.rows.unfinished_projects):
            yield entry, of_project(entry)

    def set_code(self, code: Codes, attempts: Mapping[str, Attempt]) -> Overview:
        return self._change(code=code, attempts=attempts)

    def _publish(self, *, from_memory: bool) -> Overview:
        old = self.overview
        return self._change(
            rows=old.rows.latest(),
            packed_runs=old.packed_runs.latest(),
            approvals=old.approvals.latest(),
            unread=max(len(index.queued) for index in self._indexes),
            from_memory=from_memory,
        )

    def _change(self, **fields: Any) -> Overview:
        old = self.overview
        if changed := {name: new for name, new in fields.items() if new != getattr(old, name)}:
            self.overview = replace(old, **changed)
        return self.overview
