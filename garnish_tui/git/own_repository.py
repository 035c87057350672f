"""Making a checkout with a repository of its own, which borrows the objects of the person's."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from threading import Event

from garnish_tui.git.folders import Loan, git_folder, shared_folder, side_folder
from garnish_tui.git.guard import config_text, object_format, stand_in
from garnish_tui.git.lent_settings import lent_settings, read_settings, without_keys
from garnish_tui.git.run import git, git_line
from garnish_tui.git.worktrees import CHECKOUT_SECONDS, delete_folder
from quests_store.files import make_private, write_atomically

_COPIED = ("info/exclude", "info/attributes", "shallow", "hooks", "git-crypt")


def loan_from(repository: Path) -> Loan:
    common = shared_folder(repository)
    storage = git_line(repository, "config", "--type=path", "lfs.storage") or "lfs"
    return Loan(repository, common, (common / storage).resolve())


def make_checkout(
    top: Path, loan: Loan, commit: str, notes: Path, *, branch: str = "", cancel: Event
) -> None:
    """Give the folder a new repository and the commit's files. Untracked files stay.

    Only a workspace has a ``branch``. ``notes`` is a folder that no one who works there can write.
    """
    delete_folder(top / ".git")
    is_sparse = make_repository(top, loan, commit, notes, branch=branch)
    # This copy of the index spares the unchanged files next time, whatever is done to the other.
    index = notes / "index"
    index.with_suffix(".lock").unlink(missing_ok=True)
    with stand_in(top, loan, notes / "config") as variables:
        # What a partial clone fetches now is then there for the next checkout too.
        variables["GIT_OBJECT_DIRECTORY"] = str(loan.common / "objects")
        variables["GIT_INDEX_FILE"] = str(index)
        sparse = ("-c", f"core.sparseCheckout={is_sparse}")
        read = ("read-tree", "--reset", "-u", commit)
        git(top, *sparse, *read, environment=variables, seconds=CHECKOUT_SECONDS, cancel=cancel)
    partial = shutil.copy2(index, top / ".git" / "index.new")
    Path(partial).rename(top / ".git" / "index")


def make_repository(top: Path, loan: Loan, commit: str, notes: Path, *, branch: str) -> bool:
    """Only its ``.git``, with no index. Returns whether it is sparse."""
    source, own = loan.repository, top / ".git"
    make_private(notes)
    options = ("--quiet", "--template=", f"--object-format={object_format(loan.common)}")
    git(source, "init", *options, str(top), environment={"GIT_DEFAULT_REF_FORMAT": "files"})
    borrow_objects(top, loan.common)
    for name in _COPIED:
        _copy(loan.common / name, own / name)
    _copy(git_folder(source) / "git-crypt", own / "git-crypt")
    patterns = git_folder(source) / "info" / "sparse-checkout"
    theirs = read_settings(source)
    if is_private_folder(hooks := theirs.get("core.hookspath", [""])[-1], source):
        delete_folder(own / "hooks")
        _copy(Path(hooks), own / "hooks")
        del theirs["core.hookspath"]
    wants_sparse = theirs.get("core.sparsecheckout", [""])[-1].lower() in ("true", "yes", "on", "1")
    if is_sparse := bool(branch) and wants_sparse and patterns.is_file():
        _copy(patterns, own / "info" / "sparse-checkout")
    given = read_settings(source, f"--git-dir={own}")
    settings = lent_settings(theirs, given, is_sparse=is_sparse)
    write_atomically(notes / "config", config_text(settings), durable=False)
    with (own / "config").open("ab") as config:
        config.write(config_text([*settings, *without_keys(theirs)]))
    if branch:
        _lend_tags(source, own, commit, branch)
    else:
        _lend_all_refs(source, own)
    (own / "HEAD").write_text(f"ref: refs/heads/{branch}\n" if branch else f"{commit}\n")
    return is_sparse


def is_private_folder(name: str, source: Path) -> bool:
    """Whether the path leads into the person's checkout or git folder, which the sandbox hides."""
    folder = Path(name)
    places = (source.resolve(), shared_folder(source))
    return folder.is_absolute() and any(map(folder.resolve().is_relative_to, places))


def is_own_repository(top: Path) -> bool:
    """Not if a link now leads git from there to some other repository."""
    return not top.is_symlink() and shared_folder(top) == top.resolve() / ".git"


def borrow_objects(top: Path, common: Path) -> None:
    objects, theirs = top / ".git" / "objects", common / "objects"
    # One that Garnish keeps beside a checkout moves with it.
    is_beside = any(theirs.is_relative_to(side_folder(outer)) for outer in top.parents)
    name = os.path.relpath(theirs, objects) if is_beside else theirs
    (objects / "info").mkdir(exist_ok=True)
    (objects / "info" / "alternates").unlink(missing_ok=True)
    (objects / "info" / "alternates").write_bytes(os.fsencode(name) + b"\n")


def delete_checkout(top: Path) -> None:
    """The caller must have made sure that it is Garnish's, and that no work is lost."""
    # Under its own name a checkout is whole or absent, wherever a removal is cut off.
    delete_folder(remains := remains_of(top))
    with suppress(FileNotFoundError):
        top.rename(remains)
    delete_folder(remains)
    delete_folder(side_folder(top).parent)


def remains_of(top: Path) -> Path:
    return top.with_name(f".{top.name}.removing")


def _lend_all_refs(source: Path, own: Path) -> None:
    kinds = ("refs/heads", "refs/remotes", "refs/tags")
    listing = git(source, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", *kinds)
    refs = [line.split() for line in listing.splitlines()]
    (own / "packed-refs").write_bytes(b"".join(b"%s %s\n" % (*r,) for r in refs if len(r) == 2))
    for _, name, meant in (ref for ref in refs if len(ref) == 3):
        path = own / os.fsdecode(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"ref: %s\n" % meant)


def _lend_tags(source: Path, own: Path, commit: str, branch: str) -> None:
    """A workspace lasts, so it gets only refs that the person's ``git gc`` cannot break."""
    options = (f"--merged={commit}", "--format=%(objectname) %(refname) %(objecttype)")
    tags = [
        line.split() for line in git(source, "for-each-ref", *options, "refs/tags").splitlines()
    ]
    lines = [b"%s %s\n" % (target, name) for target, name, _ in tags]
    (own / "packed-refs").write_bytes(
        b"".join(lines) + os.fsencode(f"{commit} refs/heads/{branch}\n")
    )
    if annotated := [target + b"\n" for target, _, kind in tags if kind == b"tag"]:
        pack = ("pack-objects", "--quiet", str(own / "objects" / "pack" / "pack"))
        store = {"GIT_OBJECT_DIRECTORY": str(own / "objects")}
        git(source, *pack, feed=b"".join(annotated), environment=store)


def _copy(theirs: Path, ours: Path) -> None:
    if theirs.is_dir():
        # A link that leads nowhere is no hook.
        with suppress(shutil.Error):
            shutil.copytree(
                theirs, ours, ignore=shutil.ignore_patterns("*.sample"), dirs_exist_ok=True
            )
    elif theirs.is_file():
        ours.parent.mkdir(exist_ok=True)
        shutil.copyfile(theirs, ours)
