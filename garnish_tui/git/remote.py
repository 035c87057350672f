"""The remote that a pull request goes through: fetching from it, and pushing without force."""

from pathlib import Path
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.git.history import is_ancestor, resolve
from garnish_tui.git.run import GitFailed, git, git_line

NETWORK_SECONDS = 30 * 60  # A pre-push hook may run the project's tests.


class Remote:
    """The one that the target branch tracks, or else origin."""

    def __init__(self, top: Path, goal: str, cancel: Event) -> None:
        self._top, self._goal, self._cancel = top, goal, cancel
        self.name = git_line(top, "config", f"branch.{goal}.remote") or "origin"
        if self.name not in git_line(top, "remote").splitlines():
            raise Refusal(
                f"a pull request needs a remote, and there is no {self.name}: add it to git"
            )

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

    def refuse_to_publish_target(self, tip: str, *commits: str) -> None:
        """``tip`` is the remote's target."""
        goal = self._goal
        shared = git_line(self._top, "merge-base", f"refs/heads/{goal}", *commits)
        if shared and not is_ancestor(self._top, shared, tip):
            raise Refusal(
                f"the pull request would carry commits of {goal} that {self.name} lacks: "
                f"push {goal} first"
            )

    def _fetch(self, refs: str) -> None:
        self._run("fetch", "--no-tags", "--no-recurse-submodules", "--", self.name, refs)

    def _run(self, command: str, *arguments: str) -> None:
        git(self._top, command, "--quiet", *arguments, seconds=NETWORK_SECONDS, cancel=self._cancel)
