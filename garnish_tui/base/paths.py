"""Every path under the home. Stored homes use these names, so a change needs a migration."""

from pathlib import Path


def config(home: Path) -> Path:
    return home / "config.yml"


def quests(home: Path) -> Path:
    return home / "quests"


def history(home: Path) -> Path:
    return home / "history"


def verdicts(home: Path) -> Path:
    """Questmaster keeps its verdicts in the same folder."""
    return home / "runtime"


def trust(home: Path) -> Path:
    return home / "trust"


def project_folders(home: Path) -> Path:
    return home / "folders.json"


def workspaces(home: Path) -> Path:
    return home / "workspaces"


def worktrees(home: Path) -> Path:
    return home / "worktrees"


def reviews(home: Path, key: str) -> Path:
    """What a person has read of a quest's change, and the git objects to show it from."""
    return home / "reviews" / key


def review_record(home: Path, key: str) -> Path:
    return reviews(home, key) / "review.json"


def discards(home: Path, key: str) -> Path:
    """Copies of what a person took out of a quest's change. They outlive its workspace."""
    return home / "discards" / key


def discard_list(home: Path, key: str) -> Path:
    return discards(home, key) / "discards.json"


def setup_trust(home: Path) -> Path:
    return trust(home) / "projects" / "commands.json"


def sessions(home: Path) -> Path:
    return home / "sessions"


def loop_records(home: Path) -> Path:
    return home / "loops"


def loops(home: Path, key: str) -> Path:
    """Every loop that a quest has had."""
    return loop_records(home) / f"{key}.json"


def skips(home: Path) -> Path:
    return home / "skips.json"


def notified(home: Path) -> Path:
    return home / "notified.json"


def last_position(home: Path) -> Path:
    return home / "board.json"


def imported_ids(home: Path) -> Path:
    return home / "imports.json"


def sync(home: Path) -> Path:
    return home / "sync"


def error_log(home: Path) -> Path:
    return home / "errors.log"


def command_log(home: Path) -> Path:
    return home / "commands.log"


def cache(home: Path, *names: str) -> Path:
    """Deleting anything in here costs time, and changes no result."""
    return home.joinpath("cache", *names)


def packs(home: Path) -> Path:
    return home / "packs"


def pack_trust(home: Path) -> Path:
    return trust(home) / "packs" / "commands.json"


def agent_dir(home: Path) -> Path:
    """The settings folder of the learner's agent."""
    return home / "agent"


def agent_home(home: Path) -> Path:
    """What the learner's agent is given as $HOME."""
    return home / "home"


def agent_install(home: Path, agent: str) -> Path:
    return home / "runtime" / agent


def launcher(home: Path, name: str = "garnish") -> Path:
    return home / "bin" / name


def sandbox(home: Path, chosen: str = "") -> Path:
    return home / Path(chosen or "sandbox").expanduser()


def progress_log(home: Path) -> Path:
    return agent_dir(home) / "garnish" / "events.jsonl"


def agent_event_log(home: Path) -> Path:
    return progress_log(home).with_name("deeds.jsonl")


def progress_snapshot(home: Path) -> Path:
    return progress_log(home).with_name("state.json")


def course_setup(home: Path) -> Path:
    return progress_log(home).with_name("setup.json")
