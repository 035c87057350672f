"""What one run of a headless agent says of its cost and its failure, as text or as JSON lines."""

import json
from collections import deque
from typing import Any

from garnish_tui.agents.sessions import is_cost
from garnish_tui.base.records import Record, parse_record

_LONGEST_LINE = 1024 * 1024
_KEPT_LINES = 200
_KEPT_CHARACTERS = 8000  # Of each line.


class Stream:
    """It knows the events of Claude Code, Codex, Gemini CLI, OpenCode and Pi."""

    def __init__(self) -> None:
        self.dollars: float | None = None
        self.has_failed = False  # Its last event says so, whatever its exit code.
        self._lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._error = ""
        self._rejection = ""
        self._rest = ""

    def feed(self, text: str) -> None:
        *lines, rest = (self._rest + text).split("\n")
        self._rest = rest[-_LONGEST_LINE:]
        for line in lines:
            event = parse_record(line) if line.startswith("{") else None
            if event and "type" in event:
                self._note_cost(event)
                self._note_outcome(event)
            else:
                self._lines.append(line[-_KEPT_CHARACTERS:])

    @property
    def last_words(self) -> str:
        """Other events are left out, since they quote the work."""
        told = " ".join(f"{self._error} {self._rejection}".split())
        return told or "\n".join(self._lines)

    def _note_cost(self, event: Record) -> None:
        match event:
            case {"type": "result", "total_cost_usd": int(total) | float(total)} if is_cost(total):
                self.dollars = total
            case {"type": "step_finish", "part": {"cost": int(step) | float(step)}} | {
                "type": "message_end",
                "message": {"usage": {"cost": {"total": int(step) | float(step)}}},
            } if is_cost(step):
                self.dollars = (self.dollars or 0.0) + step

    def _note_outcome(self, event: Record) -> None:
        match event:
            case {"type": "rate_limit_event", "rate_limit_info": {"status": status, **limit}}:
                # It comes on a good day too, with another status.
                is_rejected = status == "rejected" and not limit.get("isUsingOverage")
                reset = limit.get("resetsAt")
                self._rejection = f"(rate limited, resetsAt {reset})" if is_rejected else ""
            case {"type": "result", "is_error": True, "subtype": "success", "result": error} | {
                "type": "message_end",
                "message": {"stopReason": "error", "errorMessage": error},
            }:
                self._error = _as_text(error)
                self.has_failed = True
            case {"type": "result", "is_error": True}:
                self._error = _as_text(event.get("result") or event.get("errors") or event)
            case {"type": "error" | "turn.failed" | "result", "error": error} | {
                "type": "error",
                "message": error,
            } if error:
                self._error = _as_text(error)
            case {"type": "result" | "step_finish" | "message_end" | "item.completed"}:
                self._error = self._rejection = ""  # It got past them.
                self.has_failed = False
                self._lines.clear()


def _as_text(error: Any) -> str:
    match error:
        case {"data": {"message": said, "statusCode": code, "responseHeaders": {**headers}}}:
            pause = f", retry-after: {headers['retry-after']}" if "retry-after" in headers else ""
            return f"{said} (status {code}{pause})"
    return error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)
