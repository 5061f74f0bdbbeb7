import time

import numpy as np
import pytest

from bimac.daemon import early_hearing
from bimac.daemon.early_hearing import EarlyHearing
from bimac.hardware.microphone import FakeMicrophone
from bimac.media.audio import Audio
from bimac.media.pauses import ending
from bimac.models.runtime import _watching
from bimac.models.transcript import Transcript
from scripted import Device, broken
from support import eventually

RATE = 16_000


def said(*stretches):
    """Seconds of speech and of quiet, by turns."""
    parts = [
        np.sin(np.arange(round(seconds * RATE)) / 4) * (0.5 - index % 2 / 2)
        for index, seconds in enumerate(stretches)
    ]
    return Audio(np.concatenate(parts).astype(np.float32), RATE)


class Hold:
    def __init__(self, speech):
        self.speech, self.now, self.heard, self.thought = speech, 0, [], []
        self.hearing = EarlyHearing(self, self.hear, self.thought.append)

    def since(self, sample):
        return Audio(self.speech.first(self.now).samples[sample:], RATE)

    def hear(self, audio, draft):
        self.heard.append((round(audio.seconds, 2), draft.text))
        return Transcript(f"{np.count_nonzero(audio.samples) / RATE:.1f} s")

    def release_at(self, seconds):
        for self.now in np.arange(0, seconds, 0.01):
            self.hearing.keep_up(makes_drafts=True)
        self.heard.clear()
        self.hearing.release(speech := self.speech.first(seconds))
        return self.hearing.words(speech).text


def test_after_a_pause_nothing_is_left_for_the_release():
    hold = Hold(said(1, 0.5))
    assert (hold.release_at(1.3), hold.heard, hold.thought[-1].text) == ("1.0 s", [], "1.0 s")


def test_the_whole_recording_is_analysed_once(monkeypatch):
    analysed = []
    monkeypatch.setattr(early_hearing, "ending", lambda audio: analysed.append(audio) or ending(audio))
    hold = Hold(said(1))
    hold.release_at(1)
    assert [audio.seconds for audio in analysed].count(1) == 1


def test_a_release_at_the_last_word_hears_all_of_it_with_a_draft():
    hold = Hold(said(1))
    assert (hold.release_at(1), hold.heard, hold.thought) == ("1.0 s", [(1, "0.8 s")], [])


@pytest.mark.parametrize("seed", range(15))
def test_the_words_are_always_those_of_the_whole_speech(seed):
    stretches = np.random.default_rng(seed).integers(1, 6, 3 + seed % 4) / 10
    assert Hold(said(*stretches)).release_at(stretches.sum()) == f"{stretches[::2].sum():.1f} s"


def test_another_recording_is_never_taken_for_the_one_that_was_heard():
    hold = Hold(said(1, 0.5))
    hold.release_at(1.3)
    assert hold.hearing.words(said(0.5, 0.8)).text == "0.5 s"


def test_a_microphone_that_fails_is_asked_only_once():
    hold, asked = Hold(said(1)), []
    hold.since = lambda sample: broken(asked.append(sample))
    assert (hold.release_at(1), asked) == ("1.0 s", [0])


@pytest.mark.parametrize(("speech", "is_stopped"), [(said(1, 0.4), False), (said(1, 0.2, 0.2), True)])
def test_the_release_stops_only_hearing_that_is_out_of_date(speech, is_stopped):
    def hear(audio, draft):
        hearing.release(speech)
        stopped.append(_watching.get().cancelled)
        return Transcript("")

    hold, stopped = Hold(speech), []
    hold.now, hearing = 1.15, EarlyHearing(hold, hear, lambda words: None)
    hearing.keep_up()
    assert stopped == [is_stopped]


def test_nothing_is_done_before_the_release(home):
    with Device(home, microphone=FakeMicrophone(said(0.3, 5))) as device:
        planned, plan = [], device.plan
        device.plan = lambda text, sight: planned.append(text) or plan(text, sight)
        device.button.press()
        eventually(lambda: planned)
        time.sleep(0.4)
        assert (device.said, device.exchanges.empty()) == ([], True)
        device.button.release()
        assert device.finished().skills == ["tell_time"]
