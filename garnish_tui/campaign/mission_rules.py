"""What makes a well-shaped mission playable."""

from collections.abc import Iterator

from garnish_tui.base.schema import Problem
from garnish_tui.campaign.mission import Mission


def faults(mission: Mission) -> Iterator[Problem]:
    yield from ()
