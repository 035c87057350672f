"""``garnish pack``."""

from collections.abc import Sequence
from pathlib import Path

import click

from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import counted, inert, one_line
from garnish_tui.cli import completion, output
from garnish_tui.cli.options import Group, current_board
from garnish_tui.cli.terminal import agrees, can_ask
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.campaign.packs.loaded import Loaded
from garnish_tui.learn.campaign.packs.model import Pack
from garnish_tui.learn.campaign.packs.scaffold import scaffold
from garnish_tui.learn.play import manage_packs

path_argument = click.argument(
    "path", type=click.Path(path_type=Path), shell_complete=completion.folders
)


@click.group("pack", cls=Group)
def command() -> None:
    """Write, test, add and list packs of quests that check themselves."""


@command.command()
@path_argument
def new(path: Path) -> None:
    """Start a pack in a new folder."""
    files = [str(file) for file in scaffold(path)]
    line = f"Started a pack in {path}. Edit it, then try it with `garnish pack add`."
    output.report({"folder": str(path), "files": files}, line)


@command.command()
@path_argument
def validate(path: Path) -> int:
    """List what is wrong with a pack, a folder of packs or of missions, or a mission's file."""
    found = manage_packs.inspect(path)
    valid = [each.as_pack() for each in found if isinstance(each, Loaded)]
    problems = manage_packs.problems_in(found)
    warnings = manage_packs.warnings_in(path, found)
    if output.wants_text():
        verdicts = (f"{pack.id} is valid: {_size(pack)}." for pack in valid)
        _print([*problems, *(f"Warning: {each}" for each in warnings), *verdicts])
    else:
        facts = {"valid": not problems, "packs": [p.id for p in valid], "problems": problems}
        output.print_json(facts | ({"warnings": warnings} if warnings else {}))
    return 1 if problems else 0


@command.command()
@path_argument
@click.option("--docker", is_flag=True, help="Test Docker missions too, on your Docker engine.")
def test(path: Path, docker: bool) -> int:
    """Show that each quest and mission is unmet at the start, and met after its solution.

    The pack's checks and solutions run as you, in a scratch home: test only a pack that you trust.
    What cannot be tested is listed as skipped, with the reason.
    """
    from garnish_tui.learn.play.pack_tests.run import run_tests

    found = manage_packs.inspect(path)
    if problems := manage_packs.problems_in(found):
        return _reject(problems, "nothing was tested")
    for warning in manage_packs.warnings_in(path, found):
        output.warn(warning)
    results = []
    for pack in (each.as_pack() for each in found if isinstance(each, Loaded)):
        for quest, (status, reason) in run_tests(pack, docker=docker):
            results.append({"pack": pack.id, "id": quest.id, "status": status, "reason": reason})
            if output.wants_text():
                _print([f"{status:8}{pack.id}/{quest.id}" + (f": {reason}" if reason else "")])
    statuses = [result["status"] for result in results]
    counts = {status: statuses.count(status) for status in ("passed", "failed", "skipped")}
    summary = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    output.report({**counts, "results": results}, f"{summary}.")
    return 1 if counts["failed"] else 0


@command.command()
@path_argument
def graph(path: Path) -> int:
    """Print a pack as canonical JSON."""
    first, *others = manage_packs.inspect(path)
    if others and first.folder != path:
        raise Refusal(f"{path} holds {len(others) + 1} packs: name one, such as {first.folder}")
    if not isinstance(first, Loaded):
        return _reject(first.problems, "the pack is not valid")
    output.print_json(first.graph)
    return 0


@command.command()
@click.argument("source", metavar="PATH|URL", shell_complete=completion.folders)
@click.option("--trust", is_flag=True, help="Let the pack's commands run, without being asked.")
def add(source: str, trust: bool) -> int:
    """Add or update the packs in a folder or a git repository.

    A plain folder of missions is a pack too. The commands in a pack are shown, and run only once
    you trust them.
    """

    def trusts(pack: Pack) -> bool:
        output.note(f"To check its quests, {pack.id} runs these as you:")
        for each in pack.commands:
            output.note("  $ " + inert(each).rstrip().replace("\n", "\n    "))
        return trust or (can_ask() and agrees(f"Trust {counted(len(pack.commands), 'command')}?"))

    if not source:  # An unset shell variable must not select the current folder.
        raise click.BadParameter("it is empty.", param_hint="PATH")
    try:
        additions, notices = manage_packs.add(current_board(), source, trusts)
    except manage_packs.BadPacks as bad:
        return _reject(bad.problems, "nothing was added")
    for notice in notices:
        output.warn(notice)
    if output.wants_text():
        _print([_added(addition) for addition in additions])
    else:
        output.print_json({"packs": [_facts(p) | {"updated": again} for p, again in additions]})
    return 0


@command.command()
def ls() -> None:
    """List the packs in play, and those that were rejected."""
    library = read_library(current_board().home)
    if not output.wants_text():
        rejected = [{"folder": str(r.folder), "problems": r.problems} for r in library.rejected]
        listed = [_facts(pack) for pack in library.packs]
        output.print_json({"packs": listed, "rejected": rejected, "notices": library.notices})
        return
    rows = [(p.id, p.version, _status(p), _size(p), p.title) for p in library.packs]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] or ["No packs."]
    lines += (f"Note: {notice}." for notice in library.notices)
    for folder, problems in library.rejected:
        lines += ["", f"Rejected {abbreviate(folder)}:", *problems]
    _print(lines)


@command.command()
@click.argument("name", metavar="ID")
def remove(name: str) -> None:
    """Remove an added pack. Your progress in it is kept."""
    board = current_board()
    manage_packs.remove(board, name)
    for problem in manage_packs.problems_in(read_library(board.home).rejected):
        output.warn(problem)
    output.report({"removed": name}, f"Removed {name}. Your progress in it is kept.")


def _print(lines: Sequence[str]) -> None:
    output.print_text("\n".join(map(one_line, lines)))


def _reject(problems: Sequence[str], outcome: str) -> int:
    output.note("\n".join(map(one_line, problems)))
    output.error(f"{outcome}: {counted(len(problems), 'problem')} to fix")
    return 1


def _size(pack: Pack) -> str:
    size = " and ".join(
        f"{counted(sum(len(each.quests) for each in levels), quest)} "
        f"in {counted(len(levels), level)}"
        for levels, quest, level in (
            (pack.ladder, "quest", "level"),
            (pack.worlds, "mission", "world"),
        )
        if levels
    )
    return (
        f"{size}, {len(unsupported):,} unsupported" if (unsupported := _unsupported(pack)) else size
    )


def _unsupported(pack: Pack) -> list[str]:
    return [quest.id for quest in pack.quests if quest.unsupported]


def _status(pack: Pack) -> str:
    return "shipped" if pack.shipped else "added" if pack.trusted else "untrusted"


def _added(addition: manage_packs.Addition) -> str:
    pack = addition.pack
    line = f"{'Updated' if addition.updated else 'Added'} {pack.id} {pack.version}: {_size(pack)}."
    return line if pack.trusted else f"{line} Its commands will not run: add it again with --trust."


def _facts(pack: Pack) -> dict[str, object]:
    return {
        "id": pack.id,
        "title": pack.title,
        "version": pack.version,
        "folder": str(pack.folder),
        "levels": len(pack.levels),
        "quests": len(pack.quests),
        "missions": len(pack.missions),
        "unsupported": _unsupported(pack),
        "shipped": pack.shipped,
        "trusted": pack.trusted,
        "commands": pack.commands,
    }
