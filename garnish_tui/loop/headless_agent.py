"""A headless agent: a fresh process for every turn."""

import codecs
import errno
import os
import re
import tempfile
from contextlib import ExitStack

from garnish_tui.agents.sessions import change_session, session_file
from garnish_tui.base.text import without_escapes
from garnish_tui.loop.agent import Launch
from garnish_tui.loop.headless_stream import Stream
from garnish_tui.process.command import ending
from garnish_tui.process.job import Job, Unfinished
from garnish_tui.process.output import Output
from quests_store.files import write_atomically

PLACEHOLDER = "{prompt}"
LOG_BYTES = 64 * 1024


class _Relayed(Output):
    def __init__(self, launch: Launch) -> None:
        super().__init__(0, LOG_BYTES)
        self._launch = launch
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self.stream = Stream()  # That of this turn.

    def feed(self, chunk: bytes) -> None:
        super().feed(chunk)
        text = self._decoder.decode(chunk)
        self.stream.feed(text)
        self._launch.transcript.add("output", text)
        self._launch.echo(chunk)


class HeadlessAgent:
    remembers = False

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._output = _Relayed(launch)
        self._published = 0  # The size of the output at that time.
        self._charged: float | None = None  # For this turn.
        self._daemons = ExitStack()

    def take_turn(self, prompt: str, job: Job) -> None:
        stream = self._output.stream = Stream()
        self._charged = None
        earlier = self._output.size
        program = self._launch.command.argv[0]
        try:
            code = self._run(prompt, job)
        except Unfinished as error:
            if os.strerror(errno.E2BIG) not in str(error):
                raise self._launch.failure(str(error)) from None
            raise self._launch.failure(
                f"the brief has {len(prompt):,} characters, too many for an argument of {program}: "
                f"leave out {PLACEHOLDER}, so that it goes to stdin, or shorten the plan"
            ) from None
        finally:
            stream.feed("\n")
            self.publish()
        if code or stream.has_failed:
            output = self._output.text() if self._output.size > earlier else ""
            what = f"{program} failed ({ending(code)})" if code else f"{program} failed"
            raise self._launch.failure(what, stream.last_words, output)

    def publish(self) -> None:
        dollars = self._output.stream.dollars
        if dollars is not None and dollars != self._charged:
            self._launch.charge(dollars - (self._charged or 0.0), "USD")
            self._charged = dollars
        if (size := self._output.size) == self._published:
            return
        home, session_id = self._launch.home, self._launch.session_id
        self._published, text = size, self._output.text()
        log = session_file(home, session_id, ".log")
        write_atomically(log, text.encode(), durable=False)
        change_session(home, session_id, lambda s: s.doing(s.state, _last_words(text)))

    def close(self) -> None:
        self._daemons.close()

    def _run(self, prompt: str, job: Job) -> int:
        program, *arguments = self._launch.command.argv
        content = prompt.encode(errors="replace")
        # A file, not a pipe: an agent that never reads its input must not block us.
        with tempfile.TemporaryFile() as stdin:
            if not any(PLACEHOLDER in argument for argument in arguments):
                stdin.write(content)
                stdin.seek(0)
            words = [word.replace(PLACEHOLDER, content.decode()) for word in arguments]
            command = self._launch.program([program, *words])
            return command.run(job, self._output, stdin=stdin, daemons=self._daemons)


def _last_words(output: str) -> str | None:
    """The last line with a word in it. A closing bracket or a rule says nothing of the work."""
    lines = without_escapes(output[-500:]).split("\n")
    return next((line.strip() for line in reversed(lines) if re.search(r"[^\W_]", line)), None)
