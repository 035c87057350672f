"""Having a second agent look for a test that a quest's change fails."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from difflib import unified_diff
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.sessions import Loop, Session, change_session, read_session
from garnish_tui.agents.transcript import Transcript
from garnish_tui.attempts.diff import diff_trees
from garnish_tui.attempts.snapshot import private_store, take_snapshot
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.text import counted, inert, listed
from garnish_tui.board.attempt import Attempt, Challenge, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.proof_record import plan_of
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.outline import judges_files
from garnish_tui.loop.agent import AgentFailed, Launch
from garnish_tui.loop.confine import agent_for, confined
from garnish_tui.loop.decide import overdue
from garnish_tui.process.job import Job
from garnish_tui.proof import challenge_tests
from garnish_tui.proof.checkout import clean_checkout
from garnish_tui.proof.examine import Subject
from garnish_tui.proof.prove import prove_attempt
from garnish_tui.proof.steps.challenged import finding_for
from quests_store.model import Quest

MOST_ROUNDS = 2
_MOST_DIFF = 60_000  # Characters. The brief may have to fit into one argument.
_MOST_LINES = 5000  # Added to one file.
_MOST_WRITTEN = 200
_BRIEF = """\
# Challenge this change

Another agent says that the change below meets its goal. This folder is a throwaway copy with the \
change in it. Look for something that the goal or the plan asks for and the change gets wrong or \
leaves out, and show it with a test that fails now and would pass on a right change.

- Add tests to a test file, or add a test file, in {most} files at most. Every other edit is \
dropped: source, helpers, data, settings and the tests that are there.
- A test counts only if one of these gates runs it, and it fails each time: {gates}. One that \
does not load or build shows nothing.
- Ask for nothing that the goal and the plan do not. If the change is right, add nothing.

## The goal and the plan
{quest}

## The change
It is all that differs from the commit {base}.

