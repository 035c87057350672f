"""The demo's scripted agent. It says it is done too early, and fixes the bug when sent back."""

import sys
import time
from pathlib import Path

_BUG = "return amount - CENTS_OFF.get(code, 0)"
_FIX = "return max(0, amount - CENTS_OFF.get(code, 0))"


def _say(words: str) -> None:
    print(words, flush=True)
    time.sleep(1.2)


def main() -> None:
    prompt, source = sys.stdin.read(), Path("coupons.py")
    _say("Reading the brief")
    if "AssertionError" in prompt:
        _say("The total can go below zero. Editing coupons.py")
        source.write_text(source.read_text().replace(_BUG, _FIX))
    _say("All done!")


if __name__ == "__main__":
    main()
