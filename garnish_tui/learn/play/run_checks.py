"""Running a pack quest's checks, and keeping what they found."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from garnish_tui.base import paths
from garnish_tui.base.records import field, read_record, updating
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.check import CheckContext, run_check
from garnish_tui.learn.campaign.folders import sandbox
from garnish_tui.learn.campaign.packs.model import Pack, PackQuest
from garnish_tui.learn.campaign.progress.agent_events import CHECKING_VARIABLE, LoggedEvent
from garnish_tui.learn.play.campaign_state import Campaign, evidence_key
from garnish_tui.process.job import Cancel, Job
from quests_store.files import make_private
from quests_store.timestamps import timestamp

CHECK_SECONDS = 120.0  # For a check that sets no ``timeout_ms``.


def checked_folder(home: Path, campaign: Campaign, pack: Pack) -> Path:
    """Without a sandbox yet, a pack that needs no agent is checked in the home."""
    if pack.checks_own_folder:
        return Path(campaign.state.folders[pack.id])
    return folder if (folder := sandbox(home)).is_dir() else home


def run_quest_checks(
    board: Board, campaign: Campaign, quest: PackQuest, events: Sequence[LoggedEvent], cancel: Event
) -> dict[str, Run]:
    """Run every check but the confirms, in order. The caller must have checked trust."""
    from garnish_tui.gates.probes.union import read_probe
    from garnish_tui.learn.campaign.packs.checks import in_words
    from garnish_tui.learn.campaign.progress.event_checks import judge

    home, pack = board.home.absolute(), campaign.library.by_id[quest.pack]
    make_private(home)
    folder = checked_folder(home, campaign, pack)
    places = {
        "agent_dir": str(paths.agent_dir(home)),
        "sandbox": str(folder if pack.checks_own_folder else sandbox(home)),
    }
    environment = {"GARNISH_HOME": str(home), CHECKING_VARIABLE: "1"}
    runs = {}
    for position, check in enumerate(quest.checks):
        if check["type"] == "confirm":
            continue
        name = in_words(check)
        if check["type"] == "event":
            verdict = replace(judge(check, events, campaign.state.completed), expected=name)
        else:
            context = CheckContext(
                folder, Job(Cancel(cancel)), environment=environment, variables=places
            )
            verdict = run_check(read_probe(check), context, CHECK_SECONDS)
        runs[evidence_key(quest, position)] = Run(name, "", verdict, timestamp(board.clock()))
    return runs


def evidence_path(home: Path) -> Path:
    return paths.cache(home, "campaign", "evidence.json")


def read_evidence(home: Path) -> dict[str, Run]:
    stored = field(read_record(evidence_path(home)), "runs", {})
    return {
        key: Run.from_record(field(run, "gate", ""), run)
        for key, run in stored.items()
        if isinstance(run, dict)
    }


def save_evidence(home: Path, runs: Mapping[str, Run]) -> None:
    if runs:
        # This is only a cache, so a read-only home is no error.
        with suppress(OSError), updating(evidence_path(home), durable=False) as stored:
            stored["runs"] = field(stored, "runs", {}) | {k: r.to_record() for k, r in runs.items()}
