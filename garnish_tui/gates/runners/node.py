"""``node --test``, the package managers that start it, and JavaScript projects at large."""

import json
from collections.abc import Iterator
from pathlib import Path

from garnish_tui.gates.runners.plugged import plug_in, put_first, read_logs
from garnish_tui.gates.runners.runner import (
    Counts,
    Found,
    Request,
    Runner,
    find,
    text_of,
)

_LOCKS = {
    "pnpm-lock.yaml": ("pnpm test", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("yarn test", "yarn install --frozen-lockfile"),
    "package-lock.json": ("npm test", "npm ci"),
}
SUMMARY = r"^[#\u2139] tests \d+\n(?:. suites \d+\n)?" + r"\n".join(
    rf". {name} (\d+)" for name in ("pass", "fail", "cancelled", "skipped", "todo")
)


def _recognise(top: Path) -> Found | None:
    try:
        script = json.loads(text_of(top / "package.json"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not script or "no test specified" in str(script):  # What npm init writes.
        return None
    locked = (commands for lock, commands in _LOCKS.items() if (top / lock).is_file())
    test, setup = next(locked, ("npm test", "npm install --no-package-lock"))
    return Found("package.json", [test], setup)


def _prepare(request: Request) -> dict[str, str]:
    """The plug-in serves Jest and Vitest too."""
    path = json.dumps(str(request.reports / "preload.cjs"), ensure_ascii=False)
    plug_in("preload.cjs", request)
    return put_first(request, "NODE_OPTIONS", f"--require {path}", " ", ["node"])


def _counts(text: str) -> Iterator[Counts]:
    for found in find(SUMMARY, text):
        passed, failed, cancelled, skipped, todo = map(int, found.groups())
        yield Counts(passed, failed + cancelled, skipped + todo)


NODE = Runner(
    name="node",
    recognise=_recognise,
    prepare=_prepare,
    read=lambda request, output: read_logs(request),
    test_files=r".*\.(test|spec)\.[cm]?[jt]sx?",
    counts=_counts,
    says_missing=r"Missing script: |^Could not find '",
    manifests=r"package(-lock)?\.json|pnpm-lock\.yaml",
    protected="""*.test.* *.spec.* *[-_]test.*js *[-_]test.ts test-*.*js test.*js test.ts
        __tests__/ __mocks__/ __fixtures__/ cypress/ package.json .npmrc karma.conf.*
        playwright.config.* tsconfig*.json eslint.config.* .eslintrc* .eslintignore""",
    task_files=dict.fromkeys(("npm", "yarn", "pnpm"), "package.json"),
)
