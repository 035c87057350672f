"""Whether the code is still the code that a verdict saw.

Garnish cannot see who wrote a file. A change to a tracked file during a run voids the verdict. A
change to untracked files is assumed to be the gate's output: verdicts then still show, but are
marked as assumed, and turning the quest in runs them again.
"""

import hashlib
import os
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.checkouts import branch_of, checkout_of, subfolder_of
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.records import field, read_record, updating
from garnish_tui.base.text import listed
from garnish_tui.board.verdicts.run_log import DISTURBED, Run
from garnish_tui.gates.tree_hash import Tree, tree_digest

KEPT_STEPS = 500
KEPT_NAMES = 1000


class Code(NamedTuple):
    """The content of the folder in which a quest is judged."""

    folder: str = ""
    branch: str = ""
    subfolder: str = "."
    digest: str = ""  # Empty where git does not see the folder.
    before_output: frozenset[str] = frozenset()  # Earlier digests that only gates' runs changed.
    trouble: str = ""
    is_read: bool = True

    def is_known_as(self, digest: str) -> bool:
        return digest == self.digest or digest in self.before_output


def describe_folder(folder: Path) -> Code:
    """Without the content, which takes time to read."""
    top = checkout_of(folder)
    return Code(str(folder), branch_of(top) if top else "", subfolder_of(folder), is_read=False)


def code_in(
    home: Path, folder: Path | None, digest_of: Callable[[Path, Path], str | None] = tree_digest
) -> Code:
    if folder is None or not folder.is_dir():
        return Code(trouble="the folder that it ran in is gone")
    code = describe_folder(folder)._replace(is_read=True)
    try:
        if (digest := digest_of(folder, home)) is None:
            return code
        steps = field(read_record(_record(home, checkout_of(folder) or folder)), "aliases", {})
    except EXPECTED as error:
        return code._replace(trouble=explain(error))
    earlier, step = set[str](), digest
    while isinstance(step := steps.get(step), str) and step not in earlier:
        earlier.add(step)
    return code._replace(digest=digest, before_output=frozenset(earlier))


def bind_to_tree(home: Path, run: Run, before: Tree, after: Tree, expected: Collection[str]) -> Run:
    """Say which code a run saw. ``expected`` names the files that its last run wrote.

    A file that was there before and was written again may be someone's edit, or a change that was
    undone. It counts as output only if it is ``expected``. Otherwise the run is disturbed, and
    ``wrote`` has what another run would have to expect.
    """
    changed, rewritten = before.differences(after), before.rewritten_in(after)
    untracked = before.untracked | (after.untracked - before.files.keys())
    if edited := sorted(changed - untracked):
        return replace(run, tree=DISTURBED, stale_reason=f"{listed(edited)} changed during the run")
    written = sorted(changed | rewritten)
    run = replace(run, artefacts=listed(written), wrote=tuple(written[:KEPT_NAMES]))
    suspects = (changed & before.files.keys()) | rewritten
    if unexpected := sorted(suspects.intersection(run.wrote).difference(expected)):
        reason = f"{listed(unexpected)} changed during the run"
        return replace(run, tree=DISTURBED, stale_reason=reason, artefacts="")
    if changed:
        with updating(_record(home, before.root), durable=False) as record:
            steps = field(record, "aliases", {}) | {after.digest: before.digest}
            record.clear()
            record["aliases"] = dict(list(steps.items())[-KEPT_STEPS:])
    return replace(run, tree=before.digest)


def _record(home: Path, root: Path) -> Path:
    """Its ``aliases`` map the digest after each run that wrote output to the digest before."""
    return paths.trees(home) / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:16]}.json"
