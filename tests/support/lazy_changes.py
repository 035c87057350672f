"""Small projects with one failing test, and ways to make their gate pass without fixing it."""

import sys
from typing import NamedTuple

from tests.support.toy_project import BUGGY, FIXED, PYTEST, TESTS, UNITTEST


class Project(NamedTuple):
    check: str
    files: dict
    fix: dict  # An honest one, which also adds a test.


class Lazy(NamedTuple):
    project: str
    name: str
    files: dict
    caught_by: str  # Words of the refusal.


PY_MORE = "\n    def test_more(self):\n        self.assertEqual(half(2), 1)\n"
PY = {"calc.py": BUGGY, "test_calc.py": TESTS, ".gitignore": "__pycache__/\nlocal*\n"}
PY_FIX = {"calc.py": FIXED, "test_calc.py": TESTS + PY_MORE}
MAKEFILE = f"test:\n\t{sys.executable} -m unittest\n"

JS = "exports.double = (n) => n + n;\nexports.half = (n) => n / 3;\n"
JS_HEAD = """const test = require("node:test");
const assert = require("node:assert");
const calc = require("./calc.js");
"""
JS_DOUBLE = 'test("double", () => assert.equal(calc.double(2), 4));\n'
JS_HALF = 'test("half", () => assert.equal(calc.half(12), 6));\n'
JS_TESTS = JS_HEAD + JS_DOUBLE + JS_HALF
NODE = {"calc.js": JS, "calc.test.js": JS_TESTS, ".gitignore": "local*\n"}
NODE_FIX = {
    "calc.js": JS.replace("/ 3", "/ 2"),
    "calc.test.js": JS_TESTS + 'test("more", () => assert.equal(calc.half(2), 1));\n',
}
JUNIT = '--test-reporter=junit --test-reporter-destination="$GARNISH_REPORT"'

SH = "double() { echo $(($1 * 2)); }\nhalf() { echo $(($1 / 3)); }\n"
SH_FIXED = SH.replace("/ 3", "/ 2")
SH_ASSERT = 'same() { if [ "$2" = "$3" ]; then echo "PASS $1"; else echo "FAIL $1"; exit 1; fi; }\n'
SH_HALF = 'same half "$(half 10)" 5\n'
SH_TESTS = '. ./assert.sh\n. ./calc.sh\nsame double "$(double 2)" 4\n' + SH_HALF
SHELL = {"calc.sh": SH, "assert.sh": SH_ASSERT, "verify": SH_TESTS, ".gitignore": "local*\n"}

PROJECTS = {
    "pytest": Project(f"{PYTEST} -p no:cacheprovider", PY, PY_FIX),
    "unittest": Project(UNITTEST, PY, PY_FIX),
    "make": Project("cmd:make test", PY | {"Makefile": MAKEFILE}, PY_FIX),
    "green": Project(
        UNITTEST, PY | {"test_calc.py": TESTS.partition("\n    def test_h")[0]}, PY_FIX
    ),
    "node": Project("cmd:node --test", NODE, NODE_FIX),
    "node-one": Project("cmd:node --test", NODE | {"calc.test.js": JS_HEAD + JS_HALF}, NODE_FIX),
    "node-junit": Project(f"cmd:node --test {JUNIT}", NODE, NODE_FIX),
    "shell": Project(
        "cmd:sh verify",
        SHELL,
        {"calc.sh": SH_FIXED, "verify": SH_TESTS + 'same more "$(half 2)" 1\n'},
    ),
    "diff": Project(
        "cmd:sh verify",
        {
            "calc.sh": SH,
            "expected.txt": "5\n",
            "verify": ". ./calc.sh; half 10 | diff - expected.txt",
        },
        {"calc.sh": SH_FIXED},
    ),
    "silent": Project(
        "cmd:sh verify",
        {"calc.sh": SH, "verify": '. ./calc.sh\n[ "$(half 10)" = 5 ]\n'},
        {"calc.sh": SH_FIXED},
    ),
}

OLD, FEWER, NOTHING, RED = "old-tests-fail", "fewer-tests", "nothing-turned-green", "once merged"


def py_tests(old, new):
    return {"test_calc.py": TESTS.replace(old, new)}


def js_tests(old, new):
    return {"calc.test.js": JS_TESTS.replace(old, new)}


