"""Comments, under the elements that they are about."""

from collections import defaultdict

from quests_store.comments import code_of, excerpt
from quests_store.model import Comment, Quest
from quests_store.page.markup import tag
from quests_store.places import OBJECTIVE, Place, comment_places
from quests_store.timestamps import parse_time

_QUOTED_LINES = 12

Threads = defaultdict[Place, str]


def threads(quest: Quest) -> Threads:
    """The markup that goes under each place. A comment with a broken anchor goes on the quest."""
    gathered = defaultdict(list)
    for comment, place in zip(quest.comments, comment_places(quest), strict=True):
        gathered[place or OBJECTIVE].append(comment)
    return defaultdict(str, {place: _thread(comments) for place, comments in gathered.items()})


def _thread(comments: list[Comment]) -> str:
    shown = "".join(_comment(c) for c in comments if c.status != "resolved")
    if folded := [_comment(c) for c in comments if c.status == "resolved"]:
        shown += f"<details><summary>{len(folded)} resolved</summary>{''.join(folded)}</details>"
    return f'<div class="thread">{shown}</div>'


def _comment(comment: Comment) -> str:
    when = _time(comment.created_at)
    if comment.status == "resolved" and comment.resolved_at:
        when += f" · resolved {_time(comment.resolved_at)}"
    byline = f"{tag('b', 'author', comment.author)}{tag('span', 'dim', when)}"
    quoted = ""
    if code := code_of(comment):
        byline += tag("code", "dim", str(code))
        quoted = tag("pre", "dim", "\n".join(excerpt(code, _QUOTED_LINES)))
    body = tag("p", "text", comment.body)
    return f'<aside><div class="row">{byline}</div>{quoted}{body}</aside>'


def _time(text: str) -> str:
    """Keep the written time zone, so that the page is the same on every machine."""
    moment = parse_time(text)
    return moment.strftime("%Y-%m-%d %H:%M %Z") if moment else text
