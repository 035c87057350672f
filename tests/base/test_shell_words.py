import random

import pytest

from garnish_tui.base.shell_words import all_levels, simple_commands, tokenize


@pytest.mark.parametrize(
    ("script", "operators"),
    [
        ("make test|tee log || true", ["|", "||"]),
        ("a |& b && c; d &", ["|&", "&&", ";", "&"]),
        ("""grep 'a|b' "c || d" e\\|f '|' # g | h""", []),
        ("a 2>&1 >|out &>log", []),
        ("echo $((1|2)) ${x//|/-} $'it\\'s | so'", []),
        ("cat <<'END'\na | b\nEND", ["\n"]),
        ('(a | b); echo "$(c || d)" `e && f`', [";", "|", "||", "&&"]),
    ],
)
def test_only_what_the_shell_would_act_on_is_an_operator(script, operators):
    tokens = [token for level in all_levels(tokenize(script)) for token in level]
    assert [token.text for token in tokens if token.kind == "operator"] == operators


def test_commands_lose_their_quotes_and_redirections():
    script = """>out base64>x a'b c'"d\\"\\e" '' \\\n f#g; echo $(date -u) 2>/dev/null"""
    assert list(simple_commands(script)) == [
        ["base64", 'ab cd"\\e', "", "f#g"],
        ["echo", "$(date -u)"],
        ["date", "-u"],
    ]


@pytest.mark.parametrize("opener", ["'", '"', "(", "`", "\\"])
def test_an_unfinished_word_names_what_is_open(opener):
    assert [token.unclosed for token in tokenize(f"echo a{opener}")] == ["", opener]


def test_any_text_gives_tokens_in_order():
    chance = random.Random(1)
    noise = ("".join(chance.choices("a1 \n\\'\"`$(){}<>|&;#-\x0b", k=12)) for _ in range(3000))
    for script in ("(" * 5000, '"$(' * 5000, *noise):
        edges = [edge for token in tokenize(script) for edge in (token.start, token.end)]
        assert edges == sorted(edges), script
