"""Shell completion. Whatever goes wrong, it offers nothing rather than print an error."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ZshComplete,
    add_completion_class,
    split_arg_string,
)

from garnish_tui.base.text import one_line
from garnish_tui.cli.home_option import chosen_home

if TYPE_CHECKING:
    from garnish_tui.board.board import Board
    from quests_store.model import Quest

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
    from garnish_tui.board.catalog.catalog import cache_path
    from garnish_tui.board.catalog.index import Index
    from garnish_tui.board.catalog.row_queries import QUESTS, Rows

    board = _board(context)
    if not board.folder.path.is_dir():  # Opening the cache would create the home.
        return []
    index = Index(board.folder.path, QUESTS, cache_path(board.home, "quests"))
    index.refresh()
    if typed:
        index.refresh({key for key in index.queued if key.startswith(typed)})
    rows = Rows(index)
    # With a cold cache, the quests that are not read yet are offered without their titles.
    titles = dict.fromkeys(index.queued, "")
    for row in filter(None, rows.load(rows.starting_with(typed)).values()):
        # If two files have the same id, offer the second by its key.
        taken = row.id != row.key and (row.id in titles or row.id in rows)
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
        typed = typed.removeprefix(_option_before_value(typed))
        tail, quoted, lines = os.environ.get("COMP_TAIL", ""), _in_quotes(), []
        for item in items:
            rest = item.value[len(typed) :]
            if not quoted:
                rest = re.sub(r"[^\w:#@%+=,./-]", r"\\\g<0>", rest)
            elif re.search(r"""['"$`\\!]""", rest):
                continue
            lines.append(f"{item.type},{tail}{rest}")
        return "\n".join(lines)


@add_completion_class
class Zsh(ZshComplete):
    """Click's own script replaces the whole of `--option=value` with the value."""

    source_template = """\
#compdef %(prog_name)s

%(complete_func)s() {
    local type value about
    local -a response plain described
    response=("${(@f)$(env COMP_WORDS="${words[1,CURRENT]}" COMP_CWORD=$((CURRENT - 1)) \\
        %(complete_var)s=zsh_complete %(prog_name)s 2>/dev/null)}")
    compset -P 1 '-*='
    for type value about in "${response[@]}"; do
        case $type:$about in
            dir:*) _path_files -/ ;;
            file:*) _path_files -f ;;
            plain:_) plain+=("$value") ;;
            plain:*) described+=("$value:$about") ;;
        esac
    done
    (( $#described )) && _describe -V value described
    (( $#plain )) && compadd -V value -a plain
    (( compstate[nmatches] ))
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    %(complete_func)s "$@"
else
    compdef %(complete_func)s %(prog_name)s
fi
"""

    def format_completion(self, item: CompletionItem[str]) -> str:
        if item.help:  # `_describe` takes a backslash for an escape.
            item = CompletionItem(item.value.replace("\\", "\\\\"), item.type, item.help)
        return super().format_completion(item)


@add_completion_class
class Fish(FishComplete):
    """Click's own script cuts a name at its comma, and offers nothing after `--option=`."""

    source_template = """\
function %(complete_func)s
    set -l line (commandline -cp | string collect)
    set -l token (commandline -ct | string collect)
    for offer in (env COMP_WORDS="$line" COMP_CWORD="$token" \\
            %(complete_var)s=fish_complete %(prog_name)s 2>/dev/null)
        set -l parts (string split -m 1 , -- $offer)
        switch $parts[1]
            case dir
                __fish_complete_directories "$token"
            case file
                __fish_complete_path "$token"
            case plain
                printf '%%s\\n' $parts[2]
        end
    end
end
complete --no-files --command %(prog_name)s --arguments '(%(complete_func)s)'
"""

    def complete(self) -> str:
        """Fish matches what is offered against the whole word, with its option."""
        words, typed = self.get_completion_args()
        option = _option_before_value(typed)
        return "\n".join(
            f"{item.type},{option}{item.value}\t{item.help or ''}"
            for item in self.get_completions(words, typed)
        )


def _option_before_value(word: str) -> str:
    """The `--option=` that the word starts with, if any."""
    return word[: word.find("=") + 1] if word.startswith("-") else ""


def _in_quotes() -> bool:
    try:
        shlex.split(os.environ.get("COMP_LINE", ""))
    except ValueError:
        return True
    return False
