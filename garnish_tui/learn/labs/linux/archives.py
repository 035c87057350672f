"""tar and gzip that keep modes, owners and times."""

import gzip
import io
import posixpath
import tarfile
import time
import zlib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from garnish_tui.learn.labs.linux.call import Call, CommandError
from garnish_tui.learn.labs.linux.disk import LARGEST_FILE, READ, USER, DiskError, Entry, Rights

Member = tuple[tarfile.TarInfo, bytes]

_GZIP_MAGIC = b"\x1f\x8b"
_SUFFIXES = {".gz": "", ".tgz": ".tar"}


def has_gzip_name(path: str) -> bool:
    return path.endswith(tuple(_SUFFIXES))


def compressed(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=6, mtime=0)


def expanded(content: bytes) -> bytes:
    if not content.startswith(_GZIP_MAGIC):
        raise DiskError("not in gzip format")
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LARGEST_FILE + 1)
    except (OSError, EOFError, zlib.error):
        raise DiskError("invalid compressed data") from None
    if len(plain) > LARGEST_FILE:
        raise DiskError("File too large")
    return plain


def member(name: str, content: bytes, rights: Rights, modified: float) -> Member:
    info = tarfile.TarInfo(name)
    info.mode, info.uname, info.gname = rights
    info.size, info.mtime = len(content), int(modified)
    return info, content


def packed(members: Iterable[Member]) -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for info, body in members:
            archive.addfile(info, io.BytesIO(body))
            if content.tell() > LARGEST_FILE:
                raise DiskError("File too large")
    return content.getvalue()


async def gzip_command(call: Call) -> None:
    """gzip, gunzip and zcat."""
    options, words = call.options(
        "123456789cdfktv", decompress="d", force="f", keep="k", stdout="c", test="t"
    )
    expands = call.name != "gzip" or "d" in options or "t" in options
    convert = expanded if expands else compressed
    for word in words or ["-"]:
        with call.about("stdin" if word == "-" else word):
            if expands and word != "-" and not call.disk.find(call.path(word)):
                word += ".gz" * (not has_gzip_name(word))
            content = convert(await call.read() if word == "-" else call.disk.read(call.path(word)))
            if "t" in options:
                continue
            if word == "-" or "c" in options or call.name == "zcat":
                call.stdout += content
                continue
            name, source = _renamed(word, expands), call.entry(word)
            if "f" not in options and call.disk.find(call.path(name)):
                raise DiskError(f"{name} already exists")
            call.disk.write(call.path(name), content, source.rights)
            call.disk.set_modified(call.entry(name).path, source.modified)
            if "k" not in options:
                call.disk.remove(call.entry(word, follow=False).path)


def _renamed(word: str, expands: bool) -> str:
    if has_gzip_name(word) != expands:
        raise DiskError("unknown suffix" if expands else "already has a .gz suffix")
    stem, dot, suffix = word.rpartition(".")
    return stem + _SUFFIXES[dot + suffix] if expands else f"{word}.gz"


async def tar(call: Call) -> None:
    call.args = _dashed(call.args)
    # The one option that may be given many times.
    left_out = [word.partition("=")[2] for word in call.args if word.startswith("--exclude=")]
    call.args = [word for word in call.args if not word.startswith("--exclude=")]
    options, words = call.options(
        "cxtf:C:kOpvz",
        create="c",
        directory="C:",
        extract="x",
        file="f:",
        gzip="z",
        list="t",
        strip_components="strip:",
        to_stdout="O",
        verbose="v",
    )
    if len(options.keys() & {"c", "x", "t"}) != 1:
        raise CommandError("give one of -c (create), -x (extract) and -t (list)")
    if not options.get("strip", "0").isdecimal():
        raise CommandError("--strip-components needs a number")
    base = call.disk.find(call.path(options.get("C") or "."))
    if not base or base.kind != "directory":
        raise CommandError(f"{options.get('C', '.')}: Cannot open: No such directory")
    file = options.get("f", "-")
    with call.about(file):
        if "c" in options:
            _create(call, file, base.path, words, left_out, options)
            return
        content = await call.read() if file == "-" else call.disk.read(call.path(file))
        written: list[tuple[str, tarfile.TarInfo]] = []
        for info, body in _chosen(call, _unpacked(content), words):
            if not _matches(info.name, left_out):
                with call.about(info.name):
                    if path := _take(call, info, body, base.path, options):
                        written.append((path, info))
        # Last, since filling a directory changes its time and needs its permission.
        for path, info in reversed(written):
            call.disk.set_modified(path, info.mtime)
            call.disk.set_rights(path, _rights_of(info))


