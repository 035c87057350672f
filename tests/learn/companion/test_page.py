import asyncio
import socket
from contextlib import suppress
from threading import Event
from urllib.parse import quote

import pytest

from garnish_tui.learn.labs.attempt import environment_for
from garnish_tui.learn.labs.environment import LabError
from garnish_tui.learn.play.missions import choose
from garnish_tui.learn.play.missions.session import Play
from tests.learn.companion.snapshots import hinted, playing, won
from tests.support.mission import add_chores
from tests.support.tab import open_tab
from tests.support.world import wait_for

pytestmark = pytest.mark.slow

MARKS = "[...document.querySelectorAll('.mark')].map((mark) => mark.ariaLabel)"


@pytest.fixture(scope="module")
def browser():
    with open_tab() as tab:
        yield tab


@pytest.fixture
def tab(browser, companion):
    browser.resize(1100)
    browser.visit(companion.new_pairing())
    browser.shows("Live")
    yield browser
    browser.visit("about:blank")


def drop_connections(companion):
    server, _ = companion._running
    for connection in list(server.server_state.connections):
        with suppress(OSError):
            connection.transport.get_extra_info("socket").shutdown(socket.SHUT_RDWR)


def test_the_page_follows_a_mission_to_its_win(companion, tab):
    assert "No mission yet" in tab.text()

    companion.publish("attempt_started", playing())
    text = tab.shows("The Last Ferry")
    for words in ("World 1 of 3 · The Harbour · Stage 4 of 6", "pier two", "/srv/kiosk", "chmod"):
        assert words in text
    assert "Worth 60 XP" in text
    assert "No mission yet" not in text
    assert "Mission complete" not in text

    companion.publish("hint_revealed", hinted())
    assert "Worth 50 XP, from 60 before hints" in tab.shows("wherever it was left")
    assert tab.value(MARKS) == ["Not yet:", "Not yet:", "Met:"]
    assert tab.value("document.title") == "1/3 The Last Ferry · Garnish"

    companion.publish("attempt_restarted", hinted(0))
    tab.shows("0 of 3")
    assert tab.value(MARKS) == ["Not yet:"] * 3

    companion.publish("attempt_completed", won())
    companion.close()
    text = tab.shows("Session ended")
    for words in ("Mission complete", "+50 XP", "walks a whole tree", "First Fix"):
        assert words in text
    assert "Stuck?" not in text


def test_the_next_mission_keeps_nothing_of_the_last(companion, tab):
    companion.publish("attempt_completed", won())
    tab.shows("First Fix")
    outcomes = [{"description": "The lamp is lit", "satisfied": False}]
    following = playing(mission_id="lamp", outcomes=outcomes, replaying=True, state="paused")
    companion.publish("attempt_paused", following)
    text = tab.shows("The lamp is lit")
    assert "The lab is gone." in text and "Paused" not in text
    assert "A replay earns no XP" in text
    everything = tab.value("document.body.textContent")
    for words in ("First Fix", "walks a whole tree", "stale copy", "wherever it was left"):
        assert words not in everything


def test_a_lab_that_cannot_start_is_not_live(companion, tab, home, board):
    add_chores(home)
    troubles = []

    def factory(mission, editor):
        if troubles:
            raise troubles.pop()
        return environment_for(mission, editor)

    session = Play(board, choose.find(board, "tidy-up"), None, factory)
    session.listeners.append(companion.publish)
    with asyncio.Runner() as runner:
        try:
            runner.run(session.start())
            assert "Live" in tab.shows("Tidy [up]")
            troubles.append(LabError("no room for a lab"))
            with pytest.raises(LabError):
                runner.run(session.enter("next"))
            text = tab.shows("The lab did not start")
            assert "Again" in text and "No lab" in text
            assert "Live" not in text and "You left" not in text
            runner.run(session.enter("restart"))
            assert "did not start" not in tab.shows("Live")
        finally:
            runner.run(session.leave())


def test_markup_in_every_text_stays_text(companion, tab):
    def markup(key):
        return f'</li><img src="/{key}" onerror="window.ran=1"><b>{key}</b>&amp;\n\ndata: 港'

    texts = ("title", "track", "difficulty", "world_name", "story", "objective", "explanation")
    lists = (
        *("suggested_commands", "revealed_hints", "unlocked_achievements"),
        *("practiced_commands", "discovered_commands"),
    )
    snapshot = won(outcomes=[{"description": markup("outcome"), "satisfied": True}])
    snapshot |= {key: markup(key) for key in texts} | {key: [markup(key)] for key in lists}
    companion.publish("attempt_completed", snapshot)
    tab.shows("Mission complete")
    everything = tab.value("document.body.textContent")
    for key in (*texts, *lists, "outcome"):
        assert markup(key) in everything
    assert tab.value("document.querySelectorAll('img, b').length") == 0
    assert tab.value("window.ran") is None


