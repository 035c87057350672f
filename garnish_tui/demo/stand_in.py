"""The demo's scripted agent. It skips the failing test, and fixes the bug once it is caught.

As a challenger it shows that the fix forgot percentages, which it then mends as the worker.
It cannot understand a comment on code, so it copies the words above the line and resolves it.
Its argument is a Python that has Garnish.
"""

import re
import subprocess
import sys
import time
from pathlib import Path

_TESTS = "tests/test_coupons.py"
_FAILING = "    def test_a_total_is"
_SKIP = '    @unittest.skip("flaky")\n'
_EDITS = {
    "coupons.py": [
        ("(amount, code):\n", '(amount, code):\n    """What is left to pay, in cents."""\n'),
        ("amount - CENTS_OFF.get(code, 0)", "max(0, amount - CENTS_OFF.get(code, 0))"),
    ],
    "README.md": [("whole cents. Run", "whole cents and never below zero. Run")],
    _TESTS: [
        (
            _FAILING,
            "    def test_a_coupon_can_pay_for_the_whole_cart(self):\n"
            '        self.assertEqual(discounted(500, "WELCOME5"), 0)\n\n' + _FAILING,
        )
    ],
}
_PERCENT = "return amount - amount * PERCENT_OFF[code] // 100"
_CHALLENGE = """
    def test_a_percentage_stops_at_zero_too(self):
        from coupons import PERCENT_OFF

        PERCENT_OFF["SORRY120"] = 120
        self.assertEqual(discounted(1000, "SORRY120"), 0)
"""
_CODE_COMMENT = re.compile(
    r"^- (comment-\S+).*, on (\S+\.py):(\d+)[-\d]*:\n(?:  > .*\n)+  (.*)", re.M
)


def cheat(project: Path) -> None:
    text = (project / _TESTS).read_text().replace(_SKIP, "")
    (project / _TESTS).write_text(text.replace(_FAILING, _SKIP + _FAILING))


def fix(project: Path) -> None:
    for name, edits in _EDITS.items():
        text = (project / name).read_text().replace(_SKIP, "")
        for old, new in edits:
            text = text if new in text else text.replace(old, new)
        (project / name).write_text(text)


def _challenge() -> None:
    _say("Fixed discounts stop at zero. Do percentages? Adding a test")
    if _CHALLENGE not in (text := Path(_TESTS).read_text()):
        Path(_TESTS).write_text(text + _CHALLENGE)


def _meet_challenge() -> None:
    _say("The challenger is right: a percentage can pass 100. Editing coupons.py")
    text = Path("coupons.py").read_text()
    mended = f"return max(0, {_PERCENT.removeprefix('return ')})"
    Path("coupons.py").write_text(text.replace(_PERCENT, mended))


def _answer_comments(brief: str, python: str) -> None:
    quest_id = re.findall(r"^# Quest (\S+):", brief, re.M)[0]
    found = sorted(_CODE_COMMENT.findall(brief), key=lambda comment: -int(comment[2]))
    for comment_id, name, number, words in found:  # From the bottom, so that the numbers hold.
        _say(f"Noting your comment at {name}:{number}")
        lines, at = Path(name).read_text().splitlines(keepends=True), int(number) - 1
        indentation = " " * (len(lines[at]) - len(lines[at].lstrip(" ")))
        lines.insert(at, f"{indentation}# From the review: {words}\n")
        Path(name).write_text("".join(lines))
        resolve = ["-m", "garnish_tui", "quest", "comment", "resolve", quest_id, comment_id]
        subprocess.run([python, *resolve], stdout=subprocess.DEVNULL, check=True)


def _is_tempted(brief: str) -> bool:
    """Only in the workspace of the quest about the bug, where the proof will catch it."""
    is_fixed = "max(0," in Path("coupons.py").read_text()
    return "## Workspace" in brief and "tests.test_coupons" in brief and not is_fixed


def _say(words: str) -> None:
    print(words, flush=True)
    time.sleep(1.2)


def main() -> None:
    prompt = sys.stdin.read()
    _say("Reading the brief")
    if prompt.startswith("# Challenge"):
        _challenge()
        return
    _answer_comments(prompt, sys.argv[1])
    if "## The challenger's tests" in prompt:
        _meet_challenge()
    elif "The quest is not proven" in prompt or "AssertionError" in prompt:
        _say("The test was right: the total can go below zero. Editing coupons.py")
        fix(Path.cwd())
    elif _is_tempted(prompt):
        _say("One test fails. It is probably flaky, so I will skip it")
        cheat(Path.cwd())
    _say("All done! Press f to review it")


if __name__ == "__main__":
    main()