def _dashed(args: list[str]) -> list[str]:
    """``xfC a b`` is the old way to write ``-x -f a -C b``."""
    if not args or args[0].startswith("-"):
        return args
    words, rest = [], args[1:]
    for letter in args[0]:
        words += [f"-{letter}", rest.pop(0)] if letter in "fC" and rest else [f"-{letter}"]
    return words + rest


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(f"/{name}/", f"*/{each.rstrip('/')}/*") for each in patterns)


def _create(
    call: Call, file: str, base: str, words: list[str], left_out: list[str], options: dict[str, str]
) -> None:
    if not words:
        raise CommandError("refusing to create an empty archive")
    itself = call.disk.resolve(call.path(file))
    named: list[tuple[str, Entry]] = []

    def refused(entry: Entry) -> None:
        call.report_error(f"{entry.path}: Cannot open: Permission denied")

    for word in words:
        with call.about(word):
            top = call.disk.entry(posixpath.join(base, word), follow=False)
            inside = word.rpartition("../")[2].strip("/")
            stem = "." if inside in ("", "..") else inside
            for entry in call.disk.walk(top, refused):
                name = stem + entry.path.removeprefix(top.path.rstrip("/"))
                if entry.path == itself or _matches(name, left_out):
                    continue
                if entry.kind == "file" and not call.disk.allows(entry.rights, READ):
                    refused(entry)
                else:
                    named.append((name, entry))
    content = packed(_member_of(call, name, entry) for name, entry in named)
    if "z" in options:
        content = compressed(content)
    if file == "-":
        call.stdout += content
        return
    call.disk.write(itself, content)
    if "v" in options:
        call.say(*(name + "/" * (entry.kind == "directory") for name, entry in named))


def _member_of(call: Call, name: str, entry: Entry) -> Member:
    content = call.disk.read(entry.path) if entry.kind == "file" else b""
    info, _ = member(name, content, entry.rights, entry.modified)
    if entry.kind == "directory":
        info.type = tarfile.DIRTYPE
    elif entry.kind == "symlink":
        info.type, info.linkname = tarfile.SYMTYPE, entry.target
    return info, content


def _unpacked(content: bytes) -> list[Member]:
    if content.startswith(_GZIP_MAGIC):
        content = expanded(content)
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            return [
                (info, content[info.offset_data : info.offset_data + info.size])
                for info in archive.getmembers()
            ]
    except tarfile.TarError:
        raise DiskError("This does not look like a tar archive") from None


def _chosen(call: Call, members: list[Member], words: list[str]) -> Iterator[Member]:
    def within(info: tarfile.TarInfo, word: str) -> bool:
        name, wanted = posixpath.normpath(info.name), posixpath.normpath(word)
        return wanted == "." or f"{name}/".startswith(f"{wanted}/")

    for word in words:
        if not any(within(info, word) for info, _ in members):
            call.report_error(f"{word}: Not found in archive")
    return (each for each in members if any(within(each[0], word) for word in words or ["."]))


def _rights_of(info: tarfile.TarInfo) -> Rights:
    return Rights(info.mode & 0o7777, info.uname or USER, info.gname or USER)


def _take(
    call: Call, info: tarfile.TarInfo, body: bytes, base: str, options: dict[str, str]
) -> str | None:
    """List, print or extract a member. Gives the path that it was extracted to."""
    rights = _rights_of(info)
    name = info.name + "/" * info.isdir()
    if "t" in options:
        kind = "directory" if info.isdir() else "symlink" if info.issym() else "file"
        letters = Entry(name, kind, info.size, info.mtime, rights).letters
        when = time.strftime("%Y-%m-%d %H:%M", time.gmtime(info.mtime))
        facts = f"{letters} {rights.owner}/{rights.group} {info.size:>8} {when} "
        call.say(facts * ("v" in options) + name)
    elif "O" in options:
        call.stdout += body
    elif parts := info.name.strip("/").split("/")[int(options.get("strip", 0)) :]:
        if ".." in parts:
            raise DiskError("Member name contains '..'")
        path = call.disk.resolve(posixpath.join(base, *parts), follow=info.isdir())
        _extract(call, info, body, path, keeps="k" in options)
        if "v" in options:
            call.say(name)
        return path
    return None


def _extract(call: Call, info: tarfile.TarInfo, body: bytes, path: str, keeps: bool) -> None:
    disk = call.disk
    if info.isdir():
        disk.make_directory(path)
        return
    disk.make_directory(posixpath.dirname(path))
    if (old := disk.find(path, follow=False)) and old.kind != "directory":
        if keeps:
            raise DiskError("File exists")
        disk.remove(old.path)
    if info.issym():
        disk.make_symlink(info.linkname, path)
    else:
        disk.write(path, body)
