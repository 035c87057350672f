"""A gate's output, for the current run and the last few."""

from collections.abc import Callable
from datetime import datetime

from textual import events

from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.layout.lines import Line, heading, highlighted, plain, width_of, wrap
from garnish_tui.layout.output import coloured, evidence_lines
from garnish_tui.layout.sheet import Sheet
from garnish_tui.process.job import Job
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.reader import Reader
from garnish_tui.tui.keymap import hint
from garnish_tui.tui.widgets.line_editor import SearchInput
from garnish_tui.tui.widgets.pane import ALL_THE_WAY


class OutputReader(Reader[None]):
    """``live`` gives the gate's progress while it runs; ``recent`` its runs, newest first."""

    ACTIONS = dialog_actions.OUTPUT

    def __init__(
        self,
        gate: str,
        caveat: str,
        live: Callable[[], Job | None],
        recent: Callable[[], list[Run]],
        clock: Callable[[], datetime],
    ) -> None:
        super().__init__(gate, self._lay_out, "large")
        self._gate, self._caveat, self._live, self._recent = gate, caveat, live, recent
        self._clock = clock
        self._job, self._runs, self._shown = live(), recent(), 0
        self._search, self._hits, self._hit = SearchInput(), list[int](), 0
        self._drawn_size = -1

    def on_mount(self) -> None:
        self.set_interval(0.25, self._poll_live_output)

    def on_paste(self, event: events.Paste) -> None:
        if self._search.is_open:
            self._search.insert(event.text)
            self._go_to_match(0)

    async def apply_key(self, key: str) -> bool:
        if self._search.is_open and self._search.process_key(key):
            self._hit = 0
            self._go_to_match(0)
            return True
        return await super().apply_key(key)

    def do_search(self) -> None:
        self._search = SearchInput(is_open=True)
        self._go_to_match(0)

    def do_next_match(self) -> None:
        self._go_to_match(1)

    def do_previous_match(self) -> None:
        self._go_to_match(-1)

    def do_older(self) -> None:
        self._switch_run(1)

    def do_newer(self) -> None:
        self._switch_run(-1)

    def _switch_run(self, step: int) -> None:
        count = len(self._runs) + bool(self._job)
        self._shown = max(0, min(self._shown + step, count - 1))
        self.pane.show(self._lay_out(self.pane.text_width))

    def _poll_live_output(self) -> None:
        job = self._live()
        if job is not self._job:
            self._job, self._runs, self._shown, self._caveat = job, self._recent(), 0, ""
            self.redraw()
        elif job and not self._shown and job.output.size != self._drawn_size:
            at_end = self.pane.top + self.pane.size.height >= len(self.pane.sheet)
            self._drawn_size = job.output.size
            self.redraw()
            self.pane.scroll_lines(ALL_THE_WAY if at_end else 0)

    def _go_to_match(self, step: int) -> None:
        self.redraw()
        found = "no match"
        if self._hits:
            self._hit = (self._hit + step) % len(self._hits)
            self.pane.scroll_lines(
                self._hits[self._hit] - self.pane.size.height // 3 - self.pane.top
            )
            found = f"{self._hit + 1} of {len(self._hits)}"
        if self._search.text or self._search.is_open:
            tally: Line = [(f" {found} " if self._search.text else "", "muted")]
            hints = [(hint(key, label), key) for key, label in self.hints("next_match").items()]
            typed = self._search.bar_line(self.bar.size.width - width_of(tally))
            self.bar.show([(typed + tally, ""), *hints])
        else:
            self.show_hints()

    def _lay_out(self, width: int) -> Sheet:
        position, sheet = self._shown - bool(self._job), Sheet()
        if self._job and position < 0:
            self.caption(f"{self._gate} · running")
            output = self._job.output.text()
        elif self._runs:
            self.caption(f"{self._gate} · run {len(self._runs) - position} of {len(self._runs)}")
            run, caveat = self._runs[position], "" if position else self._caveat
            sheet.add(evidence_lines(run, caveat, width, self._clock()))
            sheet.gap()
            output = run.verdict.output
        else:
            return Sheet([[("This gate has not run yet.", "muted")]])
        sheet.add([heading("Output" if output else "No output", width)])
        self._hits, sought = [], self._search.text.lower()
        for line in coloured(output):
            if sought and sought in plain(line).lower():
                self._hits.append(len(sheet))
                line = highlighted(line, [sought])
            sheet.add(wrap(line, width))
        return sheet
