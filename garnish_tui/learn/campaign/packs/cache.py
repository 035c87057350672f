"""Packs as they were last loaded, so that a start needs neither pydantic nor a YAML parser."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from garnish_tui.base import disk_cache, paths
from garnish_tui.base.file_stamp import source_stamp
from garnish_tui.learn.campaign.packs.discovery import folder_stamp
from garnish_tui.learn.campaign.packs.loaded import Link, Loaded
from garnish_tui.learn.campaign.packs.model import Rejected


def load_cached(home: Path, folder: Path) -> Loaded | Rejected:
    """The cache is disposable: one that is stale, damaged or read-only only costs time."""
    path, stamp = cache_path(home, folder), f"{_loader_stamp()} {folder_stamp(folder)}"
    if kept := disk_cache.load(path, stamp):
        return _from_cache(folder, kept)
    from garnish_tui.learn.campaign.packs.loader import load_pack

    result = load_pack(folder, called=folder.name)
    if home.is_dir():
        disk_cache.save(path, stamp, result[1:])
    return result


def cache_path(home: Path, folder: Path) -> Path:
    return paths.cache(home, "packs", sha256(bytes(folder)).hexdigest()[:16])


def _from_cache(folder: Path, kept: list[Any]) -> Loaded | Rejected:
    match kept:
        case [manifest, graph, order, links, commands, warnings]:
            links = [Link(*link) for link in links]
            return Loaded(folder, manifest, graph, order, links, commands, warnings)
        case fields:
            return Rejected(folder, *fields)


@cache
def _loader_stamp() -> str:
    """The cache's version. It changes whenever Garnish is installed or its code is edited."""
    return source_stamp(Path(__file__).parents[1])
