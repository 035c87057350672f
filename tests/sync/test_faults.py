"""Syncs that race, overlap with writes, or are killed; and three homes at random."""

import random
import shlex
import shutil
import sys

import pytest

from garnish_tui.board.edit.revise import apply
from garnish_tui.sync.pull import Receiver
from quests_store.places import OBJECTIVE, Place
from quests_store.rules import problems
from tests.support.cli import spawn
from tests.support.team import Machine, converge, hook
from tests.support.world import program, quest, toggle


def test_a_push_that_loses_a_race_merges_and_goes_again(shared, desk, laptop, remote):
    desk.say("From the desk.")
    laptop.say("From the train.")
    rival = shlex.join([sys.executable, "-m", "garnish_tui", "--home", str(laptop.home), "sync"])
    hook(remote, "pre-receive", f'rm "$0"; {rival} >&2')
    assert desk.sync().received == {"q1"}
    converge(desk, laptop)
    assert desk.said == ["From the desk.", "From the train."]


def test_a_write_during_the_push_goes_with_the_next_sync(shared, desk, laptop, remote):
    desk.say("Before.")
    garnish = shlex.join([sys.executable, "-m", "garnish_tui", "--home", str(desk.home)])
    hook(
        remote,
        "pre-receive",
        f'rm "$0"; {garnish} quest comment add q1 --anchor quest --body During. >&2',
    )
    desk.sync()
    converge(desk, laptop)
    assert laptop.said == ["Before.", "During."]


def test_a_write_between_merging_and_storing_is_kept(shared, desk, laptop, monkeypatch):
    laptop.say("From the train.")
    laptop.sync()
    store, late = Receiver._store, ["Just in time."]

    def overtaken(*arguments):
        if late:
            desk.say(late.pop())
        return store(*arguments)

    monkeypatch.setattr(Receiver, "_store", overtaken)
    assert not desk.sync().skipped
    laptop.sync()
    assert laptop.said == ["From the train.", "Just in time."]


@pytest.mark.slow
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("step", ["fetch", "cat-file", "fast-import", "push", "update-ref"])
def test_a_sync_killed_at_any_step_loses_and_doubles_nothing(
    shared, desk, laptop, tmp_path, monkeypatch, step, when
):
    for machine, words in ((desk, "From the desk."), (laptop, "From the train.")):
        machine.say(words)
        machine.set(title=words)
    laptop.sync()
    real = f'{shutil.which("git")} "$@"'
    kill = f"{real if when == 'after' else ':'}; kill -9 $PPID"
    script = f'#!/bin/sh\ncase " $* " in *" {step} "*) {kill};; *) exec {real};; esac\n'
    wrapper = program(monkeypatch, tmp_path / "bin", "git", script)
    child = spawn("--home", desk.home, "sync")
    child.communicate()
    assert child.returncode == -9
    wrapper.unlink()
    desk.say("After the crash.")
    assert converge(desk, laptop)["q1"].title == "From the desk."
    after, conflict, *others = desk.said
    assert (after, others) == ("After the crash.", ["From the desk.", "From the train."])
    assert conflict.startswith("Conflict")


def _edit(dice, machine, words):
    """One change of any kind. Returns the words of the comment, if it made one."""
    if not machine.quests or dice.random() < 0.12:
        machine.board.create(lambda id: quest(id, title=words, summary=words))
        return None
    id, stored = dice.choice(sorted(machine.quests.items()))
    body, gates = list(stored.body), list(stored.gates)
    match dice.choice(["say", "say", "say", "title", "add", "edit", "remove", "gate", "delete"]):
        case "say":
            blocks = (Place("body", position) for position in range(len(body)))
            machine.say(words, id, dice.choice([OBJECTIVE, *blocks]))
            return words
        case "title":
            machine.set(id, title=words)
        case "edit" if body:
            machine.set_in("body", dice.randrange(len(body)), id, text=words)
        case "remove" if body:
            del body[dice.randrange(len(body))]
            apply(machine.board, id, stored.replace(body=body))
        case "gate" if gates and dice.random() < 0.6:
            position = dice.randrange(len(gates))
            machine.set_in("gates", position, id, checked=not gates[position].checked)
        case "gate":
            machine.set(id, gates=[*gates, toggle(f"gate-{dice.randrange(99)}-{len(gates)}")])
        case "delete" if not stored.comments:
            machine.delete(id)
        case _:
            body.insert(dice.randint(0, len(body)), {"type": "text", "text": words})
            apply(machine.board, id, stored.replace(body=body))
    return None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_three_homes_converge_and_no_comment_is_lost(tmp_path, remote, seed):
    dice, written = random.Random(seed), []
    machines = [Machine(tmp_path / name, remote) for name in ("one", "two", "three")]
    machines[0].make(gates=[toggle("design")], body=[{"type": "text", "text": "Begin."}])
    for step in range(70):
        machine = dice.choice(machines)
        if dice.random() < 0.25:
            assert not machine.sync().skipped
        elif words := _edit(dice, machine, f"Words {step}."):
            written.append(words)
    dice.shuffle(machines)
    quests = converge(*machines)
    assert not [problem for merged in quests.values() for problem in problems(merged)]
    kept = [body.split("\n\n")[-1] for body in machines[0].said if not body.startswith("Conflict")]
    assert written and sorted(kept) == sorted(written)
