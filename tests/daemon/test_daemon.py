import threading
import time

import pytest
from PIL import ImageFilter

from bimac.daemon import machine
from bimac.daemon.cues import CONFIRM_CUE
from bimac.errors import HardwareError
from bimac.hardware.light import Pattern
from bimac.models.transcript import Transcript
from bimac.models.vision import Sight
from bimac.store.outbox import State
from bimac.store.volume import Level
from scripted import broken
from support import eventually, read_only


def test_a_request_is_answered_by_voice_and_light(device):
    device.say("tell_time")
    exchange = device.finished()
    assert exchange.outcome == "done"
    assert device.said == [exchange.reply]
    assert [pattern.name for pattern in device.light.shown] == [
        "READY",
        "LISTENING",
        "THINKING",
        "DONE",
        "READY",
    ]
    assert set(exchange.timings_ms) == {"capture", "look", "hear", "decide", "act", "wait"}


def test_image_work_starts_before_the_release(device):
    device.button.press()
    eventually(lambda: device.looks == [device.camera.photo])
    assert device.light.shown[-1] is Pattern.LISTENING


@pytest.mark.parametrize(("request_", "finishes_looking"), [("tell_time", False), ("Sam", True)])
def test_a_slow_glance_gives_way_unless_it_is_needed(device, request_, finishes_looking):
    heard, look = [], device.look

    def slow_look(photo, pause, on_name):
        while not heard:
            time.sleep(0.01)
            pause()
        return look(photo, pause)

    device.look, device.transcribe = (
        slow_look,
        lambda audio, names, draft: heard.append(audio) or Transcript(request_),
    )
    device.say(request_)
    eventually(lambda: device.said)
    assert (bool(device.looks), len(heard)) == (finishes_looking, 1)


def test_a_fault_in_looking_is_not_spoken_over_the_user(device):
    device.look = lambda photo, *hooks: 1 / 0
    device.button.press()
    time.sleep(machine.TAP_SECONDS + 0.1)
    assert not device.said
    device.button.release()
    assert "went wrong" in device.finished().reply


def test_the_light_is_steady_for_as_long_as_anything_records(device):
    lit, filmed = [], threading.Event()
    stop = device.microphone.stop

    def note(result=None):
        lit.append(device.light.shown[-1])
        return result

    device.microphone.start, device.microphone.stop = note, lambda: note(stop())
    device.camera.capture = lambda: (note(), filmed.wait(20), note(device.camera.photo))[-1]
    device.tap()
    eventually(lambda: len(lit) == 3)  # The button is up, and the camera still filming.
    time.sleep(0.05)
    filmed.set()
    assert (device.finished().outcome, lit) == ("done", [Pattern.LISTENING] * 4)


def test_the_microphone_starts_before_anything_else(device):
    order = []
    device.microphone.start = lambda: order.append("microphone")
    device.camera.capture = lambda: order.append("camera")
    device.tap()
    device.finished()
    assert order == ["microphone", "camera"]


