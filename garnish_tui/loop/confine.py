"""Putting a loop's agent into the sandbox, with what it needs there and a bridge to the board."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from garnish_tui.agents.needs import needs_of
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import policy_for, why_unconfined
from garnish_tui.board.workspaces import Workspace
from garnish_tui.loop.agent import Launch
from garnish_tui.loop.bridge import ADDRESS_VARIABLE, HOME_VARIABLE, open_bridge


@contextmanager
def confined(board: Board, workspace: Workspace, launch: Launch) -> Iterator[Launch]:
    """Where there is no sandbox, the launch stays as it is."""
    if why_unconfined(board):
        yield launch
        return
    command = launch.command
    needs = needs_of(command)
    write = _paths(launch, "write")
    for folder in (*needs.state, *write):
        with suppress(OSError):  # Only what exists can be allowed.
            folder.mkdir(0o700, parents=True)
    with open_bridge(launch.key, launch.folder, launch.variables) as address:
        policy = policy_for(
            board,
            launch.folder,
            workspace,
            write=[*needs.state, *needs.files, *write, address.parent],
            read=[*needs.read, *_paths(launch, "read")],
            env=[*needs.keys, *command.sandbox.get("env", ())],
        )
        variables = {
            **launch.variables,
            ADDRESS_VARIABLE: str(address),
            HOME_VARIABLE: str(board.home.absolute()),
        }
        if policy and board.config.permissions != "ask":
            command = command._replace(argv=[*command.argv, *command.when_confined])
            variables |= {k: v for k, v in needs.variables.items() if k not in os.environ}
        yield launch._replace(command=command, variables=variables, policy=policy)


def _paths(launch: Launch, access: str) -> list[Path]:
    names = launch.command.sandbox.get(access, ())
    # Path's own expanduser raises for an unknown user.
    return [launch.folder / os.path.expanduser(name) for name in names]  # noqa: PTH111
