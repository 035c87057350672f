"""Checking out submodules. Each borrows from the person's copy, and only a lack is fetched."""

import os
from collections.abc import Iterator
from pathlib import Path
from threading import Event

from garnish_tui.attempts.locks import short_hash
from garnish_tui.base.errors import Refusal
from garnish_tui.git.checkouts import is_checkout, submodule_commits
from garnish_tui.git.folders import git_folder, loan_of, note_loan, shared_folder, side_folder
from garnish_tui.git.guard import config_text, object_format, stand_in
from garnish_tui.git.history import resolve
from garnish_tui.git.lending import hold
from garnish_tui.git.lent_settings import lent_address
from garnish_tui.git.own_repository import loan_from, make_checkout
from garnish_tui.git.run import GitFailed, git, try_git
from garnish_tui.git.worktrees import CHECKOUT_SECONDS


def check_out_submodules(top: Path, cancel: Event, holder: str = "") -> None:
    """A workspace names the ref that is to hold their commits, and keeps those that it has."""
    if (loan := loan_of(top)) and (top / ".gitmodules").is_file():
        _Submodules(top, cancel, holder).check_out(top, loan.repository)


class _Submodules:
    def __init__(self, top: Path, cancel: Event, holder: str) -> None:
        self._top, self._cancel, self._holder = top, cancel, holder

    def check_out(self, outer: Path, source: Path) -> None:
        commits = submodule_commits(outer)
        for name, path, url in _wanted(outer, source):
            inner = outer / path
            is_there = inner.is_dir() and inner.resolve() == outer.resolve() / path
            if path not in commits or not is_there:
                continue
            notes = side_folder(self._top) / "modules" / short_hash(inner.relative_to(self._top))
            lender = _persons_copy(source, name, path, commits[path])
            if not (self._holder and (git_folder(inner) / "index").exists()):
                lender = lender or self._fetch(outer, notes / "fetched", path, url, commits[path])
                self._make(inner, lender, commits[path], notes)
                _register(outer, name, url)
            if (inner / ".gitmodules").is_file():
                self.check_out(inner, lender or notes / "fetched")

    def _make(self, inner: Path, lender: Path, commit: str, notes: Path) -> None:
        borrowed = loan_from(lender)
        if (loan := loan_of(self._top)) and borrowed.common not in loan.modules:
            note_loan(self._top, loan._replace(modules=(*loan.modules, borrowed.common)))
        if self._holder:
            hold(lender, self._holder, [commit])
        make_checkout(inner, borrowed, commit, notes, cancel=self._cancel)

    def _fetch(self, outer: Path, store: Path, path: str, url: str, commit: str) -> Path:
        """Into a repository that only Garnish writes."""
        if store.is_dir() and resolve(store, f"{commit}^{{commit}}"):
            return store
        store.mkdir(parents=True, exist_ok=True)
        kind = object_format(shared_folder(outer))
        git(store, "init", "--quiet", "--bare", "--template=", f"--object-format={kind}")
        git(store, "config", "remote.origin.url", url)

        def fetch(*refs: str) -> None:
            # The address may come from the change, and git then allows fewer protocols.
            wary = {"GIT_PROTOCOL_FROM_USER": "0"}
            command = ("fetch", "--quiet", "--no-auto-gc", "origin", *refs)
            git(store, *command, environment=wary, seconds=CHECKOUT_SECONDS, cancel=self._cancel)

        try:
            fetch("+refs/heads/*:refs/remotes/origin/*")
            if not resolve(store, f"{commit}^{{commit}}"):
                fetch(commit)
        except GitFailed as error:
            raise Refusal(f"cannot fetch the submodule {path}: {error}") from None
        return store


def _wanted(outer: Path, source: Path) -> Iterator[tuple[str, str, str]]:
    """The name, path and address of each, as the person's settings would have git update them."""
    with stand_in(outer, loan_from(source), Path(os.devnull)) as variables:

        def settings(*options: str) -> dict[str, str]:
            found = try_git(outer, "config", *options, "--list", "-z", environment=variables)
            entries = (entry.partition("\n") for entry in os.fsdecode(found.stdout).split("\0"))
            return {key: value for key, _, value in entries}

        git(outer, "submodule", "--quiet", "init", environment=variables)
        named, known = settings("--file=.gitmodules"), settings()
    for key, path in named.items():
        name = key.removeprefix("submodule.").removesuffix(".path")
        url = known.get(f"submodule.{name}.url")
        if key.endswith(".path") and url and known.get(f"submodule.{name}.update") != "none":
            yield name, path, url


def _persons_copy(source: Path, name: str, path: str, commit: str) -> Path | None:
    places = [folder / "modules" / name for folder in (git_folder(source), shared_folder(source))]
    copies = [place for place in places if (place / "HEAD").is_file()]
    if is_checkout(source / path):
        copies.insert(0, source / path)
    return next((each for each in copies if resolve(each, f"{commit}^{{commit}}")), None)


def _register(outer: Path, name: str, url: str) -> None:
    """As ``git submodule init`` does."""
    config = outer / ".git" / "config"
    if config.is_file() and config.resolve() == outer.resolve() / ".git" / "config":
        settings = {f"submodule.{name}.url": lent_address(url), f"submodule.{name}.active": "true"}
        with config.open("ab") as file:
            file.write(config_text(settings.items()))
