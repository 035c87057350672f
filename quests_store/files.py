"""Locks and atomic writes. Every file that Garnish stores goes through here."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_BYTES = 32 * 2**20
TOO_LARGE = f"it is larger than the limit of {MAX_BYTES // 2**20} MiB"

# How a file system, such as a network share, says that it has no F_FULLFSYNC.
_UNSUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL, errno.ENODEV)


def bounded(path: Path) -> Path:
    """Return the path, or raise ``OSError`` if the file is over the size limit."""
    if path.stat().st_size > MAX_BYTES:
        raise OSError(errno.EFBIG, TOO_LARGE, str(path))
    return path


def make_private(folder: Path) -> None:
    """Create a folder and its missing parents so that only the user can read them."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def lock_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.lock")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold Questmaster's lock on a file. The lock file stays: unlinking it would race."""
    make_private(path.parent)
    with lock_path(path).open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def staged(path: Path, content: bytes, *, durable: bool = True) -> Iterator[None]:
    """Write a temporary file now, and rename it into place if the block succeeds."""
    if path.is_symlink():
        path = path.resolve()
    make_private(path.parent)
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                os.fchmod(file.fileno(), path.stat().st_mode & 0o777)
            file.write(content)
            file.flush()
            if durable:
                flush_to_disk(file.fileno())
        yield
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    if durable:
        sync_folder(path.parent)


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    with staged(path, content, durable=durable):
        pass


def flush_to_disk(descriptor: int) -> None:
    """On macOS ``fsync`` leaves the data in the drive's cache, and only F_FULLFSYNC empties it."""
    if (full_sync := getattr(fcntl, "F_FULLFSYNC", None)) is not None:
        try:
            fcntl.fcntl(descriptor, full_sync)
            return
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        flush_to_disk(descriptor)
    finally:
        os.close(descriptor)
