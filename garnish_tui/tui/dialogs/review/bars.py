"""The review's header, its key hints and its help, fitted to the width."""

from collections.abc import Iterable, Sequence

from garnish_tui.layout.lines import Line, clip, hang, width_of
from garnish_tui.layout.review.file_list import progress_line
from garnish_tui.layout.review.next_key import Offer
from garnish_tui.layout.sheet import Sheet
from garnish_tui.review.live import Entry, Review
from garnish_tui.tui.dialog_actions import REVIEW
from garnish_tui.tui.keymap import hint, shown
from garnish_tui.tui.widgets.header_footer import apart, chips_width
from garnish_tui.tui.widgets.pane import Chip

_ACTIONS = {action.name: action for action in REVIEW}
_ROOMY_FROM = 120
# The help starts with these, and the ways to move come after.
_THE_JOB = (
    *("mark", "comment", "edit", "discard", "restore", "undo", "send_back"),
    *("quest", "prove", "accept", "land", "next_quest"),
)


def header(
    title: str,
    review: Review | None,
    entries: Sequence[Entry],
    width: int,
    *,
    only_new: bool,
    activity: str,
) -> list[Chip]:
    right: list[Chip] = []
    if review and review.since:
        for words, diff in (("All", review.whole), ("Unreviewed", review.since)):
            is_shown = diff is review.shown(only_new)
            role, key = ("accent reverse bold", "") if is_shown else ("muted", _key("since"))
            right.append(([(f" {words} {len(diff.files):,} ", role)], key))
    is_final = bool(review and review.whole.is_final)
    progress = progress_line(entries, roomy=width >= _ROOMY_FROM, is_final=is_final)
    right.append(([("  ", ""), *progress], ""))
    name = (" ❦ Review  ", "accent bold")
    # It takes the place of the screen's name, for which 80 columns have no room as well.
    lead = (f" ● {activity}  ", "info bold") if activity else name
    left = clip([lead, (title, "title bold")], width - chips_width(right) - 1)
    return apart([(left, "")], right, width)


def chips(offers: Iterable[Offer | str]) -> list[Chip]:
    """One for each action, with the first label that it is given."""
    labels: dict[str, str] = {}
    for name, label in (Offer(each) if isinstance(each, str) else each for each in offers):
        labels.setdefault(name, label or _ACTIONS[name].hint)
    return [(hint(_key(name), label), _key(name)) for name, label in labels.items()]


def hints(offered: Sequence[Chip], width: int) -> list[Chip]:
    """As many of these as fit, and then help and close."""
    left, right = [*offered], chips(("help", "close"))
    while left and chips_width(left + right) > width:
        left.pop()
    return apart(left, right, width)


def message(line: Line, step: Offer | None, width: int) -> list[Chip]:
    """The next step stays in view, if there is room."""
    left, right = [(" ", ""), *line], chips([step] if step else [])
    has_room = width_of(left) + chips_width(right) < width
    return apart([(left, "")], right, width) if has_room else [(left, "")]


def help_sheet(width: int) -> Sheet:
    sheet = Sheet()
    for action in sorted(REVIEW, key=lambda action: action.name not in _THE_JOB):
        keys = " ".join(map(shown, action.keys.split()[:2]))
        sheet.add(hang([(f" {keys:<14}", "accent bold")], [(action.help, "")], width))
    return sheet


def _key(name: str) -> str:
    return _ACTIONS[name].keys.split()[0]
