"""mkdir, mv, cp, ln, rm and rmdir."""

import posixpath
import re
from collections.abc import Iterator

from garnish_tui.learn.labs.linux.call import Call, CommandError
from garnish_tui.learn.labs.linux.disk import WRITE, DiskError, Entry, Rights

_SHARED = {"force": "f", "no_clobber": "n", "target_directory": "t:", "verbose": "v"}


async def mkdir(call: Call) -> None:
    options, words = call.options("m:pv", mode="m:", parents="p", verbose="v")
    mode = options.get("m", f"{0o777 & ~call.disk.umask:o}")
    if not re.fullmatch("0*[0-7]{1,4}", mode):
        raise CommandError(f"invalid mode '{mode}': give it in octal")
    for word in _some(words):
        with call.about(f"cannot create directory '{word}'"):
            path = call.disk.resolve(call.path(word))
            if old := call.disk.find(path):
                if "p" in options and old.kind == "directory":
                    continue
                raise DiskError("File exists")
            if "p" not in options:
                call.disk.check_parent(path)
            call.disk.make_directory(path)
            call.disk.set_rights(path, Rights(int(mode, 8)))
            _report(call, options, f"mkdir: created directory '{word}'")


async def mv(call: Call) -> None:
    options, words = _options_without_prompts(call, "fnvTt:", **_SHARED)
    for word, goal in _sources_and_targets(call, options, words):
        with call.about(f"cannot move '{word}' to '{goal}'"):
            source = call.entry(word, follow=False)
            target = _destination(call, source, goal, follow=False)
            if old := call.disk.find(target, follow=False):
                if "n" in options:
                    continue
                _check_alike(source, old)
            call.disk.move(source.path, target)
            _report(call, options, f"renamed '{word}' -> '{goal}'")


async def cp(call: Call) -> None:
    options, words = _options_without_prompts(
        call, "afnprRuvTt:", archive="a", update="u", preserve="p", recursive="r", **_SHARED
    )
    recursive = bool(options.keys() & {"a", "r", "R"})
    for word, goal in _sources_and_targets(call, options, words):
        with call.about(f"cannot copy '{word}' to '{goal}'"):
            top = call.entry(word, follow=not recursive)
            if top.kind == "directory" and not recursive:
                raise DiskError("it is a directory, which takes -r")
            target = _destination(call, top, goal, follow=True)
            _copy(call, top, target, options)
            _report(call, options, f"'{word}' -> '{goal}'")


async def ln(call: Call) -> None:
    """Also link."""
    options, words = _options_without_prompts(call, "fnsvTt:", symbolic="s", force="f", verbose="v")
    if len(words) == 1 and "t" not in options:
        words.append(".")
    last = call.disk.find(call.path(_some(words)[-1]), follow=False)
    if "n" in options and last and last.kind == "symlink":
        options["T"] = ""
    kind, arrow = ("symbolic", "->") if "s" in options else ("hard", "=>")
    for word, goal in _sources_and_targets(call, options, words):
        with call.about(f"failed to create {kind} link '{goal}'"):
            source = None if "s" in options else call.entry(word, follow=False)
            old = call.disk.find(call.path(goal), follow=False)
            if "f" in options and old and old.kind != "directory":
                if old.path == call.disk.resolve(call.path(word), follow=False):
                    raise DiskError("they are the same file")
                call.disk.remove(old.path)
            if source:
                call.disk.make_hard_link(source.path, call.path(goal))
            else:
                call.disk.make_symlink(word, call.path(goal))
            _report(call, options, f"'{goal}' {arrow} '{word}'")


async def rm(call: Call) -> None:
    options, words = _options_without_prompts(
        call, "dfrRv", dir="d", force="f", recursive="r", verbose="v"
    )
    for word in words if "f" in options else _some(words):
        with call.about(f"cannot remove '{word}'"):
            if "f" in options and not (word and call.disk.find(call.path(word), follow=False)):
                continue
            entry = _removable(call, word)
            if entry.kind == "directory" and not options.keys() & {"d", "r", "R"}:
                raise DiskError("Is a directory")
            call.disk.remove(entry.path, recursive=bool(options.keys() & {"r", "R"}))
            _report(call, options, f"removed '{word}'")


