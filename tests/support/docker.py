"""A scripted ``docker``. Its engine lives in the test's process, so calls are quick.

The program on PATH passes its arguments over loopback. Fixtures' commands run in a real ``sh``.
"""

import getopt
import json
import re
import secrets
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from garnish_tui.learn.labs.attempt import Attempt
from tests.support.world import program

RELAY = r"""#!/usr/bin/env bash
exec 3<>/dev/tcp/127.0.0.1/PORT
printf '%s\0' "$@" $'\4' >&3
for part in code out err; do IFS= read -r -d '' "$part" <&3; done
printf %s "$out"; printf %s "$err" >&2; exit "${code:-1}"
"""
# All that this engine takes, with = after a flag that needs a value. A test holds these to the
# real client's help.
FLAGS = {
    "": "context=",
    "version": "format=",
    "context inspect": "format=",
    "image inspect": "format=",
    "container create": "name= network= label= pull= read-only tmpfs= user= cap-drop= "
    "security-opt= pids-limit= memory= memory-swap= cpus= ulimit= stop-timeout= restart= "
    "health-cmd= health-interval= health-retries= no-healthcheck entrypoint=",
    "container ls": "all quiet no-trunc filter=",
    "container logs": "tail=",
    "container rm": "force volumes",
    "network create": "driver= internal label=",
    "network ls": "quiet no-trunc filter=",
    **{f"container {verb}": "" for verb in ("inspect", "start", "stop", "restart")},
    **{f"network {verb}": "" for verb in ("inspect", "rm", "connect", "disconnect")},
}
STOPPED = (
    "Cannot connect to the Docker daemon at unix:///docker.sock. Is the docker daemon running?"
)


class Refused(Exception):
    def __init__(self, reason, out=""):
        self.reason, self.out = reason, out


