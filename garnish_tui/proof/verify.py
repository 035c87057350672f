"""Rerunning a receipt, which is only a claim until that has been done on this machine."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts import receipt_code
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import listed
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.judge import grade_of
from garnish_tui.board.project_file import ProjectFile, parse_project_file, project_file_at
from garnish_tui.board.proof_record import Acceptance, Proof
from garnish_tui.board.receipt import receipt_of, turned_in_how
from garnish_tui.board.verdicts.judged_folder import FolderFinder
from garnish_tui.board.workspaces import PROJECT_FILE, read_project_file
from garnish_tui.gates.outline import judges_files
from garnish_tui.git.checkouts import checkout_of
from garnish_tui.git.folders import persons_repository
from garnish_tui.git.history import is_ancestor, resolve, tree_of
from garnish_tui.process.job import Job
from garnish_tui.proof.bench import Bench, Suite
from garnish_tui.proof.checkout import Origin
from garnish_tui.proof.examine import Proved, Subject, prove_commit, states_of, story_of
from quests_store.grades import Grade
from quests_store.model import Gate, Quest, Receipt
from quests_store.timestamps import free_name
from quests_store.turn_in_words import TurnIn

_FETCH = "fetch it, with its whole history"


class Verified(NamedTuple):
    receipt: Receipt
    proved: Proved
    skipped: Sequence[Gate]
    notes: Sequence[str]

    @property
    def holds(self) -> bool:
        return self.proved.proof.is_proven

    @property
    def grade(self) -> Grade:
        """That of the rerun, whatever grade the receipt states."""
        return grade_of(self.proved.proof) if self.receipt.proven else "unproven"

    def to_json(self) -> dict[str, object]:
        return self.proved.to_json() | {
            "verified": self.holds,
            "proven": self.holds and self.receipt.proven,
            "grade": self.grade,
            "commit": self.proved.proof.commit,
            "skipped": [gate.name for gate in self.skipped],
            "notes": [*self.notes],
        }


def verify(board: Board, name: str, job: Job | None = None) -> Verified:
    """It changes neither the quest nor its verdicts. Success marks the receipt as verified here."""
    key = board.key(name)
    quest = board.load(name)
    job = job or Job()
    receipt = _required_receipt(quest)
    gates = _gates(quest, receipt)
    runnable = [*filter(judges_files, gates)]
    if not runnable:
        raise Refusal(f"{quest.id} has no gate that runs on the code, so nothing can be verified")
    if unknown := trust.trust_in(board.home, key).untrusted(runnable):
        raise Refusal(
            f"nothing was run, since the commands of {listed([g.name for g in unknown])} are not "
            f"trusted: a person must read them and run `garnish quest verify {quest.id} --trust`"
        )
    subject = _subject(board, quest, receipt)
    rerun = quest.replace(gates=runnable)
    if receipt.proven:
        proved = _with_acceptances(prove_commit(board, key, rerun, subject, job), receipt)
    else:
        proved = _run_gates(board, key, rerun, subject, job)
    if proved.proof.is_proven:
        trust.note_receipt(board.home, key, receipt)
    skipped = [gate for gate in gates if gate not in runnable]
    return Verified(receipt, proved, skipped, [*_notes(quest, receipt, subject, skipped)])


def untrusted_gates(board: Board, name: str) -> list[Gate]:
    """A receipt may hold commands that the quest does not."""
    quest = board.load(name)
    gates = filter(judges_files, _gates(quest, _required_receipt(quest)))
    return trust.trust_in(board.home, board.key(name)).untrusted(gates)


def _required_receipt(quest: Quest) -> Receipt:
    if receipt := receipt_of(quest):
        return receipt
    why = "it was turned in without one" if quest.status == "done" else "it is not done"
    raise Refusal(f"{quest.id} has no receipt: {why}")


def _gates(quest: Quest, receipt: Receipt) -> list[Gate]:
    """The receipt's, then any that it leaves out, so that dropping a gate from it gains nothing."""
    stated = {gate.check.strip() for gate in receipt.gates}
    terms = [(gate.name, gate.check.strip()) for gate in receipt.gates]
    terms += [
        (gate.name, gate.check)
        for gate in quest.gates
        if gate.type == "auto" and gate.check.strip() not in stated
    ]
    gates: dict[str, Gate] = {}
    for name, check in terms:
        free = free_name(name, gates)
        gates[free] = Gate(name=free, type="auto" if check else "toggle", check=check)
    return [*gates.values()]


