"""Whether Docker can hold a lab, and what to do if not."""

import os
import shlex
import shutil
import sys

from garnish_tui.learn.labs.docker.client import Client, Failed, Missing
from garnish_tui.learn.labs.environment import LabError


class NotReady(LabError):
    def __init__(self, problem: str, repair: str) -> None:
        super().__init__(f"{problem}. {repair}")


async def connect(client: Client) -> None:
    """Pin the client to the user's current context, and check that its engine answers."""
    if not shutil.which("docker"):
        raise NotReady(
            "Docker missions need the `docker` command, which is not on the PATH",
            "Install Docker Desktop, OrbStack or Docker Engine. Linux missions need none of them.",
        )
    try:
        # Not `context show`, which clients before version 23 lack.
        client.context = (await client.call("context", "inspect", "--format={{.Name}}")).strip()
        system = (await client.call("version", "--format={{.Server.Os}}")).strip()
    except Failed as error:
        problem = f"Docker missions need an engine, and none answers ({str(error).rstrip('.')})"
        raise NotReady(problem, _way_to_an_engine(client.context, str(error))) from None
    if system != "linux":
        raise NotReady(
            f"Docker missions need Linux containers, and this engine runs {system} ones",
            "Switch it to Linux containers, or pick another with `docker context use NAME`.",
        )


async def require_image(client: Client, reference: str) -> None:
    try:
        await client.call("image", "inspect", "--format={{.Id}}", "--", reference)
    except Missing:
        raise NotReady(
            "This mission's image is not on the engine, and Garnish never pulls one",
            f"Run: docker pull {shlex.quote(reference)}",
        ) from None


def _way_to_an_engine(context: str, reason: str) -> str:
    if "permission denied" in reason.lower():
        return "Join the docker group and log in again, or use rootless Docker."
    if os.environ.get("DOCKER_HOST"):
        return "Start the engine that DOCKER_HOST names, or unset it to use your Docker context."
    if context == "orbstack":
        return "Open OrbStack, or run `orb start`."
    if context.startswith("desktop-"):
        return "Open Docker Desktop, and wait until it says that the engine is running."
    if context == "rootless":
        return "Run `systemctl --user start docker`."
    if context != "default":
        return "Start your context's engine, or pick another from `docker context ls`."
    if sys.platform == "darwin":
        return "Open Docker Desktop, or open OrbStack and run `docker context use orbstack`."
    return "Run `sudo systemctl start docker`, or pick another engine from `docker context ls`."
