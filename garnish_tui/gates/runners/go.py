"""``go test``."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from garnish_tui.gates.runners.runner import Counts, Found, Runner, find


def _recognise(top: Path) -> Found | None:
    return Found("go.mod", ["go test ./..."]) if (top / "go.mod").is_file() else None


def _counts(text: str) -> Iterator[Counts]:
    """Only ``go test -v`` names the tests that pass. Without it, a package stands for one."""
    n = Counter[str]()
    is_verbose = False
    for found in find(r"^(?:--- (PASS|FAIL|SKIP): |=== RUN |(ok  |FAIL|\?   )\t\S+(.*))", text):
        if not found[2]:
            n[found[1] or ""] += 1
            is_verbose |= found[1] != "FAIL"
            continue
        if "[no test" in found[3]:
            yield Counts()
        elif found[2] == "FAIL":
            yield Counts(n["PASS"], n["FAIL"] or 1, n["SKIP"], is_verbose and n["FAIL"] > 0)
        else:
            yield Counts(n["PASS"], n["FAIL"], n["SKIP"]) if is_verbose else Counts(1, exact=False)
        n.clear()
        is_verbose = False


GO = Runner(
    recognise=_recognise,
    counts=_counts,
    manifests=r"go\.(mod|sum)",
    protected="*_test.go .golangci.*",
)
