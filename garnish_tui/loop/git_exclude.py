"""Having git ignore the files that connect an agent, since they hold this machine's paths."""

import os
import re
from pathlib import Path

from garnish_tui.agents.adapter import FileEdit
from garnish_tui.base.git import git, git_entries


def exclusion(project: Path, agent: str, names: list[str]) -> FileEdit:
    """The edit to ``.git/info/exclude``. Worktrees share that file, so each has its own block."""
    own, shared = _git_folder(project, "--git-dir"), _git_folder(project, "--git-common-dir")
    label = f"garnish connect {agent}" + ("" if own == shared else f", worktree {own.name!a}")
    start, end = f"# Added by {label}\n", f"# End of {label}\n"
    block = "".join([start, *(f"/{name}\n" for name in names), end])
    ours = re.compile(f"{re.escape(start)}(/.*\n)*{re.escape(end)}")

    def connect(text: str | None) -> str:
        # It goes first, so that the user's own rules win and their last line stays as it is.
        return text if text and block in text else block + ours.sub("", text or "")

    def disconnect(text: str | None) -> str | None:
        return text and ours.sub("", text)

    path = os.path.relpath(shared / "info" / "exclude", project.resolve())
    return FileEdit(path, connect, disconnect)


def tracked(project: Path, names: list[str]) -> list[str]:
    return [os.fsdecode(name) for name in git_entries(project, "ls-files", "--", *names)]


def _git_folder(project: Path, option: str) -> Path:
    return (project / os.fsdecode(git(project, "rev-parse", option)).removesuffix("\n")).resolve()
