import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from garnish_tui.gates.runners.known import counts_in
from garnish_tui.gates.runners.runner import Counts

PYTHON_TESTS = """
import unittest
class T(unittest.TestCase):
    def test_a(self): pass
    def test_b(self): pass
    def test_c(self): pass
    def test_fails(self): self.fail()
    def test_raises(self): raise OSError
    def test_skips(self): self.skipTest("no")
    @unittest.expectedFailure
    def test_known(self): self.fail()
"""
NODE_TESTS = """
const { describe, it } = require("node:test");
describe("suite", () => { it("a", () => {}); it("b", () => {}); it("c", () => { throw 1 }) });
it("d", () => {}); it("e", () => { throw 1 }); it.skip("f"); it.todo("g");
"""


def printed_by(*argv):
    return subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


@pytest.mark.parametrize("runner", ["pytest --color=yes", "pytest -q", "unittest -v"])
def test_real_python_runners(runner, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    Path("test_it.py").write_text(PYTHON_TESTS)
    argv = [sys.executable, "-m", *runner.split()]
    assert counts_in(printed_by(*argv) * 2) == Counts(6, 4, 4)
    assert counts_in(printed_by(*argv, "-k", "nothing")) == Counts()


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_real_node(reporter):
    Path("a.test.js").write_text(NODE_TESTS)
    output = printed_by("node", "--test", f"--test-reporter={reporter}", "a.test.js")
    assert counts_in(f"{output}1..1\nok 1 other\n{output}") == Counts(7, 4, 4)


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("built 3 files, 1 failed\nok\n", None),
        ("== 2 passed, 1 xpassed, 1 warning, 2 errors in 61.02s (0:01:01) ==\r\n", Counts(3, 2)),
        ("3 tests collected in 0.01s", Counts()),
        ("\n… 9 bytes left out …\n1 passed in 1s", Counts(1, exact=False)),
        ("Tests:       1 failed, 1 skipped, 1 todo, 2 passed, 5 total", Counts(2, 1, 2)),
        ("Test Suites: 1 failed, 1 total\nTests:       0 total", Counts(0, 1)),
        ("No tests found, exiting with code 0", Counts()),
        (" Test Files  1 failed (1)\n      Tests  2 failed | 3 passed (5)", Counts(3, 2)),
        ("  2 passing (5ms)\n  3 pending\n  1 failing", Counts(2, 1, 3)),
        ("test result: FAILED. 2 passed; 1 failed; 3 ignored; 0 measured", Counts(2, 1, 3)),
        ("10 examples, 3 failures, 4 pending", Counts(3, 3, 4)),
        ("0 examples, 0 failures, 1 error occurred outside of examples", Counts(0, 1)),
        ("9 runs, 20 assertions, 1 failures, 2 errors, 1 skips", Counts(5, 3, 1)),
        ("1..4\nok 1 a\nnot ok 2 b\nok 3 # skip\nnot ok 4 # TODO c", Counts(1, 1, 2)),
        ("1..3\nok 1 a\nBail out!", Counts(1, exact=False)),
        ("5 tests, 1 failure, 2 skipped in 3 seconds", Counts(2, 1, 2)),
    ],
)
def test_summaries(output, counts):
    assert counts_in(output) == counts
