"""The address of a sync remote, and the refusal to sync into a project's own repository."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.git.run import git_line, without_login
from garnish_tui.sync.repository import BRANCH, Repository

# What a hosting service offers to put into a new repository.
_BOILERPLATE = re.compile(r"(readme|licen[cs]e|copying)(\.\w+)?|\.git(ignore|attributes)", re.I)
_HOST = re.compile(r"[^/]+:")  # As git sees it: a colon before any slash.


def address(typed: str, cwd: Path) -> str:
    """A path is made absolute, so that later syncs may run anywhere."""
    if not (typed := typed.strip()) or not typed.isprintable():
        raise Refusal("give the address or path of a git repository")
    if _HOST.match(typed):
        return typed
    return str((cwd / os.path.expanduser(typed)).resolve())  # noqa: PTH111 - Path's raises.


def on_disk(url: str) -> Path | None:
    path = url.removeprefix("file://")
    return Path(path) if path.startswith("/") else None


def refuse_a_project(repository: Repository, cwd: Path, cancel: Event) -> None:
    url, branches = repository.url, repository.branches()
    folder = on_disk(url)
    has_working_tree = folder and (folder.name == ".git" or (folder / ".git").exists())
    if has_working_tree or (
        BRANCH not in branches
        and (
            len(branches) > 1 or _is_origin(url, cwd) or _has_files(repository, [*branches], cancel)
        )
    ):
        raise Refusal(
            f"{without_login(url)} is a project's repository, and quests need one of their own: "
            "make an empty one, as with `git init --bare`"
        )


def _is_origin(url: str, cwd: Path) -> bool:
    listed = git_line(cwd, "remote", "-v")
    origins = re.findall(r"\t(.+) \(fetch\)", listed)
    return _bare_name(url) in (_bare_name(address(origin, cwd)) for origin in origins)


def _bare_name(url: str) -> str:
    return url.removeprefix("file://").rstrip("/").removesuffix(".git")


def _has_files(remote: Repository, branches: list[str], cancel: Event) -> bool:
    with TemporaryDirectory(prefix="garnish-sync-") as scratch:
        for branch in branches:
            sample = Repository(
                Path(scratch, "sample"), remote.url, cancel, remote.algorithm, remote.linked_from
            )
            sample.fetch_branch(branch, "--depth=1")
            return not all(map(_BOILERPLATE.fullmatch, sample.files(branch)))
    return False
