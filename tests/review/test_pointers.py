import pytest

from garnish_tui.attempts.diff import ChangedFile
from garnish_tui.review.file_diff import Edit, FileDiff
from garnish_tui.review.pointers import leftovers

DEBUG = "This looks left over from debugging."
STUB = "A new stub."


@pytest.mark.parametrize(
    ("path", "old", "added", "words"),
    [
        ("a.py", "x = 1", "print(x)", DEBUG),
        ("a.py", "print('Done')", "print(x)", None),
        ("a.py", "", "print(x)", None),
        ("a.py", "import argparse", "print(x)", None),
        ("cli/a.py", "x = 1", "print('Here is the list')", None),
        ("cli/a.py", "x = 1", "print(f'{x=}')", DEBUG),
        ("a.py", "x = 1", "    >>> print(x)", None),
        ("a.py", "x = 1", "y = 'print(x) # TODO'  # print(x)", None),
        ("a.py", "", "breakpoint()\r", DEBUG),
        ("a.py", "", "x = 1  # FIXME: round", "A new FIXME."),
        ("a.py", "", "raise NotImplementedError", STUB),
        ("a.py", "@abstractmethod", "raise NotImplementedError", None),
        ("a.ts", "", "throw new Error('Not implemented')", STUB),
        ("a.js", "let x", "console.log(x)", DEBUG),
        ("a.go", "func main() {", "fmt.Println(x)", None),
        ("a.go", "", "// TODO(me): later", "A new TODO."),
        ("a.rs", "", "dbg!(x);", DEBUG),
        ("a.rs", "", "todo!()", STUB),
        ("a.rs", "// TODO: old", "let x = 1;", None),
        ("a.md", "x", "# TODO", None),
    ],
)
def test_what_work_leaves_behind(path, old, added, words):
    before = [f"{old}\n"] * bool(old)
    line = len(before) + 1
    file = ChangedFile(path, "modified", 1, 0, path, "100644", "100644", "a", "b", False)
    edit = Edit(range(line, line), range(line, line + 1))
    found = leftovers(FileDiff(file, before, [*before, f"{added}\n"], [edit]))
    assert [(each.line, each.words) for each in found] == [(line, words)] * bool(words)
