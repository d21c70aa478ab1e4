from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfwatch.config.durations import brief, parse_duration
from tfwatch.config.schedules import Interval, parse_schedule

SUNDAY = datetime(2026, 3, 1, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)
MOMENTS = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001


def firings(text, count):
    schedule, times = parse_schedule(text), [SUNDAY]
    while len(times) <= count:
        times.append(schedule.next_after(times[-1], "w"))
    return [f"{time:%a %d}" for time in times[1:]]


@pytest.mark.parametrize(
    ("line", "days"),
    [
        ("0 9 * * 1-5", ["Mon 02", "Tue 03", "Wed 04", "Thu 05", "Fri 06", "Mon 09"]),
        ("0 9 * * MON-fri", ["Mon 02", "Tue 03", "Wed 04", "Thu 05", "Fri 06", "Mon 09"]),
        ("0 9 * * 0", ["Sun 08", "Sun 15"]),
        ("0 9 * * 7", ["Sun 08", "Sun 15"]),
        ("0 9 * * sun-tue", ["Mon 02", "Tue 03", "Sun 08"]),
        ("0 9 4 * 5", ["Wed 04", "Fri 06", "Fri 13"]),
        ("@Daily", ["Mon 02", "Tue 03"]),
    ],
)
def test_cron_means_what_cron_means(line, days):
    assert firings(line, len(days)) == days


@pytest.mark.parametrize(
    "text", ["", "60", "hourly", "0s", "-1h", "* * * * * *", "0 0 30 2 *", "*/0 * * * *"]
)
def test_a_bad_schedule_is_quoted_in_its_refusal(text):
    with pytest.raises(ValueError, match=r"^'"):
        parse_schedule(text)


def test_durations_add_up_and_print_briefly():
    assert parse_duration("1h 30m") == timedelta(minutes=90)
    assert [brief(timedelta(seconds=n)) for n in (-5, 59, 60, 7200, 900_000)] == [
        "0s",
        "59s",
        "1m",
        "2h",
        "10d",
    ]


def test_starts_spread_over_the_interval():
    starts = [Interval(HOUR).next_after(SUNDAY, f"stack-{number}") for number in range(1500)]
    per_five_minutes = Counter(start.minute // 5 for start in starts)
    assert len(per_five_minutes) == 12
    assert max(per_five_minutes.values()) < 1.3 * 1500 / 12


@given(MOMENTS, st.integers(1, 10**6), st.text())
def test_slots_are_one_interval_apart_wherever_counting_begins(moment, seconds, name):
    schedule = Interval(timedelta(seconds=seconds))
    slot = schedule.next_after(moment, name)
    assert moment < slot <= moment + schedule.every
    assert schedule.next_after(slot, name) == slot + schedule.every


@pytest.mark.parametrize(
    ("text", "age", "overdue"),
    [
        ("1h", 59, False),
        ("1h", 61, True),
        ("1h", -9000, False),
        ("30 * * * *", 20, False),
        ("30 * * * *", 40, True),
    ],
)
def test_after_a_restart_only_an_overdue_workspace_is_due_at_once(text, age, overdue):
    due = parse_schedule(text).resume(SUNDAY - timedelta(minutes=age), SUNDAY, "w")
    assert (due == SUNDAY) is overdue
    assert SUNDAY <= due <= SUNDAY + 1.5 * HOUR


@given(st.lists(st.text("0123456789*/-,#Lhm ", min_size=1, max_size=5), max_size=5).map(" ".join), MOMENTS)
def test_any_text_is_refused_or_keeps_falling_due(text, moment):
    try:
        schedule = parse_schedule(text)
    except ValueError:
        return
    assert schedule.next_after(moment, "w") > moment
