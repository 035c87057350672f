"""What an agent is told about a quest. Hooks import this, so the model is loaded late."""

import json
import shlex
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.agents.feedback import way_out
from garnish_tui.base import paths
from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.base.text import inert, one_line

if TYPE_CHECKING:
    from quests_store.model import Block, Code, Comment, Gate, Quest

_QUOTED_CHARACTERS = 300
_QUOTED_LINES = 20

EXAMPLE = {
    "title": "Reject expired coupons",
    "summary": "An expired code leaves the total alone and says when it ran out.",
    "related": [{"title": "Pricing rules", "url": "https://example.com/pricing"}],
    "gates": [
        {"name": "tests", "type": "auto", "check": "cmd:make test", "before": "pr"},
        {"name": "ci", "type": "auto", "check": "github:checks"},
        {"name": "wording-approved", "type": "toggle"},
    ],
    "body": [
        {"type": "heading", "level": 2, "text": "Approach"},
        {"type": "text", "id": "context", "text": "Checkout never reads a code's expiry."},
        {"type": "list", "id": "steps", "ordered": True, "items": ["Add a test", "Compare dates"]},
        {"type": "code", "lang": "python", "text": "def is_expired(code, today): ..."},
    ],
}

_RULES = """\
## Rules
- The work is finished when every auto gate passes. `garnish quest check {id}` runs them.
- Make a gate pass by fixing the work, never by weakening the gate or what it tests.
- The status, the toggles and the gates are a person's to change.
- {way_out}
- Open no pull request until the gates marked "before the PR" hold.
- {on_comments}
- The quest may change while you work. `garnish quest brief {id}` prints it afresh."""

_STILL_WAITING = (
    "  (No person has answered this question, so the loop stops when your turn ends. "
    "Resolve it only if you no longer need the answer.)"
)

_PROOF = """\
When the gates pass, the change is proved: they run again in a clean checkout, and against the \
base. `garnish quest prove ID` does that now.
Protected files are those that judge the code: tests, snapshots, runner settings (such as \
conftest.py, Makefile, package.json and pyproject.toml) and scripts that a gate starts.{patterns} \
Add tests freely. The old protected files must still pass on your code, no fewer tests may pass \
than before, and some gate must fail without your code, unless the quest's kind says otherwise. \
Leave the title, goal and plan as they are. Anything else is a finding, which only a person can \
accept.
Add no secrets, installed packages or conflict markers, and leave .garnish.yml alone. A file that \
the set-up wrote stays out of the change until you edit it, even if you commit it. If one belongs \
there as it is, such as a new lock file, commit it with `--trailer "Garnish-Keep: PATH"`."""

_AUTHORING = """\
# Writing a quest

A quest is a goal, the gates that prove it, and a plan. You draft it; a person approves it.

## Steps
1. Read the project first: its Makefile, package scripts and CI files say how it is tested. \
`garnish quest ls --compact` lists the quests that exist, with their gates' states.
2. `garnish quest new --from PATH` makes a draft from your JSON and prints its id (PATH - is \
stdin). It takes Markdown too: the first heading is the title, the first paragraph the summary, \
and each task item a gate, such as ``- [ ] tests: `cmd:make test` ``. Leave every box empty.
3. To revise it, `garnish quest apply ID --file PATH` replaces the draft with your JSON. \
Start from the `quest` object of `garnish quest view ID --json`, so that its id, date, project \
and comments stay.
4. A refusal names the fields at fault: fix them and try again. `garnish quest validate ID` \
also warns of checks that cannot be read.
5. Tell the person the id, and wait. Never approve a quest, tick a toggle, turn a quest in or \
touch its file.

Over MCP, `draft_quest` does steps 2 to 4 in one call, and `revise_quest` revises the result.

## Content
```json
{example}
```
- `title` and `summary` are required. The summary says what is true once the work is done.
- A gate has a unique `name`. An `auto` gate needs a `check`; a `toggle` has none, and a person \
ticks it. `"before": "pr"` marks a gate that must hold before a pull request is opened.
- Blocks are `heading` (`level` 1 to 6), `text`, `list` and `code`. Their text is plain, not \
Markdown. Give a block a unique `id` so that comments can point at it.
- Optional: `priority` (`high`, `medium` or `low`), `labels` (a list of strings) and \
`depends_on` (a list of the ids of quests that must be done first, without a cycle). In \
Markdown they go in YAML front matter.
- Optional: `scope` (a list of globs, such as `src/coupons/**`, for all the files that may change, \
tests too).
- Give a `kind`: `fix` or `feature` if behaviour changes, and else `refactor`, `docs`, `tests` or \
`chore`, for which no gate need turn green. Without one, it is guessed from the title.

## Real gates
- For a fix or a feature, an auto gate must be red before the work and green after it, or the \
proof finds that nothing turned green. Run it now, and see that it fails for the right reason.
- A suite that passes today counts only if the work adds a test that fails on the old code. Put \
that test in the plan, or name it in a gate: `cmd:pytest tests/test_coupons.py::test_expired`. \
Keep a gate for the whole suite too, to show that nothing else broke.
- Gates are proved in a clean checkout, so they cannot rely on ignored files.
- Use commands that the project really has. They run in its folder, unattended, and only after \
a person has trusted them.
- A check that cannot fail, such as `cmd:true`, proves nothing.
- Use `github:` checks only when the work will have a pull request.
- Keep toggles for what no machine can judge.

## Checks
{checks}"""


