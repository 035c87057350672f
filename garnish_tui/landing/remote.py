"""The remote that a pull request goes through: fetching from it, and pushing without force."""

from pathlib import Path
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.base.git import GitFailed, git, git_line
from garnish_tui.base.git_history import is_ancestor, resolve
from garnish_tui.landing import target

NETWORK_SECONDS = 30 * 60  # A pre-push hook may run the project's tests.


class Remote:
    """The one that the target branch tracks, or else origin."""

    def __init__(self, top: Path, goal: str, cancel: Event) -> None:
        self._top, self._goal, self._cancel = top, goal, cancel
        self.name = git_line(top, "config", f"branch.{goal}.remote") or "origin"
        if self.name not in git_line(top, "remote").splitlines():
            raise Refusal(f"land: pr needs a remote, and there is no {self.name}: add it to git")

    def fetch_target(self) -> str:
        if not (tip := self.fetch_branch(self._goal)):
            raise Refusal(f"{self.name} has no branch {self._goal}: push it first")
        return tip

    def fetch_branch(self, branch: str) -> str:
        """Its tip. Empty if the remote has no such branch."""
        tracking = f"refs/remotes/{self.name}/{branch}"
        try:
            self._fetch(f"+refs/heads/{branch}:{tracking}")
        except GitFailed as error:
            if "couldn't find remote ref" in error.said:
                return ""
            raise Refusal(f"cannot fetch from {self.name}: {error}") from None
        return resolve(self._top, tracking)

    def fetch_pull_request(self, number: str, head: str) -> None:
        """GitHub keeps its commits after its branch is deleted."""
        if not resolve(self._top, f"{head}^{{commit}}"):
            self._fetch(f"refs/pull/{number}/head")

    def push(self, commit: str, branch: str) -> None:
        try:
            self._run("push", "--no-follow-tags", "--", self.name, f"{commit}:refs/heads/{branch}")
        except GitFailed as error:
            raise Refusal(f"cannot push {branch} to {self.name}: {error}") from None

    def fast_forward_target(self, tip: str) -> list[str]:
        """Bring the local target up to the remote's ``tip``. Returns a warning if it cannot be."""
        local = resolve(self._top, f"refs/heads/{self._goal}")
        try:
            if not is_ancestor(self._top, tip, local):
                if not is_ancestor(self._top, local, tip):
                    raise Refusal("it has commits of its own")
                target.move_target(self._top, self._goal, local, tip)
        except Refusal as error:
            cause = str(error).partition(": commit it")[0]
            return [f"your {self._goal} is behind {self.name}, since {cause}: pull it yourself"]
        return []

    def _fetch(self, refs: str) -> None:
        self._run("fetch", "--no-tags", "--no-recurse-submodules", "--", self.name, refs)

    def _run(self, command: str, *arguments: str) -> None:
        git(self._top, command, "--quiet", *arguments, seconds=NETWORK_SECONDS, cancel=self._cancel)
