"""The lab beside real bash with GNU tools, on the lines in beginner_lines.txt.

Two runs agree if they print the same, end with the same status, and both complain or neither does.
To see every difference: pytest -s tests/learn/labs/test_against_bash.py
"""

import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest

from garnish_tui.learn.labs.environment import Result
from garnish_tui.learn.labs.linux.disk import HOME
from garnish_tui.learn.play.missions.typed_lines import expand_history, is_complete
from tests.support.linux import lab_of

pytestmark = pytest.mark.slow

FILES = {
    ".profile": "# nothing yet\n",
    "app.conf": "# the server\nport=8080\n\nhost=localhost\n",
    "bin/greet.sh": '#!/bin/bash\necho "Hello, ${1:-you}: $# words"\n',
    "blank": "",
    "colours.txt": "red\nblue\nblue\nGreen\nred\nRed\namber\n",
    "docs/README": "Start with the plan.\n",
    "docs/drafts/one.md": "# One\nFIXME: a title\n",
    "docs/drafts/long.dat": "0123456789\n" * 500,
    "docs/plan.md": "# Plan\n\nFIXME: dates\n",
    "paints.txt": "red\nblue\nGreen\nred\nwhite\namber\nblack\n",
    "poem.txt": "Rain on the roof,\nrain in the lane,\n\nand in the morning\nrain, rain again.\n",
    "server.log": "".join(
        f"10.1.0.{n % 3 + 1} {'GET' if n % 5 else 'POST'} /page/{n} {status}\n"
        for n, status in enumerate([200, 200, 404, 200, 500, 200, 403, 200, 404, 200, 301, 200])
    ),
    "sizes.txt": "12\n7\n250\n-3\n41\n",
    "stock.csv": "item,aisle,count\nnails,b,900\nglue,a,35\nrope,b,4\ntape,a,120\n",
    "tabs.tsv": "a\tb\nc\td\n",
    "to do.txt": "water the plants\n",
    "unended": "first\nlast",
}
EMPTY_DIRECTORY = "spare"
ANY_ORDER = "[any order] "
NOBODY = 65534
# These are not part of every GNU system. A line that needs a missing one is left out.
EXTRAS = ("bc", "column", "file", "rev", "which")
SHOW_STATUS = 'echo "status:$?"'
OWNER_AND_TIME = re.compile(r"(?m)^([-dl][-rwx]{9})\.?( +\d+) \S+ +\S+( +\S+) \w{3} +\d+ +[\d:]+")


class Outcome(NamedTuple):
    output: list[str]
    status: str
    complains: bool


def cases():
    rows = Path(__file__).with_name("beginner_lines.txt").read_text("utf-8").splitlines()
    missing = {name for name in EXTRAS if not shutil.which(name, path=os.defpath)}
    return [row for row in rows if row and row[0] != "#" and not missing & {*row.split()}]


def typed(case):
    return [*case.removeprefix(ANY_ORDER).split(" ⏎ "), SHOW_STATUS]


async def in_lab(case):
    files = [{"path": f"{HOME}/{name}", "content": text} for name, text in FILES.items()]
    directories = [{"path": f"{HOME}/{EMPTY_DIRECTORY}"}]
    lab = await lab_of({"files": files, "directories": directories}, HOME)
    results, previous, earlier = [], "", ""
    for line in typed(case):  # As a mission's prompt hands lines to its lab.
        command = earlier + (expanded := expand_history(line, previous, earlier))
        if expanded != line:
            results.append(Result(stderr=f"{expanded}\n"))
        if is_complete(command):
            results.append(await lab.execute(command))
            previous, earlier = command, ""
        else:
            earlier = command + "\n"
    await lab.close()
    return "".join(each.stdout for each in results), "".join(each.stderr for each in results)


def in_bash(case):
    # Not under tmp_path, which only its owner may enter.
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        home, script = top / "home", top / "typed"
        (home / EMPTY_DIRECTORY).mkdir(parents=True)
        for name, text in FILES.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        as_at_a_prompt = "shopt -s expand_aliases; set -o history -o histexpand"
        script.write_text("\n".join([as_at_a_prompt, *typed(case), ""]), "utf-8")
        user = {} if os.getuid() else {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        for path in [top, *top.rglob("*")]:
            path.chmod(0o755 if path.is_dir() else 0o644)
            if user:
                os.chown(path, NOBODY, NOBODY)
        ran = subprocess.run(
            ["bash", script],
            cwd=home,
            env={"HOME": str(home), "PATH": os.defpath, "LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=20,
            umask=0o022,
            **user,
        )
    return ran.stdout.replace(str(home), HOME), ran.stderr


def outcome(case, stdout, stderr):
    output, _, status = stdout.rpartition("status:")
    rows = OWNER_AND_TIME.sub(r"\1\2\3", output).split("\n")
    return Outcome(sorted(rows) if case.startswith(ANY_ORDER) else rows, status, bool(stderr))


def has_gnu_tools():
    version = subprocess.run(["ls", "--version"], capture_output=True, text=True).stdout
    return "GNU" in version and shutil.which("bash", path=os.defpath)


async def test_the_lab_agrees_with_bash_or_says_that_it_does_not():
    if not has_gnu_tools():
        pytest.skip("needs bash and GNU coreutils")
    lines, different, silent = cases(), [], []
    with ThreadPoolExecutor(2) as pool:
        real_runs = pool.map(in_bash, lines)
        lab_runs = [await in_lab(case) for case in lines]
    for case, lab, real in zip(lines, lab_runs, real_runs, strict=True):
        if outcome(case, *lab) != outcome(case, *real):
            different.append(case)
            # An error that bash gives too does not warn of a difference.
            is_flagged = lab[1] and (not real[1] or "the lab" in lab[1].lower())
            silent += [] if is_flagged else [case]
            print(f"{'flagged' if is_flagged else 'SILENT'}: {case}\n  lab  {lab}\n  bash {real}")
    print(f"{len(lines) - len(different)} of {len(lines)} agree")
    assert len(set(lines)) >= 300
    assert silent == []
    assert len(different) <= 0.03 * len(lines), different
