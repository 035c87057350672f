"""Packs as they were last loaded, so that a start needs neither pydantic nor a YAML parser."""

import json
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from garnish_tui.campaign.discovery import file_stamp, folder_stamp
from garnish_tui.campaign.loaded import Link, Loaded
from garnish_tui.campaign.model import Rejected
from quests_store.files import write_atomically


def load_cached(home: Path, folder: Path) -> Loaded | Rejected:
    """The cache is disposable: one that is stale, damaged or read-only only costs time."""
    path, stamp = cache_path(home, folder), f"{_loader_stamp()} {folder_stamp(folder)}"
    with suppress(OSError, ValueError):
        seal, _, content = path.read_bytes().partition(b"\n")
        if seal == _seal(stamp, content):
            return _revive(folder, content)
    from garnish_tui.campaign.loader import load_pack

    result = load_pack(folder, called=folder.name)
    if home.is_dir():
        content = json.dumps(result[1:], separators=(",", ":")).encode()
        with suppress(OSError):
            write_atomically(path, _seal(stamp, content) + b"\n" + content, durable=False)
    return result


def cache_path(home: Path, folder: Path) -> Path:
    return home / "cache" / "packs" / sha256(bytes(folder)).hexdigest()[:16]


def _seal(stamp: str, content: bytes) -> bytes:
    return sha256(stamp.encode() + content).hexdigest().encode()


def _revive(folder: Path, content: bytes) -> Loaded | Rejected:
    match json.loads(content):
        case [manifest, graph, order, links, commands]:
            return Loaded(folder, manifest, graph, order, [Link(*x) for x in links], commands)
        case fields:
            return Rejected(folder, *fields)


@cache
def _loader_stamp() -> str:
    """Stands for the cache's version: every installation of Garnish writes these files anew."""
    modules = ["cache", "canonical", "checks", "formats", "loaded", "loader", "sources"]
    modules += ["mission", "mission_rules", "names", "worlds"]
    return " ".join(file_stamp(Path(__file__).with_name(f"{name}.py")) for name in modules)
