import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.learn.play.missions.typed_lines import expand_history, is_complete

COMMANDS = [
    "if false; then\nrm a\nelif true\nthen :\nelse\n\n:\nfi",
    "for f in if done\ndo\n  while false; do\n echo done\n done\ndone | sort",
    "for ((i=0; i<2; i++)); do\n:\ndone",
    "ls | while read f; do # it's done\necho fi\ndone",
    "case a in\ndone) echo;;\nif)\n:;;\nesac",
    "cat <<EOF > a\nit's\nquit\n\n EOF\nEOF",
    "cat <<-'A' <<B\n\tif\n\tA\nB",
    "echo 'a\nb' \"c\nd\"",
    "echo a \\\nb\\\nc",
    "ls |\n\n# why\nsort &&\nls ||\nls",
    "echo $(\nls\n) `\nls`",
    "(\nls\n)",
    "{ if true; then\n:; fi }",
    *(f"{head}\nls\n}}" for head in ("f() {", "f(){", "f ()\n{", "function f {", "function f() {")),
    *("", "# if '", "echo if for {", "'if' a", r"echo \\", r"echo \|", "echo '|'", "sleep 1 &"),
    *("cat <<< a", "echo $((1<<2))", "find . -exec ls {} \\;", "a=(1 2)", "a=()", "ls # \\"),
    *("fi", "if true; then\ndone", "echo >", "cat <<", "echo )"),
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_is_complete_at_its_last_line_and_no_sooner(command):
    lines = command.split("\n")
    verdicts = [is_complete("\n".join(lines[: n + 1])) for n in range(len(lines))]
    assert verdicts == [False] * (len(lines) - 1) + [True]


@pytest.mark.parametrize(
    ("line", "expanded"),
    [
        ("sudo !! | wc", "sudo ls -l 'a b' | wc"),
        ("cp !$ !$.bak", "cp 'a b' 'a b'.bak"),
        ('echo "it\'s !$"', "echo \"it's 'a b'\""),
        *((same, same) for same in ("echo '!!' \\!! hi! # !!", "echo $!$x [!$x]", "! [ a != b ]")),
    ],
)
def test_history_is_expanded_where_bash_expands_it(line, expanded):
    assert expand_history(line, "ls -l 'a b'") == expanded


def test_earlier_lines_decide_whether_history_is_expanded():
    assert expand_history("hi!!", "ls", "cat <<E\n") == "hi!!"
    assert expand_history("hi!!' !!", "ls", "echo 'a\n") == "hi!!' ls"
    with pytest.raises(Refusal, match="no earlier command"):
        expand_history("!!", "")
