"""Turns a mission's declared containers into docker arguments and expected states."""

from garnish_tui.learn.campaign.missions.schema import Container as Fixture
from garnish_tui.learn.labs.docker.resources import Container

_HARDENING = (
    "--pull=never",
    "--read-only",
    "--tmpfs=/tmp:rw,noexec,nosuid,nodev,size=8m",
    "--user=65532:65532",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    "--pids-limit=64",
    "--memory=128m",
    "--memory-swap=128m",
    "--cpus=0.5",
    "--ulimit=nofile=256:256",
    "--stop-timeout=1",
)
# The only shell code. A mission's log and exit code reach it as arguments.
_PRINT = '[ -z "$1" ] || printf "%s\\n" "$1"'
_SERVICE = f'trap "exit 0" TERM; {_PRINT}; sleep 86400 & wait'
_JOB = f'{_PRINT}; exit "$2"'


def arguments(fixture: Fixture, reference: str) -> list[str]:
    """The last arguments of the ``docker container create`` command for this container."""
    flags = [*_HARDENING, "--restart=on-failure:50" if fixture.restart else "--restart=no"]
    if fixture.health:
        flags.append(f"--health-cmd={'true' if fixture.health == 'healthy' else 'false'}")
        flags += ["--health-interval=1s", "--health-retries=1"]
    else:
        flags.append("--no-healthcheck")
    script = _SERVICE if fixture.exit_code is None else _JOB
    values = [fixture.log.removesuffix("\n"), str(fixture.exit_code or 0)]
    return [*flags, "--entrypoint=/bin/sh", "--", reference, "-c", script, "fixture", *values]


def runs_at_first(fixture: Fixture) -> bool:
    """Whether set-up starts it. A stopped job runs once, and a stopped service does not run."""
    return fixture.state == "running" or fixture.exit_code is not None


def has_settled(fixture: Fixture, container: Container) -> bool:
    """Whether a container that was just started has come to behave as declared."""
    if fixture.restart:
        return container.restarts > 0
    if fixture.exit_code is not None:
        return container.status == "exited" and container.exit_code == fixture.exit_code
    return container.running and container.health == (fixture.health or "")
