"""Real commits of more-itertools as changes. ``make replay`` has many more."""

import pytest

from benchmarks.replay import clone, replay

pytestmark = pytest.mark.slow


@pytest.fixture
def history(samples, home, tmp_path):
    if not (bundle := samples / "more-itertools.bundle").exists():
        pytest.skip("more-itertools.bundle is not among the samples")
    return clone(bundle, tmp_path / "more-itertools")


@pytest.mark.parametrize(
    ("commit", "runner", "shape", "outcome"),
    [
        ("d64a7d6", "pytest", "code, only adds tests", "proven"),
        ("71b46b0", "unittest", "code, edits tests", "old-tests-fail"),
        ("1976795", "unittest", "tests, no code", "nothing-turned-green"),
    ],
)
def test_a_real_commit_raises_only_what_it_should(history, commit, runner, shape, outcome):
    replayed = replay(history, commit, runner)
    assert (replayed.shape, replayed.outcome) == (shape, outcome), replayed
