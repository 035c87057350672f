"""Which local code a verdict from GitHub is about."""

from dataclasses import replace

from garnish_tui.base.checkouts import commit_label
from garnish_tui.base.git import git_line
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.tree_hash import Tree, commit_digest


def bind_to_pull_request(run: Run, here: Tree) -> Run:
    """GitHub judged the head of the pull request, whatever is in the folder."""
    if not (head := run.verdict.head):
        return replace(run, tree=here.digest)
    reason = f"the pull request's head, {head[:7]}, is not the code here"
    # Filters and submodules make a checkout differ from its commit, so git is asked first.
    digest = here.digest if _is_checked_out(head, here) else commit_digest(here.root, head)
    return replace(run, tree=digest or head, commit=head[:7], stale_reason=reason)


def _is_checked_out(commit: str, here: Tree) -> bool:
    trees = git_line(here.root, "rev-parse", "HEAD^{tree}", f"{commit}^{{tree}}").split()
    return len(trees) == 2 and len(set(trees)) == 1 and not commit_label(here.root).endswith("+")
