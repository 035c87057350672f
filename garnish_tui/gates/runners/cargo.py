"""``cargo test``."""

from collections.abc import Iterator
from pathlib import Path

from garnish_tui.gates.runners.runner import Counts, Found, Runner, find


def _recognise(top: Path) -> Found | None:
    return Found("Cargo.toml", ["cargo test"]) if (top / "Cargo.toml").is_file() else None


def _counts(text: str) -> Iterator[Counts]:
    for found in find(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;", text):
        yield Counts(int(found[1]), int(found[2]), int(found[3]))


CARGO = Runner(
    recognise=_recognise,
    counts=_counts,
    says_missing="no test target named",
    manifests=r"Cargo\.toml",
    protected="Cargo.toml tests.rs .cargo/ nextest.toml clippy.toml",
)
