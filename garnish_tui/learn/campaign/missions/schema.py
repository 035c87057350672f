"""A mission file, in OpsQuest's format. Rules that span several fields are in ``rules.py``."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field

from garnish_tui.base.schema import Positive, Strict, Whole
from garnish_tui.learn.campaign.name_shape import ID, Shape

MOST_HINTS = 5

# Each type of condition, with the keys that it needs. It may have no others.
CONDITION_KEYS = {
    "output_equals": ("value",),
    "output_contains": ("value",),
    "output_not_contains": ("value",),
    "output_contains_all": ("values",),
    "cwd_equals": ("value",),
    "env_equals": ("value",),
    "file_exists": ("path",),
    "dir_exists": ("path",),
    "path_missing": ("path",),
    "file_content_equals": ("path", "value"),
    "file_content_contains": ("path", "value"),
    "file_lines_equal": ("path", "values"),
    "file_mode_equals": ("path", "value"),
    "file_owner_equals": ("path", "value"),
    "process_running": ("pid",),
    "process_stopped": ("pid",),
    "docker_container_running": ("container",),
    "docker_container_stopped": ("container",),
    "docker_container_absent": ("container",),
    "docker_container_count_equals": ("count",),
    "docker_containers_share_network": ("containers",),
    "docker_containers_isolated": ("containers",),
    "docker_network_absent": ("network",),
    "deployment_ready": ("value", "count"),
}
RESERVED_NETWORKS = ("bridge", "default", "host", "none")

_STEP = r"(?!\.\.?(?:/|$))[^/\x00]+"
_VARIABLE = "[A-Za-z_][A-Za-z0-9_]*"
WORDS = Shape(r"\s*\S[\s\S]*", "text that is not blank")
PATH = Shape(f"(?:/|(?:/{_STEP})+)", "an absolute path without ., .., // or a final /")
MODE = Shape("0*[0-7]{1,4}", "an octal mode up to 7777, such as 0644")
ASSIGNMENT = Shape(rf"{_VARIABLE}=[\s\S]*", "NAME=text, such as STAGE=test")
DOCKER_NAME = Shape("[a-z0-9]+(?:[._-][a-z0-9]+)*", "lower-case letters and digits joined by . _ -")
_ENTRY_PATH = Shape(f"{_STEP}(?:/{_STEP})*", "a relative path without ., .., // or a final /")
_PINNED = Shape(
    "[a-z0-9][A-Za-z0-9._:/-]*@sha256:[0-9a-f]{64}", "pinned, as repo@sha256: and 64 hex digits"
)


def _bytes_up_to(most: int) -> AfterValidator:
    def check(text: str) -> str:
        if (size := len(text.encode())) > most:
            raise ValueError(f"has {size:,} bytes, and the limit is {most:,}")
        return text

    return AfterValidator(check)


Words = Annotated[str, WORDS]
LabPath = Annotated[str, _bytes_up_to(4096), PATH]
Mode = Annotated[str, MODE]
Content = Annotated[str, _bytes_up_to(2 * 1024 * 1024)]
Argument = Annotated[str, Shape(r"[^\x00]*", "text without a NUL character")]
Variable = Annotated[str, Shape(_VARIABLE, "a variable's name, such as STAGE")]
DockerName = Annotated[str, DOCKER_NAME]
CommandName = Annotated[str, Shape("[a-z][a-z0-9-]*", "a command's name alone, such as grep")]


class Directory(Strict):
    path: LabPath
    mode: Mode = "0755"


class File(Strict):
    path: LabPath
    content: Content = ""
    mode: Mode = "0644"
    owner: Annotated[Words, _bytes_up_to(256)] = "operator"


class ArchiveEntry(Strict):
    path: Annotated[str, _bytes_up_to(4096), _ENTRY_PATH]
    content: Content = ""
    mode: Mode = "0644"


class Archive(Strict):
    """A tar file."""

    path: LabPath
    entries: list[ArchiveEntry] = Field([])


class Process(Strict):
    pid: Positive
    command: Words
    running: bool = False


class Setup(Strict):
    """What a Linux lab starts with. Parent directories are implied."""

    directories: list[Directory] = Field([])
    files: list[File] = Field([])
    archives: list[Archive] = Field([])
    processes: list[Process] = Field([])
    environment: dict[Variable, Argument] = Field({})


class Image(Strict):
    alias: DockerName
    reference: Annotated[str, _PINNED]


class Network(Strict):
    name: DockerName


class Container(Strict):
    name: DockerName
    image: str = Field(description="The alias of one of the images.")
    state: Literal["running", "stopped"]
    log: Annotated[Argument, _bytes_up_to(8 * 1024)] = ""
    exit_code: Whole | None = Field(None, description="Up to 255. Without it, this is a service.")
    health: Literal["healthy", "unhealthy"] | None = None
    restart: Literal["on-failure"] | None = Field(None, description="Makes it a crash loop.")
    networks: list[str] = Field([], max_length=4)


class DockerSetup(Strict):
    """What a Docker lab starts with."""

    images: list[Image] = Field(min_length=1, max_length=16)
    networks: list[Network] = Field([], max_length=8)
    containers: list[Container] = Field(min_length=1, max_length=32)


class Workload(Strict):
    name: Words
    kind: Literal["Pod", "Deployment"]
    app: Words
    log: str = ""


def _keys_by_type(schema: dict[str, Any]) -> None:
    schema["properties"]["type"]["enum"] = list(CONDITION_KEYS)
    schema["allOf"] = [
        {
            "if": {"properties": {"type": {"const": kind}}, "required": ["type"]},
            "then": {"required": list(keys), "propertyNames": {"enum": ["type", "label", *keys]}},
        }
        for kind, keys in CONDITION_KEYS.items()
    ]


class Condition(Strict):
    """Which of the keys it has depends on its type."""

    model_config = ConfigDict(json_schema_extra=_keys_by_type)

    type: str
    label: Words | None = Field(None, description="The outcome as the player reads it.")
    path: str = ""
    value: str = ""
    values: list[str] = Field([])
    pid: Whole = 0
    count: Whole = 0
    container: str = ""
    containers: list[str] = Field([])
    network: str = ""


class Validation(Strict):
    all: list[Condition] = Field(min_length=1, description="All must hold at once.")


class Rewards(Strict):
    xp: Positive
    hint_penalty: Whole = Field(description="Taken off for each hint, down to a quarter of xp.")


class Mission(Strict):
    """A mission's file."""

    id: Annotated[str, ID] = Field(description="Progress is saved under it.")
    number: Positive = Field(description="Missions are played from the lowest up.")
    track: Literal["linux", "docker", "kubernetes"] = "linux"
    environment: Literal["simulated", "docker", "kind"] = "simulated"
    title: Words
    campaign: Words = Field(description="The name of its world.")
    difficulty: Literal["beginner", "intermediate", "advanced"]
    story: Words
    objective: Words
    start_dir: str = ""
    suggested_commands: list[CommandName] = Field(min_length=1)
    hints: list[Words] = Field(min_length=1, max_length=MOST_HINTS)
    explanation: Words = Field(description="Shown after the win.")
    solution: list[Words] = Field([], description="Lines that win, for `garnish pack test`.")
    setup: Setup = Setup.model_construct()
    docker: DockerSetup | None = None
    kubernetes: list[Workload] = Field([], max_length=4)
    validation: Validation
    rewards: Rewards