class CodeNow(NamedTuple):
    """Where a comment's lines are now, or where they were if they are gone."""

    code: "Code"
    is_gone: bool


def quest_stamp(home: Path, key: str) -> int:
    """A number that changes with the quest's file, workspace or discards. 0 with no file."""
    workspace = file_stamp(paths.workspaces(home) / f"{key}.json")
    discards = file_stamp(paths.discard_list(home, key))
    for suffix in (".json", ".html"):
        if stamp := file_stamp(paths.quests(home) / f"{key}{suffix}"):
            return zlib.crc32(repr((stamp, workspace, discards)).encode()) + 1
    return 0


def authoring() -> str:
    from garnish_tui.gates.parse import HELP

    return _AUTHORING.format(
        example=json.dumps(EXAMPLE, indent=2), checks=HELP.replace("    ", "\n")
    )


def about_proof(protect: Sequence[str]) -> str:
    """``protect`` has the project's own patterns."""
    own = f" The project adds these patterns (`!` takes one out): {_as_code(protect)}."
    return _PROOF.format(patterns=own if protect else "")


def _about_scope(quest: "Quest") -> Iterator[str]:
    from quests_store.triage import claims_behaviour, kind_of, scope_of

    if patterns := scope_of(quest):
        yield f"Change only files that match {_as_code(patterns)}. Any other is a finding."
    if kind := kind_of(quest):
        due = "behaviour stays the same, and no gate need turn green"
        if claims_behaviour(quest):
            due = "a test must fail without your code, and pass with it"
        yield f"This quest's kind is {kind}: {due}."


def _about_blockers(blockers: Sequence[str]) -> str:
    if not blockers:
        return ""
    return one_line(
        f"This quest depends on {', '.join(blockers)}. That work is not finished, so your code "
        "may lack it. Do not do it here: if you cannot go on without it, ask."
    )


def _as_code(patterns: Sequence[str]) -> str:
    return one_line(", ".join(f"`{pattern}`" for pattern in patterns))


def working(
    quest: "Quest",
    states: Mapping[str, str],
    most: int | None = None,
    workspace: str = "",
    code: Mapping[str, CodeNow] | None = None,
    blockers: Sequence[str] = (),
) -> str:
    """The brief for working on a quest.

    ``states`` describes each gate's state, and ``code`` is by comment id. If the brief is longer
    than ``most`` characters, only the plan is shortened.
    """
    name = one_line(shlex.quote(quest.id))
    gates = "\n".join(_gate(gate, states[gate.name]) for gate in quest.gates)
    links = "\n".join(one_line(f"- {link.title} {link.url}").rstrip() for link in quest.related)
    remarks = _comments(quest, {c.id for c in quest.comments if c.status == "open"}, code or {})
    rules = _RULES.format(id=name, way_out=way_out(quest.id), on_comments=_on_comments(name))

    def with_plan(plan: str) -> str:
        sections = {
            "Goal": inert(quest.summary),
            "Blocked": _about_blockers(blockers),
            "Gates": gates,
            "Scope": "\n".join(_about_scope(quest)),
            "Workspace": inert(workspace),
            "Plan": plan,
            "Open comments": remarks,
        }
        parts = (f"## {heading}\n{text}" for heading, text in sections.items() if text)
        title = one_line(f"# Quest {quest.id}: {quest.title}")
        return "\n\n".join([title, *_not_active(quest), *parts, rules])

    blocks = [*map(_block, quest.body), links and f"Links:\n{links}"]
    plan = inert("\n\n".join(filter(None, blocks)))
    whole = with_plan(plan)
    if most is None or len(whole) <= most:
        return whole
    pointer = f"\n[The plan is cut short. Read all of it first: `garnish quest brief {name}`]"
    space_left = max(0, most - len(with_plan(pointer)))
    return min(whole, with_plan(plan[:space_left] + pointer), key=len)


