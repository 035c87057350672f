"""The message of the commit that lands a quest."""

import re
from pathlib import Path
from textwrap import fill

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import one_line
from garnish_tui.git.run import git, git_line
from quests_store.model import Quest
from quests_store.triage import kind_of, suggest_kind, unnumbered

_RECENT = 30  # How many commits show a repository's habit.
_WIDTH = 72
_CONVENTIONAL = re.compile(
    r"(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\(.+?\))?!?: (?P<start>.)"
)
_TYPE_OF_KIND = {"feature": "feat", "tests": "test"}  # The other kinds are types as they stand.


def plain_subject(quest: Quest) -> str:
    """A plan's numbering means nothing in a repository's history."""
    return unnumbered(one_line(quest.title))


def default_message(quest: Quest, repository: Path) -> str:
    """In the manner of the recent commits. An objective that only repeats the title is left out."""
    subject = plain_subject(quest)
    body = "" if unnumbered(quest.summary) == subject else quest.summary.strip()
    options = (f"-{_RECENT}", "--no-merges", "--no-show-signature", "--format=%s")
    recent = git_line(repository, "log", *options).splitlines()
    starts = [found["start"] for found in map(_CONVENTIONAL.match, recent) if found]
    if 2 * len(starts) > len(recent):
        is_lower = 2 * sum(map(str.isupper, starts)) <= len(starts)
        subject = _conventional(subject, kind_of(quest), is_lower=is_lower)
        # The linters of that convention limit the length of a line.
        lines = (fill(line, _WIDTH, break_long_words=False) for line in body.splitlines())
        body = "\n".join(lines)
    return "\n\n".join(filter(None, (subject, body, f"{_trailer(quest)}\n")))


def landing_message(quest: Quest, repository: Path, given: str | None) -> str:
    """What the person wrote, with the quest's trailer, or else the default."""
    if given is None:
        return default_message(quest, repository)
    if given.strip() in ("", _trailer(quest)):
        raise Refusal("the commit message is empty: write one, or leave it to Garnish")
    options = ("--no-divider", "--if-exists=addIfDifferent", f"--trailer={_trailer(quest)}")
    feed = f"{given.strip()}\n".encode(errors="replace")
    return git(repository, "interpret-trailers", *options, feed=feed).decode(errors="replace")


def _trailer(quest: Quest) -> str:
    return f"Quest: {one_line(quest.id)}"


def _conventional(title: str, kind: str, *, is_lower: bool) -> str:
    if _CONVENTIONAL.match(title):
        return title
    kind = kind or suggest_kind(title) or "feature"
    commit_type = _TYPE_OF_KIND.get(kind, kind)
    title = re.sub(rf"(?i)^{commit_type}:? +(?=\S)", "", title).removesuffix(".")
    if is_lower and title.partition(" ")[0][1:] == title.partition(" ")[0][1:].lower():
        title = title[:1].lower() + title[1:]  # A name such as README keeps its capitals.
    return f"{commit_type}: {title}"
