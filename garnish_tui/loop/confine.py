"""Putting a loop's agent into the sandbox, with what it needs there and a bridge to the board."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from garnish_tui.agents.needs import needs_of
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import policy_for, why_unconfined
from garnish_tui.board.workspaces import Workspace
from garnish_tui.loop.agent import Agent, Launch
from garnish_tui.loop.bridge import ADDRESS_VARIABLE, HOME_VARIABLE, open_bridge
from garnish_tui.loop.headless_agent import HeadlessAgent


def agent_for(launch: Launch) -> Agent:
    if not launch.command.acp:
        return HeadlessAgent(launch)
    from garnish_tui.loop.acp.agent import AcpAgent  # Its SDK takes a second to import.

    return AcpAgent(launch)


@contextmanager
def confined(board: Board, workspace: Workspace, launch: Launch) -> Iterator[Launch]:
    """Where there is no sandbox, the agent is not confined."""
    if not launch.has_board:  # Its commands go to a bridge that is not there, and so are refused.
        launch = _bridged(launch, Path(os.devnull))
    if why_unconfined(board):
        yield launch
        return
    command = launch.command
    needs = needs_of(command)
    write = _paths(launch, "write")
    for folder in (*needs.state, *write):
        with suppress(OSError):  # Only what exists can be allowed.
            folder.mkdir(0o700, parents=True)
    with ExitStack() as stack:
        if launch.has_board:
            address = stack.enter_context(open_bridge(launch.key, launch.folder, launch.variables))
            launch = _bridged(launch, address)
            write.append(address.parent)
        policy = policy_for(
            board,
            launch.folder,
            workspace,
            write=[*needs.state, *needs.files, *write],
            read=[*needs.read, *_paths(launch, "read")],
            env=[*needs.keys, *command.sandbox.get("env", ())],
        )
        variables = dict(launch.variables)
        if policy and board.config.permissions != "ask":
            command = command._replace(argv=[*command.argv, *command.when_confined])
            variables |= {k: v for k, v in needs.variables.items() if k not in os.environ}
        yield launch._replace(command=command, variables=variables, policy=policy)


def _bridged(launch: Launch, address: Path) -> Launch:
    bridge = {ADDRESS_VARIABLE: str(address), HOME_VARIABLE: str(launch.home.absolute())}
    return launch._replace(variables={**launch.variables, **bridge})


def _paths(launch: Launch, access: str) -> list[Path]:
    names = launch.command.sandbox.get(access, ())
    # Path's own expanduser raises for an unknown user.
    return [launch.folder / os.path.expanduser(name) for name in names]  # noqa: PTH111