def new_comments(quest: "Quest", ids: Collection[str], code: Mapping[str, CodeNow]) -> str:
    name = one_line(shlex.quote(quest.id))
    return (
        f"New or changed comments on quest {name}:\n\n{_comments(quest, ids, code)}\n\n"
        f"{_on_comments(name)}"
    )


def _on_comments(name: str) -> str:
    return (
        f"Act on each open comment, say what you did with `garnish quest comment reply {name} "
        f"COMMENT --body TEXT`, then run `garnish quest comment resolve {name} COMMENT`."
    )


def _not_active(quest: "Quest") -> Iterator[str]:
    if quest.status == "done":
        yield "This quest has been turned in: there is nothing left to do."
    elif quest.status != "active":
        yield "This quest is a draft: do not start on it until a person approves it."


def _gate(gate: "Gate", state: str) -> str:
    how = f"`{gate.check}`" if gate.type == "auto" else "a person ticks it"
    return _bullet("-", f"{state}: {how}{', before the PR' if gate.before else ''}")


def _block(block: "Block") -> str:
    match block.type:
        case "heading":
            return f"### {block.text}"
        case "text":
            return block.text
        case "code":
            fence = "```"
            while fence in block.text:
                fence += "`"
            return f"{fence}{block.lang}\n{block.text}\n{fence}"
        case "list":
            items = enumerate(block.items, 1)
            return "\n".join(_bullet(f"{n}." if block.ordered else "-", item) for n, item in items)
    # A model reads a table or a diagram well enough from its source.
    source = f"\n{block.content}" if block.format in ("table", "mermaid") else ""
    return f"[{block.format or block.type}] {block.fallback}{source}".rstrip()


def _bullet(mark: str, text: str) -> str:
    return f"{mark} {inert(text)}".replace("\n", "\n" + " " * (len(mark) + 1))


def _comments(quest: "Quest", ids: Collection[str], code: Mapping[str, CodeNow]) -> str:
    """The whole of each thread that has one of ``ids``, so that an answer has its question."""
    from quests_store.places import OBJECTIVE, comment_places, text_at
    from quests_store.questions import in_threads, open_questions

    places = dict(zip((c.id for c in quest.comments), comment_places(quest), strict=True))
    waiting, parts = open_questions(quest), []
    for first, *replies in in_threads(quest.comments):
        if not any(comment.id in ids for comment in (first, *replies)):
            continue
        place = places[first.id]
        target = text_at(quest, place) if place and place != OBJECTIVE else ""
        parts.append(_code_comment(first, code.get(first.id)) or _comment(first, target))
        parts += map(_reply, replies)
        if first in waiting:
            parts.append(_STILL_WAITING)
    return "\n".join(parts)


def _reply(comment: "Comment") -> str:
    head = one_line(f"- {comment.id}, a reply by {comment.author or 'someone'}:")
    return f"  {head}\n{indent(inert(comment.body), '    ')}"


def _code_comment(comment: "Comment", now: CodeNow | None) -> str:
    """Empty for a comment that is not on code."""
    from quests_store.comments import code_of, excerpt

    if (code := now.code if now else code_of(comment)) is None:
        return ""
    if now is None:
        note = ", as it was when the comment was written"
    elif now.is_gone:
        since = "are no longer removed" if code.removed else "have changed or gone since"
        note = f", outdated: these lines {since}"
    else:
        note = ", numbered as in the base" if code.removed else ""
    by = f" by {comment.author}" if comment.author else ""
    quoted = (f"> {line[:_QUOTED_CHARACTERS]}" for line in excerpt(code, _QUOTED_LINES))
    head = one_line(f"- {comment.id}{by}, on {code}{note}:")
    return "\n".join([head, *(indent(inert(part), "  ") for part in (*quoted, comment.body))])


def _comment(comment: "Comment", target: str) -> str:
    if len(target) > _QUOTED_CHARACTERS:
        target = f"{target[:_QUOTED_CHARACTERS]}…"
    by = f" by {comment.author}" if comment.author else ""
    about = f" (“{target}”)" if target else ""
    head = one_line(f"- {comment.id}{by}, on {comment.anchor}{about}:")
    return f"{head}\n{indent(inert(comment.body), '  ')}"
