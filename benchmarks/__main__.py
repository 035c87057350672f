"""Run the Garnish and baseline trials alternately in a scratch folder, and print the medians."""

import compileall
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import agents, homes, proofs, repositories, review, trials
from benchmarks.report import Report

SIZES = (100, 10_000)
# A real project's set-up has to find its packages.
_REGISTRY_SETTINGS = (
    "PIP_",
    "UV_",
    "NPM_CONFIG_",
    "npm_config_",
    "GOPROXY",
    "SSL_CERT",
    "NODE_EXTRA_CA",
)


def _enter(root: Path) -> None:
    """Move into a scratch home and repository, with a clean environment."""
    # An installed package has its bytecode already, so compiling must not be timed.
    for package in ("garnish_tui", "quests_store"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    path = os.environ["PATH"]
    registries = {k: v for k, v in os.environ.items() if k.startswith(_REGISTRY_SETTINGS)}
    os.environ.clear()
    os.environ.update(registries)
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
    "proofs": proofs.measure,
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
@click.option(
    "--repository",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Measure only proofs, on a fix in this repository. It is copied, and never changed.",
)
@click.option("--commit", default="HEAD", help="The fix in that repository.")
@click.option("--gate", default="", help="The command that runs its tests.")
@click.option("--setup", default="", help="The command that prepares each checkout of it.")
def main(
    rounds: int,
    only: tuple[str, ...],
    keep: Path | None,
    idle: float,
    repository: Path | None,
    commit: str,
    gate: str,
    setup: str,
) -> None:
    if bool(repository) != bool(gate):
        raise click.UsageError("give --repository and --gate together")
    trials.IDLE = idle
    with TemporaryDirectory(prefix="garnish-bench-") as scratch:
        root, report = (keep or Path(scratch)).resolve(), Report()
        _enter(root)
        try:
            if repository:
                proofs.measure(root, rounds, report, proofs.Fix(repository, commit, gate, setup))
            else:
                for name in only or GROUPS:
                    GROUPS[name](root, rounds, report)
        finally:
            # A group that fails must not lose the minutes that the others took.
            click.echo(report)


main()