def _subject(board: Board, quest: Quest, receipt: Receipt) -> Subject:
    if not (receipt.commit or receipt.tree):
        raise Refusal(f"the receipt of {quest.id} names no code: it was not judged in git")
    own = receipt_code.own_folder(board, FolderFinder(board), quest, receipt)
    checkouts = filter(None, (checkout_of(board.cwd.resolve()), own and checkout_of(own)))
    for top in map(persons_repository, checkouts):
        if commit := receipt_code.find_commit(top, receipt):
            break
    else:
        code = f"commit {receipt.commit[:7]}" if receipt.commit else "the code that was turned in"
        raise Refusal(
            f"no commit here has the files of {code}: in a clone of the project, {_FETCH}"
        )
    base = receipt_code.commit_with_id(top, receipt.base)
    if receipt.proven and not base:
        raise Refusal(f"this clone lacks the receipt's base {receipt.base[:7]!r}: {_FETCH}")
    subfolder = receipt_code.subfolder_in(receipt)
    origin = Origin(top, _project_file(top, base or commit, commit), base, source=top)
    return Subject(origin, subfolder, commit, tree_of(top, commit), cold=True)


def _project_file(top: Path, base: str, commit: str) -> ProjectFile:
    """The base's, or else the checkout's. A change never chooses which files are protected."""
    if old := project_file_at(top, base):
        return old
    project = parse_project_file(read_project_file(top))
    comes_with_change = bool(resolve(top, f"{commit}:{PROJECT_FILE}"))
    return project.model_copy(update={"protect": []}) if comes_with_change else project


def _with_acceptances(proved: Proved, receipt: Receipt) -> Proved:
    """By kind, since a finding's id depends on the workspace that it was found in."""
    given = {f.kind: Acceptance(f.why, f.by, f.at) for f in receipt.findings if f.why.strip()}
    accepted = {f.id: given[f.kind] for f in proved.proof.findings if f.kind in given}
    return proved._replace(proof=proved.proof._replace(accepted=accepted))


def _run_gates(board: Board, key: str, quest: Quest, subject: Subject, job: Job) -> Proved:
    suite = Suite(key, quest, quest.gates, subject.subfolder)
    with Bench(board, subject.origin, subject.commit, job, cold=subject.cold) as bench:
        states = states_of(quest.gates, bench.run(subject.commit, suite, stage="verifying"))
    proof = Proof(subject.origin.base, subject.commit, gates=[*map(story_of, states)])
    return Proved(proof, states)


def _notes(
    quest: Quest, receipt: Receipt, subject: Subject, skipped: Sequence[Gate]
) -> Iterator[str]:
    for gate in skipped:
        why = f"{gate.check} does not judge a commit's files" if gate.check else "a person ticks it"
        yield f"{gate.name} was skipped: {why}."
    if subject.commit != receipt.commit:
        yield f"It ran on {subject.commit[:7]}, which has the files that the receipt names."
    origin = subject.origin
    if receipt.proven and not is_ancestor(origin.repository, origin.base, subject.commit):
        yield f"The receipt's base {origin.base[:7]} is not in the history of that commit."
    if unjudged := TurnIn.of(quest).unjudged:
        yield f"The receipt does not speak for {listed(unjudged)}: turn the quest in again."
    if turned_in_how(quest) == "unproven":
        yield "It was turned in by an override."
