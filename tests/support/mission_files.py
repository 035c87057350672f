"""Missions for the other tracks, and folders of them."""

import json

from tests.support.mission import MISSION

_SHARED = {key: value for key, value in MISSION.items() if key not in ("setup", "start_dir")}
_PIN = f"@sha256:{'a' * 64}"
DOCKER = _SHARED | {
    "track": "docker",
    "environment": "docker",
    "docker": {
        "images": [
            {"alias": "tools", "reference": f"toolbox{_PIN}"},
            {"alias": "spare", "reference": f"localhost:5000/a/b:1.0-RC{_PIN}"},
        ],
        "networks": [{"name": "front"}, {"name": "back"}],
        "containers": [
            {"image": "tools", **container}
            for container in (
                {"name": "web", "state": "running", "health": "healthy", "networks": ["front"]},
                {"name": "job", "state": "stopped", "log": "done", "exit_code": 0},
                {"name": "loop", "state": "running", "log": "no", "exit_code": 9}
                | {"restart": "on-failure"},
            )
        ],
    },
    "validation": {"all": [{"type": "docker_container_stopped", "container": "web"}]},
}
KUBERNETES = _SHARED | {
    "track": "kubernetes",
    "environment": "kind",
    "kubernetes": [{"name": "shop", "kind": "Deployment", "app": "shop", "log": "open"}],
    "validation": {"all": [{"type": "deployment_ready", "value": "shop", "count": 2}]},
}


def numbered(number, campaign="Chores", like=MISSION, **changes):
    return like | {"id": f"m{number}", "number": number, "campaign": campaign} | changes


def write_missions(folder, *missions):
    folder.mkdir(parents=True, exist_ok=True)
    for mission in missions:
        (folder / f"{mission['id']}.json").write_text(json.dumps(mission, indent=2))
    return folder
