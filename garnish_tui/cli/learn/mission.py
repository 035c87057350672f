"""``garnish mission``."""

import asyncio
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import groupby, pairwise
from pathlib import Path

import click

from garnish_tui.base import desktop
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import one_line, without_escapes
from garnish_tui.board.board import Board
from garnish_tui.cli import output
from garnish_tui.cli.options import Group, chosen_format, current_board
from garnish_tui.cli.terminal import can_ask
from garnish_tui.layout.lines import Line, plain, wrap
from garnish_tui.learn.companion.server import Companion
from garnish_tui.learn.layout.missions import catalog_lines, turn_paragraphs
from garnish_tui.learn.play.missions import choose
from garnish_tui.learn.play.missions.session import Play, Turn, neighbours
from quests_store.text_files import decode_text

command = Group("mission", help="Play hands-on missions in a throwaway lab.")


@command.command()
@output.width_option
def ls(width: int) -> None:
    """List the missions by world."""
    catalog = choose.catalog(current_board())
    if output.wants_text():
        _print(_by_pack(catalog, width), width)
        return
    listed = [
        {
            key: getattr(each.mission, key)
            for key in ("id", "number", "title", "track", "difficulty")
        }
        | {"world": each.world_name, "stage": each.stage_number, "solved": each.solved}
        | {"supported": each.mission.track != "kubernetes"}
        for each in catalog
    ]
    output.print_json({"missions": listed})


@command.command()
@click.argument("name", required=False, metavar="[ID|NUMBER|FILE]")
@click.option("--web", is_flag=True, help="Show the mission in a browser too, read-only.")
@output.width_option
def play(name: str | None, web: bool, width: int) -> None:
    """Play a mission line by line; by default the next unsolved one. Exits with 0 if won.

    On a terminal it offers the next mission after a win.
    It prints a transcript even when piped. With --json it prints only the final state.
    """
    board = current_board()
    session = Play(board, choose.find(board, name), _edit)
    companion = Companion()
    session.listeners.append(companion.publish)

    def print_link() -> None:
        output.note(f"Open {companion.link()} in a browser. The link works once.")

    session.own_controls["web"] = print_link
    has_won = False
    with closing(companion), asyncio.Runner() as runner:
        if web:
            print_link()
        try:
            _run_prompt_loop(runner, session, width)
            while session.award and (following := _offer_next(board, session.briefing)):
                has_won, session.briefing = True, following
                _run_prompt_loop(runner, session, width)
        finally:
            _show(session, runner.run(session.leave()), width)
    if chosen_format() == "json":
        output.print_json(session.snapshot())
    click.get_current_context().exit(0 if has_won or session.award else 1)


def _offer_next(board: Board, won: choose.Briefing) -> choose.Briefing | None:
    """The mission after this one in its track, if a player at a terminal wants it."""
    if not (can_ask() and sys.stdout.isatty()) or chosen_format() == "json":
        return None
    track = neighbours(tuple(choose.catalog(board)), won)
    following = next((b for a, b in pairwise(track) if a.quest_id == won.quest_id), None)
    if following is None:
        return None
    question = f"Play the next mission, {one_line(following.mission.title)}?"
    output.note("")
    try:
        is_wanted = click.confirm(question, default=True, err=True)
    except click.Abort:  # Ctrl-C and Ctrl-D decline, and the win still counts.
        is_wanted = False
    output.note("")
    return following if is_wanted else None


def _by_pack(catalog: list[choose.Briefing], width: int) -> Iterator[Line]:
    """List the missions by pack and track, under the numbers that ``play`` accepts."""
    groups = groupby(catalog, lambda each: (each.pack, each.mission.track))
    for position, ((pack, track), group) in enumerate(groups):
        if position:
            yield []
        yield [(f"{pack} ({track.title()})", "")]
        numbered = [each._replace(stage_number=each.mission.number) for each in group]
        yield from catalog_lines(numbered, width)


def _run_prompt_loop(runner: asyncio.Runner, session: Play, width: int) -> None:
    _show(session, runner.run(session.start()), width)
    for line in _typed(runner, session) if can_ask() else _piped(session):
        try:
            turn = runner.run(session.enter(line))
        except Refusal as refusal:
            output.note(one_line(str(refusal)))
            continue
        except KeyboardInterrupt:
            if not can_ask():
                raise
            output.note("")
            continue
        _show(session, turn, width)
        if turn.topic in ("won", "left"):
            return


def _piped(session: Play) -> Iterator[str]:
    for raw in sys.stdin.buffer:
        line = decode_text(raw, "replace").rstrip("\r\n")
        if chosen_format() != "json":
            output.print_text(f"{session.prompt}{line}")
        yield line


def _typed(runner: asyncio.Runner, session: Play) -> Iterator[str]:
    with suppress(ImportError):
        import readline

        def complete(line: str, number: int) -> str | None:
            is_text = session.is_tab_text(line)  # A pasted script may be indented with tabs.
            options = [f"{line}\t"] if is_text else runner.run(session.complete(line))
            return [*options, None][number]

        readline.set_completer_delims("")
        readline.set_completer(complete)
        libedit = "libedit" in (readline.__doc__ or "")
        readline.parse_and_bind("bind ^I rl_complete" if libedit else "tab: complete")
    while True:
        try:
            yield input(one_line(session.prompt))
        except KeyboardInterrupt:
            session.drop_unfinished()
            output.note("")
        except EOFError:
            output.note("")
            if not session.drop_unfinished():
                return


def _show(session: Play, turn: Turn, width: int) -> None:
    if chosen_format() == "json":
        return
    if turn.result.clears:
        click.clear()
    for text, write in ((turn.result.stdout, output.print_text), (turn.result.stderr, output.note)):
        if text:
            write(without_escapes(text.removesuffix("\n")))
    _print(turn_paragraphs(session, turn), width)
    if turn.topic == "guide":
        _print([[(f"{'web':<24}a new link to this mission in a browser", "")]], width)


def _print(paragraphs: Iterable[Line], width: int) -> None:
    for paragraph in paragraphs:
        output.print_text("\n".join(plain(line) for line in wrap(paragraph, width)))


async def _edit(path: str, text: str) -> str | None:
    if not can_ask():
        output.note("The editor needs a terminal. From a pipe, change files with sed or >.")
        return None
    with ExitStack() as cleanup:
        folder = tempfile.mkdtemp(prefix="garnish-")
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        copy = Path(folder, Path(path).name or "file")
        copy.write_bytes(text.encode(errors="replace"))
        try:
            desktop.run_editor(copy)
        except Refusal as refusal:
            if isinstance(refusal, desktop.EditorDidNotWait):
                cleanup.pop_all()
            output.note(str(refusal))
            return None
        edited = copy.read_bytes().decode(errors="replace")
    return edited if edited != text else None
