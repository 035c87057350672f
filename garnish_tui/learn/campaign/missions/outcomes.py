"""A mission's conditions in words that keep its secrets.

A condition's own label is shown as it is. Without one, no expected text, mode, owner, pid or count
is shown, and a path or a name is shown only if the mission's objective has already said it.
"""

import re
from posixpath import basename

from garnish_tui.base.text import one_line
from garnish_tui.learn.campaign.missions.schema import Condition, Mission

# For each type: the sentence, and the words for a subject that the objective does not name.
_WORDS = {
    "output_equals": ("The output is exactly what was asked for", ""),
    "output_contains": ("The output shows what was asked for", ""),
    "output_contains_all": ("The output shows everything that was asked for", ""),
    "output_not_contains": ("The output leaves out something that does not belong", ""),
    "cwd_equals": ("You are in {}", "the right directory"),
    "env_equals": ("{} is exported with the right value", "A variable"),
    "file_exists": ("{} is in place", "A file that is needed"),
    "dir_exists": ("{} is a directory", "A place that is needed"),
    "path_missing": ("{} is gone", "Something that must go"),
    "file_content_equals": ("{} holds exactly the right text", "A file"),
    "file_content_contains": ("{} includes the right text", "A file"),
    "file_lines_equal": ("{} has the right lines, in order", "A file"),
    "file_mode_equals": ("{} has the right permissions", "A file"),
    "file_owner_equals": ("{} has the right owner", "A file"),
    "process_running": ("A process that is needed is running", ""),
    "process_stopped": ("A process that must go has stopped", ""),
    "docker_container_running": ("{} is running", "A container that is needed"),
    "docker_container_stopped": ("{} is stopped, but not removed", "The right container"),
    "docker_container_absent": ("{} is removed", "A container that must go"),
    "docker_container_count_equals": ("The lab has the right number of containers", ""),
    "docker_containers_share_network": ("{} share a network", "Two containers that must talk"),
    "docker_containers_isolated": ("{} share no network", "Two containers that must not talk"),
    "docker_network_absent": ("{} is removed", "A network that must go"),
    "deployment_ready": ("{} has the right number of ready replicas", "A deployment"),
}


def describe_all(mission: Mission) -> list[str]:
    """A description of each condition, in order. Identical ones are numbered."""
    words = [describe(condition, mission.objective) for condition in mission.validation.all]
    return [
        f"{each} ({words[:number].count(each)} of {alike})"
        if (alike := words.count(each)) > 1
        else each
        for number, each in enumerate(words, 1)
    ]


def describe(condition: Condition, objective: str = "") -> str:
    """Describe one condition. ``describe_all`` also numbers identical descriptions."""
    if condition.label:
        return one_line(condition.label)
    sentence, unnamed = _WORDS[condition.type]
    return sentence.format(_subject(condition, objective) or unnamed)


def _subject(condition: Condition, objective: str) -> str:
    def said(name: str) -> bool:
        whole = rf"(?<![\w./-]){re.escape(name)}/?(?![\w/-]|\.\w)"
        return bool(name and re.search(whole, objective))

    if condition.containers:
        return " and ".join(condition.containers) if all(map(said, condition.containers)) else ""
    names = {
        "cwd_equals": [condition.value],
        "env_equals": [condition.value.partition("=")[0]],
        "deployment_ready": [condition.value],
    }.get(condition.type)
    others = [condition.path, basename(condition.path), condition.container, condition.network]
    return next(filter(said, names or others), "")
