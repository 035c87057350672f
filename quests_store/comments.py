"""The comment lifecycle, as functions from a quest to a changed quest."""

from collections.abc import Iterable
from datetime import datetime
from textwrap import dedent

from quests_store.align import align
from quests_store.errors import InvalidQuest, QuestNotFound, UnreadableQuest
from quests_store.model import Code, Comment, Quest
from quests_store.places import (
    OBJECTIVE,
    ON_QUEST,
    Place,
    PlaceTracker,
    anchor_to,
    comment_places,
    repointed,
    text_at,
    with_element,
)
from quests_store.questions import in_threads, is_unsent
from quests_store.timestamps import free_name, timestamp

_QUOTED_CHARACTERS = 200


def find(quest: Quest, comment_id: str) -> Comment:
    return quest.comments[_place(quest, comment_id).position]


def code_of(comment: Comment) -> Code | None:
    """The lines that a comment is about. A ``code`` key of another shape is another program's."""
    if "code" not in comment.extra:
        return None
    try:
        code = Code.from_dict(comment.extra["code"])
    except UnreadableQuest:
        return None
    return code if code.path and code.lines and 0 < code.first <= code.last else None


def excerpt(code: Code, most: int) -> list[str]:
    """At most ``most`` of its lines, numbered and without their common indentation."""
    shown = dedent("\n".join(code.lines[:most]).expandtabs(4)).split("\n")
    width, rest = len(str(code.first + len(shown) - 1)), len(code.lines) - most
    numbered = [f"{n:>{width}} | {line}".rstrip() for n, line in enumerate(shown, code.first)]
    return [*numbered, f"… and {rest} more"] if rest > 0 else numbered


def missing(source: Quest, other: Quest) -> list[Comment]:
    """The comments of ``source`` that ``other`` lacks. An edited one is not missing."""
    old, new = ([comment.to_dict() for comment in quest.comments] for quest in (source, other))
    found = align(old, new, "comments")
    return [comment for n, comment in enumerate(source.comments) if n not in found]


def add(
    quest: Quest, place: Place, body: str, author: str, now: datetime, **extra: object
) -> Quest:
    """Append a comment. ``extra`` holds any optional keys."""
    quest, anchor = anchor_to(quest, place)
    comment = Comment(
        id=free_name(f"comment-{int(now.timestamp())}", {other.id for other in quest.comments}),
        anchor=anchor,
        status="open",
        author=author,
        body=_tidy(body),
        created_at=timestamp(now),
    )
    return quest.replace(comments=(*quest.comments, comment.replace(**extra)))


def reply(quest: Quest, comment_id: str, body: str, author: str, now: datetime) -> Quest:
    """Append a reply. It is on the same element or code, for readers that know no threads."""
    position = _place(quest, comment_id).position
    code = code_of(quest.comments[position])
    on_code = {"code": code.to_dict()} if code else {}
    place = comment_places(quest)[position] or OBJECTIVE
    return add(quest, place, body, author, now, reply_to=comment_id, **on_code)


def edit(quest: Quest, comment_id: str, body: str) -> Quest:
    return _changed(quest, comment_id, body=_tidy(body))


def hold(quest: Quest, comment_id: str) -> Quest:
    """Keep the comment from agents until it is sent."""
    return _changed(quest, comment_id, unsent=True)


def send(quest: Quest) -> Quest:
    sent = [each.without("unsent") if is_unsent(each) else each for each in quest.comments]
    return quest.replace(comments=sent)


def resolve(quest: Quest, comment_id: str, now: datetime) -> Quest:
    """Resolve the comment and the rest of its thread, but for what nobody has been sent."""
    named = find(quest, comment_id)
    thread = next(thread for thread in in_threads(quest.comments) if named in thread)
    for comment in thread:
        if comment is named or (comment.status == "open" and not is_unsent(comment)):
            quest = _changed(quest, comment.id, status="resolved", resolved_at=timestamp(now))
    return quest


def reopen(quest: Quest, comment_id: str) -> Quest:
    return _changed(quest, comment_id, status="open", resolved_at="")


def delete(quest: Quest, comment_id: str) -> Quest:
    removed = find(quest, comment_id)
    return quest.replace(comments=[other for other in quest.comments if other is not removed])


def quoting(quest: Quest, place: Place, body: str) -> str:
    """Start a comment's body with a quotation of its element, which is being removed."""
    words = " ".join(text_at(quest, place).split())
    if len(words) > _QUOTED_CHARACTERS:
        words = f"{words[:_QUOTED_CHARACTERS]}…"
    return f"> {words}\n\n{body}"


def reanchor(quest: Quest, origins: Iterable[tuple[Quest, Place] | None]) -> Quest:
    """Point each comment at the element that it was on in another revision.

    ``origins`` has that revision and place for each comment, or None to leave it alone.
    A comment whose element is gone moves to the quest, with a quotation.
    """
    trails: dict[int, PlaceTracker] = {}
    target, comments = quest, list(quest.comments)
    for n, origin in enumerate(origins):
        if origin is None:
            continue
        source, place = origin
        if moved := trails.setdefault(id(source), PlaceTracker(source, target)).follow(place):
            quest, anchor = anchor_to(quest, moved)
            if str(anchor) != str(comments[n].anchor):
                kept = repointed(comments[n].anchor, anchor)
                comments[n] = comments[n].replace(anchor=kept)
        else:
            body = quoting(source, place, comments[n].body)
            comments[n] = comments[n].replace(anchor=ON_QUEST, body=body)
    return quest.replace(comments=comments)


def _place(quest: Quest, comment_id: str) -> Place:
    for position, comment in enumerate(quest.comments):
        if comment.id == comment_id:
            return Place("comments", position)
    raise QuestNotFound(f"{quest.id} has no comment {comment_id!r}")


def _changed(quest: Quest, comment_id: str, **changes: object) -> Quest:
    place = _place(quest, comment_id)
    return with_element(quest, place, quest.comments[place.position].replace(**changes))


def _tidy(body: str) -> str:
    if not body.strip():
        raise InvalidQuest(["body: a comment needs some text"])
    return body.replace("\r\n", "\n").strip()
