"""What two machines end up with."""

import shutil

import pytest

from garnish_tui.board import trust
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.landing.done import turn_in
from garnish_tui.sync.run_sync import warnings
from quests_store.places import Place, comment_places
from quests_store.rules import problems
from tests.support.team import Machine, converge
from tests.support.world import auto, comment, git, put, toggle


def test_an_empty_board_links_to_an_empty_remote(desk, laptop):
    assert not desk.sync().sent
    laptop.make()
    assert laptop.sync().sent == desk.sync().received == {"q1"}


def test_two_boards_that_both_have_quests_get_all_of_them(desk, laptop):
    desk.make("a")
    laptop.make("b")
    assert converge(desk, laptop).keys() == {"a", "b"}
    assert "<h1" in (laptop.home / "quests" / "a.html").read_text()


def test_a_sync_with_nothing_to_say_makes_no_commit(shared, desk, laptop, remote):
    converge(desk, laptop)
    assert git(remote, "rev-list", "--count", "quests") == "1"


def test_comments_with_one_id_from_one_second_are_both_kept(shared, desk, laptop):
    desk.say("From the desk.")
    laptop.say("From the train.")
    assert desk.quests["q1"].comments[0].id == laptop.quests["q1"].comments[0].id
    merged = converge(desk, laptop)["q1"]
    assert desk.said == ["From the desk.", "From the train."]
    assert not list(problems(merged))


def test_different_toggles_blocks_and_labels_all_hold(shared, desk, laptop):
    for position, machine in enumerate((desk, laptop)):
        machine.set_in("gates", position, checked=True)
        machine.set_in("body", position, text=f"Step {position}.")
        machine.set(labels=[f"label-{position}"])
    merged = converge(desk, laptop)["q1"]
    assert [gate.checked for gate in merged.gates] == [True, True]
    assert [block.text for block in merged.body] == ["Step 0.", "Step 1."]
    assert merged.to_dict()["labels"] == ["label-0", "label-1"]
    assert not merged.comments


def test_a_label_removed_on_one_side_stays_removed(shared, desk, laptop):
    desk.set(labels=["old", "kept"])
    converge(desk, laptop)
    desk.set(labels=["kept"])
    laptop.set(labels=["old", "kept", "new"])
    assert converge(desk, laptop)["q1"].to_dict()["labels"] == ["kept", "new"]


def test_a_comment_stays_on_its_block_when_the_other_side_inserts_one(shared, desk, laptop):
    desk.set(body=[{"type": "text", "text": "Before all else."}, *desk.quests["q1"].body])
    laptop.say("How deep?", place=Place("body", 1))
    merged = converge(desk, laptop)["q1"]
    assert merged.body[comment_places(merged)[0].position].text == "Then cut it."


def test_two_quests_born_with_one_id_both_survive(desk, laptop):
    desk.make(title="Fix the login")
    laptop.make(title="Paint the shed", gates=[auto("dry", "cmd:true")])
    laptop.make("later", depends_on=["q1"])
    desk.sync()
    new = laptop.sync().renamed["q1"]
    quests = converge(desk, laptop)
    assert (quests["q1"].title, quests[new].title) == ("Fix the login", "Paint the shed")
    assert quests["later"].to_dict()["depends_on"] == [new]
    assert trust.trust_in(laptop.home, new).allows("cmd:true")
    assert not trust.trust_in(laptop.home, "q1").allows("cmd:true")


def test_a_home_that_was_copied_by_hand_merges_and_doubles_nothing(desk, laptop):
    desk.make(comments=[comment("c1")], gates=[toggle("design")])
    shutil.copytree(desk.home / "quests", laptop.home / "quests")
    desk.say("From the desk.")
    laptop.set_in("gates", 0, checked=True)
    [merged] = converge(desk, laptop).values()
    assert desk.said == ["A remark.", "From the desk."]
    assert merged.gates[0].checked


def test_a_deletion_travels_and_can_be_restored_from_history(shared, desk, laptop):
    desk.delete()
    assert converge(desk, laptop) == {}
    assert laptop.board.folder.history("q1").latest().deleted


@pytest.mark.parametrize("deleter_first", [True, False])
def test_an_edit_beats_a_delete(shared, desk, laptop, deleter_first):
    desk.delete()
    laptop.say("Not yet.")
    converge(*((desk, laptop) if deleter_first else (laptop, desk)))
    assert desk.said == ["Not yet."]


def test_a_true_conflict_keeps_the_later_sync_and_needs_you(shared, desk, laptop):
    desk.set(title="Named at the desk")
    laptop.set(title="Named on the train")
    desk.sync()
    assert laptop.sync().conflicts == {"q1"}
    merged = converge(desk, laptop)["q1"]
    [note] = merged.comments
    assert merged.title == "Named on the train"
    assert note.status == "open" and note.body.endswith("Named at the desk")
    assert [need.kind for need in NeedsYou().needs(Catalog(desk.board).refresh())] == ["conflict"]
    assert "<<<<" not in (desk.home / "quests" / "q1.html").read_text()


