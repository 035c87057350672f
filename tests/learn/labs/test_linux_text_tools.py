"""The lab's text tools and redirections, beyond what the comparison with bash types."""

import pytest

from tests.support.linux import lab_of, said


@pytest.fixture
async def lab():
    return await lab_of({"files": [{"path": "/w/f", "content": "b\na\n"}]})


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("sort f > f; wc -c f", "0 f"),
        ('for n in f; do (sort < "$n" > "$n"); done; wc -c f', "0 f"),
        ('echo "$(sort f)" > f; cat f', "a\nb"),
        ("cat * > all; cat all", "b\na"),
        ("set -C; { sort f > f; } 2>/dev/null; cat f", "b\na"),
        ("diff f <(echo b)", "2d1\n< a"),
        ("cut -c1 <(echo xy)", "x"),
        ("gzip -c f | tr a a | zcat", "b\na"),
        ("while read n; do cut -c1 f; done < f | wc -l", "4"),
        ("mkdir x y; cp f y; diff -rN x y", "diff -rN x/f y/f\n0a1,2\n> b\n> a"),
    ],
)
async def test_a_line_prints_what_it_does_on_linux(lab, line, output):
    assert await said(lab, line) == output


@pytest.mark.parametrize("command", ["tee no/f", "split f no/f", "tr a b f", "uniq f g h"])
async def test_a_failing_command_fails_its_line_but_does_not_end_it(lab, command):
    result = await lab.execute(f"{command}; echo next")
    assert result.failed and result.stdout == "next\n"
    assert result.stderr.startswith(f"{command.split()[0]}: ")


@pytest.mark.parametrize("line", ["cat f | sort > f", "cat f >> f", "grep a f > f"])
async def test_writing_to_a_file_that_is_being_read_gets_a_warning(lab, line):
    assert "f is both input and output" in (await lab.execute(line)).stderr
