"""Run the Garnish and baseline trials alternately in a scratch folder, and print the medians."""

import compileall
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import agents, homes, repositories, review, trials
from benchmarks.report import Report

SIZES = (100, 10_000)


def _enter(root: Path) -> None:
    """Move into a scratch home and repository, with a clean environment."""
    # An installed package has its bytecode already, so compiling must not be timed.
    for package in ("garnish_tui", "quests_store"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(HOME=str(root), PATH=path, LANG="C.UTF-8", TERM="xterm-256color")
    subprocess.run(["git", "init", "--quiet", str(root / homes.PROJECT)], check=True)
    os.chdir(root / homes.PROJECT)


def _targets(root: Path, rounds: int, report: Report) -> None:
    boards = {size: homes.quests(root, size) for size in SIZES}
    large = boards[SIZES[-1]]
    for size, home in boards.items():
        trials.warm_up(home, size)
    for _ in range(rounds):
        for size, home in boards.items():
            report.add("floor", trials.floor())
            report.add(size, trials.board(home) | trials.commands(home))
        report.add("floor", trials.floor())
        report.add("pack", trials.pack(homes.pack(root, 1000)))
    report.add("idle", trials.idle(large))
    for _ in range(rounds):
        report.add("floor", trials.floor())
        report.add("uncached", trials.uncached(large))


def _growth(root: Path, rounds: int, report: Report) -> None:
    huge = homes.quests(root, 100_000)
    trials.read_all(huge, 100_000)
    for _ in range(rounds):
        report.add("floor", trials.floor())
        report.add(100_000, trials.board(huge) | trials.commands(huge))
        for blocks in (200, 2000):
            report.add(f"long {blocks}", trials.long_quest(homes.long_quests(root, blocks)))
        for events in (10_000, 100_000):
            report.add(f"log {events}", trials.progress(homes.events(root, events)))


GROUPS: dict[str, Callable[[Path, int, Report], None]] = {
    "board": _targets,
    "growth": _growth,
    "repositories": repositories.measure,
    "workspaces": repositories.measure_board,
    "review": review.measure,
    "agents": agents.measure,
}


@click.command()
@click.option("--rounds", default=5, type=click.IntRange(1), help="Trials of each kind.")
@click.option("--only", type=click.Choice([*GROUPS]), multiple=True, help="Run just these groups.")
@click.option("--keep", type=Path, metavar="FOLDER", help="Keep the homes here for the next run.")
@click.option(
    "--idle",
    default=trials.IDLE,
    type=click.FloatRange(1),
    metavar="SECONDS",
    help="How long idle CPU is measured.",
)
def main(rounds: int, only: tuple[str, ...], keep: Path | None, idle: float) -> None:
    trials.IDLE = idle
    with TemporaryDirectory(prefix="garnish-bench-") as scratch:
        root, report = (keep or Path(scratch)).resolve(), Report()
        _enter(root)
        for name in only or GROUPS:
            GROUPS[name](root, rounds, report)
    click.echo(report)


main()
