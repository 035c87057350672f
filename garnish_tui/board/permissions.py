"""What an agent may change. Each write is judged by its diff, whichever command made it."""

from collections.abc import Iterator

from garnish_tui.base.errors import Refusal
from quests_store.comments import quoting
from quests_store.model import Comment, Quest
from quests_store.places import ON_QUEST, Place, PlaceTracker, comment_places
from quests_store.turn_in import TURN_IN_KEYS

# What stays an agent's to revise once a person has approved the quest.
_PLAN = ("title", "summary", "body", "related", "comments")


class PersonOnly(Refusal):
    def __init__(self, action: str) -> None:
        super().__init__(f"only a person may {action}: say what you need in a comment, or ask them")


def check_change(before: Quest | None, after: Quest | None, author: str) -> None:
    """Refuse unless the agent known as ``author`` may make this change."""
    if after is None:
        raise PersonOnly("delete a quest")
    before = before or Quest(status="wip")
    old, new = before.to_dict(), after.to_dict()
    changed = {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)} - {"agent"}
    if changed & {"status", *TURN_IN_KEYS}:
        raise PersonOnly("change a quest's status")
    if _ticked(before) != _ticked(after):
        raise PersonOnly("tick or untick a toggle")
    if before.status != "wip" and (settled := sorted(changed.difference(_PLAN))):
        raise PersonOnly(f"change the {' and '.join(settled)} of a quest that is not a draft")
    _check_comments(before, after, author)


def _ticked(quest: Quest) -> set[str]:
    return {gate.name for gate in quest.gates if gate.checked}


def _check_comments(before: Quest, after: Quest, author: str) -> None:
    old, new = (
        {c.id: c for c in quest.comments if c.author != author} for quest in (before, after)
    )
    if new.keys() - old.keys():
        raise PersonOnly(f"write a comment under another name than {author!r}")
    trail, was, now = PlaceTracker(before, after), _places(before), _places(after)

    def fair_forms(comment: Comment) -> Iterator[Comment]:
        """It may follow its element, or quote one that the revision removed."""
        yield comment
        place = was[comment.id]
        moved = trail.follow(place) if place else None
        if moved in (None, now[comment.id]):
            yield comment.replace(anchor=new[comment.id].anchor)
        if place and moved is None:
            yield comment.replace(anchor=ON_QUEST, body=quoting(before, place, comment.body))

    for name, comment in old.items():
        if name not in new or not any(_same_or_resolved(c, new[name]) for c in fair_forms(comment)):
            raise PersonOnly(f"change or remove someone else's comment ({name})")


def _places(quest: Quest) -> dict[str, Place | None]:
    return dict(zip((c.id for c in quest.comments), comment_places(quest), strict=True))


def _same_or_resolved(old: Comment, new: Comment) -> bool:
    return new in (old, old.replace(status="resolved", resolved_at=new.resolved_at))
