"""Where a checkout's git folders are, and whose objects one that Garnish made borrows.

Whoever works in such a checkout can write all of it, so what Garnish relies on is kept beside it.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from quests_store.files import write_atomically


class Loan(NamedTuple):
    """What a workspace or a clean checkout borrows."""

    source: Path  # The person's checkout.
    common: Path  # Its repository's git folder.
    lfs: Path  # Where that keeps its large files.
    modules: tuple[Path, ...] = ()  # The git folders that its submodules borrow from.

    @property
    def repository(self) -> Path:
        """Where git runs with the person's settings."""
        return checkout_or_common(self.source, self.common)


def checkout_or_common(checkout: Path, common: Path) -> Path:
    """The checkout may have gone, or be another repository's by now."""
    return checkout if shared_folder(checkout) == common else common


def git_folder(top: Path) -> Path:
    """A checkout's own git folder. In a linked worktree, ``.git`` is a file that names it."""
    with suppress(OSError, ValueError):
        return top / (top / ".git").read_text().removeprefix("gitdir:").strip()
    return top / ".git"


def shared_folder(top: Path) -> Path:
    """The git folder that holds the objects and branches of a checkout or a bare repository."""
    own = git_folder(top)
    if not own.exists() and (top / "objects").is_dir() and (top / "HEAD").is_file():
        own = top
    with suppress(OSError, ValueError):
        return (own / (own / "commondir").read_text().strip()).resolve()
    return own.resolve()


def side_folder(top: Path) -> Path:
    """Git never checks out a path with ``.git`` in it, so no commit can bring a false one."""
    return top.parent / f".{top.name}.garnish" / ".git"


def loan_of(top: Path) -> Loan | None:
    """None unless Garnish made the checkout."""
    side = side_folder(top)
    try:
        names = os.fsdecode((side / "loan").read_bytes()).split("\0")
        source, common, lfs, *modules = (side / name for name in names)
    except (OSError, ValueError):
        return None
    return Loan(source, common, lfs, tuple(modules))


def note_loan(top: Path, loan: Loan) -> None:
    if loan == loan_of(top):
        return
    side = side_folder(top)
    folders = (loan.source, loan.common, loan.lfs, *loan.modules)
    # What lies in the side folder moves with the home.
    names = (each.relative_to(side) if each.is_relative_to(side) else each for each in folders)
    write_atomically(side / "loan", b"\0".join(map(bytes, names)))


def persons_repository(top: Path) -> Path:
    """The checkout itself, unless Garnish made it."""
    loan = loan_of(top)
    return loan.repository if loan else top


def borrowed_paths(top: Path) -> list[Path]:
    """All that git must read outside a checkout that Garnish made. It writes nothing there."""
    if (loan := loan_of(top)) is None:
        return []
    stores = [folder / "objects" for folder in (loan.common, *loan.modules)]
    for store in stores:  # A lender may borrow too, which adds to the list.
        with suppress(OSError):
            lines = os.fsdecode((store / "info" / "alternates").read_bytes()).splitlines()
            further = ((store / line).resolve() for line in lines if line)
            stores += [each for each in further if each not in stores]
    large = [loan.lfs, *(folder / "lfs" for folder in loan.modules)]
    return [*stores, *(folder / "objects" for folder in large)]
