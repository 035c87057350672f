"""What can go wrong with a quest. Every message is one line, fit to show to a user."""

from collections.abc import Iterable


class QuestError(Exception):
    """The base of every error that this library raises, apart from ``OSError``."""


class QuestNotFound(QuestError):
    """No quest, or no part of one, has that id."""


class UnreadableQuest(QuestError):
    """The text is not a quest at all: bad JSON, a wrong type, no quest block."""


class InvalidQuest(QuestError):
    """The quest parses but breaks rules. Each of ``problems`` starts with its field."""

    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "; ".join(self.problems)