{diff}
"""
_FOR_WORKER = (
    "A second agent wrote these tests, and your change fails them. Fix the work itself. Garnish "
    "runs its own copy of them, and adds them to your change once they pass. If one is wrong, say "
    "why in a comment on the quest: only a person can rule so."
)


class Outcome(NamedTuple):
    result: Literal["challenged", "nothing", "failed"]
    summary: str  # One line, for the person.
    paths: tuple[str, ...] = ()


def challenge(
    board: Board,
    name: str,
    command: AgentCommand,
    job: Job,
    echo: Callable[[bytes], None] = lambda chunk: None,
    payer: str = "",
) -> Outcome:
    """One round. If it finds a failing test, the quest gets a new proof, which has the finding."""
    board.person_only("start a challenger")
    key = board.key(name)
    quest = board.load(key)
    attempt = read_attempt(board.home, key)
    require_change(quest, attempt.workspace)
    if attempt.challenge.rounds >= MOST_ROUNDS:
        raise Refusal(f"{quest.id} has had its {MOST_ROUNDS} rounds: review the rest yourself")
    subject = challenge_tests.subject_of(board, attempt)
    brief = _brief(quest, subject)
    with challenge_tests.trial_of(board, key, quest, subject, job) as trial:
        known = trial.cases({})
        if not known:
            raise Refusal(
                "no gate names the tests that it runs, so a challenger could show nothing: "
                "add a gate that runs a test runner which Garnish knows"
            )
        if red := [case.name for case in known.values() if case.outcome in ("failed", "unloaded")]:
            raise Refusal(f"the change fails {listed(red)} already: make its gates pass first")
        try:
            written = _let_it_write(
                board, attempt, quest, subject, command, brief, job, echo, payer
            )
        except AgentFailed as failure:
            return Outcome("failed", f"the challenger failed, which changes no grade: {failure}")
        found = [*challenge_tests.failing_files(trial, known, written)]
    if found:  # The old proof must not count, even if the new one is cancelled.
        attempt.with_proof(lambda old: old._replace(digest=""))
    attempt.with_challenge(
        lambda old: Challenge(
            old.rounds + 1, subject.tree, [*old.files, *(f for f in found if f not in old.files)]
        )
    )
    if not found:
        return Outcome("nothing", "the challenger showed no failing test, which changes no grade")
    prove_attempt(board, board.load(key), read_attempt(board.home, key), job)
    paths = tuple(file.path for file in found)
    tests = counted(sum(len(file.tests) for file in found), "test")
    return Outcome("challenged", f"the challenger wrote {tests} that the change fails", paths)


def require_change(quest: Quest, workspace: Workspace) -> None:
    if quest.status != "active" or not workspace.is_started:
        raise Refusal(f"{quest.id} has no change to challenge: it must be active, and started")


def challenge_if_due(
    board: Board, key: str, command: AgentCommand, job: Job, payer: str
) -> Outcome | None:
    """For a loop whose change was just proved. The same code is not challenged twice."""
    attempt = read_attempt(board.home, key)
    if attempt.challenge.rounds >= MOST_ROUNDS or attempt.challenge.tree == attempt.proof.tree:
        return None
    try:
        return challenge(board, key, command, job, payer=payer)
    except EXPECTED as error:
        job.raise_if_cancelled()
        return Outcome("failed", f"no challenge, which changes no grade: {explain(error)}")


def for_worker(attempt: Attempt) -> str:
    """The tests that the last proof found unmet."""
    unmet = {finding.id for finding in attempt.proof.open_findings}
    patches = [
        "\n".join(
            unified_diff(f.before.splitlines(), f.after.splitlines(), f.path, f.path, lineterm="")
        )
        for f in attempt.challenge.files
        if finding_for(f).id in unmet
    ]
    tests = inert("\n\n".join(patches)[:_MOST_DIFF])
    return tests and f"## The challenger's tests\n{_FOR_WORKER}\n\n{tests}"


def _brief(quest: Quest, subject: Subject) -> str:
    base = subject.origin.base
    if not (diff := diff_trees(subject.origin.repository, base, subject.commit).patch()):
        raise Refusal(f"{quest.id} has no change to challenge: nothing differs from its base")
    if len(diff) > _MOST_DIFF:
        diff = f"{diff[:_MOST_DIFF]}\n[It is cut short. `git diff {base}` shows all of it.]"
    gates = ", ".join(f"`{gate.check}`" for gate in quest.gates if judges_files(gate))
    most = challenge_tests.MOST_FILES
    words = "\n\n".join(filter(None, plan_of(quest)))
    return inert(_BRIEF.format(most=most, gates=gates, quest=words, base=base, diff=diff))


def _let_it_write(
    board: Board,
    attempt: Attempt,
    quest: Quest,
    subject: Subject,
    command: AgentCommand,
    brief: str,
    job: Job,
    echo: Callable[[bytes], None],
    payer: str,
) -> dict[str, str]:
    """The text of each protected or Rust file that it added or edited, by path."""
    home = board.home
    session_id = f"challenger-{os.urandom(4).hex()}"
    with clean_checkout(board, subject.origin, subject.commit, job, cold=True) as copy:
        job.begin("the challenger is at work", board.clock())
        launch = Launch(
            command,
            home,
            attempt.key,
            session_id,
            copy.top / subject.subfolder,
            {**copy.variables, SESSION_VARIABLE: session_id},
            Transcript(home, session_id),
            echo,
            has_board=False,
            payer=payer,
        )
        _take_turn(board, attempt.workspace, launch, brief, job)
        covers = subject.protection(quest.gates).covers
        left = Workspace(
            folder=str(copy.top), base=subject.commit, included=attempt.workspace.included
        )
        with TemporaryDirectory(prefix="garnish-objects-") as scratch:
            store = private_store(Path(scratch), copy.top)
            tree = take_snapshot(home, left, store).tree
            diff = diff_trees(copy.top, subject.commit, tree, store, renames=False)
            files = [
                file
                for file in diff.files
                if file.new_mode.startswith("100")
                and not file.is_binary
                and file.added <= _MOST_LINES
                and (covers(file.path) or file.path.endswith(".rs"))
            ]
            return {
                file.path: os.fsdecode(diff.git("cat-file", "blob", file.new_blob))
                for file in files[:_MOST_WRITTEN]
            }


def _take_turn(board: Board, workspace: Workspace, launch: Launch, brief: str, job: Job) -> None:
    """Meanwhile its session is on the quest, so that a person can watch it and answer it."""
    home, session_id = launch.home, launch.session_id
    limits = board.config.loop
    loop = Loop(time.time())
    at_work = Session(
        session_id, launch.command.name, cwd=str(launch.folder), quest=launch.key, pid=os.getpid()
    )
    late = None

    def is_late() -> bool:
        nonlocal late
        agent.publish()
        session = read_session(home, session_id) or at_work
        late = overdue(loop, limits, time.time(), session.since * (session.state == "blocked"))
        return late is not None

    change_session(home, session_id, lambda _: at_work.doing("working", "challenging"))
    try:
        launch.transcript.add("prompt", brief)
        with confined(board, workspace, launch) as inside, closing(agent_for(inside)) as agent:
            agent.take_turn(brief, job.child(until=is_late))
    except AgentFailed:
        if not (late or job.cancel.is_set()):
            raise
    finally:
        change_session(home, session_id, lambda s: s.doing("stopped")._replace(pid=0, quest=""))
    job.raise_if_cancelled()
    if late:
        raise AgentFailed(late.summary)
