"""A small Python project with one failing test, for proofs."""

import sys

from tests.support.changes import commit

BUGGY = "def double(n):\n    return n + n\n\n\ndef half(n):\n    return n // 3\n"
FIXED = BUGGY.replace("// 3", "// 2")
TESTS = """import unittest

from calc import double, half


class Calc(unittest.TestCase):
    def test_double(self):
        self.assertEqual(double(2), 4)

    def test_half(self):
        self.assertEqual(half(10), 5)
"""
UNITTEST = f"cmd:{sys.executable} -m unittest"
PYTEST = f"cmd:PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q"


def make_toy_project(repo, files=()):
    commit(repo, {"calc.py": BUGGY, "test_calc.py": TESTS, **dict(files)}, "Add calc")
