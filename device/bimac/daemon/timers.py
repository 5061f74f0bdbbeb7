"""Ringing the timers, alarms and reminders that are due."""

from collections.abc import Iterator
from datetime import datetime

from bimac.daemon.cues import BELL
from bimac.daemon.speech import SpeechQueue
from bimac.language import Language, Text
from bimac.media.audio import Audio
from bimac.models.voice import Voice
from bimac.parsing.dates import spoken_date
from bimac.parsing.durations import length
from bimac.parsing.times import spoken_time
from bimac.store import Store, clock
from bimac.store.pending import Timer
from bimac.store.reminders import Reminder

RINGS, RINGS_TO_WAKE = 3, 20
LATE_SECONDS = 60


def ring_due(store: Store, voice: Voice, speech: SpeechQueue) -> None:
    """Each is forgotten only once it has rung, so neither a crash nor a dead speaker loses one."""

    def ring(label: str, words: Text, language: Language, times: int) -> None:
        store.last_bell.note(label)
        speech.announce(_sounds(words[language], language, times, voice)).result()

    for timer in store.timers.current():
        if timer.left <= 0:
            ring(timer.label, _about_timer(timer), timer.language, RINGS)
            store.timers.end(timer.id)
    for reminder in store.reminders.due(clock.now()):
        # By the timestamps, the hour that spring skips makes nothing late.
        is_missed = (now := clock.now()).timestamp() - reminder.due.timestamp() > LATE_SECONDS
        times = 1 if is_missed else RINGS if reminder.text else RINGS_TO_WAKE
        ring(reminder.text, _about_reminder(reminder, now, is_missed), reminder.language, times)
        store.reminders.rang(reminder, clock.now())


def _about_timer(timer: Timer) -> Text:
    span = length(timer.seconds)
    if timer.label:
        words = Text(f"Time is up: {timer.label}", f"时间到了：{timer.label}").stopped()
    elif timer.extra:
        words = Text("Your timer is up.", "计时到了。")
    else:
        words = Text(f"Your timer for {span.en} is up.", f"{span.zh}的计时到了。")
    if timer.left < -LATE_SECONDS:
        words += Text("It ended a while ago, when I couldn't ring.", "它早就到了，但当时我没法响铃。")
    return words


def _about_reminder(reminder: Reminder, now: datetime, is_missed: bool) -> Text:
    time, day = spoken_time(reminder.due.time()), spoken_date(reminder.due.date(), now.date())
    if is_missed:
        words = Text(f"I couldn't ring {day.en} at {time.en}.", f"{day.zh}{time.zh}我没能响铃。")
    else:
        words = Text(f"It's {time.en}.", f"现在是{time.zh}。")
    if reminder.text:
        return words + Text(f"Reminder: {reminder.text}", f"提醒：{reminder.text}").stopped()
    return words + (
        Text("That was your alarm.", "那是你的闹钟。")
        if is_missed
        else Text("This is your alarm.", "闹钟响了。")
    )


def _sounds(words: str, language: Language, times: int, voice: Voice) -> Iterator[Audio]:
    for _ in range(times):
        yield BELL
        yield from voice.speak(words, language)
