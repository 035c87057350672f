import math

from garnish_tui.agents.transcript import Transcript
from garnish_tui.tui.alerts import Alerts
from garnish_tui.tui.dialogs.report import ReportDialog
from tests.support.cli import succeeds
from tests.support.driver import using
from tests.support.past_loops import looped
from tests.support.world import put, write


def night(home):
    put(home, "a")
    write(home, "b")
    succeeds("quest", "ask", "b", "--body", "Which word?")
    looped(home, "a", "stuck", hours_ago=3)
    return looped(home, "b", "asked", cost=0.42, currency="USD")


async def test_it_opens_once_and_enter_goes_to_what_is_needed(home):
    night(home)
    async with using(home, (80, 24), keeps_report=True) as user:
        await user.sees("2 quests worked", "asks: Which word?", "$0.42")
        user.app.screen.surprises_until = 0
        await user.press("enter")
        assert user.board.pane is user.board.detail and "Which word?" in user.cursor
    async with using(home, (80, 24), keeps_report=True) as user:
        await user.until(lambda: user.board.alerts.is_board_read)
        await user.idle()
        assert not isinstance(user.app.screen, ReportDialog)
        await user.press("$", "j", "enter")
        assert user.board.list.key == "a"


async def test_keys_that_were_on_their_way_reach_the_board(home):
    night(home)
    async with using(home, keeps_report=True) as user:
        await user.sees("2 quests worked")
        user.app.screen.surprises_until = math.inf
        await user.press(*"nquit jokes")
        await user.sees("quit jokes")
        assert "2 quests worked" not in user.screen


async def test_it_stays_away_from_someone_who_is_typing(home, monkeypatch):
    night(home)
    with monkeypatch.context() as held:
        held.setattr(Alerts, "tell_news", lambda *_: None)
        async with using(home, keeps_report=True) as user:
            await user.press("/", "b")
            held.undo()
            await user.until(lambda: user.board.alerts.is_board_read)
            user.board.alerts.tell_news(user.board.needs, user.board.quests.overview)
            await user.sees("$ shows the report")
            assert user.board.is_current and user.board.search.input.is_open


async def test_the_history_opens_the_transcript_of_an_earlier_loop(home):
    write(home)
    for hours, words in (3, "The first try."), (2, "The second try."):
        session = looped(home, "q1", "stuck", hours_ago=hours, session=f"s{hours}")
        Transcript(home, session).add("message", words)
    async with using(home, (80, 24), keeps_report=True) as user:
        await user.press("H", "G")
        await user.sees("↻ loop stuck · 1 turn · 10m", "enter transcript")
        await user.press("enter")
        await user.sees("The first try.")
        await user.press("escape")
        await user.sees("History of")