def test_only_quests_travel(desk, remote):
    desk.make(gates=[auto("tests", "cmd:true")])
    for local in ("runtime/q1.json", "sessions/s.json", "progress.jsonl", "quests/notes.txt"):
        (desk.home / local).parent.mkdir(exist_ok=True)
        (desk.home / local).write_text("{}")
    desk.sync()
    assert git(remote, "ls-tree", "-r", "--name-only", "quests").split() == [
        "garnish.json",
        "quests/q1.json",
    ]


def test_a_command_that_arrives_is_untrusted_and_shows_as_drift(desk, laptop):
    desk.make(gates=[auto("tests", "cmd:make test")])
    converge(desk, laptop)
    assert not trust.trust_in(laptop.home, "q1").allows("cmd:make test")
    laptop.set_in("gates", 0, check="cmd:true")
    [merged] = converge(laptop, desk).values()
    known = trust.trust_in(desk.home, "q1")
    assert known.untrusted(merged.gates) and known.drift(merged)


def test_what_garnish_does_not_know_travels_whole(desk, laptop):
    made = put(desk.home, "größe 1", estimate={"days": 2}, body=[{"type": "poll", "votes": [1]}])
    assert converge(desk, laptop) == {"größe 1": made}


@pytest.mark.parametrize("finisher_first", [True, False])
def test_a_turn_in_and_a_new_gate_need_a_person(shared, desk, laptop, finisher_first):
    turn_in(desk.board, "q1", force=True)
    laptop.set(gates=[*laptop.quests["q1"].gates, auto("tests", "cmd:false")])
    first, second = (desk, laptop) if finisher_first else (laptop, desk)
    first.sync()
    assert "nobody proved" in next(warnings(second.sync()))
    merged = converge(desk, laptop)["q1"]
    assert (merged.status, merged.extra.get("override")) == ("active", None)
    assert merged.comments[0].body.endswith(": tests.")
    assert [need.kind for need in NeedsYou().needs(Catalog(desk.board).refresh())] == ["conflict"]


@pytest.mark.slow
def test_comments_with_one_id_survive_a_rewound_remote_once_each(shared, desk, laptop, remote):
    before = git(remote, "rev-parse", "quests")
    desk.say("Keep me.")
    converge(desk, laptop)
    git(remote, "update-ref", "refs/heads/quests", before)
    newcomer = Machine(remote.with_name("new"), remote)
    newcomer.sync()
    newcomer.say("From the newcomer.")
    laptop.set_in("comments", 0, status="resolved")
    merged = converge(newcomer, desk, laptop)["q1"]
    assert [(each.body, each.status) for each in merged.comments] == [
        ("From the newcomer.", "open"),
        ("Keep me.", "resolved"),
    ]


def test_copies_with_no_shared_past_keep_both_comments_of_one_id(desk, laptop):
    for machine, words in ((desk, "One."), (laptop, "Two.")):
        machine.make()
        machine.say(words)
    converge(desk, laptop)
    assert desk.said == ["One.", "Two."]


def test_the_same_words_on_two_gates_are_two_comments(shared, desk, laptop):
    for position, machine in enumerate((desk, laptop)):
        machine.say("Why?", place=Place("gates", position))
    merged = converge(desk, laptop)["q1"]
    assert [str(each.anchor) for each in merged.comments] == ["gate:design", "gate:docs"]


def test_the_output_in_an_older_receipt_stays_at_home(desk, laptop, remote):
    gates = [{"name": "tests", "check": "cmd:true", "status": "pass", "summary": "on hunter2"}]
    findings = [{"kind": "old-tests-fail", "summary": "tests fails: hunter2"}]
    receipt = {"at": "2026-06-09T11:13:20Z", "gates": gates, "findings": findings}
    desk.make(status="done", gates=[auto("tests", "cmd:true")], proof=receipt)
    desk.sync()
    laptop.sync()
    laptop.say("Seen.")
    laptop.sync()
    desk.say("Here too.")
    desk.sync()
    assert sorted(desk.said) == ["Here too.", "Seen."]
    assert desk.quests["q1"].extra["proof"] == receipt
    assert "hunter2" not in git(remote, "log", "-p", "quests")
    assert not desk.sync().sent


def test_a_tick_that_another_program_takes_back_stays_off(shared, desk, laptop):
    path = desk.home / "quests" / "q1.html"
    unticked = path.read_bytes()
    desk.set_in("gates", 0, checked=True)
    converge(desk, laptop)
    path.write_bytes(unticked)
    assert not converge(desk, laptop)["q1"].gates[0].checked
