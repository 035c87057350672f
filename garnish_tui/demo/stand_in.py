"""The demo's agent: a script, not a model. It claims too early, and mends the code when told."""

import sys
import time
from pathlib import Path

_FLAW = "return amount - CENTS_OFF.get(code, 0)"
_FIX = "return max(0, amount - CENTS_OFF.get(code, 0))"


def _say(words: str) -> None:
    print(words, flush=True)
    time.sleep(1.2)


def main() -> None:
    prompt, source = sys.stdin.read(), Path("coupons.py")
    _say("Reading the brief")
    if "AssertionError" in prompt:
        _say("The total can go below zero. Editing coupons.py")
        source.write_text(source.read_text().replace(_FLAW, _FIX))
    _say("All done!")


if __name__ == "__main__":
    main()
