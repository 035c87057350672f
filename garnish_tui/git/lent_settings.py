"""Which of the person's git settings a repository that Garnish makes is given."""

import os
import re
from collections import defaultdict
from pathlib import Path

from garnish_tui.git.guard import Setting
from garnish_tui.git.run import git, without_login

Settings = dict[str, list[str]]

_NOWHERE = f"{os.devnull}/a-workspace-can-push-nowhere"
# Any other setting could hold a credential.
_LENT = re.compile(
    r"(core|author|committer|filter|diff|merge|rebase|pull|rerere|apply|blame|i18n|protocol)\..*"
    r"|user\.(name|email|useconfigonly)|index\.sparse|submodule\..*"
    r"|lfs\.(url|fetchinclude|fetchexclude)|branch\..*\.(remote|merge)"
    r"|remote\..*\.(url|fetch|promisor|partialclonefilter|gh-resolved)"
)
_WITHHELD = re.compile(
    r"core\.(bare|worktree|repositoryformatversion|logallrefupdates|sharedrepository"
    r"|fsmonitor.*|sshcommand|askpass|gitproxy)"
)
_SPARSE = ("core.sparsecheckout", "core.sparsecheckoutcone", "index.sparse")


def read_settings(folder: Path, *options: str) -> Settings:
    """All that hold there. Git spells a key in lower case, but for its middle part."""
    found = defaultdict(list)
    for entry in os.fsdecode(git(folder, *options, "config", "--list", "-z")).split("\0")[:-1]:
        key, has_value, value = entry.partition("\n")
        found[key].append(value if has_value else "true")
    return dict(found)


def lent_settings(theirs: Settings, given: Settings, *, is_sparse: bool) -> list[Setting]:
    """Those of ``theirs`` that a new repository is not ``given`` anyway."""
    return [
        (key, lent_address(value))
        for key, values in theirs.items()
        if _LENT.fullmatch(key) and not _WITHHELD.fullmatch(key) and values != given.get(key)
        if is_sparse or key not in _SPARSE
        for value in values
    ]


def lent_address(url: str) -> str:
    """With ssh, the user's name is no secret, and is needed."""
    return url if url.startswith("ssh://") else without_login(url)


def without_keys(theirs: Settings) -> list[Setting]:
    """The settings by which a repository neither signs nor pushes."""
    remotes = (key for key in theirs if re.fullmatch(r"remote\..*\.url", key))
    return [
        ("commit.gpgSign", "false"),
        ("tag.gpgSign", "false"),
        (f"url.{_NOWHERE}/.pushInsteadOf", ""),
        *((key.removesuffix("url") + "pushurl", _NOWHERE) for key in remotes),
    ]
