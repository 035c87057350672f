"""Loops that have happened, told to their sessions as a driver would."""

import time

from garnish_tui.agents.sessions import Loop, change_session


def looped(home, key, stop, *, hours_ago=1.0, minutes=10, session="", **facts):
    """It began ``hours_ago``. With no ``stop``, its process is gone."""
    began = time.time() - hours_ago * 3600
    loop = Loop(began, stop=stop, **{"iterations": 1, **facts})
    session = session or f"loop-{key}-{hours_ago}"
    change_session(
        home,
        session,
        lambda stored: stored._replace(
            agent="codex", state="stopped", quest=key, loop=loop, seen=began + minutes * 60
        ),
    )
    return session
