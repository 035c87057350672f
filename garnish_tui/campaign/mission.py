"""A mission file, in OpsQuest's format."""

from typing import Annotated, Literal

from pydantic import Field

from garnish_tui.base.schema import Positive, Strict, Text, Whole


class Directory(Strict):
    path: Text
    mode: Text = "0755"


class File(Strict):
    path: Text
    content: str = ""
    mode: Text = "0644"
    owner: Text = "operator"


class ArchiveEntry(Strict):
    path: Text
    content: str = ""
    mode: Text = "0644"


class Archive(Strict):
    path: Text
    entries: list[ArchiveEntry] = Field([])


class Process(Strict):
    pid: Positive
    command: Text
    running: bool = False


class Setup(Strict):
    directories: list[Directory] = Field([])
    files: list[File] = Field([])
    archives: list[Archive] = Field([])
    processes: list[Process] = Field([])
    environment: dict[str, str] = Field({})


class Image(Strict):
    alias: Text
    reference: Text


class Network(Strict):
    name: Text


class Container(Strict):
    name: Text
    image: Text
    state: Literal["running", "stopped"]
    log: str = ""
    exit_code: Whole | None = None
    health: Literal["healthy", "unhealthy"] | None = None
    restart: Literal["on-failure"] | None = None
    networks: list[Text] = Field([])


class DockerSetup(Strict):
    images: list[Image]
    networks: list[Network] = Field([])
    containers: list[Container]


class Workload(Strict):
    name: Text
    kind: Literal["Pod", "Deployment"]
    app: Text
    log: str = ""


class Condition(Strict):
    """Which of the keys it has depends on its type."""

    type: Text
    path: str = ""
    value: str = ""
    values: list[str] = Field([])
    pid: Whole = 0
    count: Whole = 0
    container: str = ""
    containers: list[str] = Field([])
    network: str = ""


class Validation(Strict):
    all: Annotated[list[Condition], Field(min_length=1)]


class Rewards(Strict):
    xp: Positive
    hint_penalty: Whole


class Mission(Strict):
    id: Text
    number: Positive
    track: Literal["linux", "docker", "kubernetes"] = "linux"
    environment: Literal["simulated", "docker", "kind"] = "simulated"
    title: Text
    campaign: Text
    difficulty: Literal["beginner", "intermediate", "advanced"]
    story: Text
    objective: Text
    start_dir: str = ""
    suggested_commands: list[Text]
    hints: list[Text]
    explanation: Text
    setup: Setup = Setup.model_construct()
    docker: DockerSetup | None = None
    kubernetes: list[Workload] = Field([])
    validation: Validation
    rewards: Rewards
