"""``cargo test`` and nextest."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from garnish_tui.gates.runners.runner import Counts, Found, Request, Runner, find, text_of
from garnish_tui.gates.runners.wrapping import has_near_top, read_journals, wrap


def _recognise(top: Path) -> Found | None:
    return Found("Cargo.toml", ["cargo test"]) if (top / "Cargo.toml").is_file() else None


def _uncached(request: Request) -> dict[str, str]:
    """Cargo goes by times, so from a shared folder it would run another checkout's binary."""
    if not has_near_top(request, "Cargo.toml"):
        return {}
    own = request.top / "target"
    variables = {}
    if _is_shared(request, "target-dir", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"):
        variables["CARGO_TARGET_DIR"] = str(own)
    if _is_shared(request, "build-dir", "CARGO_BUILD_BUILD_DIR"):
        variables["CARGO_BUILD_BUILD_DIR"] = str(own)
    if variables:
        with suppress(OSError):  # A project that builds elsewhere may not ignore the folder.
            own.mkdir()
            (own / ".gitignore").write_text("*\n")
            (own / "CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
    return variables


def _is_shared(request: Request, key: str, *variables: str) -> bool:
    """Whether the folder that Cargo is set to use lies outside the checkout."""
    named = filter(None, map(request.environment.get, variables))
    folders = [*(request.folder / name for name in named), *_configured(request, key)]
    return bool(folders) and not folders[0].resolve().is_relative_to(request.top)


def _configured(request: Request, key: str) -> Iterator[Path]:
    """In the order in which Cargo heeds its files."""
    home = Path(request.environment.get("CARGO_HOME") or Path.home() / ".cargo")
    for folder in (*(each / ".cargo" for each in (request.folder, *request.folder.parents)), home):
        for name in ("config", "config.toml"):
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                yield folder.parent / tomllib.loads(text_of(folder / name))["build"][key]


def _counts(text: str) -> Iterator[Counts]:
    """For a gate that starts Cargo by its path, and so gets past the wrapper."""
    for found in find(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;", text):
        yield Counts(int(found[1]), int(found[2]), int(found[3]))


CARGO = Runner(
    name="cargo",
    recognise=_recognise,
    prepare=partial(wrap, "cargo"),
    read=read_journals,
    uncached=_uncached,
    test_files=r"(?!(.*/)?src/)(.*/)?tests/(?!mod\.rs)[^/]*\.rs",
    counts=_counts,
    says_missing="no test target named",
    manifests=r"Cargo\.toml",
    protected="Cargo.toml tests.rs .cargo/ nextest.toml clippy.toml",
)
