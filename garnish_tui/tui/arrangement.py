"""Which of the board's panes fit, and how wide each is."""

from garnish_tui.tui.widgets.pane import Pane

THREE_PANES_FROM = 120
TWO_PANES_FROM = 72


def arrange(listing: Pane, detail: Pane, tracker: Pane, active: Pane, width: int) -> int:
    """Returns the columns for toasts: those left of the tracker, unless that is only the list."""
    if width >= THREE_PANES_FROM:
        shown = [listing, detail, tracker]
    elif width >= TWO_PANES_FROM:
        shown = [listing, detail if active is listing else active]
    else:
        shown = [active]
    sizes = {listing: _list_width(width), tracker: _tracker_width(width)}
    for pane in (listing, detail, tracker):
        pane.display = pane in shown
        pane.set_class(pane is active, "active")
        fixed = pane in sizes and len(shown) > (1 if pane is listing else 2)
        pane.styles.width = sizes[pane] if fixed else "1fr"
    if tracker not in shown:
        return width
    return width - sizes[tracker] if detail in shown else 0


def _list_width(screen: int) -> int:
    """It gets two fifths of the columns beyond those that the panes need, up to a long title."""
    if screen < THREE_PANES_FROM:
        return 30 + max(screen - 80, 0) * 2 // 5
    return min(32 + (screen - THREE_PANES_FROM) * 2 // 5, 72)


def _tracker_width(screen: int) -> int:
    return min(28 + (screen - THREE_PANES_FROM) * 3 // 10, 60)
