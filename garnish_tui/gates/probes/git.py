"""The probe of a git repository. It only reads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import Text
from garnish_tui.base.text import counted, listed
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.matchers import Int, Str, int_rules, str_rules
from garnish_tui.gates.probes.probe import Probe, Unmet
from garnish_tui.gates.templates import fill, locate
from garnish_tui.git.checkouts import checkout_of, overlooked_submodules
from garnish_tui.git.run import GitCancelled, GitFailed, try_git

_NAMES_SHOWN = 5


class _Repository:
    def __init__(self, folder: Path, context: CheckContext) -> None:
        if not folder.is_dir():
            raise Unmet(f"{folder} is not a folder")
        self._folder = folder
        self._context = context

    def _ask(self, *arguments: str) -> str:
        job = self._context.job
        try:
            result = try_git(
                self._folder,
                *("--literal-pathspecs", *arguments),
                environment=self._context.environment,
                seconds=job.cancel.seconds,
                cancel=job.cancel,
            )
        except GitCancelled:
            raise job.cancel.cause() from None
        job.output.feed(result.stderr.encode())
        if "not a git repository" in result.stderr and result.code:
            raise Unmet(f"{self._folder} is not in a git repository")
        if result.code:
            raise Refusal(f"git: {GitFailed(result.stderr)}")
        return result.stdout.decode(errors="replace")

    def commits(self) -> int:
        return int(self._ask("rev-list", "--count", "--ignore-missing", "HEAD", "--"))

    def branches(self) -> list[str]:
        return self._ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()

    def changes(self, *paths: str) -> list[tuple[str, str]]:
        """(status, name) pairs. ``git diff`` is no use: it rewrites the index regardless."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=normal")
        entries = self._ask("status", *options, "--", *paths).split("\0")
        found = [(entry[:2], entry[3:]) for entry in entries if entry]
        top = checkout_of(self._folder) or self._folder
        wanted = [self._folder / path for path in paths] or [top]
        inner = (
            n for n in overlooked_submodules(top) if any(map((top / n).is_relative_to, wanted))
        )
        return [*dict.fromkeys([*found, *((" M", name) for name in inner)])]

    def tracks(self, path: str) -> bool:
        return bool(self._ask("ls-files", "-z", "--", path))


class Git(Probe):
    type: Literal["git"]
    repo: Text = "."
    commit_count: Int | None = None
    clean_tree: bool | None = None
    dirty: bool | None = None
    branch_exists: Str | None = None
    diff_contains: Str | None = None
    file_restored: Text | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.model_fields_set - {"type", "repo", "label"}:
            names = [n for n in type(self).model_fields if n not in ("type", "repo", "label")]
            raise ValueError(f"needs one of {', '.join(names)}")
        if self.dirty is not None and self.dirty == self.clean_tree:
            raise ValueError("clean_tree and dirty contradict each other")
        return self

    @property
    def _wants_clean(self) -> bool | None:
        return self.clean_tree if self.dirty is None else not self.dirty

    def describe(self) -> str:
        goals = []
        if self.commit_count is not None:
            goals.append(f"the number of commits {int_rules(self.commit_count).describe()}")
        if self._wants_clean is not None:
            goals.append(f"the working tree {'is clean' if self._wants_clean else 'has changes'}")
        if self.branch_exists:
            goals.append(f"a branch's name {str_rules(self.branch_exists).describe()}")
        if self.diff_contains:
            goals.append(f"a changed file's name {str_rules(self.diff_contains).describe()}")
        if self.file_restored:
            goals.append(f"{self.file_restored} is as it was committed")
        return ("" if self.repo == "." else f"in {self.repo}, ") + ", and ".join(goals)

    def where(self, context: CheckContext) -> Path:
        return locate(self.repo, context)

    def look(self, context: CheckContext) -> str:
        findings = list(self._findings(_Repository(self.where(context), context), context))
        if unmet := [found for holds, found in findings if not holds]:
            raise Unmet("; ".join(unmet))
        return "; ".join(found for _, found in findings)

    def _findings(
        self, repository: _Repository, context: CheckContext
    ) -> Iterator[tuple[bool, str]]:
        if self.commit_count is not None:
            count = repository.commits()
            yield int_rules(self.commit_count).holds(count), counted(count, "commit")
        if self._wants_clean is not None:
            names = [name for _, name in repository.changes()]
            shown = listed(names, _NAMES_SHOWN)
            found = f"uncommitted: {shown}" if names else "the working tree is clean"
            yield self._wants_clean != bool(names), found
        if self.branch_exists:
            yield _any_of(repository.branches(), self.branch_exists, "branches")
        if self.diff_contains:
            names = [name for status, name in repository.changes() if status != "??"]
            yield _any_of(names, self.diff_contains, "changed files")
        if self.file_restored:
            path = fill(self.file_restored, context)
            changes = repository.changes(path)
            if any(status != "??" for status, _ in changes):
                yield False, f"{self.file_restored} differs from the last commit"
            elif not repository.tracks(path):
                yield False, f"git does not track {self.file_restored}"
            elif changes:
                yield False, f"{self.file_restored} holds untracked files"
            else:
                yield True, f"{self.file_restored} is as it was committed"


def _any_of(names: list[str], matcher: Str, label: str) -> tuple[bool, str]:
    matching = list(filter(str_rules(matcher).holds, names))
    return bool(matching), f"{label}: {listed(matching or names, _NAMES_SHOWN) or 'none'}"