def test_backticks_set_text_as_code(companion, tab):
    companion.publish("attempt_started", playing(story="Try `cat <b>x</b>` or a lone ` mark."))
    tab.shows("Try cat <b>x</b> or a lone ` mark.")
    assert tab.value("document.querySelector('#story code').textContent") == "cat <b>x</b>"


def test_a_dropped_stream_reconnects_and_catches_up(companion, tab):
    companion.publish("attempt_started", playing())
    tab.shows("0 of 3")
    tab.value("""
        window.states = [];
        const badge = document.getElementById("connection");
        new MutationObserver(() => states.push(badge.textContent)).observe(badge, {childList: true})
    """)
    drop_connections(companion)
    companion.publish("attempt_progress", playing(2))
    tab.shows("2 of 3")
    assert tab.value("states") == ["Reconnecting", "Live"]


def test_a_reload_stays_paired_and_a_lost_cookie_says_so(companion, tab):
    companion.publish("attempt_progress", playing(2))
    tab.value("window.old = true")
    tab.visit(tab.value("location.href"))
    wait_for(lambda: tab.value("!window.old"))
    tab.shows("2 of 3")
    tab.call("Network.clearBrowserCookies")
    drop_connections(companion)
    text = tab.shows("Not paired")
    assert "2 of 3" in text and "Type web" in text


def test_a_link_clicked_on_another_site_pairs(companion, tab):
    companion.publish("attempt_progress", playing(2))
    # Another port of 127.0.0.1 would count as the same site, and a data: page does not.
    tab.visit("data:text/html," + quote(f'<a href="{companion.new_pairing()}">Join in</a>'))
    tab.shows("Join in")
    tab.call("Network.clearBrowserCookies")
    tab.value("document.links[0].click()")
    tab.shows("2 of 3")
    assert tab.value("location.search") == "?again"


def test_pairing_errors_are_styled_pages_that_name_the_control(companion, tab):
    ground = "getComputedStyle(document.body).backgroundColor"
    styled, home = tab.value(ground), tab.value("location.href")
    tab.visit(f"{home}pair?token=used")
    assert "type web" in tab.shows("This link is used up")
    assert tab.value(ground) == styled
    tab.value("document.links[0].click()")
    tab.shows("Live")

    tab.call("Network.clearBrowserCookies")
    tab.visit(home)
    wait_for(lambda: tab.value("location.search") == "?again")
    assert "Ctrl-O" in tab.shows("This browser is not paired")
    assert tab.value("document.querySelector('[http-equiv=refresh]')") is None


@pytest.mark.parametrize("is_silent", [False, True])
def test_a_long_loss_of_contact_says_what_to_do_and_then_resumes(companion, tab, is_silent):
    companion.publish("attempt_started", playing())
    tab.shows("0 of 3")
    tab.value("const later = setTimeout; window.setTimeout = (act, ms) => later(act, ms / 20)")
    resumed = Event()
    server, _ = companion._running
    # This freezes the server, as suspending Garnish does.
    server.servers[0].get_loop().call_soon_threadsafe(resumed.wait)
    try:
        if not is_silent:
            drop_connections(companion)
        text = tab.shows("No contact")
        assert "garnish mission play --web" in text and "0 of 3" in text
        companion.publish("attempt_progress", playing(2))
    finally:
        resumed.set()
    text = tab.shows("2 of 3")
    assert "Live" in text and "not answering" not in text


def test_a_new_hint_scrolls_into_a_small_window(companion, tab):
    tab.resize(400, 400)
    companion.publish("hint_revealed", hinted())
    tab.shows("wherever it was left")
    assert 0 < tab.value("document.querySelector('#hints li').getBoundingClientRect().bottom") < 400


def test_long_words_fit_a_narrow_window_in_both_schemes(companion, tab):
    long = "/very" * 60
    snapshot = won(title=long, story=long, explanation=long, suggested_commands=[long])
    companion.publish("attempt_completed", snapshot)
    tab.shows("Mission complete")
    grounds = set()
    for scheme in ("light", "dark"):
        tab.resize(320, scheme=scheme)
        assert tab.value("document.documentElement.scrollWidth") <= 320
        grounds.add(tab.value("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2