async def rmdir(call: Call) -> None:
    options, words = call.options("pv", parents="p", verbose="v")
    for word in _some(words):
        with call.about(f"failed to remove '{word}'"):
            while True:
                entry = _removable(call, f"{word}/" if word else word)
                call.disk.remove(entry.path, recursive=False)
                _report(call, options, f"rmdir: removing directory, '{word}'")
                word = posixpath.dirname(word.rstrip("/"))
                if "p" not in options or not word:
                    break


def _options_without_prompts(
    call: Call, short: str, **long: str
) -> tuple[dict[str, str], list[str]]:
    options, words = call.options(f"i{short}", **long)
    if "i" in options:
        raise CommandError("the lab cannot ask questions: leave out -i")
    return options, words


def _some(words: list[str]) -> list[str]:
    if not words:
        raise CommandError("missing operand")
    return words


def _report(call: Call, options: dict[str, str], message: str) -> None:
    if "v" in options:
        call.say(message)


def _sources_and_targets(
    call: Call, options: dict[str, str], words: list[str]
) -> Iterator[tuple[str, str]]:
    """Each source path with its target path."""
    *sources, goal = [*_some(words), options["t"]] if "t" in options else _some(words)
    if not sources:
        raise CommandError(f"missing destination after '{goal}'")
    there = call.disk.find(call.path(goal))
    into = there and there.kind == "directory" and "T" not in options
    if not into and (len(sources) > 1 or "t" in options):
        raise CommandError(f"target '{goal}' is not a directory")
    for word in sources:
        yield word, posixpath.join(goal, posixpath.basename(word.rstrip("/"))) if into else goal


def _destination(call: Call, source: Entry, goal: str, follow: bool) -> str:
    target = call.disk.resolve(call.path(goal), follow)
    if goal.endswith("/") and source.kind != "directory":
        raise DiskError("Not a directory")
    if (old := call.disk.find(target, follow=False)) and old.inode == source.inode:
        raise DiskError("they are the same file")
    if target.startswith(source.path.rstrip("/") + "/"):
        raise DiskError("a directory cannot go inside itself")
    call.disk.check_parent(target)
    return target


def _copy(call: Call, source: Entry, target: str, options: dict[str, str]) -> None:
    """A new copy takes the mode. Only -p and -a also keep the owner, special bits and time."""
    disk, preserves = call.disk, bool(options.keys() & {"a", "p"})
    if old := disk.find(target):
        _check_alike(source, old)
        is_current = "u" in options and old.modified >= source.modified
        if old.kind != "directory" and ("n" in options or is_current):
            return
    if source.kind == "symlink":
        if disk.find(target, follow=False):
            disk.remove(target)
        disk.make_symlink(source.target, target)
        return
    if source.kind == "directory":
        disk.make_directory(target)
        for child in disk.children(source):
            with call.about(f"cannot copy '{child.path}'"):
                _copy(call, child, posixpath.join(target, posixpath.basename(child.path)), options)
    else:
        content = disk.read(source.path)
        if old and "f" in options and not disk.allows(old.rights, WRITE):
            disk.remove(target)
            old = None
        disk.write(target, content)
    target = disk.resolve(target)
    if preserves:
        disk.set_rights(target, source.rights)
        disk.set_modified(target, source.modified)
    elif not old:
        disk.set_rights(target, Rights(source.rights.mode & 0o777 & ~disk.umask))


def _removable(call: Call, word: str) -> Entry:
    entry = call.entry(word, follow=False)
    if entry.path == "/" or posixpath.basename(word.rstrip("/")) in (".", ".."):
        raise DiskError("refusing to remove '/', '.' or '..'")
    return entry


def _check_alike(source: Entry, old: Entry) -> None:
    if (source.kind == "directory") != (old.kind == "directory"):
        raise DiskError("Is a directory" if old.kind == "directory" else "Not a directory")
