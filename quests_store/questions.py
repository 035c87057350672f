"""What a comment's optional keys ``question``, ``reply_to`` and ``unsent`` mean."""

from collections.abc import Iterable

from quests_store.model import Comment, Quest

_GIST_CHARACTERS = 200


def is_question(comment: Comment) -> bool:
    return comment.extra.get("question") is True


def is_agent(author: str) -> bool:
    """An agent cannot write under any other name than these."""
    return author == "agent" or author.endswith(" (agent)")


def is_by_agent(comment: Comment) -> bool:
    return is_agent(comment.author)


def reply_to(comment: Comment) -> str:
    """The id of the comment that this one replies to, if any."""
    parent = comment.extra.get("reply_to")
    return parent if isinstance(parent, str) else ""


def is_unsent(comment: Comment) -> bool:
    return comment.extra.get("unsent") is True


def count_unsent(comments: Iterable[Comment]) -> int:
    """How many wait to be sent. A resolved one asks for nothing."""
    return sum(is_unsent(comment) and comment.status == "open" for comment in comments)


def as_sent(quest: Quest) -> Quest:
    """The quest as agents know it: without the comments that a person has yet to send."""
    sent = [comment for comment in quest.comments if not is_unsent(comment)]
    return quest if len(sent) == len(quest.comments) else quest.replace(comments=sent)


def is_news_to_agents(before: Quest, after: Quest) -> bool:
    """Whether a change is more than the writing, rewording or deleting of unsent comments."""
    held = {comment.id for comment in after.comments if is_unsent(comment)}
    others = [comment for comment in before.comments if comment.id not in held]
    return as_sent(before.replace(comments=others)) != as_sent(after)


def gist(question: Comment) -> str:
    """Its start, on one line."""
    words = " ".join(question.body.split())
    return words if len(words) <= _GIST_CHARACTERS else f"{words[:_GIST_CHARACTERS]}…"


def in_threads(comments: Iterable[Comment]) -> list[list[Comment]]:
    """Each thread is a comment and then all the replies under it, in order.

    A reply starts a thread of its own unless its comment comes before it, so there is no cycle.
    """
    threads: list[list[Comment]] = []
    by_id: dict[str, list[Comment]] = {}
    for comment in comments:
        parent = reply_to(comment)
        if not parent or (thread := by_id.get(parent)) is None:
            threads.append(thread := [])
        thread.append(comment)
        by_id[comment.id] = thread
    return threads


def in_thread_order(comments: Iterable[Comment]) -> list[Comment]:
    return [comment for thread in in_threads(comments) for comment in thread]


def open_threads(quest: Quest) -> list[list[Comment]]:
    """The whole of each thread that has an open comment, as far as it was sent."""
    return [t for t in in_threads(as_sent(quest).comments) if any(c.status == "open" for c in t)]


def answered(quest: Quest) -> set[str]:
    """The ids of the questions that a person has replied to, and of all up to that answer."""
    ids: set[str] = set()
    for thread in in_threads(as_sent(quest).comments):
        answers = (n for n, comment in enumerate(thread) if n and not is_by_agent(comment))
        if is_question(thread[0]) and (position := next(answers, 0)):
            ids.update(comment.id for comment in thread[: position + 1])
    return ids


def open_comments(quest: Quest) -> list[Comment]:
    """Those that still ask something of someone, which an answered question does not."""
    settled = answered(quest)
    return [each for each in quest.comments if each.status == "open" and each.id not in settled]


def open_questions(quest: Quest) -> list[Comment]:
    """The questions that are not resolved and that no person has replied to, oldest first."""
    return [
        first
        for first, *replies in in_threads(as_sent(quest).comments)
        if is_question(first) and first.status == "open" and all(map(is_by_agent, replies))
    ]
