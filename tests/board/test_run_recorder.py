from threading import Thread

from garnish_tui.board.verdicts import run_gates, run_log, run_recorder
from garnish_tui.process.job import Job
from tests.support.world import auto, wait_for, write


def test_many_gates_are_recorded_in_few_writes_and_none_is_lost(board, tmp_path, monkeypatch):
    write(board.home, gates=[auto(f"gate-{n}", "file: missing") for n in range(103)])
    monkeypatch.setattr(run_recorder, "LONGEST_WAIT_SECONDS", 600)
    writes, real = [], run_log.record
    monkeypatch.setattr(run_log, "record", lambda *given: writes.append(real(*given)))
    run_gates.check(board, "q1", folder=tmp_path)
    assert len(run_log.latest(board.home, "q1")) == 103
    assert len(writes) <= run_recorder.BATCHES


def test_a_verdict_does_not_wait_for_a_slow_gate_after_it(board, repo, monkeypatch):
    gates = [auto(f"gate-{n}", "cmd:sleep 600" if n else "cmd:false") for n in range(100)]
    write(board.home, project="shop", gates=gates)
    run_gates.grant_trust(board, "q1", board.load("q1").gates)
    monkeypatch.setattr(run_recorder, "LONGEST_WAIT_SECONDS", 0.05)
    job = Job()
    check = Thread(target=lambda: run_gates.check(board, "q1", folder=repo, job=job))
    check.start()
    try:
        wait_for(lambda: "gate-0" in run_log.latest(board.home, "q1") and job.gate == "gate-1")
        assert run_log.latest(board.home, "q1")["gate-0"].verdict.status == "fail"
    finally:
        job.cancel.set()
        check.join()
    assert [*run_log.latest(board.home, "q1")] == ["gate-0", "gate-1"]
