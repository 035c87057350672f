"""The graph of prerequisites. Nothing here recurses, so a chain may be of any length."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from heapq import heappop, heappush

from garnish_tui.learn.campaign.packs.model import QuestId

Prerequisites = Mapping[QuestId, Sequence[QuestId]]


def cycles(needs: Prerequisites) -> Iterator[list[QuestId]]:
    """Cycles as ``[a, b, a]``, at most one from each start. Unknown quests are ignored."""
    seen: set[QuestId] = set()
    for start in sorted(needs):
        if start in seen:
            continue
        seen.add(start)
        trail = {start: iter(needs[start])}
        while trail:
            step = next(trail[next(reversed(trail))], None)
            if step is None:
                trail.popitem()
            elif step in trail:
                path = list(trail)
                yield [*path[path.index(step) :], step]
                break
            elif step in needs and step not in seen:
                seen.add(step)
                trail[step] = iter(needs[step])


def playing_order(needs: Prerequisites) -> list[QuestId]:
    """Each quest after its prerequisites, and otherwise by id."""
    sorter = TopologicalSorter(
        {quest: [each for each in before if each in needs] for quest, before in needs.items()}
    )
    sorter.prepare()
    order: list[QuestId] = []
    ready: list[QuestId] = []
    while sorter.is_active():
        for quest in sorter.get_ready():
            heappush(ready, quest)
        order.append(heappop(ready))
        sorter.done(order[-1])
    return order