class Engine:
    def __init__(self):
        self.containers, self.networks, self.calls = {}, {}, []
        self.context = self.current_context = "default"
        self.system, self.has_images, self.down = "linux", True, ""
        # Called with each command's name before it acts. It may block, or raise Refused.
        self.before = lambda command: None

    @property
    def is_empty(self):
        return not (self.containers or self.networks)

    def fail(self, command, after=0, times=1):
        outcomes = iter([False] * after + [True] * times)

        def before(called):
            if called == command and next(outcomes, False):
                raise Refused("Error response from daemon: the disk is full")

        self.before = before

    def answer(self, words):
        self.calls.append(words)
        try:
            chosen, words = getopt.getopt(words, "", FLAGS[""].split())
            length = 1 if words[0] in FLAGS else 2
            command = " ".join(words[:length])
            options, operands = getopt.getopt(words[length:], "", FLAGS[command].split())
            if command == "context inspect":
                return 0, f"{self.current_context}\n", ""
            if self.down or dict(chosen).get("--context", self.current_context) != self.context:
                raise Refused(self.down or STOPPED)
            self.before(command)
            labels = dict(value.split("=", 1) for flag, value in options if flag == "--label")
            flags = {flag[2:]: value for flag, value in options} | {"label": labels}
            return 0, getattr(self, command.replace(" ", "_"))(flags, *operands) or "", ""
        except Refused as refusal:
            return 1, refusal.out, f"{refusal.reason}\n"

    def version(self, flags):
        return f"{self.system}\n"

    def image_inspect(self, flags, reference):
        if not self.has_images:
            raise Refused(f"Error response from daemon: No such image: {reference}")
        return f"sha256:{'0' * 64}\n"

    def container_create(self, flags, image, *command):
        self.image_inspect(flags, image)
        return self._add(
            self.containers,
            Name=f"/{flags['name']}",
            Config={"Labels": flags["label"]},
            State={"Status": "created", "ExitCode": 0},
            RestartCount=0,
            HostConfig={"RestartPolicy": {"Name": flags["restart"].partition(":")[0]}},
            NetworkSettings={"Networks": {flags["network"]: {}}},
            flags=flags,
            command=[flags["entrypoint"], *command],
            log="",
        )

    def container_start(self, flags, id):
        container = self._container(id)
        if container["State"]["Status"] in ("running", "restarting"):
            return
        shell, option, script, *values = container["command"]
        # A service's long sleep ends at once, leaving a mark.
        script = f"sleep() {{ echo asleep >&2; }}; {script}"
        done = subprocess.run([shell, option, script, *values], capture_output=True, text=True)
        state = {"Status": "running" if done.stderr == "asleep\n" else "exited"}
        container["State"] = state | {"ExitCode": done.returncode}
        container["log"] += done.stdout
        if done.returncode and container["flags"]["restart"] != "no":
            container["State"]["Status"], container["RestartCount"] = "restarting", 2
            container["log"] += done.stdout * 2
        if "health-cmd" in container["flags"]:
            container["State"]["Health"] = {"Status": "starting"}

    def container_stop(self, flags, id):
        state = self._container(id)["State"]
        if state["Status"] != "created":
            state["Status"] = "exited"

    def container_restart(self, flags, id):
        self.container_stop(flags, id)
        self.container_start(flags, id)

    def container_rm(self, flags, id):
        if self._is_running(self._container(id)) and "force" not in flags:
            raise Refused("Error response from daemon: container is running")
        del self.containers[id]

    def container_logs(self, flags, id):
        lines = self._container(id)["log"].splitlines(keepends=True)
        count = len(lines) if flags["tail"] == "all" else int(flags["tail"])
        return "".join(lines[max(0, len(lines) - count) :])

    def container_ls(self, flags):
        shown = [
            each for each in self.containers.values() if "all" in flags or self._is_running(each)
        ]
        return self._ids(flags, {each["Id"]: each["Config"]["Labels"] for each in shown})

    def container_inspect(self, flags, *ids):
        report = self._inspect(self.containers, ids, "No such container: {}")
        for container in map(self._container, ids):  # Health takes one look to be known.
            if health := container["State"].get("Health"):
                passes = container["flags"]["health-cmd"] == "true"
                health["Status"] = "healthy" if passes else "unhealthy"
        return report

    def network_create(self, flags, name):
        facts = {"Driver": flags["driver"], "Internal": "internal" in flags}
        return self._add(self.networks, Name=name, Labels=flags["label"], **facts)

    def network_ls(self, flags):
        return self._ids(flags, {id: each["Labels"] for id, each in self.networks.items()})

    def network_inspect(self, flags, *ids):
        return self._inspect(self.networks, ids, "network {} not found")

    def network_rm(self, flags, id):
        name = self._network(id)["Name"]
        running = filter(self._is_running, self.containers.values())
        if any(name in each["NetworkSettings"]["Networks"] for each in running):
            raise Refused(f"Error response from daemon: network {name} has active endpoints")
        del self.networks[id]

    def network_connect(self, flags, network, id):
        self._container(id)["NetworkSettings"]["Networks"][self._network(network)["Name"]] = {}

    def network_disconnect(self, flags, network, id):
        del self._container(id)["NetworkSettings"]["Networks"][self._network(network)["Name"]]

    def _container(self, id):
        if id not in self.containers:
            raise Refused(f"Error response from daemon: No such container: {id}")
        return self.containers[id]

    def _network(self, word):
        for id, network in self.networks.items():
            if word in (id, network["Name"]):
                return network
        raise Refused(f"Error response from daemon: network {word} not found")

    @staticmethod
    def _is_running(container):
        return container["State"]["Status"] in ("running", "restarting")

    @staticmethod
    def _add(table, **facts):
        id = secrets.token_hex(32)
        table[id] = {"Id": id, "Created": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}123Z", **facts}
        return f"{id}\n"

    @staticmethod
    def _ids(flags, labels):
        key, value = re.fullmatch("label=(.*?)=(.*)", flags["filter"]).groups()
        length = 64 if "no-trunc" in flags else 12
        return "".join(
            f"{id[:length]}\n" for id in reversed(labels) if labels[id].get(key) == value
        )

    @staticmethod
    def _inspect(table, ids, complaint):
        report = json.dumps([table[id] for id in ids if id in table])
        if gone := [id for id in ids if id not in table]:
            raise Refused(f"Error response from daemon: {complaint.format(gone[0])}", report)
        return report


@contextmanager
def scripted_docker(monkeypatch, folder):
    engine = Engine()

    class Call(socketserver.BaseRequestHandler):
        def handle(self):
            said = b""
            with suppress(ConnectionError):
                while chunk := self.request.recv(65536):
                    if (said := said + chunk).endswith(b"\4\0"):
                        parts = engine.answer(said.decode().split("\0")[:-2])
                        self.request.sendall("".join(f"{part}\0" for part in parts).encode())
                        return

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Call) as server:
        program(monkeypatch, folder, "docker", RELAY.replace("PORT", str(server.server_address[1])))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield engine
        finally:
            server.shutdown()


async def wins(mission, lines):
    """Play lines that must all succeed. Only the last may win."""
    attempt = Attempt(mission, editor=None)
    try:
        await attempt.open()
        for line in lines:
            assert not attempt.won, f"won before {line}"
            result = await attempt.enter(line)
            assert not result.failed, (line, result.stderr)
        return attempt.won
    finally:
        await attempt.lab.close()
