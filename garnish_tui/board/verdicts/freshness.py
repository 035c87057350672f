"""Whether the code is still the code that a verdict saw.

A verdict is bound to the files as they were when its run began, and is stale once they differ. A
run during which a tracked file changed holds for no code.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import listed
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.tree_hash import Tree, UnreadableTree, read_tree, tree_digest
from garnish_tui.git.checkouts import branch_of, checkout_of, subfolder_of

Reading = Tree | UnreadableTree | None  # None where git does not see the folder.


class Code(NamedTuple):
    """The content of the folder in which a quest is judged."""

    folder: str = ""
    branch: str = ""
    subfolder: str = "."
    digest: str = ""  # Empty where git does not see the folder.
    trouble: str = ""
    is_read: bool = True

    def has_digest(self, digest: str) -> bool:
        return digest == self.digest and not self.trouble


def describe_folder(folder: Path) -> Code:
    """Without the content, which takes time to read."""
    top = checkout_of(folder)
    return Code(str(folder), branch_of(top) if top else "", subfolder_of(folder), is_read=False)


def code_in(home: Path, folder: Path | None) -> Code:
    if folder is None or not folder.is_dir():
        return Code(trouble="the folder that it ran in is gone")
    code = describe_folder(folder)._replace(is_read=True)
    try:
        return code._replace(digest=tree_digest(folder, home) or "")
    except EXPECTED as error:
        return code._replace(trouble=explain(error))


def read_files(home: Path, folder: Path) -> Reading:
    try:
        return read_tree(folder, home)
    except UnreadableTree as error:
        return error


def bind_to_tree(run: Run, before: Tree, after: Tree) -> Run:
    """Say which code a run saw, and what outdated it if that happened while it ran."""
    writes = before.writes_until(after)
    if writes.tracked:
        return replace(run, stale_reason=f"{listed(sorted(writes.tracked))} changed during the run")
    run = replace(run, tree=before.digest)
    if writes.restored:
        return replace(run, stale_reason=f"{listed(sorted(writes.restored))} was written meanwhile")
    if not writes.untracked:
        return run
    names = listed(sorted(writes.untracked))
    return replace(run, stale_reason=f"{names} changed during the run: have git ignore gate output")
