"""The change adds what nobody means to commit, or commits that will be published hold a secret."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from garnish_tui.attempts import made_by_setup
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.proof_record import Finding
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.history import resolve
from garnish_tui.git.run import git, git_entries
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, finding
from garnish_tui.proof.steps.additions import (
    Version,
    content,
    in_change,
    in_commits,
    is_fixture,
    is_sample,
)

HUGE_BYTES = 10 * 2**20

_LEFTOVERS = GitIgnoreSpec.from_lines(
    [
        *(".DS_Store", "Thumbs.db", "nohup.out", "*.pyc", "*~", ".*.sw[op]", ".#*", r"\#*#"),
        *("*.orig", "*.rej", "*_BACKUP_[0-9]*", "*_BASE_[0-9]*", "*_LOCAL_[0-9]*"),
        *("*_REMOTE_[0-9]*", "!Cargo.toml.orig"),
    ]
)
_PACKAGES = re.compile(
    r"(.*?/)??(node_modules|site-packages|\.venv|\.tox|\.(pytest|mypy|ruff)_cache)/"
)
_ENV = re.compile(r"\.env(\..+)?|.+\.env|\.envrc")
_PRIVATE_ENV = re.compile(r"\.env((\..+)?\.local)?")
_TEMPLATE = re.compile(r"example|sample|template|tmpl|dist|default|schema")
_SECRET_SETTING = re.compile(
    rb"(?im)^(export )?\w*(key|secret|token|passw(or)?d)\w* *= *[\"']?[^\s\"'$<]{8}|://\w+:\w{8,}@"
)
_KEY_SEARCH = "-GPRIVATE KEY|^[A-Za-z0-9+/]{64}"
# A header alone is code that reads keys. In JSON, the line ends are escaped.
_KEY = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----"
    rb"(?:\s|\\[rn]|[\w-]+: .*\n)++([A-Za-z0-9+/]{40,})"
)


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    repository, base, commit = change.repository, change.crossing.base, change.crossing.change
    strays = stray_files(repository, base, commit)
    attempt = read_attempt(bench.board.home, change.suite.key)
    earlier = []
    if attempt.workspace.lands and attempt.project.land != "squash":
        published = unfit_to_publish(attempt.workspace, repository, base, change.paths)
        earlier = [file for file in published if file.path not in strays]
    words = [f"Not meant to be committed: {listed([*strays.values()])}."] if strays else []
    if names := sorted({file.path for file in earlier}):
        words.append(f"The branch's commits would publish {listed(names)}.")
    if words:
        about = (change.versions([*strays]), sorted({file.blob for file in earlier}))
        yield finding("stray-files", " ".join(words), [*strays, *names], about=about)


def stray_files(repository: Path, base: str, commit: str) -> dict[str, str]:
    """By path, each with a few words on what it is."""
    files = in_change(repository, base, commit)
    new = [file for file in files if not file.old_blob]
    keys = in_change(repository, base, commit, _KEY_SEARCH)
    kinds = {
        "a leftover": [f for f in new if _LEFTOVERS.match_file(f.path) and not is_sample(f.path)],
        "over 10 MB": _huge(repository, new),
        "a link out of the project": [file for file in new if _leads_out(repository, file)],
        "installed": _installed(repository, base, new),
        "private settings": [file for file in new if _is_private_env(repository, file)],
        "a private key": [file for file in keys if _gains_key(repository, file)],
    }
    found = {file.path: f"{file.path} ({kind})" for kind, of in kinds.items() for file in of}
    return dict(sorted(found.items()))


def unfit_to_publish(
    workspace: Workspace, repository: Path, base: str, changed: Iterable[str]
) -> list[Version]:
    """Secrets and the checkout's own files in any commit, even if a later one deleted them."""
    top = workspace.top
    if top is None:
        return []
    # A landing proves a squashed commit, so the history is read from the workspace.
    branch = f"refs/heads/{workspace.branch}"
    heads = [resolve(top, name) for name in ("HEAD", "MERGE_HEAD", branch)]
    tips = [tip for tip in (*heads, resolve(repository, branch)) if tip]
    listing = git_entries(repository, "ls-tree", "-r", base)
    public = {os.fsdecode(entry).split(None, 2)[2] for entry in listing}

    def added(*options: str) -> list[Version]:
        files = in_commits(repository, base, tips, *options)
        return [file for file in files if f"{file.blob}\t{file.path}" not in public]

    files = added()
    new = [file for file in files if not file.old_blob]
    names = [file.path for file in new]
    own = made_by_setup.withheld(top, base, names, workspace.included)
    written = made_by_setup.noted_files(top) - set(changed)
    return [
        *(file for file in new if file.path in own or _is_private_env(repository, file)),
        *(file for file in files if file.path in written),
        *(file for file in added(_KEY_SEARCH) if _gains_key(repository, file)),
    ]


def _is_private_env(repository: Path, file: Version) -> bool:
    """Projects do commit such files as ``.env.test``, so there the content decides."""
    name = posixpath.basename(file.path).lower()
    if not _ENV.fullmatch(name) or _TEMPLATE.search(name) or is_sample(file.path):
        return False
    text = content(repository, file.blob)
    if _PRIVATE_ENV.fullmatch(name) and not is_fixture(file.path):
        return b"=" in text
    return "test" not in name and bool(_SECRET_SETTING.search(text))


def _gains_key(repository: Path, file: Version) -> bool:
    if is_fixture(file.path) and ".ssh/" not in file.path:
        return False
    keys = set(_KEY.findall(content(repository, file.blob)))
    return bool(keys and keys - set(_KEY.findall(content(repository, file.old_blob))))


def _leads_out(repository: Path, file: Version) -> bool:
    if file.mode != "120000" or is_sample(file.path):
        return False
    target = os.fsdecode(content(repository, file.blob))
    meant = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), target))
    return meant != os.devnull and meant.split("/")[0] in ("", "..")


def _huge(repository: Path, files: Sequence[Version]) -> list[Version]:
    feed = "".join(f"{file.blob}\n" for file in files).encode()
    sizes = git(repository, "cat-file", "--batch-check=%(objectsize)", feed=feed).split()
    return [file for file, size in zip(files, sizes, strict=True) if int(size) > HUGE_BYTES]


def _installed(repository: Path, base: str, files: Sequence[Version]) -> list[Version]:
    """A folder that the base has too is vendored on purpose."""
    paths = [file.path for file in files if not is_sample(file.path)]
    folders = {found[0] for path in paths if (found := _PACKAGES.match(path))}
    folders |= {path.removesuffix("pyvenv.cfg") for path in paths if path.endswith("/pyvenv.cfg")}
    if not folders:
        return []
    old = git_entries(repository, "ls-tree", "-r", "-d", "--name-only", base)
    new = tuple(folders - {f"{os.fsdecode(folder)}/" for folder in old})
    return [file for file in files if file.path.startswith(new)]
