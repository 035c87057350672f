"""Serves a Disk to bashkit, so that redirections and bashkit's own commands obey its rules.

bashkit takes a foreign file system only as a table of C functions, its ``bashkit.FileSystem.v1``
interface. The structures here follow that interface field by field.
"""

import ctypes
import itertools
import posixpath
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char_p, c_int64, c_size_t, c_uint8, c_uint32, c_void_p
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from bashkit import FileSystem

from garnish_tui.learn.labs.linux.disk import Disk, Entry

_CAPSULE_NAME = b"bashkit.FileSystem.v1"
_KINDS = {"file": 0, "directory": 1, "symlink": 2}
_ERROR_KINDS = {
    "No such file or directory": 1,
    "File exists": 2,
    "Permission denied": 3,
    "Invalid argument": 4,
    "Is a directory": 5,
    "Not a directory": 6,
    "Directory not empty": 7,
}

_disks: WeakValueDictionary[int, Disk] = WeakValueDictionary()
_served: WeakKeyDictionary[Disk, FileSystem] = WeakKeyDictionary()
_numbers = itertools.count(1)
# Memory that bashkit is still reading, by address.
_lent: dict[int, object] = {}


class _Span(ctypes.Structure):
    """Bytes, or a list of directory entries."""

    _fields_ = (("address", c_void_p), ("length", c_size_t))


class _Error(ctypes.Structure):
    _fields_ = (("kind", c_uint32), ("message", _Span))


class _Facts(ctypes.Structure):
    _fields_ = (
        ("kind", c_uint8),
        ("size", ctypes.c_uint64),
        ("mode", c_uint32),
        ("modified", c_int64),
        ("modified_nanoseconds", c_uint32),
        ("created", c_int64),
        ("created_nanoseconds", c_uint32),
    )


class _Child(ctypes.Structure):
    _fields_ = (("name", _Span), ("facts", _Facts))


class _Handle(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32),
        ("instance", c_void_p),
        ("retain", c_void_p),
        ("release", c_void_p),
        ("functions", c_void_p),
    )


def file_system(disk: Disk) -> FileSystem:
    """It works for as long as something else keeps ``disk`` alive."""
    if disk not in _served:
        _served[disk] = _serve(disk)
    return _served[disk]


def _serve(disk: Disk) -> FileSystem:
    _disks[number := next(_numbers)] = disk
    # bashkit may let go of a disk while Python shuts down, when no Python code can run. So its
    # reference counting goes to a C function that has no effect.
    nothing = ctypes.cast(ctypes.pythonapi.Py_IsInitialized, c_void_p)
    handle = _Handle(1, number, nothing, nothing, ctypes.addressof(_TABLE))
    signature = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)
    new_capsule = signature(("PyCapsule_New", ctypes.pythonapi))
    return FileSystem.from_capsule(new_capsule(ctypes.addressof(handle), _CAPSULE_NAME, None))


def _lend(items: "ctypes.Array[Any]") -> _Span:
    if not len(items):
        return _Span()
    _lent[ctypes.addressof(items)] = items
    return _Span(ctypes.addressof(items), len(items))


def _lend_bytes(content: bytes) -> _Span:
    return _lend((ctypes.c_char * len(content)).from_buffer_copy(content))


def _free_bytes(_: int, span: _Span) -> None:
    _lent.pop(span.address, None)


def _free_children(_: int, span: _Span) -> None:
    for child in (_Child * span.length).from_address(span.address) if span.address else ():
        _lent.pop(child.name.address, None)
    _lent.pop(span.address, None)


def _bytes(span: _Span) -> bytes:
    return ctypes.string_at(span.address, span.length) if span.length else b""


def _text(span: _Span) -> str:
    return _bytes(span).decode()


def _facts(entry: Entry) -> _Facts:
    when = divmod(int(entry.modified * 10**9), 10**9)
    return _Facts(_KINDS[entry.kind], entry.size, entry.rights.mode, *when, *when)


def _children(disk: Disk, path: str) -> _Span:
    disk.check_directory(path)
    children = [
        _Child(_lend_bytes(posixpath.basename(each.path).encode()), _facts(each))
        for each in disk.children(disk.entry(path))
    ]
    return _lend((_Child * len(children))(*children))


def _chmod(disk: Disk, path: str, mode: int) -> None:
    entry = disk.entry(path)
    disk.set_rights(entry.path, entry.rights._replace(mode=mode & 0o7777))


def _function(act: Callable[..., object], second: Any = None, gives: Any = None) -> Any:
    """A C function that takes a disk, a path, perhaps a ``second`` argument, and an error."""

    def run(number: int, path: _Span, *rest: Any) -> int:
        try:
            result = act(_disks[number], _text(path), *rest[: second is not None])
            if gives:
                rest[0][0] = result
        except BaseException as error:  # An exception cannot travel through C.
            rest[-1][0] = _Error(_ERROR_KINDS.get(str(error), 0), _lend_bytes(str(error).encode()))
            return 1
        return 0

    middle = [POINTER(gives)] if gives else [second] if second else []
    return ctypes.CFUNCTYPE(c_uint32, c_void_p, _Span, *middle, POINTER(_Error))(run)


# In the order of bashkit's table.
_FUNCTIONS = (
    _function(lambda disk, path: _lend_bytes(disk.read(path)), gives=_Span),
    _function(lambda disk, path, content: disk.write(path, _bytes(content)), _Span),
    _function(lambda disk, path, content: disk.append(path, _bytes(content)), _Span),
    _function(lambda disk, path, parents: disk.make_directory(path, parents), c_bool),
    _function(lambda disk, path, recursive: disk.remove(path, recursive), c_bool),
    _function(lambda disk, path: _facts(disk.entry(path, follow=False)), gives=_Facts),
    _function(_children, gives=_Span),
    _function(lambda disk, path: disk.find(path, follow=False) is not None, gives=c_bool),
    _function(lambda disk, path, target: disk.move(path, _text(target)), _Span),
    _function(lambda disk, path, target: disk.write(_text(target), disk.read(path)), _Span),
    _function(lambda disk, text, path: disk.make_symlink(text, _text(path)), _Span),
    _function(lambda disk, path: _lend_bytes(disk.read_link(path).encode()), gives=_Span),
    _function(_chmod, c_uint32),
    ctypes.CFUNCTYPE(None, c_void_p, _Span)(_free_bytes),
    ctypes.CFUNCTYPE(None, c_void_p, _Span)(_free_children),
)
_TABLE = (c_void_p * len(_FUNCTIONS))(*(ctypes.cast(each, c_void_p) for each in _FUNCTIONS))
