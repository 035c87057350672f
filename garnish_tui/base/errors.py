"""Failures that a user should read, as opposed to bugs."""

from typing import NamedTuple

from quests_store.errors import QuestError


class Refusal(QuestError):
    """Garnish will not do this. The message is one line with the cause and the way out."""


class Fault(NamedTuple):
    """A fault that `garnish doctor` reports."""

    problem: str
    repair: str


EXPECTED = (QuestError, OSError)


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)
