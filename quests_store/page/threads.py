"""Comments, under the elements that they are about."""

from collections import defaultdict

from quests_store.comments import code_of, excerpt
from quests_store.model import Comment, Quest
from quests_store.page.markup import tag
from quests_store.page.prose import passage
from quests_store.places import OBJECTIVE, Place, comment_places
from quests_store.questions import in_threads, is_question
from quests_store.timestamps import parse_time

_QUOTED_LINES = 12

Threads = defaultdict[Place, str]


def threads(quest: Quest) -> Threads:
    """The markup that goes under each place. A comment with a broken anchor goes on the quest."""
    places = dict(zip(map(id, quest.comments), comment_places(quest), strict=True))
    gathered = defaultdict(list)
    for thread in in_threads(quest.comments):
        gathered[places[id(thread[0])] or OBJECTIVE].append(thread)
    return defaultdict(str, {place: _markup(found) for place, found in gathered.items()})


def _markup(found: list[list[Comment]]) -> str:
    shown, folded, count = "", "", 0
    for first, *replies in found:
        markup = _comment(first, "".join(_comment(reply, is_reply=True) for reply in replies))
        if all(comment.status == "resolved" for comment in (first, *replies)):
            folded, count = folded + markup, count + 1 + len(replies)
        else:
            shown += markup
    if folded:
        shown += f"<details><summary>{count} resolved</summary>{folded}</details>"
    return f'<div class="thread">{shown}</div>'


def _comment(comment: Comment, replies: str = "", *, is_reply: bool = False) -> str:
    when = _time(comment.created_at)
    if comment.status == "resolved" and comment.resolved_at:
        when += f" · resolved {_time(comment.resolved_at)}"
    byline = f"{tag('b', 'author', comment.author)}{tag('span', 'dim', when)}"
    quoted = ""
    if is_question(comment):
        byline += tag("b", "dim", "question")
    if not is_reply and (code := code_of(comment)):
        byline += tag("code", "dim", str(code))
        quoted = tag("pre", "dim", "\n".join(excerpt(code, _QUOTED_LINES)))
    body = passage(comment.body)
    return f'<aside><div class="row">{byline}</div>{quoted}{body}{replies}</aside>'


def _time(text: str) -> str:
    """Keep the written time zone, so that the page is the same on every machine."""
    moment = parse_time(text)
    return moment.strftime("%Y-%m-%d %H:%M %Z") if moment else text
