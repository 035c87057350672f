"""Landing quests and marking them done. All is asked first, and a refusal goes to "Needs you"."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.text import counted, inert, listed, one_line
from garnish_tui.board.attempt import RefusalKind, Refused, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.catalog.needs_you import is_known_unproven
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.judge import Unproven
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.pool import Busy
from garnish_tui.landing import land as landing
from garnish_tui.landing.commit import NeedsTerminal
from garnish_tui.landing.commit_hooks import HookRefused
from garnish_tui.landing.done import turn_in as turn_quest_in
from garnish_tui.landing.journal import Landed
from garnish_tui.landing.merge import Merge, Obstacle
from garnish_tui.landing.message import default_message
from garnish_tui.layout import landing as layout
from garnish_tui.process.job import Job
from garnish_tui.review.record import unread_paths
from garnish_tui.tui.actions import ACTIONS
from garnish_tui.tui.dialogs.form import Field, Form, Values
from garnish_tui.tui.dialogs.reader import Decision, ProofOffer
from garnish_tui.tui.features import proof
from garnish_tui.tui.features.gates import ready_to_run
from garnish_tui.tui.features.jobs import run_job, trusts_project, warn
from garnish_tui.tui.features.terminal import with_terminal
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests
from quests_store.folder import Change

_POLL_SECONDS = 0.1
_KINDS: Mapping[type, RefusalKind] = {Unproven: "unproven", NeedsTerminal: "passphrase"}


class _Order(NamedTuple):
    """What the person has said to do with one quest."""

    view: QuestView
    force: bool = False
    shown: Merge | None = None
    message: str = ""  # Empty for the default.
    fault: Exception | None = None  # Why it could not be shown, and so is not to land.


_Outcome = Landed | Change | Exception  # The last is a refusal.


async def turn_in(screen: BoardScreen, focus: Focus) -> None:
    if focus.marked:
        orders = await _ask_about_marked(screen, [row.key for row in focus.marked])
    elif focus.running:
        raise Busy("its gates are already running")
    else:
        ask = _ask_to_land if focus.quest_view.workspace.lands else _ask_to_turn_in
        order = await ask(screen, focus)
        orders = [order] if order else []
    if orders:
        await _carry_out(screen, orders)


async def _ask_to_land(screen: BoardScreen, focus: Focus) -> _Order | None:
    view = focus.quest_view
    if not await _is_trusted(screen, view):
        return None
    if view.attempt.landing.journal.commit:  # One that was cut off only needs completing.
        return _Order(view)
    try:
        merge = await screen.runner.off_thread(lambda: landing.preview(screen.board, view.key))
    except Obstacle as obstacle:
        screen.services.catalog.nudge()
        lines = layout.obstacle_paragraphs(obstacle.reason)
        question = Decision("It cannot land. Hand it to the agent?", lines, {"yes": "hand over"})
        if await screen.runner.ask(question):
            screen.call_later(screen.perform, ACTIONS["agents.loop"], focus)
        return None
    message = view.attempt.landing.refused.message
    default = await screen.runner.off_thread(
        lambda: default_message(view.quest, merge.snapshot.repository)
    )
    offers = {"yes": "land", "edit": "edit message"}
    offers |= {"override": "override"} if is_known_unproven(view) else {}
    offers |= {"hand_over": "to agent"} if view.attempt.landing.obstacle else {}
    accept_key = screen.keymap.first_key("proof.accept")
    unread = await screen.runner.off_thread(lambda: _unread(screen.board, view, merge))
    while True:
        lines = layout.landing_paragraphs(view, merge, message or default, accept_key, unread)
        answer = await screen.runner.ask(Decision(f"Land “{view.quest.title}”?", lines, offers))
        if answer != "edit":
            break
        message = await _edited(screen, message or default) or message
    if answer == "hand_over":
        screen.call_later(screen.perform, ACTIONS["agents.loop"], focus)
    elif answer:
        return _Order(view, answer == "override", merge, message)
    return None


def _unread(board: Board, view: QuestView, merge: Merge | None) -> list[str]:
    return unread_paths(board.home, view.key, merge.snapshot) if merge else []


async def _edited(screen: BoardScreen, message: str) -> str | None:
    async def keep(values: Values) -> None:
        pass  # The landing dialog comes back, and nothing is stored before its answer.

    field = Field("message", value=message.rstrip(), multiline=True)
    form = Form("Commit message", [field], keep, "keep")
    return form.values["message"].strip() if await screen.runner.ask(form) else None


async def _ask_to_turn_in(screen: BoardScreen, focus: Focus) -> _Order | None:
    view = focus.quest_view
    if is_known_unproven(view):
        lines = layout.unproven_paragraphs(view, screen.keymap.first_key("proof.accept"))
        offers = {"yes": "check again", "override": "override"}
        answer = await screen.runner.ask(Decision("Not proven. Go on anyway?", lines, offers))
        if answer != "yes":
            return _Order(view, force=True) if answer else None
    if view.untrusted:  # Should the person decline, its gates cannot run, and the refusal says so.
        await ready_to_run(screen, view)
    if view.workspace.is_started and not await trusts_project(screen, view.workspace):
        return None
    if _lacks_optional_proof(view) and not await _offer_proof(screen, view):
        return None
    return _Order(view)


def _lacks_optional_proof(view: QuestView) -> bool:
    """A quest that was worked in place can be proved, though it need not be."""
    can_be_proved = bool(view.workspace.base and view.workspace.top)
    standing = view.standing
    return can_be_proved and standing.is_met and not (standing.needs_proof or standing.is_proven)


async def _offer_proof(screen: BoardScreen, view: QuestView) -> bool:
    """Whether to go on and turn the quest in."""
    offer = ProofOffer("Prove it first?", layout.OPTIONAL_PROOF_PARAGRAPHS, "prove and mark done")
    if not await screen.runner.ask(offer):
        return False
    if offer.is_overridden:
        return True
    proved = await proof.prove_quest(screen, view)
    return proved is not None and proved.is_proven


async def _ask_about_marked(screen: BoardScreen, keys: list[str]) -> list[_Order]:
    board = screen.board
    marked = await screen.runner.off_thread(
        lambda: [views.view(board, key) for key in landing.blockers_first(board, keys)]
    )
    due = [view for view in marked if view.quest.status != "done" or view.workspace.lands]
    for view in due:
        if view.workspace.is_started and not await _is_trusted(screen, view):
            return []
    orders = await screen.runner.off_thread(lambda: [_previewed(board, view) for view in due])
    unproven = [view.key for view in due if is_known_unproven(view)]
    lands = any(view.workspace.lands for view in due)
    if not (lands or unproven):
        return orders
    verb = "land" if lands else "mark done"
    offers = {"yes": f"{verb} what is proven"} | ({"override": "override"} if unproven else {})
    quests = await screen.runner.off_thread(
        lambda: [(each.view, each.shown, _unread(board, each.view, each.shown)) for each in orders]
    )
    lines = layout.marked_paragraphs(quests)
    what = counted(len(orders), "quest")
    title = f"Land {what}, in this order?" if lands else f"Mark {what} done, in this order?"
    if not (answer := await screen.runner.ask(Decision(title, lines, offers))):
        return []
    forced = unproven if answer == "override" else []
    return [order._replace(force=order.view.key in forced) for order in orders]


def _previewed(board: Board, view: QuestView) -> _Order:
    if not view.workspace.lands or view.attempt.landing.journal.commit:
        return _Order(view)
    try:
        merge = landing.preview(board, view.key, after_blockers=True)
    except EXPECTED as error:
        return _Order(view, fault=error)
    return _Order(view, shown=merge, message=view.attempt.landing.refused.message)


async def _is_trusted(screen: BoardScreen, view: QuestView) -> bool:
    return bool(await ready_to_run(screen, view)) and await trusts_project(screen, view.workspace)


async def _carry_out(screen: BoardScreen, orders: Sequence[_Order]) -> None:
    """One after the other. A refusal stops only the quests that wait for the refused one."""
    refused: set[str] = set()
    outcomes: dict[str, _Outcome] = {}
    if any(order.view.attempt.landing.refused.kind == "passphrase" for order in orders):
        # The person has just confirmed, so this is the moment at which the terminal can be had.
        outcomes = with_terminal(screen, lambda: _finish_in_terminal(screen.board, orders, refused))
    has_all: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
    left = screen.landings[has_all] = [order.view.quest.title for order in orders]
    screen.quests.marked -= {order.view.key for order in orders}
    try:
        for order in orders:
            view = order.view
            if view.key not in outcomes:
                outcomes[view.key] = await _finish_as_job(screen, order, refused)
            await _tell(screen, view, outcomes[view.key])
            left.pop(0)
    finally:
        changes = [each for each in outcomes.values() if isinstance(each, Change)]
        what = counted(len(changes), "quest") if len(orders) > 1 else f"“{view.quest.title}”"
        screen.services.undo_stack.record(f"finished {what}", changes)
        del screen.landings[has_all]
        has_all.set_result(not (refused or left))
    if len(orders) > 1:
        rest = f" {len(refused)} refused: see Needs you." if refused else ""
        done = f"Finished {len(orders) - len(refused)} of {counted(len(orders), 'quest')}."
        screen.show_message(done + rest, "warn" if refused else "good")


async def _tell(screen: BoardScreen, view: QuestView, outcome: _Outcome) -> None:
    if isinstance(outcome, Exception):
        await screen.runner.off_thread(lambda: screen.services.catalog.refresh({view.key}))
        key = screen.keymap.first_key("quests.turn_in")
        said = "it is not proven." if isinstance(outcome, Unproven) else one_line(_reason(outcome))
        screen.show_message(f"Refused, {key} shows why: {said}", "warn")
        return
    await refresh_quests(screen, {view.key})
    if isinstance(outcome, Landed):
        warn(screen, outcome.warnings)
        screen.show_message(outcome.describe(f"“{one_line(view.quest.title)}”"))
    else:
        screen.show_message(layout.turned_in_words(view))


async def _finish_as_job(screen: BoardScreen, order: _Order, refused: set[str]) -> _Outcome:
    view, board = order.view, screen.board
    work = partial(_finish, board, order, refused)
    # Once its blocker has landed, the queue may be moving it and proving it again.
    while view.workspace.parents and view.key in screen.services.pool.running:
        await asyncio.sleep(_POLL_SECONDS)
    try:
        return await run_job(screen, view.key, work, frees_keys=view.workspace.lands)
    except Busy as busy:
        return await screen.runner.off_thread(partial(_refuse, board, order, refused, busy))


def _finish_in_terminal(
    board: Board, orders: Sequence[_Order], refused: set[str]
) -> dict[str, _Outcome]:
    def announce(job: Job) -> None:
        print(inert(f"{job.stage}…"), flush=True)

    job = Job(on_stage=announce, has_terminal=True)
    return {order.view.key: _finish(board, order, refused, job) for order in orders}


def _finish(board: Board, order: _Order, refused: set[str], job: Job) -> _Outcome:
    """The job itself records a refusal, since the board may be closing by then."""
    view, force = order.view, order.force
    try:
        attempt = read_attempt(board.home, view.key)
        if attempt.landing.refused != Refused():
            attempt.with_landing(refused=Refused())
        if order.fault:
            raise order.fault
        if blockers := [each.id for each in view.dependencies if each.key in refused]:
            raise Refusal(f"it waits for {listed(blockers)}, which was refused")
        if not view.workspace.lands:
            return turn_quest_in(board, view.key, force=force, job=job)
        return landing.land(
            board, view.key, force=force, job=job, shown=order.shown, message=order.message or None
        )
    except EXPECTED as error:
        return _refuse(board, order, refused, error)


def _refuse(board: Board, order: _Order, refused: set[str], error: Exception) -> Exception:
    view = order.view
    refused.add(view.key)
    folder = view.code and view.code.folder
    digest = code_in(board.home, Path(folder)).digest if folder else ""
    refusal = Refused(_reason(error), _KINDS.get(type(error), "other"), digest, order.message)
    if isinstance(error, Obstacle):  # The attempt has that already, for as long as it holds.
        refusal = Refused(message=order.message)
    with suppress(*EXPECTED):  # The disk may be full.
        read_attempt(board.home, view.key).with_landing(refused=refusal)
    return error


def _reason(error: Exception) -> str:
    """Without the ways out that are meant for a shell."""
    if isinstance(error, NeedsTerminal):
        return "signing needs its passphrase: land again, and git will ask for it"
    if isinstance(error, Busy):  # The reason is still shown once that work has ended.
        return "an agent or a check was at work on it: land again once that has ended"
    return error.reason if isinstance(error, HookRefused | Obstacle) else explain(error)
