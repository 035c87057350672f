"""Noticing that a gate ran another checkout's code, through an editable install or ``npm link``.

With ``PYTHONPYCACHEPREFIX``, Python keeps its bytecode in one tree that mirrors the paths of all
that it imports. That shows what was imported.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

_START = Path(__file__).with_name("python_start")


class ImportWatch:
    def __init__(self, bytecode: Path, own: Path, others: Sequence[Path]) -> None:
        self.bytecode = bytecode
        self._own = own
        self._others = others
        self.variables = {
            "PYTHONPYCACHEPREFIX": str(bytecode),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPATH": os.pathsep.join(filter(None, (str(_START), os.getenv("PYTHONPATH")))),
        }

    def forget_own_code(self) -> None:
        """Python goes by a file's size and time in seconds, which two commits can share."""
        self._forget(self._own)

    def foreign_import(self) -> Path | None:
        """A file of the project that was imported from another checkout since the last call."""
        found = [other / name for other in self._others for name in self._forget(other)]
        return next(iter([*found, *self._linked_packages()]), None)

    def _linked_packages(self) -> Iterator[Path]:
        folders = (self._own / "node_modules", *self._own.glob("*/node_modules"))
        packages = (each for f in folders for each in (*f.glob("[!.]*"), *f.glob("@*/*")))
        for target in (Path(os.path.realpath(each)) for each in packages if each.is_symlink()):
            is_source = "node_modules" not in target.parts and not target.is_relative_to(self._own)
            if is_source and any(map(target.is_relative_to, self._others)):
                yield target

    def _forget(self, checkout: Path) -> list[Path]:
        """Installed packages keep their bytecode, which is slow to make again."""
        mirror = self.bytecode / checkout.relative_to(checkout.anchor)
        names = []
        for parent, folders, files in os.walk(mirror):
            folders[:] = [
                name
                for name in folders
                if name != "site-packages" and Path(parent, name) not in self._inner(checkout)
            ]
            for file in files:
                Path(parent, file).unlink()
                name = Path(parent, f"{file.partition('.')[0]}.py").relative_to(mirror)
                names += [name] if (self._own / name).is_file() else []
        return names

    def _inner(self, checkout: Path) -> set[Path]:
        """One checkout may lie inside another."""
        inner = (each for each in (self._own, *self._others) if each != checkout)
        return {self.bytecode / each.relative_to(each.anchor) for each in inner}
