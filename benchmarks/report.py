"""Compare the measurements with their targets, and format them as Markdown tables."""

from collections import defaultdict
from statistics import median
from typing import NamedTuple

E, KEY, MEMORY = "floor paint", "floor key", "floor megabytes"


class Target(NamedTuple):
    label: str
    name: str
    most: float
    against: str = E


TARGETS = [
    Target("First paint with list and detail, 100 quests", "100 paint", 1.7),
    Target("The same, 10,000", "10000 paint", 2.3),
    Target("The same, 100,000", "100000 paint", 2.3),
    Target("10,000 with no cache, first rows", "uncached rows", 2.3),
    Target("`j` until the next detail shows, 100", "100 key", 4, KEY),
    Target("The same, 10,000", "10000 key", 4, KEY),
    Target("The same, with eight agents streaming and four gates running", "agents key", 4, KEY),
    Target("Review of 500 files and 50,000 lines: list and first diff", "review paint", 1),
    Target("The same, next line", "review line", 4, KEY),
    Target("The same, next file", "review file", 4, KEY),
    Target("Outside edit on screen, 10,000", "10000 edit", 0.75),
    Target("The same, 100,000", "100000 edit", 0.75),
    Target("Search keystroke to results, 10,000", "10000 search", 0.5),
    Target("The slowest keystroke of a word", "10000 slowest search", 0.5),
    Target("Memory, 100", "100 megabytes", 1.7, MEMORY),
    Target("Memory, 10,000", "10000 megabytes", 2.3, MEMORY),
    Target("Memory, 100,000", "100000 megabytes", 3.5, MEMORY),
    Target("Idle CPU, 10,000", "idle percent", 1, ""),
    Target("`quest view`, 100", "100 view", 1),
    Target("`quest view`, 10,000", "10000 view", 1),
    Target("`quest comment add`, 100", "100 comment", 1),
    Target("`quest comment add`, 10,000", "10000 comment", 1),
    Target("`--help`", "10000 help", 0.35),
    Target("`hook claude` on a tool call", "10000 hook", 0.35),
    Target("A pack of 1,000 quests, cold", "pack cold", 5),
    Target("The same, cached", "pack cached", 1.3),
    Target("`quest start`, 20,000 files, less its start-up", "start work", 1.5, "start git"),
    Target("A second proof after a source edit, 20,000 files", "proof source", 2, "proof gate"),
    Target("A fix with a test: first proof", "fix first", 3, "fix gate"),
    Target("The same, with the base known", "fix known", 2, "fix gate"),
    Target("The same, landing", "fix landing", 1.5, "fix gate"),
]

# These are shown, and have no target.
NOTED = {
    "10,000 quests with no cache, all listed and searchable": "uncached read",
    "`git worktree add`, 20,000 files": "start git",
    "Start-up: `quest start` on a started quest": "start start-up",
    "A second proof after a test edit, which runs the gate four times": "proof test",
    "A fix with a test: one run of its gate": "fix gate",
    "CPU of that run": "fix gate cpu",
    "CPU of the first proof": "fix first cpu",
    "CPU of the proof with the base known": "fix known cpu",
    "CPU of the landing": "fix landing cpu",
    "20 workspaces of 20,000 files: first verdict on screen": "workspaces judged",
    "The same: an edit in the selected one until its verdict shows as stale": "workspaces stale",
    "The same: idle CPU": "workspaces percent",
}

# Each label names two measurements: one at a tenth of the size, and one at full size.
GROWTH = {
    "100,000 quests: first paint": ("10000 paint", "100000 paint"),
    "100,000 quests: `j`": ("10000 key", "100000 key"),
    "100,000 quests: outside edit": ("10000 edit", "100000 edit"),
    "100,000 quests: search": ("10000 search", "100000 search"),
    "100,000 quests: memory": ("10000 megabytes", "100000 megabytes"),
    "100,000 quests: `quest view`": ("10000 view", "100000 view"),
    "2,000 blocks and 500 comments: first paint": ("long 200 paint", "long 2000 paint"),
    "2,000 blocks and 500 comments: `j` onto it": ("long 200 key", "long 2000 key"),
    "100,000 events: `garnish status`": ("log 10000 status", "log 100000 status"),
}


class Report:
    def __init__(self) -> None:
        self._samples: dict[str, list[float]] = defaultdict(list)
        self._ratios: dict[str, list[float]] = defaultdict(list)

    def add(self, subject: object, measured: dict[str, float]) -> None:
        for name, value in measured.items():
            self._samples[f"{subject} {name}"].append(value)
        # A machine's speed drifts, so each trial is divided by the latest trial of the floor.
        for target in TARGETS:
            if target.name in [f"{subject} {name}" for name in measured]:
                floor = self._samples[target.against][-1] if target.against else 1
                self._ratios[target.name].append(self._samples[target.name][-1] / floor)

    def __str__(self) -> str:
        """Only what was measured, since a run may leave out any group."""
        lines = []
        if E in self._samples:
            floor = f"E is {self._show(E)}. The floor's key takes {self._show(KEY)}"
            lines += f"{floor}, and it holds {self._show(MEMORY)}.", ""
        lines += ["| Measure | Median | Ratio | Target | |", "|---|--:|--:|--:|---|"]
        lines += (self._row(target) for target in TARGETS if target.name in self._samples)
        noted = (row for row in NOTED.items() if row[1] in self._samples)
        lines += (f"| {label} | {self._show(name)} | | | |" for label, name in noted)
        grown = {label: names for label, names in GROWTH.items() if {*names} <= {*self._samples}}
        if grown:
            lines += ["", "| Measure | At a tenth | At full size | Growth |", "|---|--:|--:|--:|"]
        for label, (small, large) in grown.items():
            growth = self._median(large) / self._median(small)
            lines.append(
                f"| {label} | {self._show(small)} | {self._show(large)} | {growth:.1f} × |"
            )
        return "\n".join(lines)

    def _row(self, target: Target) -> str:
        ratio = median(self._ratios[target.name])
        unit = {E: " E", "": "%"}.get(target.against, " ×")
        cells = [target.label, self._show(target.name), f"{ratio:.2f}{unit}" * bool(target.against)]
        cells += [f"{target.most:g}{unit}", "met" if ratio <= target.most else "**missed**"]
        return f"| {' | '.join(cells)} |"

    def _median(self, name: str) -> float:
        return median(self._samples[name])

    def _show(self, name: str) -> str:
        value = self._median(name)
        if name.endswith("percent"):
            return f"{value:.2f}%"
        if name.endswith("megabytes"):
            return f"{value:.0f} MB"
        return f"{value * 1000:,.{int(value < 0.1)}f} ms"
