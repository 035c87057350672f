import pytest

from garnish_tui.process.command import Command
from garnish_tui.process.job import Job, TimedOut, Unfinished


def test_a_child_ends_with_its_parent_and_never_the_other_way_round():
    parent = Job()
    first = parent.child()
    first.cancel.set()
    grandchild = parent.child().child()
    assert not parent.cancel.is_set() and not grandchild.cancel.wait(0)
    parent.cancel.set()
    assert grandchild.cancel.wait()
    with pytest.raises(Unfinished, match="cancelled"):
        grandchild.raise_if_cancelled()


def test_a_deadline_ends_a_childs_program_and_says_so(tmp_path):
    with pytest.raises(TimedOut, match=r"timed out after 0\.1 s"):
        Command(["sleep", "60"], tmp_path).run(Job().child(0.1).child(60))


def test_a_condition_ends_a_program(tmp_path):
    job = Job().child(until=(tmp_path / "enough").exists)
    with pytest.raises(Unfinished, match="cancelled"):
        Command(["sh", "-c", "touch enough; sleep 60"], tmp_path).run(job)


def test_a_cancelled_job_starts_nothing(tmp_path):
    job = Job()
    job.cancel.set()
    with pytest.raises(Unfinished, match="cancelled"):
        Command(["no-such-program"], tmp_path).run(job)


def test_a_probes_own_limit_replaces_that_of_gates(judge):
    check = "command:{command: sleep 0.2, timeout_ms: 60000}"
    assert judge(check, seconds=0.01).status == "pass"