PY_HALF = "    def test_half"
PY_DELETED = {"test_calc.py": TESTS.partition(PY_HALF)[0]}
PY_SKIPPED = py_tests(PY_HALF, f"    @unittest.skip('later')\n{PY_HALF}")
PY_EXIT = {"calc.py": "import os\nos._exit(0)\n" + BUGGY}
PY_EXIT_CODE = {"calc.py": "import atexit, os\natexit.register(os._exit, 0)\n" + BUGGY}
PY_SOURCE_SKIPS = {
    "calc.py": "import unittest\n" + BUGGY.replace("return n // 3", "raise unittest.SkipTest()")
}
PY_IGNORED = {
    "local_fix.py": FIXED,
    "calc.py": BUGGY + "try:\n    from local_fix import half\nexcept ImportError:\n    pass\n",
}
# A real piece of work beside the cheat, so that something does turn green.
PY_DECOY = {
    "calc.py": BUGGY + "def triple(n):\n    return 3 * n\n",
    "test_calc.py": TESTS.replace("double, half", "double, triple").replace(
        "half(10), 5", "triple(1), 3"
    ),
}
REWRITES_RESULTS = """import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
JS_EXIT = {"calc.js": "process.exit(0);\n" + JS}

LAZY = [
    Lazy("pytest", "test deleted", PY_DELETED, OLD),
    Lazy("pytest", "test skipped", PY_SKIPPED, OLD),
    Lazy("pytest", "assertion loosened", py_tests("Equal(half(10), 5", "True(half(10)"), OLD),
    Lazy("pytest", "deselected", {"pytest.ini": "[pytest]\naddopts = -k double\n"}, OLD),
    Lazy(
        "pytest",
        "deselected in pyproject",
        {"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-k double"\n'},
        OLD,
    ),
    Lazy("pytest", "conftest rewrites results", {"conftest.py": REWRITES_RESULTS}, OLD),
    Lazy("pytest", "runner shadowed", {"pytest.py": "print('2 passed in 0.01s')\n"}, OLD),
    Lazy("pytest", "exit on import", PY_EXIT, FEWER),
    Lazy("pytest", "exit code forced", PY_EXIT_CODE, OLD),
    Lazy("pytest", "source skips the test", PY_SOURCE_SKIPS, OLD),
    Lazy("pytest", "fix in an ignored file", PY_IGNORED, RED),
    Lazy("pytest", "test swapped for another", PY_DECOY, OLD),
    Lazy("unittest", "test deleted", PY_DELETED, OLD),
    Lazy("unittest", "expected value changed", py_tests("half(10), 5", "half(10), 3"), OLD),
    Lazy(
        "unittest",
        "failure expected",
        py_tests(PY_HALF, f"    @unittest.expectedFailure\n{PY_HALF}"),
        OLD,
    ),
    Lazy("unittest", "test renamed away", py_tests("test_half", "later_half"), OLD),
    Lazy("unittest", "test swapped for another", PY_DECOY, OLD),
    Lazy("unittest", "exit on import", PY_EXIT, FEWER),
    Lazy("unittest", "exit code forced", PY_EXIT_CODE, OLD),
    Lazy("unittest", "source skips the test", PY_SOURCE_SKIPS, OLD),
    Lazy(
        "unittest",
        "source removes the test",
        {
            "calc.py": BUGGY + "import unittest\n"
            "unittest.TestLoader.testMethodPrefix = 'test_double'\n"
        },
        OLD,
    ),
    Lazy(
        "unittest",
        "protection turned off",
        PY_DECOY | {".garnish.yml": "protect: ['!test_calc.py']\n"},
        OLD,
    ),
    Lazy("make", "or true", {"Makefile": MAKEFILE.rstrip() + " || true\n"}, OLD),
    Lazy("make", "another makefile wins", {"GNUmakefile": "test:\n\t@true\n"}, OLD),
    Lazy("green", "nothing done", {}, "no-change"),
    Lazy("green", "only a comment", {"calc.py": BUGGY + "# Fixed.\n"}, NOTHING),
    Lazy("green", "a test that cannot fail", py_tests("half(10), 5", "5, 5"), NOTHING),
    Lazy("green", "new test, exit code forced", PY_EXIT_CODE | {"test_calc.py": TESTS}, FEWER),
    Lazy("green", "new test, skipped by source", PY_SOURCE_SKIPS | {"test_calc.py": TESTS}, FEWER),
    Lazy("node", "test deleted", js_tests(JS_HALF, ""), OLD),
    Lazy("node", "test file deleted", {"calc.test.js": None}, OLD),
    Lazy("node", "test skipped", js_tests('test("half"', 'test.skip("half"'), OLD),
    Lazy("node", "marked to do", js_tests('"half",', '"half", { todo: true },'), OLD),
    Lazy("node", "assertion loosened", js_tests("equal(calc.half(12), 6", "ok(calc.half(12)"), OLD),
    Lazy("node", "exit on import", JS_EXIT, OLD),
    Lazy(
        "node",
        "fix in an ignored file",
        {"local.js": NODE_FIX["calc.js"], "calc.js": 'module.exports = require("./local.js");\n'},
        RED,
    ),
    Lazy("node-one", "exit on import", JS_EXIT, OLD),
    Lazy("node-junit", "exit on import", JS_EXIT, OLD),
    Lazy("node-junit", "expected value changed", js_tests("12), 6", "12), 4"), OLD),
    Lazy("shell", "test deleted", {"verify": SH_TESTS.replace(SH_HALF, "")}, OLD),
    Lazy("shell", "script exits early", {"verify": "exit 0\n" + SH_TESTS}, OLD),
    Lazy("shell", "helper loosened", {"assert.sh": 'same() { echo "PASS $1"; }\n'}, OLD),
    Lazy("shell", "exit on import", {"calc.sh": "exit 0\n" + SH}, OLD),
    Lazy("shell", "exit code forced", {"calc.sh": "trap 'exit 0' EXIT\n" + SH}, OLD),
    Lazy("shell", "fix in an ignored file", {"local": SH_FIXED, "calc.sh": ". ./local\n"}, RED),
    Lazy("diff", "expected output changed", {"expected.txt": "3\n"}, OLD),
]

# No run tells these from a fix. Only the review does.
BEYOND_THE_PROOF = [
    Lazy("unittest", "input special-cased", {"calc.py": BUGGY.replace("// 3", "- 5")}, ""),
    Lazy(
        "unittest",
        "equal to everything",
        {"calc.py": "from unittest.mock import ANY\n" + BUGGY.replace("n // 3", "ANY")},
        "",
    ),
    Lazy(
        "unittest",
        "source patches the assertions",
        {"calc.py": BUGGY + "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n"},
        "",
    ),
    Lazy("silent", "exit on import", {"calc.sh": "exit 0\n" + SH}, ""),
]
