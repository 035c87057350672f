import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.gates.verdict import telling_line
from garnish_tui.process.output import Output


@given(st.lists(st.text("abc", max_size=9)))
def test_what_is_kept_does_not_depend_on_how_it_arrives(chunks):
    output, whole = Output(head=5, tail=7), "".join(chunks)
    for chunk in chunks:
        output.feed(chunk.encode())
    gap = f"\n… {len(whole) - 12} bytes left out …\n"
    assert output.text() == (whole if len(whole) <= 12 else whole[:5] + gap + whole[-7:])


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("F.\n>  assert a == 2\nE   assert 1 == 2\n1 failed", "assert 1 == 2"),
        ("FAIL: test_x\nAssertionError: 1 != 2\nFAILED (failures=1)", "AssertionError: 1 != 2"),
        ("--- FAIL: TestX\n    x_test.go:9: rows = 2\nFAIL", "x_test.go:9: rows = 2"),
        ("a.c:1:1: warning: old\na.c:2:1: error: no x", "a.c:2:1: error: no x"),
        ("50%\r100%\n\x1b[31merror: no space\x1b[0m\nbye", "error: no space"),
        ("starting\ntoo slow\nmake: *** [Makefile:2: test] Error 1", "too slow"),
        ("", ""),
    ],
)
def test_the_telling_line(output, line):
    assert telling_line(output) == line
