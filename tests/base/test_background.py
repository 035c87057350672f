from threading import Event

import pytest

from garnish_tui.base import background, paths
from garnish_tui.base.background import Worker, failures, log_failure
from tests.support.world import wait_for


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(background, "FIRST_RETRY_SECONDS", 0.001)


def test_a_failure_is_shown_logged_once_and_retried(home):
    mended, attempts, shown = Event(), [], []

    def step():
        attempts.append(1)
        if not mended.is_set():
            raise KeyError("row")

    worker = Worker("reading", step)
    worker.start(home, lambda: shown.append(failures(worker)))
    wait_for(lambda: len(attempts) > 3)
    mended.set()
    wait_for(lambda: len(shown) == 2)
    worker.stop()
    worker.join()
    assert shown == [["reading failed: KeyError: 'row'"], []]
    assert paths.error_log(home).read_text().count("Traceback") == 1


def test_the_log_keeps_its_newest_part(home, monkeypatch):
    monkeypatch.setattr(background, "LOG_BYTES", 500)
    for number in range(50):
        log_failure(home, "reading", ValueError(f"number {number}"))
    log = paths.error_log(home).read_text()
    assert len(log) == 500 and "number 49" in log and "number 1\n" not in log
