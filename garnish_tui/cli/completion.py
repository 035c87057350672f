"""Shell completion. Whatever goes wrong, it offers nothing rather than print an error."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import wraps
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import (
    BashComplete,
    CompletionItem,
    add_completion_class,
    split_arg_string,
)

from garnish_tui.base.text import one_line
from garnish_tui.cli.home_option import chosen_home

if TYPE_CHECKING:
    from garnish_tui.board.board import Board
    from quests_store.model import Quest

MAX_PARSED = 100  # With a cold cache, further quests are offered without their titles.
_LONGEST_HELP = 70

Candidates = Iterable[tuple[str, str]]
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem[str]]]


def _completer(offers: Callable[[click.Context, str], Candidates]) -> Completer:
    @wraps(offers)
    def complete(context: click.Context, _: Any, typed: str) -> list[CompletionItem[str]]:
        try:
            return [
                CompletionItem(word, help=one_line(about[:_LONGEST_HELP]).strip() or None)
                for word, about in offers(context, typed)
                if word and word.startswith(typed) and word.isprintable()
            ]
        except Exception:
            return []

    return complete


@_completer
def quest_ids(context: click.Context, typed: str) -> Candidates:
    from garnish_tui.board.catalog.overview import Catalog

    board = _board(context)
    if not board.folder.path.is_dir():  # Opening the cache would create the home.
        return []
    with closing(Catalog(board)) as catalog:
        index = catalog.quests
        index.scan()
        index.parse(min(index.parse_first(lambda key: key.startswith(typed)), MAX_PARSED))
        titles = {key: "" for key, *_ in index.unparsed if key not in index.summaries}
        for row in index.summaries.values():
            # If two files have the same id, offer the second by its key.
            taken = row.id in titles or row.id in index.summaries
            by_id = row.id.startswith(typed) and not taken
            titles[row.id if by_id else row.key] = row.title
    return sorted(titles.items())


@_completer
def toggle_names(context: click.Context, typed: str) -> Candidates:
    toggles = (gate for gate in _quest(context).gates if gate.type == "toggle")
    return ((gate.name, "ticked" if gate.checked else "not ticked") for gate in toggles)


@_completer
def comment_ids(context: click.Context, typed: str) -> Candidates:
    status = {"resolve": "open", "reopen": "resolved"}.get(context.command.name or "")
    return ((c.id, c.body) for c in _quest(context).comments if status in (None, c.status))


@_completer
def anchor_names(context: click.Context, typed: str) -> Iterator[tuple[str, str]]:
    from quests_store.places import anchors, text_at

    quest = _quest(context)
    return ((str(anchor), text_at(quest, place)) for anchor, place in anchors(quest))


def folders(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem[str]]:
    return [CompletionItem(typed, type="dir")]


def _board(context: click.Context) -> "Board":
    from garnish_tui.base.home import find_home
    from garnish_tui.board.board import Board

    chosen = chosen_home(context)  # The shell has not expanded it yet.
    return Board(find_home(chosen and os.path.expandvars(chosen)))


def _quest(context: click.Context) -> "Quest":
    from garnish_tui.board.ids import whole_quest_id

    # While an option lacks its value, click leaves the arguments before it unassigned.
    board, typed = _board(context), context.params.get("name") or context.args[0]
    return board.load(whole_quest_id(board.folder, typed))


@add_completion_class
class Bash(BashComplete):
    """Click's own script cuts an anchor at its colon, and inserts names without quoting them."""

    source_template = """\
%(complete_func)s() {
    local type value
    COMPREPLY=()
    while IFS=, read -r type value; do
        case $type in
            dir) compopt -o dirnames ;;
            file) compopt -o default ;;
            plain) COMPREPLY+=("$value") ;;
        esac
    done < <(env COMP_LINE="${COMP_LINE:0:COMP_POINT}" COMP_TAIL="$2" \\
        %(complete_var)s=bash_complete "${1/#\\~/$HOME}" 2>/dev/null)
}
complete -F %(complete_func)s %(prog_name)s
"""

    def get_completion_args(self) -> tuple[list[str], str]:
        # Add a letter, so that a trailing space counts as the start of an empty word.
        *words, last = split_arg_string(os.environ.get("COMP_LINE", "") + "x")
        return words[1:], last[:-1]

    def complete(self) -> str:
        """Bash replaces only the tail of the word: what follows a colon, an = or a quote."""
        words, typed = self.get_completion_args()
        items = self.get_completions(words, typed)
        if typed.startswith("-") and "=" in typed:
            typed = typed.partition("=")[2]
        tail, quoted, lines = os.environ.get("COMP_TAIL", ""), _in_quotes(), []
        for item in items:
            rest = item.value[len(typed) :]
            if not quoted:
                rest = re.sub(r"[^\w:#@%+=,./-]", r"\\\g<0>", rest)
            elif re.search(r"""['"$`\\!]""", rest):
                continue
            lines.append(f"{item.type},{tail}{rest}")
        return "\n".join(lines)


def _in_quotes() -> bool:
    try:
        shlex.split(os.environ.get("COMP_LINE", ""))
    except ValueError:
        return True
    return False
