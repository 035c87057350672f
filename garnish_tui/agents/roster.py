"""Every agent session that we know of: our own, and Questmaster's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from time import time

from garnish_tui.agents.questmaster.sessions import questmaster_sessions
from garnish_tui.agents.running_loops import is_driven
from garnish_tui.agents.sessions import Presence, Session, own_sessions

# How long an inactive session stays listed.
_SHOWN_SECONDS = 3600
_SHOWN_ON_QUEST_SECONDS = 86400
# Paths, and words with a digit in them. A bare code, such as 401, tells two troubles apart.
_PARTICULARS = r"\S*/\S*|(?<![\w.:-])(?!\d{3}\b(?![.:-]\d))[\w.:-]*\d[\w.:-]*"


@dataclass(frozen=True)
class Roster:
    sessions: tuple[Session, ...] = ()
    presence: Mapping[str, Presence] = field(default_factory=dict)  # By session, when read.

    def on(self, key: str, quest_id: str) -> list[Session]:
        """The sessions on a quest. Ours refer to it by key, and Questmaster's by id."""
        return [s for name in {key: 0, quest_id: 0} for s in self._by_quest.get(name, ())]

    def is_live(self, session: Session) -> bool:
        return self.presence[session.id] in ("working", "blocked", "waiting")

    def is_at_work(self, session: Session) -> bool:
        looping = session.loop is not None and not session.loop.stop and self.is_live(session)
        return looping or self.presence[session.id] == "working"

    def has_live_session(self, key: str, quest_id: str) -> bool:
        return any(map(self.is_live, self.on(key, quest_id)))

    def is_worked_on(self, key: str, quest_id: str) -> bool:
        return any(map(self.is_at_work, self.on(key, quest_id)))

    def last_loop(self, key: str, quest_id: str) -> Session | None:
        looped = (session for session in self.on(key, quest_id) if session.loop)
        return max(looped, key=lambda s: s.loop.since if s.loop else 0.0, default=None)

    def was_cut_short(self, session: Session) -> bool:
        """Whether its loop ended for a cause that says nothing of the quest."""
        if not ((loop := session.loop) and is_driven(session)):
            return False
        was_killed = not (loop.stop or self.is_live(session))
        return was_killed or loop.is_cut_short or self.has_shared_trouble(session)

    def has_shared_trouble(self, session: Session) -> bool:
        """Whether the agent failed in the same way on another quest of the same night."""
        if not (session.night and session.loop and (trouble := session.loop.trouble)):
            return False
        others = (s for s in self.sessions if s.night == session.night and s.quest != session.quest)
        return any(other.loop and same_trouble(trouble, other.loop.trouble) for other in others)

    def in_sight(self, now: float) -> list[Session]:
        """The sessions to list, live ones first.

        Questmaster's stay listed while they have a quest.
        """

        def shown(session: Session) -> bool:
            shown_seconds = _SHOWN_ON_QUEST_SECONDS if session.quest else _SHOWN_SECONDS
            if self.presence[session.id] == "stopped" and not session.quest:
                return False
            return self.is_live(session) or now - session.seen < shown_seconds or session.foreign

        return sorted(filter(shown, self.sessions), key=lambda session: not self.is_live(session))

    @cached_property
    def _by_quest(self) -> dict[str, list[Session]]:
        by_quest: dict[str, list[Session]] = {}
        for session in self.sessions:
            if session.quest:
                by_quest.setdefault(session.quest, []).append(session)
        return by_quest


def same_trouble(one: str, other: str) -> bool:
    """Whether two values of ``Loop.trouble`` differ only in their ids, times and paths."""
    return bool(one and other) and _gist(one) == _gist(other)


def _gist(words: str) -> list[str]:
    return re.findall(r"\w+", re.sub(_PARTICULARS, " ", words.lower()))


def read_roster(home: Path) -> Roster:
    sessions = {session.id: session for session in own_sessions(home)}
    for foreign in questmaster_sessions():
        # Our record of a Questmaster session holds only our loop and our link to a quest.
        ours = sessions.get(foreign.id, foreign)
        loop = max(filter(None, (ours.loop, foreign.loop)), key=lambda x: x.since, default=None)
        sessions[foreign.id] = foreign._replace(loop=loop, quest=foreign.quest or ours.quest)
    now = time()
    presence = {name: session.presence(now) for name, session in sessions.items()}
    return Roster(tuple(sessions.values()), presence)
