"""Timers, alarms and reminders, from the request to the bell."""

import os
import time
from concurrent.futures import Future
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest

from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.daemon.timers import ring_due
from bimac.store import clock
from support import drive, read_only, step, tone

WEDNESDAY = datetime(2027, 3, 10, 16, 0)


@pytest.fixture
def wall(monkeypatch):
    wall = SimpleNamespace(now=WEDNESDAY)
    monkeypatch.setattr(clock, "now", lambda: wall.now)
    return wall


def rung(store):
    """What is said as the due ones ring, without its repeats."""
    said = []

    def announce(sounds):
        list(sounds)
        (over := Future()).set_result(None)
        return over

    voice = SimpleNamespace(speak=lambda words, language: said.append(words) or [tone(0.001)])
    ring_due(store, voice, SimpleNamespace(announce=announce))
    return list(dict.fromkeys(said))


def timers(home):
    return {timer.label: round(timer.left, -1) for timer in home.store.timers.current()}


@pytest.fixture
def two_timers(home):
    home.store.timers.start(600, "en", label="rice")
    home.store.timers.start(300, "en", label="eggs")


def test_a_timer_rings_by_its_label(ask, home):
    ask("Set a timer for 8 minutes for the noodles")
    (timer,) = home.store.timers.current()
    home.store.timers.set_left(timer, 0, is_paused=False)
    assert (rung(home.store), timers(home)) == (["Time is up: noodles."], {})


@pytest.mark.parametrize(
    ("request_", "left"),
    [
        ("Cancel the rice timer", {"eggs": 300}),
        ("Get rid of the five minute timer", {"rice": 600}),
        ("Cancel all my timers", {}),
        ("Cancel the bread timer", {"rice": 600, "eggs": 300}),
        ("Add three minutes to the egg timer", {"rice": 600, "eggs": 480}),
        ("Take four minutes off the rice timer", {"rice": 360, "eggs": 300}),
        ("Take an hour off the rice timer", {"rice": 600, "eggs": 300}),
        ("取消十分钟的那个计时器", {"eggs": 300}),
        ("给五分钟的计时器加一分钟", {"rice": 600, "eggs": 360}),
    ],
)
def test_only_the_timer_that_was_named_changes(ask, home, two_timers, request_, left):
    ask(request_)
    assert timers(home) == left


@pytest.mark.parametrize("answer", ["The rice one", "The second one"])
def test_with_several_that_fit_it_asks_which(ask, home, two_timers, answer):
    assert ask("Cancel the timer").reply == "Which one: the timer for eggs, or the timer for rice?"
    assert len(timers(home)) == 2
    ask(answer)
    assert timers(home) == {"eggs": 300}


def test_a_paused_timer_stands_still_until_it_is_resumed(ask, home, monkeypatch):
    home.store.timers.start(600, "en")
    ask("Pause the timer")
    uptime = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: uptime() + 5000)
    assert (rung(home.store), "is paused" in ask("How long is left on my timer?").reply) == ([], True)
    ask("Resume the timer")
    assert (timers(home), home.store.timers.current()[0].held) == ({"": 600}, 0)


@pytest.mark.parametrize(
    ("request_", "correction", "left"),
    [
        ("Cancel the rice timer", "No, the eggs", {"rice": 600}),
        ("Add five minutes to the rice timer", "No, two minutes", {"rice": 720, "eggs": 300}),
    ],
)
def test_a_correction_puts_the_first_change_back(ask, home, two_timers, request_, correction, left):
    ask(request_)
    ask(correction)
    assert timers(home) == left


@pytest.mark.parametrize(
    ("request_", "due", "says"),
    [
        (
            "Remind me at 6 pm to ring the vet",
            "2027-03-10 18:00",
            "Reminder set for 6:00 PM today: ring the vet.",
        ),
        ("Remind me at 3 to water the ferns", "2027-03-11 15:00", "for 3:00 PM tomorrow"),
        ("Wake me at half past six", "2027-03-11 06:30", "Alarm set for 6:30 AM tomorrow."),
        ("Set an alarm for 7 am every Monday", "2027-03-15 07:00", "every Monday, next on Monday, March 15"),
        (
            "Remind me on April 2nd at noon to pay the rent",
            "2027-04-02 12:00",
            "on Friday, April 2: pay the rent",
        ),
        ("明天晚上八点提醒我交房租", "2027-03-11 20:00", "明天晚上8点：交房租"),
        ("工作日早上七点叫我起床", "2027-03-11 07:00", "每个工作日上午7点"),
    ],
)
def test_the_reply_states_the_time_that_was_understood(ask, home, wall, request_, due, says):
    assert says in ask(request_).reply
    assert [each.due for each in home.store.reminders.where()] == [datetime.fromisoformat(due)]


@pytest.mark.parametrize(
    "request_",
    [
        "Remind me today at 9 am to stretch",
        "Remind me on February 30 at noon to stretch",
        "Remind me to stretch",
    ],
)
def test_with_no_time_to_come_nothing_is_set(ask, home, wall, request_):
    done = ask(request_)
    assert (done.skill, done.outcome != "done", home.store.reminders.where()) == ("set_reminder", True, [])


