"""What must stay readable: without colour, in little room, and under toasts."""

import pytest

from garnish_tui.tui.themes import style_of
from tests.support.driver import using
from tests.support.world import auto, write


def segments(user):
    with user.app._context():
        update = user.app.screen._compositor.render_update(
            full=True, screen_stack=user.app._background_screens
        )
    return [segment for line in update.strips for strip in line for segment in strip]


def luminance(colour):
    shares = colour.get_truecolor().normalized
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_text_has_the_contrast_that_wcag_asks_for(theme):
    for role in ("text", "muted", "faint", "accent", "good", "bad", "warn", "info", "note"):
        for ground, least in (("background", 4.5), ("selected", 3)):
            style = style_of(f"{ground} {role}", theme)
            darker, lighter = sorted(map(luminance, (style.color, style.bgcolor)))
            assert (lighter + 0.05) / (darker + 0.05) >= least, (role, ground)


async def test_no_color_leaves_the_terminals_own_colours_and_a_cursor(home, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    write(home)
    async with using(home, (80, 24)) as user:
        for keys in ("T", "nab"):
            await user.type(keys)
            styles = [segment.style for segment in segments(user) if segment.style]
            colours = {colour for style in styles for colour in (style.color, style.bgcolor)}
            assert {colour.name for colour in colours if colour} == {"default"}
        await user.press("left")
        assert "b" in [s.text for s in segments(user) if s.style and s.style.reverse]


@pytest.mark.slow
@pytest.mark.parametrize("size", [(40, 20), (40, 24), (80, 24)])
async def test_every_dialog_shows_its_way_out(home, size):
    write(home, gates=[auto("tests", "cmd:true")])
    async with using(home, size) as user:
        await user.press("l", "j")
        for key in ("n", "e", "m", "enter", "H", "?", ":", "p", "#", "S"):
            await user.press(key)
            await user.until(lambda: "esc cancel" in user.screen or "esc close" in user.screen)
            await user.press("escape")


async def test_a_form_that_outgrows_the_screen_keeps_its_hints(home):
    write(home, gates=[auto("tests", "cmd:" + "true\n" * 9)])
    async with using(home, (80, 24)) as user:
        await user.press("l", "j", "e")
        await user.sees("Edit the gate", "esc cancel")


async def test_a_toast_never_covers_the_comment_being_typed(home):
    write(home)
    async with using(home, (80, 24)) as user:
        user.app.notify("Old news", timeout=600)
        await user.sees("Old news")
        await user.press("m")
        user.app.notify("Fresh news\nin\nthree lines", timeout=600)
        await user.sees("Fresh news", "esc cancel")
        assert "Old news" not in user.screen


async def test_toasts_take_turns_and_none_hides_an_error(home):
    async with using(home, (80, 24)) as user:
        for problem in "Disk full", "No remote", "Disk full":
            user.board.runner.show_error(problem)
        for trifle in "First trifle", "Second trifle":
            user.app.notify(trifle, timeout=600)
        await user.sees("Second trifle", "No remote", "Disk full")
        await user.stops_seeing("First trifle")
        assert len(user.app.screen.query("Toast")) == 2 and user.screen.count("Disk full") == 1


async def test_a_failure_in_plain_sight_gets_no_toast(home, repo):
    write(home, gates=[auto("bad", "cmd:false")], project="shop")
    async with using(home) as user:
        await user.press("c")
        await user.sees("bad fails", "1 fail")
        await user.idle()
        assert "Needs you" not in user.screen


async def test_a_new_user_is_shown_the_keys_for_the_next_step(home):
    async with using(home, (80, 24)) as user:
        await user.sees("tab next tab")
        await user.press("?")
        await user.sees("n writes a quest", "L gives it to your agent", "q quits")
        await user.press("escape", "n", *"First", "enter")
        await user.sees("Drafted")
        await user.press("j")
        await user.sees("e edit", "i add", "a approve")
        await user.press("b")
        await user.sees("There is nothing to choose from.")
