import time
from datetime import datetime

import pytest

from garnish_tui.base.budgets import next_time
from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import BadConfig


def setting(home, line):
    home.mkdir()
    (home / "config.yml").write_text(line)
    return getattr(read_config(home), line.partition(":")[0])


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("until: 07:30", "07:30"),
        ("until: 7:30", "07:30"),
        ("until: 7:30am", "07:30"),
        ("until: 12 AM", "00:00"),
        ("until: 12:15pm", "12:15"),
        ("until: 24:00", "00:00"),
        ("until: midnight", "00:00"),
        ("until: none", ""),
        ("max_cost: $5", 5),
        ("max_cost: 2.50", 2.5),
        ("max_cost: off", 0),
    ],
)
def test_budgets_are_read_as_people_write_them(home, line, value):
    assert setting(home, line) == value


@pytest.mark.parametrize(
    "line",
    [
        *(f"until: {text}" for text in ("730", "7.30", "25:00", "13pm", "[7]")),
        *(f"max_cost: {text}" for text in ("0", "-1", ".nan", "5,50", "true")),
    ],
)
def test_a_doubtful_budget_is_refused(home, line):
    with pytest.raises(BadConfig, match=r"config\.yml:1: .* is not an? "):
        setting(home, line)


@pytest.mark.parametrize(
    ("now", "until", "moment"),
    [
        ("2026-06-01T22:00+02:00", "00:00", "2026-06-02T00:00+02:00"),
        ("2026-06-01T07:29+02:00", "07:30", "2026-06-01T07:30+02:00"),
        ("2026-06-01T07:30+02:00", "07:30", "2026-06-02T07:30+02:00"),
        ("2026-03-28T22:00+01:00", "07:30", "2026-03-29T07:30+02:00"),
        ("2026-03-28T22:00+01:00", "02:30", "2026-03-29T03:30+02:00"),
        ("2026-10-24T22:00+02:00", "02:30", "2026-10-25T02:30+02:00"),
        ("2026-10-25T02:45+02:00", "02:30", "2026-10-25T02:30+01:00"),
    ],
)
def test_a_time_of_day_is_the_next_on_the_local_clock(monkeypatch, now, until, moment):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    found = next_time(until, datetime.fromisoformat(now).timestamp())
    assert found == datetime.fromisoformat(moment).timestamp()