def test_the_answer_to_when_gives_the_day_too_and_can_be_corrected(ask, home, wall):
    assert ask("Remind me to book the boiler service").reply == "When, and at what time?"
    ask("Friday at 7 pm")
    ask("No, make it eight")
    (reminder,) = home.store.reminders.where()
    assert (reminder.text, reminder.due) == ("book the boiler service", datetime(2027, 3, 12, 20))


def test_a_reminder_is_found_moved_and_cancelled_by_name(ask, home, wall):
    home.store.reminders.add("dentist", datetime(2027, 3, 12, 15), "", "en")
    home.store.reminders.add("", datetime(2027, 3, 11, 7), "FREQ=DAILY", "en")
    assert "3:00 PM on Friday" in ask("When is my dentist appointment?").reply
    ask("Move my dentist appointment to 4")
    assert home.store.reminders.where("text = 'dentist'")[0].due == datetime(2027, 3, 12, 16)
    ask("Cancel my 7 am alarm")
    assert [each.text for each in home.store.reminders.where()] == ["dentist"]


def test_a_weekly_reminder_keeps_its_day_when_its_time_moves(ask, home, wall):
    home.store.reminders.add("bins", datetime(2027, 3, 15, 19), "FREQ=WEEKLY", "en")
    ask("Move my bins reminder to 8 pm")
    assert home.store.reminders.where()[0].due == datetime(2027, 3, 15, 20)


def test_a_date_that_the_model_passed_over_still_counts(assistant, home, wall):
    said = step(
        "set_reminder",
        "On Friday at noon, the Monday report",
        time="12:00",
        date="",
        repeat="",
        text="the Monday report",
    )
    drive(assistant, Exchange("en", steps=[said]))
    assert home.store.reminders.where()[0].due == datetime(2027, 3, 12, 12)


def test_asked_about_a_timer_that_it_lacks_it_gives_those_that_it_has(ask, two_timers):
    reply = ask("How long is left on the bread timer?").reply
    assert reply.startswith("You have no timer for bread. The timer for eggs has")


def test_with_the_clock_unset_it_says_so(ask, monkeypatch):
    monkeypatch.setattr(clock, "is_synchronised", lambda: False)
    assert "clock is not synchronised" in ask("Wake me at 7 am").reply


def test_one_that_was_missed_is_announced_once_after_a_restart(home, wall):
    home.store.reminders.add("pills", WEDNESDAY - timedelta(days=3, hours=8), "FREQ=DAILY", "en")
    store = Home(home.folder).store
    assert rung(store) == ["I couldn't ring on Sunday, March 7 at 8:00 AM. Reminder: pills."]
    assert (rung(store), store.reminders.where()[0].due) == ([], datetime(2027, 3, 11, 8))


def test_it_rings_once_on_a_read_only_disk(home, wall, monkeypatch):
    home.store.reminders.add("", WEDNESDAY, "", "en")
    read_only(monkeypatch)
    assert [rung(home.store), rung(home.store)] == [["It's 4:00 PM. This is your alarm."], []]


@pytest.fixture
def zone():
    before = os.environ.get("TZ")
    yield lambda name: (os.environ.update(TZ=name), time.tzset())
    os.environ.update(TZ=before) if before else os.environ.pop("TZ")
    time.tzset()


@pytest.mark.parametrize(
    ("first", "start", "zones"),
    [
        ("2027-03-13 02:30", "2027-03-13T00:00-05:00", ["EST5EDT,M3.2.0,M11.1.0"] * 3),  # Sunday has no 2:30.
        (
            "2027-11-06 01:30",
            "2027-11-06T00:00-04:00",
            ["EST5EDT,M3.2.0,M11.1.0"] * 3,
        ),  # Sunday has two 1:30s.
        ("2027-06-01 07:00", "2027-06-01T00:00+00:00", ["UTC0", "CST-8", "UTC0"]),
    ],
)
def test_a_daily_alarm_rings_once_a_day_by_the_wall_clock(home, wall, zone, first, start, zones):
    alarm, days = datetime.fromisoformat(first), []
    home.store.reminders.add("", alarm, "FREQ=DAILY", "en")
    for half_hours in range(3 * 48 - 4):
        zone(zones[min(2, (half_hours + 28) // 48)])
        wall.now = datetime.fromtimestamp(datetime.fromisoformat(start).timestamp() + 1800 * half_hours)
        days += [wall.now.date() for words in rung(home.store) if words.startswith("It's")]
    assert days == [alarm.date() + timedelta(ahead) for ahead in range(3)]


def test_what_has_just_rung_is_snoozed_and_turning_it_off_keeps_tomorrows(ask, home, wall):
    assert ask("Snooze").outcome == "failed"
    home.store.reminders.add("", WEDNESDAY, "FREQ=DAILY", "en")
    rung(home.store)
    assert ask("Turn off the alarm").reply.startswith("It has stopped ringing.")
    ask("Snooze for five minutes")
    assert (timers(home), len(home.store.reminders.where())) == ({"": 300}, 1)


def test_the_page_shows_a_reminder_as_text_and_cancels_it(home, phone):
    row = home.store.reminders.add("<b>vet</b>", datetime(2099, 1, 1, 9), "", "en")
    assert "&lt;b&gt;vet" in phone.get("/alarms").text
    phone.submit(f"/reminders/{row}/delete")
    assert home.store.reminders.where() == []
