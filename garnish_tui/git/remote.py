"""The remotes that a pull request goes through: fetching from them, and pushing without force."""

import re
import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.git.folders import shared_folder
from garnish_tui.git.history import is_ancestor, resolve
from garnish_tui.git.run import GitFailed, git, git_line

NETWORK_SECONDS = 30 * 60

_ADDRESS = re.compile(
    r"((?P<scheme>[\w+]+)://)?([^/]+@)?(?P<host>\w[\w.-]*)(?(scheme)(:\d+)?/|:/?)"
    r"(?P<path>[\w.-]+/[\w.-]+?)(\.git)?/?"
)


class Remote:
    """``name`` is the one with the target, and ``fork`` gets the branch. Often they are one."""

    def __init__(self, top: Path, goal: str, branch: str, cancel: Event) -> None:
        self._top, self._goal, self._branch, self._cancel = top, goal, branch, cancel
        remotes = git_line(top, "remote").splitlines()
        chosen = [name for name in remotes if self._setting(f"remote.{name}.gh-resolved") == "base"]
        self.name = chosen[0] if chosen else self._setting(f"branch.{goal}.remote") or "origin"
        if self.name not in remotes:
            raise Refusal(
                f"a pull request needs a remote, and there is no {self.name}: add it to git"
            )
        keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{goal}.pushRemote")
        forks = [*map(self._setting, keys), self._setting(f"branch.{branch}.remote"), "origin"]
        self.fork = next((name for name in forks if name in remotes), self.name)

    @cached_property
    def repository(self) -> str:
        """The target's, as HOST/OWNER/NAME. Empty if its address has another form."""
        return self._repository_of(self.name)

    @cached_property
    def head(self) -> str:
        """What GitHub calls the branch in that repository."""
        fork = self._repository_of(self.fork, "--push")
        if (
            not (fork and self.repository)
            or _owner(fork).lower() == _owner(self.repository).lower()
        ):
            return self._branch
        return f"{_owner(fork)}:{self._branch}"

    def fetch_target(self) -> str:
        if not (tip := self._fetch_tip(self.name, self.name, self._goal)):
            raise Refusal(f"{self.name} has no branch {self._goal}: push it first")
        return tip

    def fetch_branch(self) -> str:
        """Its tip. Empty if it has not been pushed."""
        source = self._setting(f"remote.{self.fork}.pushurl") or self.fork
        return self._fetch_tip(self.fork, source, self._branch)

    def _fetch_tip(self, name: str, source: str, branch: str) -> str:
        tracking = f"refs/remotes/{name}/{branch}"
        try:
            self._fetch(source, f"+refs/heads/{branch}:{tracking}")
        except GitFailed as error:
            if "couldn't find remote ref" in error.said:
                return ""
            raise Refusal(f"cannot fetch from {name}: {error}") from None
        return resolve(self._top, tracking)

    def fetch_pull_request(self, number: str, head: str) -> None:
        """GitHub keeps its commits after its branch is deleted."""
        if not resolve(self._top, f"{head}^{{commit}}"):
            self._fetch(self.name, f"refs/pull/{number}/head")

    def push(self, commit: str) -> None:
        """The caller has run the pre-push hook, confined, where it could upload no LFS files."""
        refs = f"{commit}:refs/heads/{self._branch}"
        try:
            if self._setting("filter.lfs.clean") and any(
                shared_folder(self._top).glob("lfs/objects/*")
            ):
                upload = ("lfs", "push", "--", self.fork, commit)
                git(self._top, *upload, seconds=NETWORK_SECONDS, cancel=self._cancel)
            self._run("push", "--no-verify", "--no-follow-tags", "--", self.fork, refs)
        except GitFailed as error:
            raise Refusal(f"cannot push {self._branch} to {self.fork}: {error}") from None

    def refuse_to_overwrite(self, pushed: str, *commits: str) -> None:
        """``pushed`` is the branch's tip there, which one of the commits must include."""
        if pushed and not any(is_ancestor(self._top, pushed, each) for each in commits if each):
            theirs = f"{self.fork}/{self._branch}"
            raise Refusal(f"{theirs} has commits that the workspace lacks: merge it there first")

    def refuse_to_publish_target(self, tip: str, base: str, *commits: str) -> None:
        """``tip`` is the remote's target, and ``base`` is where the work started."""
        goal = self._goal
        shared = git_line(self._top, "merge-base", f"refs/heads/{goal}", *commits)
        if shared and not is_ancestor(self._top, shared, tip):
            raise Refusal(
                f"the pull request would carry commits of {goal} that {self.name} lacks: "
                f"push {goal} first"
            )
        has_base = any(is_ancestor(self._top, base, commit) for commit in commits)
        if has_base and not is_ancestor(self._top, base, tip):
            raise Refusal(
                f"the pull request would bring back commits that were taken off {goal}: "
                f"run `git rebase --onto {goal} {base[:12]}` in the workspace"
            )

    def _setting(self, key: str) -> str:
        return git_line(self._top, "config", key)

    def _repository_of(self, name: str, *options: str) -> str:
        """``insteadOf`` may turn a short name into GitHub's address, or that into a mirror's."""
        rewritten = git_line(self._top, "remote", "get-url", *options, "--", name)
        pushed_to = self._setting(f"remote.{name}.pushurl") if options else ""
        written = pushed_to or self._setting(f"remote.{name}.url")
        return repository_at(rewritten) or repository_at(written)

    def _fetch(self, source: str, refs: str) -> None:
        self._run("fetch", "--no-tags", "--no-recurse-submodules", "--", source, refs)

    def _run(self, command: str, *arguments: str) -> None:
        git(self._top, command, "--quiet", *arguments, seconds=NETWORK_SECONDS, cancel=self._cancel)


def repository_at(url: str) -> str:
    if not (address := _ADDRESS.fullmatch(url)):
        return ""
    is_ssh = "ssh" in (address["scheme"] or "ssh")
    host = _behind_alias(address["host"]) if is_ssh else address["host"]
    return f"{host.removeprefix('ssh.')}/{address['path']}"


def _behind_alias(host: str) -> str:
    """People with two accounts give GitHub a second name in their ssh settings."""
    with suppress(OSError, subprocess.SubprocessError):
        settings = subprocess.run(["ssh", "-G", host], input=b"", capture_output=True, timeout=5)
        if real := re.search(rb"(?m)^hostname ([\w.-]+)", settings.stdout):
            return real[1].decode()
    return host


def _owner(repository: str) -> str:
    return repository.split("/")[1]
