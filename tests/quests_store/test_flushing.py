"""F_FULLFSYNC exists only on macOS, so these tests use a stand-in for it."""

import errno
import fcntl
import os

import pytest

from quests_store.files import write_atomically


def record_flushes(monkeypatch, failure=0):
    calls = []

    def control(descriptor, command):
        calls.append(command)
        if failure:
            raise OSError(failure, os.strerror(failure))

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: calls.append("plain"))
    return calls


@pytest.mark.parametrize(("failure", "each"), [(0, ["full"]), (errno.ENOTSUP, ["full", "plain"])])
def test_the_file_and_its_folder_get_the_fullest_flush(tmp_path, monkeypatch, failure, each):
    calls = record_flushes(monkeypatch, failure)
    write_atomically(tmp_path / "file", b"new")
    assert calls == each * 2


def test_a_failed_flush_fails_the_write(tmp_path, monkeypatch):
    record_flushes(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match="Input/output"):
        write_atomically(tmp_path / "file", b"new")
    assert not (tmp_path / "file").exists()
