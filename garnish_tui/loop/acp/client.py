"""Our side of the protocol: what an agent may tell us or ask of us."""

from typing import Any

from acp import schema
from acp.connection import StreamEvent

from garnish_tui.agents.sessions import change_session
from garnish_tui.loop.acp.permissions import Permissions
from garnish_tui.loop.agent import Launch

_PLAN_MARKS = {"pending": "[ ]", "in_progress": "[-]", "completed": "[x]"}
_ANSWERS = (schema.AgentMessageChunk, schema.AgentThoughtChunk, schema.ToolCallStart)


class Client:
    """It offers neither files nor a terminal: the agent uses its own."""

    def __init__(self, launch: Launch) -> None:
        self._launch, self.permissions = launch, Permissions(launch)
        self._calls: dict[str, dict[str, Any]] = {}
        self.is_replaying = False  # Updates that come while a session loads are its history.
        self.activity = self._tokens = ""
        self.conversation_cost = 0.0
        self.has_ever_answered = False
        self.begin_turn()

    def begin_turn(self) -> None:
        self.permissions.is_cancelled = False
        self.has_worked = False  # Whether it has called a tool.
        self.has_broken_down = False
        self.last_message = ""

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        if isinstance(update, schema.UsageUpdate) and update.cost:
            self._note_cost(update.cost)
        if self.is_replaying:
            return
        transcript = self._launch.transcript
        if isinstance(update, _ANSWERS):
            self.has_ever_answered = True
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self.last_message = text
                transcript.add("message", text)
                self._launch.echo(text.encode(errors="replace"))
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                transcript.add("thought", text)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._note_call(update)
            case schema.AgentPlanUpdate(entries=steps):
                lines = (f"{_PLAN_MARKS[step.status]} {step.content}" for step in steps)
                transcript.add("plan", "\n".join(lines), "plan")
            case schema.SessionInfoUpdate(field_meta={"codex": {"threadStatus": {"type": status}}}):
                # Only this tells Codex's fatal error from an answer: it is text, with `end_turn`.
                self.has_broken_down = status == "systemError"
            case schema.UsageUpdate(used=used, size=size, cost=cost):
                spent = f", {cost.amount:.2f} {cost.currency}" if cost else ""
                transcript.add("usage", f"{used:,} of {size:,} tokens of context{spent}", "context")

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        # A request may leave out what an earlier update said of the same call.
        known = self._calls.get(tool_call.tool_call_id, {})
        said = known | _said_of(tool_call)
        # OpenCode calls a request "other" when its command or file reaches outside the folder.
        if self._launch.policy and said.get("kind") == "other":
            said["kind"] = known.get("kind", "other")
        call = tool_call.model_copy(update=said)
        return await self.permissions.decide(call, options)

    def note_tokens(self, event: StreamEvent) -> None:
        """Some agents count a turn's tokens in their answer.

        That field is not in the protocol, and the SDK may drop it, so it is read from the message.
        """
        match event.message:
            case {"result": {"usage": {"inputTokens": int(read), "outputTokens": int(written)}}}:
                if read or written:  # Zero means that the model gave no count.
                    self._tokens = f"{read:,} tokens in, {written:,} out"

    def end_turn(self) -> None:
        """Write the token count only now, so that it follows all that the agent said."""
        if self._tokens:
            self._launch.transcript.add("usage", self._tokens)
        self._tokens = ""

    def _note_cost(self, cost: schema.Cost) -> None:
        """It is the conversation's total, which some agents count anew in each process."""
        total = cost.amount
        if not self.is_replaying:
            added = total - self.conversation_cost
            self._launch.charge(added if added >= 0 else total, cost.currency)
        self.conversation_cost = total
        home, session_id = self._launch.home, self._launch.session_id
        change_session(home, session_id, lambda s: s._replace(conversation_cost=total))

    def _note_call(self, call: Any) -> None:
        self.has_worked = True
        name = call.tool_call_id
        if call.title and name not in self._calls:
            self._launch.echo(f"\n• {call.title}\n".encode(errors="replace"))
        self._calls[name] = self._calls.get(name, {}) | _said_of(call)
        if call.status in ("completed", "failed"):
            del self._calls[name]
        self.activity = call.title or self.activity
        self._launch.transcript.add("tool", call.title or "", name, call.status or "")


def _said_of(call: Any) -> dict[str, Any]:
    fields = ("title", "kind", "locations", "content", "raw_input", "field_meta")
    return {name: value for name in fields if (value := getattr(call, name))}
