"""Putting a mission's files on an empty disk."""

import posixpath
import time
from collections.abc import Iterable
from contextlib import suppress

from garnish_tui.learn.campaign.missions.schema import Setup
from garnish_tui.learn.labs.linux.archives import compressed, has_gzip_name, member, packed
from garnish_tui.learn.labs.linux.disk import HOME, USER, Disk, DiskError, Rights

_PASSWD = f"root:x:0:0:root:/root:/bin/sh\n{USER}:x:1000:1000:{USER}:{HOME}:/bin/sh\n"


def write_initial_files(disk: Disk, setup: Setup, programs: Iterable[str]) -> None:
    disk.make_directory(HOME)
    for directory in setup.directories:
        disk.make_directory(directory.path)
        disk.set_rights(directory.path, Rights(int(directory.mode, 8)))
    for file in setup.files:
        # The learner's group, so that a mode such as 640 lets them read another owner's file.
        rights = Rights(int(file.mode, 8), file.owner, USER)
        _put(disk, file.path, file.content.encode(), rights)
    for archive in setup.archives:
        members = (
            member(
                each.path,
                _as_named(each.path, each.content.encode()),
                Rights(int(each.mode, 8)),
                time.time(),
            )
            for each in archive.entries
        )
        _put(disk, archive.path, packed(members), Rights())
    _add_default_file(disk, "/etc/passwd", _PASSWD, 0o644)
    for path in ("/usr/bin/env", *(f"/bin/{name}" for name in programs)):
        _add_default_file(disk, path, f'#!/bin/sh\n{posixpath.basename(path)} "$@"\n', 0o755)


def _as_named(path: str, content: bytes) -> bytes:
    """Compress the content if the name ends in .gz, since a mission's file can only hold text."""
    return compressed(content) if has_gzip_name(path) else content


def _put(disk: Disk, path: str, content: bytes, rights: Rights) -> None:
    disk.make_directory(posixpath.dirname(path))
    disk.write(path, _as_named(path, content), rights)


def _add_default_file(disk: Disk, path: str, text: str, mode: int) -> None:
    """Add a standard file, unless the mission has put something at its path."""
    with suppress(DiskError):
        if not disk.find(path, follow=False):
            _put(disk, path, text.encode(), Rights(mode))
