"""``go test``."""

import re
import sys
from functools import partial
from pathlib import Path

from garnish_tui.gates.runners.runner import Found, Request, Runner, text_of
from garnish_tui.gates.runners.wrapping import read_journals, wrap


def _recognise(top: Path) -> Found | None:
    return Found("go.mod", ["go test ./..."]) if (top / "go.mod").is_file() else None


def _uncached(request: Request) -> dict[str, str]:
    """Go keeps a pass whatever a test's subprocess read. This also reaches an unwrapped ``go``."""
    flags = request.environment.get("GOFLAGS") or _saved_flags(request)
    return {"GOFLAGS": f"-count=1 {flags}".strip()}


def _saved_flags(request: Request) -> str:
    """Those of ``go env -w``, which the variable would hide."""
    variables = request.environment
    folder = variables.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    if sys.platform == "darwin":
        folder = Path.home() / "Library/Application Support"
    saved = text_of(Path(variables.get("GOENV") or Path(folder, "go/env")))
    return "".join(re.findall(r"(?m)^GOFLAGS=(.*)", saved)[-1:])


GO = Runner(
    name="go",
    recognise=_recognise,
    prepare=partial(wrap, "go"),
    read=read_journals,
    uncached=_uncached,
    test_files=r"(?!(.*/)?testdata/).*_test\.go",
    manifests=r"go\.(mod|sum)",
    protected="*_test.go .golangci.*",
)
