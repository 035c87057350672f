"""One quest in full. Every element is a stop, keyed by its ``Place``."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.base.text import counted, one_line
from garnish_tui.board.catalog.needs_you import refusal_of
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.judge import grade_of
from garnish_tui.layout import marks
from garnish_tui.layout.blocks import ItemPart, block_lines, item_parts
from garnish_tui.layout.change import add_change
from garnish_tui.layout.gates import drift_lines, folder_line, gate_lines, story_lines
from garnish_tui.layout.inline_code import with_code
from garnish_tui.layout.lead import KeyOf, key_hint, lead_lines
from garnish_tui.layout.lines import (
    Line,
    clip,
    hang,
    heading,
    joined,
    spread,
    width_of,
    wrap,
    wrap_facts,
)
from garnish_tui.layout.next_step import NO_STEP, NextStep
from garnish_tui.layout.proof import add_proof, proof_mark
from garnish_tui.layout.receipt import add_receipt, add_recheck
from garnish_tui.layout.sessions import session_lines
from garnish_tui.layout.sheet import Sheet
from garnish_tui.process.job import Job
from quests_store.comments import code_of, excerpt
from quests_store.grades import GRADES
from quests_store.model import Comment, Quest
from quests_store.places import OBJECTIVE, Place, comment_places
from quests_store.questions import answered, in_threads, is_question, is_unsent, open_questions
from quests_store.timestamps import parse_time
from quests_store.triage import kind_of, labels_of, priority_of
from quests_store.turn_in_words import TurnIn

if TYPE_CHECKING:
    from garnish_tui.attempts.diff import ChangedFile

_QUOTED_LINES = 3
_PROOF_WORDS = {"findings": "not proven", "failed": "not proven", "stale": "stale proof"}
# The objective's stop when a question stands between it and the title.
BELOW_QUESTION = "objective"


class NestedBullet(NamedTuple):
    """The stop of a bullet within the list item at ``place``."""

    place: Place
    quotation: str
    number: int  # Two bullets may have the same words.


def detail_sheet(
    view: QuestView,
    width: int,
    now: datetime,
    *,
    job: Job | None = None,
    changed_files: "Sequence[ChangedFile] | None" = None,
    show_resolved: bool = False,
    colour_code: bool = True,
    step: NextStep = NO_STEP,
    key_of: KeyOf = lambda action: "",
) -> Sheet:
    detail = _Detail(view, width, now, show_resolved)
    detail.objective(step, key_of, job)
    detail.agents()
    detail.gates(job)
    add_proof(detail.sheet, view, width, now)
    add_recheck(detail.sheet, view, width, now)
    add_receipt(detail.sheet, view, width, now)
    add_change(detail.sheet, view, changed_files, job, width, now)
    detail.dependencies()
    detail.links()
    detail.plan(colour_code)
    detail.hidden_comments()
    detail.whereabouts()
    return detail.sheet


def notice(title: str, paragraphs: list[str], width: int, role: str = "bold") -> Sheet:
    """A message for a pane that has nothing else to show."""
    sheet = Sheet(wrap([(title, role)], width))
    for paragraph in paragraphs:
        sheet.add([[], *wrap([(paragraph, "muted")], width)])
    return sheet


def _standing(view: QuestView) -> Line:
    """The verdict in a word or two, since a small pane shows the green gates and not the proof."""
    if view.quest.status == "done":
        recheck = view.trust.recheck_of(view.receipt)
        if recheck and recheck.failing:
            return [("✗ regressed", "bad")]
        turn_in = TurnIn.of(view.quest)
        mark, role = marks.bare(marks.turned_in(turn_in.verdict, view.is_receipt_verified))
        return [(f"{mark} {turn_in.label}", role)] if turn_in.verdict else []
    if view.attempt.landing.obstacle:
        return [("≠ cannot land", "bad")]
    if refusal_of(view):
        return [("✗ refused", "bad")]
    if view.proof_state == "none":
        return []
    mark, role = marks.bare(proof_mark(view))
    words = _PROOF_WORDS.get(view.proof_state) or GRADES[grade_of(view.attempt.proof)].label
    return [(f"{mark} {words}", role)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold()) or [text]


def _facts(quest: Quest) -> list[Line]:
    facts = [[(fact, "muted")] for fact in (kind_of(quest), quest.project, quest.date) if fact]
    if priority := priority_of(quest):
        mark, role = marks.PRIORITY[priority]
        facts.append([(f"{mark} {priority}", role)])
    return [*facts, marks.labels(labels_of(quest))]


class _Detail:
    def __init__(self, view: QuestView, width: int, now: datetime, show_resolved: bool) -> None:
        self.view, self.quest, self.width, self.now = view, view.quest, width, now
        self.sheet = Sheet()
        self.sheet.title = self.quest.title
        self.hidden = 0
        self.comments: dict[Place, list[int]] = defaultdict(list)
        self.replies: set[int] = set()
        self.waiting = {question.id for question in open_questions(self.quest)}
        self.answered = answered(self.quest)
        self.asked: list[int] = []  # The threads of the questions that wait, which lead.
        places = comment_places(self.quest)
        position_of = {id(comment): n for n, comment in enumerate(self.quest.comments)}
        for thread in in_threads(self.quest.comments):
            first, *replies = (position_of[id(comment)] for comment in thread)
            self.replies.update(replies)
            is_live = any(c.status != "resolved" or c.id in view.unanswered for c in thread)
            is_on_quest = places[first] in (None, OBJECTIVE)
            if thread[0].id in self.waiting and is_on_quest:
                self.asked += first, *replies
            elif show_resolved or is_live:
                self.comments[places[first] or OBJECTIVE] += first, *replies
            else:
                self.hidden += len(thread)

    def objective(self, step: NextStep, key_of: KeyOf, job: Job | None) -> None:
        quest, width = self.quest, self.width
        status = [marks.STATUS.get(quest.status, (f"? {quest.status}", "warn"))]
        first, *rest = wrap(with_code(quest.title, "title bold"), width - width_of(status) - 2)
        is_led_by_grade = step.need and step.need.kind in GRADES
        facts = wrap_facts([[] if is_led_by_grade else _standing(self.view), *_facts(quest)], width)
        lines = [spread(first, status, width), *rest, *facts]
        is_repeated = _words(quest.summary) == _words(quest.title)
        objective = [] if is_repeated else wrap(with_code(quest.summary), width)
        if self.asked:
            self.sheet.add(lines, OBJECTIVE)
            self._questions(key_of("comments.add"))
            if objective:
                self.sheet.gap()
                self.sheet.add(objective, BELOW_QUESTION)
        else:
            lead = lead_lines(self.view, step, key_of, width, is_running=job is not None)
            for paragraph in filter(None, (lead, objective)):
                lines += [], *paragraph
            self.sheet.add(lines, OBJECTIVE)
        self._comments_on(OBJECTIVE, indent=0)
        for problem in [*self.view.problems, *self.view.warnings]:
            self.sheet.add(hang([("⚠ ", "warn")], [(problem, "warn")], width))

    def agents(self) -> None:
        roster = self.view.roster
        shown = [s for s in roster.in_sight(self.now.timestamp()) if s in self.view.sessions]
        ended = sorted((s for s in shown if not roster.is_live(s)), key=lambda s: s.seen)
        # Of those that ended, only the last is of interest, and only until the quest is done.
        hidden = ended if self.quest.status == "done" else ended[:-1]
        shown = [s for s in shown if s not in hidden]
        if shown:
            self._section("On it")
        for session in shown:
            lines = session_lines(session, roster.presence[session.id], self.width - 1, self.now)
            self.sheet.add([(" ", ""), *line] for line in lines)

    def gates(self, job: Job | None) -> None:
        gate_states = self.view.gate_states
        self._section("Definition of done", marks.gate_progress(gate_states))
        if not gate_states:
            self.sheet.add(
                wrap([("No gates: nothing proves this quest done.", "muted")], self.width)
            )
        toggles = (n for n, gate in enumerate(self.quest.gates) if gate.type == "toggle")
        self.sheet.boxes = {Place("gates", position): "gates.toggle" for position in toggles}
        names = (width_of([(s.gate.name, "")]) for s in gate_states if s.gate.type == "auto")
        name_width = min(max(names, default=0), self.width // 3)
        for position, gate_state in enumerate(gate_states):
            lines = gate_lines(
                gate_state,
                job,
                name_width,
                self.width,
                self.now,
                trusted=gate_state.gate not in self.view.untrusted,
            )
            if told := self.view.stories.get(gate_state.gate.name):
                lines += story_lines(told.story if gate_state.holds else "", told.flaky, self.width)
            self._element(Place("gates", position), lines, indent=4)
        if self.view.drift:
            self.sheet.add(drift_lines(self.view.drift, self.width))

    def dependencies(self) -> None:
        waits = self.view.dependencies
        if waits:
            title = "Builds on" if any(other.is_stacked for other in waits) else "Depends on"
            self._section("Blocked by" if any(other.blocks for other in waits) else title)
        for other in waits:
            mark = (" ⊘  ", "warn") if other.blocks else (" ✓  ", "good")
            mark = (f" {marks.CONNECTOR} ", "info") if other.is_stacked else mark
            status = marks.STATUS.get(other.status, ("missing", "warn"))
            status = ("proven, not landed", "info") if other.is_stacked else status
            status = ("↧ not landed", "warn") if other.is_unlanded else status
            status = ("cancelled", "warn") if other.is_cancelled else status
            line = spread([mark, (other.title or other.id, "")], [status], self.width)
            self.sheet.add([line], other)

    def links(self) -> None:
        if self.quest.related:
            self._section("Links")
        for position, link in enumerate(self.quest.related):
            prefix = [(" ↗  ", "info") if link.url else (" ·  ", "faint")]
            lines = hang(prefix, [(link.title, ""), (f"  {link.type}", "muted")], self.width)
            if link.url:
                lines.append(clip([("    ", ""), (link.url, "faint")], self.width))
            self._element(Place("related", position), lines, indent=4)

    def plan(self, colour_code: bool) -> None:
        if self.quest.body:
            self._section("Plan")
        body = self.quest.body
        for position, block in enumerate(body):
            if position and body[position - 1].type != "heading":
                self.sheet.gap()
            if block.type == "list" and block.items:
                for item in range(len(block.items)):
                    self._item(Place("body", position, item), item_parts(block, item, self.width))
                self._comments_on(Place("body", position), indent=0)
            else:
                lines = block_lines(block, self.width, colour_code)
                self._element(Place("body", position), lines, indent=0)

    def hidden_comments(self) -> None:
        if self.hidden:
            self.sheet.gap()
            note = f"✓ {counted(self.hidden, 'resolved comment')} hidden"
            self.sheet.add(wrap([(note, "faint")], self.width))

    def whereabouts(self) -> None:
        """What is only ever looked up comes last."""
        code, workspace = self.view.code, self.view.workspace
        facts = []
        if code and code.folder and any(gate.check for gate in self.quest.gates):
            facts.append(folder_line(code, self.width, workspace.is_started))
        if workspace.base and self.quest.status != "done":
            facts.append([(f"base {workspace.base[:7]}", "faint")])
        if workspace.port and workspace.is_started:
            facts.append([(f"port {workspace.port}", "faint")])
        if facts:
            self.sheet.gap()
            self.sheet.add(wrap_facts(facts, self.width))

    def _questions(self, key: str) -> None:
        self.sheet.gap()
        self._comments(self.asked, indent=0)
        if key:
            self.sheet.add([clip([("  ", ""), *key_hint(key, "answers")], self.width)])

    def _item(self, place: Place, parts: Sequence[ItemPart]) -> None:
        """A thread goes under the bullet that it quotes, or else under the item's own text."""
        threads: dict[int, list[int]] = defaultdict(list)
        quoted = 0
        for position in self.comments.get(place, ()):
            if position not in self.replies:
                body = self.quest.comments[position].body
                found = (n for n, part in enumerate(parts) if n and body.startswith(part.quotation))
                quoted = next(found, 0)
            threads[quoted].append(position)
        for number, (lines, quotation, indent) in enumerate(parts):
            self.sheet.add(lines, NestedBullet(place, quotation, number) if number else place)
            self._comments(threads[number], indent, quotation)

    def _section(self, title: str, aside: Line | None = None) -> None:
        self.sheet.gap()
        self.sheet.add([heading(title, self.width, aside)])

    def _element(self, place: Place, lines: list[Line], indent: int) -> None:
        self.sheet.add(lines, place)
        self._comments_on(place, indent)

    def _comments_on(self, place: Place, indent: int) -> None:
        self._comments(self.comments.get(place, ()), indent)

    def _comments(self, positions: Sequence[int], indent: int, quotation: str = "") -> None:
        for position in positions:
            is_reply = position in self.replies
            margin = " " * (indent + 2 * is_reply)
            lines = self._comment(self.quest.comments[position], margin, is_reply, quotation)
            self.sheet.add(lines, Place("comments", position))

    def _comment(self, comment: Comment, indent: str, is_reply: bool, quotation: str) -> list[Line]:
        resolved = comment.status == "resolved"
        mark, role = ("✓", "muted") if resolved else ("✎", "note")
        if is_answered := comment.id in self.answered:
            role = "muted"
        if is_waiting := comment.id in self.waiting:
            role = "warn"
        if not resolved:
            mark = "↳" if is_reply else "?" if is_question(comment) else mark
        written = parse_time(comment.created_at)
        byline = joined(
            [
                [(f"{indent}{mark} {comment.author or 'someone'}", role)],
                [("waits for an answer", role)] if is_waiting else [],
                [marks.UNSENT] if is_unsent(comment) and not resolved else [],
                [(marks.local_time(written, self.now) if written else comment.created_at, "faint")],
                [("resolved", "faint")] if resolved else [],
                [("answered", "faint")] if is_answered and not (resolved or is_reply) else [],
            ]
        )
        bar = [(f"{indent}│ ", role)]
        words = with_code(comment.body.removeprefix(quotation), "muted" if resolved else "")
        body = hang(bar, words, self.width, bar)
        about: list[Line] = []
        if not is_reply and (code := code_of(comment)):
            about = hang(
                bar, [(one_line(str(code)), "muted" if resolved else "info")], self.width, bar
            )
            for line in excerpt(code, _QUOTED_LINES):
                about.append(clip([*bar, (one_line(line), "faint")], self.width))
        if comment.id in self.view.unanswered:
            body += hang(
                bar, [("An agent resolved this without a reply.", "warn")], self.width, bar
            )
        return [clip(byline, self.width), *about, *body]
