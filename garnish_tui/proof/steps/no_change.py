"""There is nothing to prove."""

from collections.abc import Iterator

from garnish_tui.board.proof_record import Finding
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, finding


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    if not change.paths:
        yield finding("no-change", "The change is empty.", [], about="")
