"""The Docker checks of ``garnish doctor``. Having no Docker is not a fault."""

from typing import NamedTuple

from garnish_tui.base.text import counted
from garnish_tui.learn.labs.docker import readiness, resources
from garnish_tui.learn.labs.docker.client import Client, Failed


class Checkup(NamedTuple):
    advice: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    stuck: tuple[str, ...] = ()  # The reasons why a requested clean-up failed.


async def check_up(cleanup: bool) -> Checkup:
    client = Client()
    try:
        await readiness.connect(client)
        left = await resources.orphans(client)
    except readiness.NotReady as error:
        return Checkup(advice=(str(error),))
    except Failed as error:
        problem = (f"Docker cannot list what labs left behind: {error}",)
        return Checkup(stuck=problem) if cleanup else Checkup(advice=problem)
    if left and not cleanup:
        found = counted(len(left), "Docker leftover")
        return Checkup(advice=(f"{found} from missions. Run `garnish doctor --cleanup`.",))
    stuck = await resources.remove(client, left)
    removed = [f"{each.kind} {each.name.lstrip('/')}" for each in left if each.id not in stuck]
    return Checkup(removed=tuple(removed), stuck=tuple(stuck.values()))
