"""``garnish quest loop``: keep an agent at work until the auto gates pass."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from garnish_tui.agents.commands import AgentCommand, agent_named, configured_agent, named_agents
from garnish_tui.base import paths
from garnish_tui.base.config import read_config
from garnish_tui.base.durations import parse_duration
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import capitalised, listed, one_line
from garnish_tui.board.ids import whole_quest_id
from garnish_tui.board.stack import lacking_blockers
from garnish_tui.board.verdicts.judged_folder import folder_or_here
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.cli import completion, output
from garnish_tui.cli.echo import Echo
from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.quest.gates import ask_for_trust, cwd_option
from garnish_tui.cli.terminal import Interruption

if TYPE_CHECKING:
    from garnish_tui.board.board import Board
    from garnish_tui.loop.decide import Decision


class Duration(click.ParamType[float]):
    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: Any) -> float:
        try:
            return parse_duration(str(value))
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


_COUNT: dict[str, Any] = {"type": click.IntRange(0), "metavar": "N"}
acp_option = click.option("--acp", is_flag=True, help="COMMAND speaks the Agent Client Protocol.")
agent_option = click.option("--agent", metavar="NAME", help="A preset, or one of your `agents`.")


@click.command("loop", cls=Command)
@click.argument("name", metavar="ID|SESSION", shell_complete=completion.quest_ids)
@click.argument("argv", metavar="[-- COMMAND...]", nargs=-1)
@acp_option
@agent_option
@click.option("--max-iters", **_COUNT, help="Stop after this many turns (6).")
@click.option("--max-time", type=Duration(), help="Stop after this long (20m).")
@click.option("--stuck-after", **_COUNT, help="Stop at this many equal failures in a row (3).")
@click.option("--blocked-timeout", type=Duration(), help="Stop if it is blocked this long (10m).")
@click.option("--force", is_flag=True, help="Take over from a loop that is already running.")
@click.option("--trust", is_flag=True, help="Trust the quest's commands as they are now.")
@click.option("--quiet", is_flag=True, help="Print only the result. The transcript has the rest.")
@click.option("--night", type=float, nargs=3, hidden=True)  # From the board's queue.
@cwd_option
def command(
    name: str,
    argv: tuple[str, ...],
    acp: bool,
    agent: str | None,
    force: bool,
    trust: bool,
    quiet: bool,
    night: tuple[float, float, float] | None,
    cwd: Path | None,
    **given: Any,
) -> None:
    """Send an agent back until the auto gates pass. Exits with 1 unless they do.

    A started quest must also be proven: findings that the agent does not put right end the loop.

    With a quest, runs COMMAND once for each turn, with the brief on stdin or in place of {prompt};
    with --acp, once for all turns. The default is the `agent` or `default_agent` of config.yml.
    With a Questmaster session, watches that session and types to it through tmux. 0 lifts a limit.
    """
    from garnish_tui.loop import driver, tmux_driver, turn
    from garnish_tui.loop.night import Night
    from garnish_tui.process.job import Job

    board = current_board()
    board.person_only("start a loop")
    limits = turn.limits_for(board)._replace(**{k: v for k, v in given.items() if v is not None})
    in_tmux = not argv and _is_session(board, name)
    if in_tmux:
        key = tmux_driver.quest_of(board, name)
    else:
        key = board.key(whole_quest_id(board.folder, name))
    quest_id = board.load(key).id
    command = None if in_tmux else chosen_agent(board, argv, acp, agent)
    ask_for_trust(board, key, lambda gate: gate.type == "auto", granted=trust)
    if blockers := lacking_blockers(board, board.load(key), read_workspace(board.home, key)):
        output.warn(f"{quest_id} is blocked: it waits for {listed(blockers)}")

    job = Job()
    echo = Echo()

    def sent_back(decision: "Decision") -> None:
        if not quiet:
            echo.flush()
            output.note(one_line(f"↻ Sent back: {decision.summary}"))

    def notice(text: str) -> None:
        if not quiet:
            echo.flush()
            output.note(one_line(f"▲ {capitalised(text)}"))

    with Interruption(job.cancel) as interruption:
        if command is None:
            if output.wants_text():
                output.note(f"Waiting for {name} to end a turn. Ctrl-C stops.")
            end = tmux_driver.run_questmaster(
                board, name, limits, job, force=force, folder=cwd, on_turn=sent_back
            )
        else:
            end = driver.run_loop(
                board,
                key,
                command,
                limits,
                job,
                force=force,
                folder=cwd or folder_or_here(board, key),
                night=Night(*night) if night else None,
                on_output=(lambda chunk: None) if quiet else echo.feed,
                on_turn=sent_back,
                on_notice=notice,
            )
    echo.flush()
    output.report(
        {"quest_id": quest_id, "stop": end.stop, "summary": end.summary},
        f"{'✓' if end.stop == 'green' else '✗'} {end.stop}: {end.summary}",
    )
    click.get_current_context().exit(interruption.exit_code or int(end.stop != "green"))


def _is_session(board: "Board", name: str) -> bool:
    """A quest whose id merely looks like a session's is still a quest."""
    from garnish_tui.agents.questmaster.sessions import sight
    from garnish_tui.loop.turn import why_idle

    return name.startswith("qm-") and (sight(name) is not None or bool(why_idle(board, name)))


def chosen_agent(board: "Board", argv: Sequence[str], acp: bool, name: str | None) -> AgentCommand:
    config = read_config(board.home)
    if argv and name:
        raise click.UsageError("give --agent or a command, not both.")
    if argv:
        return AgentCommand(argv, acp)
    if not (agent := agent_named(config, name) if name else configured_agent(config)):
        settings = abbreviate(paths.config(board.home))
        raise Refusal(
            f"name the agent's command after --, choose one with --agent "
            f"({', '.join(named_agents(config))}), or set `agent` in {settings}"
        )
    return agent._replace(acp=agent.acp or acp)