def test_a_dark_photo_is_not_guessed_at(device, photos):
    device.camera.photo = photos["cat"].point(lambda level: level // 12)
    device.tap()
    assert device.finished().reply.startswith("It's too dark")
    device.say("tell_time")
    assert device.finished().outcome == "done"


@pytest.mark.parametrize("smear", [0, 6, (16, 0)])
def test_a_blurred_photo_is_owned_up_to(device, photos, smear):
    device.camera.photo = photos["coffee"].filter(ImageFilter.BoxBlur(smear))
    device.tap()
    assert ("blurred" in device.finished().reply) == bool(smear)


def test_a_tap_describes_the_scene(device):
    device.tap()
    assert device.finished().reply == "A white square."


def test_a_tap_hears_the_name_before_the_caption_is_made(device):
    def look(photo, pause, on_name):
        on_name("square")
        eventually(lambda: pause() or device.said[-1:] == ["Square."])
        return Sight(None, "square", "A white square.", is_recognised=True)

    device.look = look
    device.tap()
    assert device.finished().reply == "Square. A white square."
    assert device.said[-2:] == ["Square.", "A white square."]


def test_a_tap_after_the_cue_confirms(device):
    device.reach_confirmation("Sam")
    assert (device.said, device.sent) == (["A text to Sam: hi. Tap to confirm."], [])
    assert device.speaker.played[-1].seconds == CONFIRM_CUE.seconds
    device.tap()
    assert (device.finished().outcome, device.sent, device.said[-1]) == ("done", ["Sam"], "Sent.")


def test_silence_cancels(device, monkeypatch):
    monkeypatch.setattr(machine, "CONFIRM_SECONDS", 0.1)
    device.say("Sam")
    assert (device.finished().outcome, device.sent) == ("cancelled", [])
    assert "didn't do it" in device.said[-1]


def test_a_tap_during_the_read_back_stops_it_and_never_confirms(device):
    device.sentence_seconds = 60
    device.say("Sam")
    eventually(lambda: device.speaker.played)
    device.tap()
    assert device.finished().outcome == "cancelled"
    eventually(lambda: device.said[1:] == ["Cancelled. I didn't do it."])
    assert device.sent == [] and CONFIRM_CUE.seconds not in [sound.seconds for sound in device.speaker.played]
    assert device.exchanges.empty()


def test_a_hold_replaces_the_read_back(device):
    device.reach_confirmation("Sam")
    device.reach_confirmation("Ana")
    device.tap()
    assert [device.finished().outcome for _ in range(2)] == ["cancelled", "done"]
    assert device.sent == ["Ana"]


def test_a_hold_with_no_new_request_says_cancelled(device):
    device.reach_confirmation("Sam")
    device.say("none")
    assert [device.finished().outcome for _ in range(2)] == ["cancelled", "cancelled"]
    assert (device.sent, device.said[-1]) == ([], "Cancelled. I didn't do it.")


def test_a_confirmed_action_is_reported_even_if_interrupted(device):
    acting, go_on, send = threading.Event(), threading.Event(), device.send
    device.send = lambda *call: (acting.set(), go_on.wait(20), send(*call))[-1]
    device.reach_confirmation("Sam")
    device.tap()
    assert acting.wait(20)
    device.tap()
    device.light.wait_for(Pattern.READY, seconds=20)
    go_on.set()
    assert (device.finished().outcome, device.sent) == ("done", ["Sam"])


def test_a_dead_camera_fails_only_what_needs_it(device):
    device.camera.capture = broken
    device.say("tell_time")
    assert device.finished().outcome == "done"
    device.tap()
    assert device.finished().reply == "My camera isn't working."


def test_a_dead_microphone_is_named(device):
    device.microphone.start = broken
    device.say("tell_time")
    assert device.finished().reply == "My microphone isn't working."


def test_a_read_back_that_was_not_heard_cannot_be_confirmed(device):
    device.speaker.play = broken
    device.say("Sam")
    assert (device.finished().outcome, device.sent) == ("failed", [])
    assert Pattern.ERROR in device.light.shown
    assert Pattern.CONFIRM not in device.light.shown


def test_a_fault_is_spoken_and_the_next_request_works(device):
    device.transcribe = lambda audio, names, draft: 1 / 0
    device.say("tell_time")
    assert device.finished().outcome == "failed"
    assert "went wrong" in device.said[-1]
    del device.transcribe
    device.say("tell_time")
    assert device.finished().outcome == "done"


def test_a_timer_rings_while_a_request_runs(device, home):
    rung = threading.Event()
    device.transcribe = lambda audio, names, draft: rung.wait(20) and "tell_time"
    device.speaker.play = lambda sound, stop: device.speaker.played.append(sound)
    device.say("")
    home.store.timers.insert(at=time.time() - 90, seconds=90, language="en", boot="an earlier boot", uptime=0)
    home.store.timers.start(60, "en")
    device.daemon.attend()
    assert (device.bells(), device.said[0]) == (3, "Your timer for 1 minute 30 seconds is up.")
    assert [timer.seconds for timer in home.store.timers.where()] == [60]
    assert device.exchanges.empty()
    rung.set()
    assert device.finished().outcome == "done"


def test_a_tap_stops_the_bell_and_does_nothing_else(device, home):
    home.store.timers.start(0, "en")
    ringing = device.ring()
    eventually(device.bells)
    device.tap()
    ringing.join(20)
    eventually(lambda: device.light.shown[-2:] == [Pattern.LISTENING, Pattern.READY])
    assert (device.bells(), home.store.timers.where(), device.exchanges.empty()) == (1, [], True)


def test_no_bell_invites_a_tap_that_would_confirm(device, home):
    device.reach_confirmation("Sam")
    home.store.timers.start(0, "en")
    ringing = device.ring()
    ringing.join(0.3)
    assert not device.bells()
    device.tap()
    eventually(device.bells)
    device.daemon.speech.silence()
    ringing.join(20)


def test_a_bell_that_falls_due_in_a_read_back_waits_for_its_answer(device, home):
    device.sentence_seconds = 0.5
    device.say("Sam")
    eventually(lambda: device.speaker.played)
    home.store.timers.start(0, "en")
    ringing = device.ring()
    device.light.wait_for(Pattern.CONFIRM, seconds=20)
    assert not device.bells()
    device.tap()
    eventually(lambda: device.bells() and device.sent == ["Sam"])
    device.tap()
    ringing.join(20)


def test_a_read_back_puts_off_a_bell_that_is_ringing(device, home):
    home.store.timers.start(0, "en")
    device.transcribe = lambda audio, names, draft: eventually(device.bells) or "Sam"
    device.say("")
    ringing = device.ring()
    device.light.wait_for(Pattern.CONFIRM, seconds=20)
    assert device.bells() == 1
    device.tap()
    assert (device.finished().outcome, device.bells(), device.sent) == ("done", 3, ["Sam"])
    ringing.join(20)


def test_a_tap_in_the_last_moment_of_the_cue_is_told_that_it_cancelled(device):
    play = device.speaker.play
    device.speaker.play = lambda sound, stop: (
        sound.seconds == CONFIRM_CUE.seconds and device.tap(),
        play(sound, stop),
    )
    device.say("Sam")
    assert (device.finished().outcome, device.sent) == ("cancelled", [])
    eventually(lambda: device.said[-1] == "Cancelled. I didn't do it.")


def test_a_tap_for_a_bell_says_so_if_it_cancelled_a_request_too(device, home):
    tapped = threading.Event()
    device.transcribe = lambda audio, names, draft: tapped.wait(20) and "Sam"
    device.say("")
    home.store.timers.start(0, "en")
    device.ring()
    eventually(device.bells)
    device.tap()
    time.sleep(0.1)
    tapped.set()
    eventually(lambda: device.said[-1] == "Cancelled. I didn't do it.")


def test_a_timer_rings_once_on_a_disk_that_cannot_be_written(device, home, monkeypatch):
    device.speaker.play = lambda sound, stop: device.speaker.played.append(sound)
    home.store.timers.start(0, "en")
    with monkeypatch.context() as patch:
        read_only(patch)
        for _ in range(3):
            device.daemon.attend()
    device.daemon.attend()
    assert (device.bells(), home.store.timers.where()) == (3, [])


def test_a_timer_outlasts_a_dead_speaker(device, home):
    device.speaker.play = broken
    home.store.timers.start(0, "en")
    with pytest.raises(HardwareError):
        device.daemon.attend()
    assert home.store.timers.where()


def test_the_volume_applies_but_never_hides_a_read_back(device, home):
    peaks = []
    for level in (Level(100), Level(50), Level(50, muted=True)):
        home.store.volume.set(level)
        device.tap()
        device.finished()
        peaks.append(device.speaker.played[-1].samples.max())
    assert peaks == pytest.approx([0.5, 0.125, 0], abs=0.001)
    device.reach_confirmation("Sam")
    assert all(sound.samples.max() > 0.04 for sound in device.speaker.played[-2:])


def test_a_message_that_expired_is_owned_up_to_once(device, home):
    outbox = home.store.outbox
    outbox.move(outbox.add("email", "Ana", "ana@example.com", "", "hi", None), State.QUEUED, State.EXPIRED)
    device.say("tell_time")
    assert device.finished().reply.endswith("The email to Ana was not sent.")
    device.say("tell_time")
    assert "Ana" not in device.finished().reply


def test_it_still_answers_with_a_ruined_database(device, home):
    home.store.history.database.file.write_bytes(b"ruined" * 1000)
    device.say("tell_time")
    assert device.finished().outcome == "done"
    device.say("pair_phone")
    assert "can't use my storage" in device.finished().reply
