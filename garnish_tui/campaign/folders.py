"""Where the campaign keeps its files."""

from pathlib import Path

from garnish_tui.base.records import Record, field, read_record

SETUP_KEYS = ("runtime", "sandboxDir")


def agent_dir(home: Path) -> Path:
    return home / "agent"


def sandbox(home: Path) -> Path:
    return home / Path(field(setup(home), "sandboxDir", "") or "sandbox").expanduser()


def log_path(home: Path) -> Path:
    return agent_dir(home) / "garnish" / "events.jsonl"


def deeds_path(home: Path) -> Path:
    return log_path(home).with_name("deeds.jsonl")


def snapshot_path(home: Path) -> Path:
    return log_path(home).with_name("state.json")


def setup_path(home: Path) -> Path:
    """A copy of what ``init`` put in the snapshot, which the log could not bring back."""
    return log_path(home).with_name("setup.json")


def setup(home: Path) -> Record:
    known = read_record(setup_path(home)) | read_record(snapshot_path(home))
    return {key: known[key] for key in SETUP_KEYS if key in known}
