"""A mission's processes: rows in a table, with the commands that list and stop them."""

import posixpath
import re

import regex

from garnish_tui.learn.campaign.missions.schema import Process
from garnish_tui.learn.labs.linux.call import Call, CommandError
from garnish_tui.learn.labs.linux.disk import USER

# Linux's numbers, whatever the host's are.
_SIGNALS = (
    *("0", "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1"),
    *("SEGV", "USR2", "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP"),
)
_SURVIVED = {"0", "CHLD", "CONT", "STOP", "TSTP"}
_HEADINGS = {"args": "COMMAND", "comm": "COMMAND"}
_SHORT = "pid,tty,time,cmd"
_FULL = "uid,pid,ppid,c,stime,tty,time,cmd"
_BSD = "user,pid,%cpu,%mem,vsz,rss,tty,stat,start,time,command"
_ALIKE = {
    **dict.fromkeys(("user", "uid"), USER),
    **dict.fromkeys(("%cpu", "%mem"), "0.0"),
    **dict.fromkeys(("c", "vsz", "rss"), "0"),
    **dict.fromkeys(("start", "stime"), "00:00"),
    "ppid": "1",
    "tty": "?",
    "stat": "S",
    "time": "00:00:00",
}


class Processes:
    def __init__(self, declared: list[Process]) -> None:
        self.declared = {each.pid for each in declared}
        self.running = dict(sorted((each.pid, each.command) for each in declared if each.running))

    async def ps(self, call: Call) -> None:
        if call.args and re.fullmatch("-?aux[wf]*|[auxwf]+", call.args[0]):
            call.args[0] = f"-o{_BSD}" if "u" in call.args[0] else "-e"
        options, operands = call.options("Aaefwxo:p:", pid="p:", format="o:", no_headers="bare")
        wanted = [*filter(None, options.get("p", "").split(",")), *operands]
        if not all(map(str.isdecimal, wanted)):
            raise CommandError("try ps, ps aux, ps -ef or ps -p PID")
        columns = options.get("o", _FULL if "f" in options else _SHORT).split(",")
        names = [column.rstrip("=") for column in columns]
        pids = [pid for pid in self.running if not wanted or str(pid) in wanted]
        rows = [[self._cell(pid, name) for name in names] for pid in pids]
        if "bare" not in options and not all(column.endswith("=") for column in columns):
            rows.insert(0, [_HEADINGS.get(name, name.upper()) for name in names])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        call.say(*(" ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
        call.status = int(bool(wanted) and not pids)

    async def kill(self, call: Call) -> None:
        if call.args[:1] in (["-l"], ["-L"]):
            call.say(*(f"{n:>2}) SIG{name}" for n, name in enumerate(_SIGNALS) if n))
            return
        if call.args[:1] in (["-s"], ["-n"]):
            call.args[:2] = ["-" + "".join(call.args[1:2])]
        signal = _take_signal(call)
        _, words = call.options("")
        if not words:
            raise CommandError("which process? Give its PID, as ps shows it")
        for word in words:
            if not re.fullmatch("[0-9]{1,20}", word):
                call.report_error(f"{word}: not a PID, which is a number that ps shows")
            elif int(word) not in self.running:
                call.report_error(f"({word}) - No such process")
            else:
                self._send(signal, int(word))

    async def pgrep(self, call: Call) -> None:
        options, pids = self._matching(call, "acfilx")
        if "c" in options:
            call.say(str(len(pids)))
            return
        column = "cmd" if "a" in options else "comm" if "l" in options else ""
        call.say(*(f"{pid} {self._cell(pid, column)}" if column else str(pid) for pid in pids))

    async def pkill(self, call: Call) -> None:
        signal = _take_signal(call, other_options="fix")
        for pid in self._matching(call, "fix")[1]:
            self._send(signal, pid)

    def _matching(self, call: Call, short: str) -> tuple[dict[str, str], list[int]]:
        options, patterns = call.options(short, full="f", exact="x", ignore_case="i")
        if len(patterns) != 1:
            raise CommandError("give one pattern, in quotes if it has spaces")
        column = "cmd" if "f" in options else "comm"
        try:
            pattern = regex.compile(patterns[0], regex.IGNORECASE if "i" in options else 0)
            match = pattern.fullmatch if "x" in options else pattern.search
            pids = [pid for pid in self.running if match(self._cell(pid, column), timeout=1)]
        except (regex.error, TimeoutError) as error:
            raise CommandError(f"bad pattern: {error}") from None
        call.status = int(not pids)
        return options, pids

    def _send(self, signal: str, pid: int) -> None:
        if signal not in _SURVIVED:
            del self.running[pid]

    def _cell(self, pid: int, column: str) -> str:
        command = self.running[pid]
        cells = _ALIKE | dict.fromkeys(("cmd", "command", "args"), command)
        cells |= {"pid": str(pid), "comm": posixpath.basename(command.strip().partition(" ")[0])}
        if column not in cells:
            raise CommandError(f"unknown column '{column}'")
        return cells[column]


def _take_signal(call: Call, other_options: str = "") -> str:
    first = call.args[0] if call.args else ""
    if not re.fullmatch(r"-\w+", first) or set(first[1:]) <= set(other_options):
        return "TERM"
    name = call.args.pop(0)[1:].upper().removeprefix("SIG")
    for number, signal in enumerate(_SIGNALS):
        if name in (str(number), signal):
            return signal
    raise CommandError(f"{first[1:]}: invalid signal specification")
