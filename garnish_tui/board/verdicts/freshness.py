"""Whether the code is still the code that a verdict saw.

What a gate itself writes must not make verdicts stale. So when a run changes nothing but its
own artefacts, the tree after it is recorded as the same code as the tree before it.
"""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.records import field, read_record, updating
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.tree_hash import Tree, read_tree

KEPT_ALIASES = 500

# A file like this that appears during a run is more likely someone's work than the gate's.
_SOURCE = frozenset(
    {".c", ".cc", ".cpp", ".cs", ".ex", ".go", ".h", ".java", ".js", ".jsx", ".kt", ".php"}
    | {".py", ".rb", ".rs", ".scala", ".sh", ".sql", ".swift", ".ts", ".tsx", ".vue"}
)


@dataclass(frozen=True)
class TreeDigests:
    """A folder's content now, by every digest under which a verdict may know it."""

    digests: frozenset[str] = frozenset()
    trouble: str = ""


def code_in(home: Path, folder: str) -> TreeDigests:
    try:
        if not Path(folder).is_dir():
            return TreeDigests(trouble="the folder that it ran in is gone")
        if (tree := read_tree(Path(folder), ignoring=home)) is None:
            return TreeDigests()
        aliases = field(read_record(_record(home, tree)), "aliases", {})
    except EXPECTED as error:
        return TreeDigests(trouble=explain(error))
    origin = str(aliases.get(tree.digest, tree.digest))
    return TreeDigests(
        frozenset({origin, *(alias for alias in aliases if aliases[alias] == origin)})
    )


def code_for(home: Path, latest: Mapping[str, Run]) -> dict[str, TreeDigests]:
    folders = {run.folder for run in latest.values() if run.folder}
    return {folder: code_in(home, folder) for folder in folders}


def settle(
    home: Path, check: str, before: Tree, after: Tree, *, learn: bool
) -> tuple[list[str], list[str]]:
    """Sort the files that changed during a run into the gate's artefacts and everything else.

    An artefact is an untracked file that a gate made, or a file that this check rewrote on its
    last run too, with no other change in between. Without ``learn`` someone is probably typing,
    so two changes in a row prove nothing.
    """
    changed = {os.fsdecode(path): path for path in before.differences(after)}
    if not changed and not _record(home, before).exists():
        return [], []
    with updating(_record(home, before), durable=False) as record:
        rewritten = field(record, "rewritten", {})
        last_time = field(rewritten, check, {})
        made = {str(name) for name in field(record, "made", [])}
        made |= {
            name
            for name, path in changed.items()
            if path not in before.files and Path(name).suffix not in _SOURCE
        }
        artefacts = {
            name
            for name, path in changed.items()
            if (name in made and path in before.untracked | after.untracked)
            or last_time.get(name) == before.files.get(path, b"").decode()
        }
        rewritten[check] = {
            name: after.files.get(path, b"").decode()
            for name, path in changed.items()
            if learn or name in artefacts
        }
        aliases = field(record, "aliases", {})
        if changed and artefacts == changed.keys():
            aliases[after.digest] = aliases.get(before.digest, before.digest)
        record.update(
            aliases=dict(list(aliases.items())[-KEPT_ALIASES:]),
            made=sorted(name for name in made if os.fsencode(name) in after.untracked),
            rewritten={check: names for check, names in rewritten.items() if names},
        )
    return sorted(artefacts), sorted(changed.keys() - artefacts)


def _record(home: Path, tree: Tree) -> Path:
    return paths.trees(home) / f"{hashlib.sha256(os.fsencode(tree.root)).hexdigest()[:16]}.json"
