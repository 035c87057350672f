"""What `garnish init` recorded for the course, such as where the sandbox is."""

from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.records import Record, field, read_record

SETUP_KEYS = ("runtime", "sandboxDir")


def is_set_up(home: Path) -> bool:
    """Whether `garnish init` has finished here, even if files were damaged since."""
    return paths.launcher(home).exists()


def sandbox(home: Path) -> Path:
    return paths.sandbox(home, field(setup(home), "sandboxDir", ""))


def setup(home: Path) -> Record:
    """These keys are stored twice, because the snapshot cannot rebuild them from the log."""
    known = read_record(paths.course_setup(home)) | read_record(paths.progress_snapshot(home))
    return {key: known[key] for key in SETUP_KEYS if key in known}
