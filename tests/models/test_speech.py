import numpy as np
import pytest
from hypothesis import given, strategies as st
from piper import PiperVoice

from bimac.agent.exchange import Exchange
from bimac.daemon.replay import end_of_speech
from bimac.language import sentences
from bimac.media.audio import Audio
from bimac.models.espeak import Espeak
from bimac.models.piper import Piper
from bimac.models.voice import REPEATABLE
from bimac.parsing.pronunciation import LONGEST_BREATH, breaths, runs
from bimac.parsing.recipients import long_numbers
from bimac_bundle.sources import PIPER, VOICES
from bimac_bundle.speech.rooms import in_room
from support import tone

RNG = np.random.default_rng(0)
TIME = np.arange(48_000) / 16_000
NOISES = {
    "nothing": np.zeros(0),
    "silence": np.zeros(16_000),
    "hiss": RNG.normal(size=len(TIME)) * 0.05,
    "hum": np.sin(2 * np.pi * 120 * TIME) * 0.2,
    "siren": np.sin(2 * np.pi * (700 * TIME + 60 * np.sin(6 * TIME))) * 0.3,
    "clicks": (RNG.random(len(TIME)) > 0.9997) * 0.8,
}


@pytest.mark.parametrize("loudness", [1, 0.02])
def test_speech_is_heard(engine, loudness):
    speech = engine.voice.recite("Turn on the light in the kitchen.")
    heard = engine.transcriber.transcribe(Audio(speech.samples * np.float32(loudness), speech.rate))
    assert "light in the kitchen" in heard.text.lower()


def test_speech_is_heard_to_the_end_of_the_window(engine):
    speech = (
        engine.voice.recite("This is a long message. " * 2).samples,
        engine.voice.recite("The last word is kitchen."),
    )
    pause = np.zeros(24 * speech[1].rate, np.float32)
    heard = engine.transcriber.transcribe(
        Audio(np.concatenate([speech[0], pause, speech[1].samples]), speech[1].rate)
    )
    assert "kitchen" in heard.text.lower()


def test_speech_that_starts_at_the_press_is_not_taken_for_noise(engine):
    assert (
        "hour timer" in engine.transcriber.transcribe(engine.voice.recite("Pause the four hour timer")).text
    )


@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
def test_noise_is_not_words(engine, noise):
    assert engine.transcriber.transcribe(Audio(noise.astype(np.float32), 16_000)).text == ""


@pytest.mark.parametrize("number", ["2025550000", "8001112233"])
def test_a_repeated_digit_survives(engine, number):
    assert number in engine.transcriber.transcribe(engine.voice.recite(f"Text {number} that I am here.")).text


def test_a_run_too_long_to_count_is_never_taken_for_a_whole_number(engine):
    heard = engine.transcriber.transcribe(engine.voice.recite("Text 6177777312 that I am here.")).text
    assert "6177777312" in heard or [*long_numbers(heard, "en").values()] == [False]


def test_hearing_is_less_sure_in_noise(engine):
    speech = engine.voice.recite("Add paprika and parsnips to the list.")
    clear, noisy = (
        engine.transcriber.transcribe(in_room(speech, decibels, 0, np.random.default_rng(0)))
        for decibels in (40, -3)
    )
    assert len(clear.log_odds) == len(clear.text) + 1
    assert noisy.text and sum(noisy.log_odds) < -1 < sum(clear.log_odds)


def test_a_mixed_reply_is_spoken_piece_by_piece(engine):
    sounds = list(engine.voice.speak("我看到：a grey cat. 按一下确认。", "zh"))
    assert sum(not each.runs_on for each in sounds) == 3
    assert all(0.3 < each.seconds < 5 and np.abs(each.samples).max() > 0.1 for each in sounds)


def test_a_long_opening_starts_to_sound_early_and_is_then_kept(engine, bundle):
    text = "I will remind you on Tuesday to water the ferns."
    lead, rest = engine.voice.speak(text, "en")
    assert (lead.runs_on, rest.runs_on) == (True, False) and lead.seconds < 0.7 < rest.seconds
    (again,) = engine.voice.speak(text, "en")
    assert np.array_equal(again.samples, np.concatenate([lead.samples, rest.samples]))


def test_the_voice_in_stretches_sounds_as_the_publishers_does_whole(bundle):
    text, name = "I will remind you on Tuesday to water the ferns and to feed the cat.", VOICES["en"]
    (whole,) = PiperVoice.load(PIPER.fetch(name), PIPER.fetch(f"{name}.json")).synthesize(text, REPEATABLE)
    voice = Piper(bundle, "en")
    (ours,) = voice(text, REPEATABLE)
    in_two = np.concatenate([each.samples for each in voice(text, REPEATABLE, has_lead=True)])
    assert np.allclose(in_two, ours.samples, atol=1e-3)
    # Rounding shifts the timing a little, so only the length and the spectrum can be compared.
    assert len(ours.samples) == pytest.approx(len(whole.audio_float_array), rel=0.03)
    spectra = [
        np.log(np.abs(np.fft.rfft(each[: len(each) // 256 * 256].reshape(-1, 256))).mean(axis=0))
        for each in (ours.samples, whole.audio_float_array)
    ]
    assert np.ptp(spectra[0] - spectra[1]) < 0.5


def test_the_stand_in_voice_says_more_for_more_text():
    espeak = Espeak()
    assert espeak("今天是星期四，天气很好").seconds > 2 * espeak("你好").seconds > 0.5


@pytest.mark.parametrize(
    ("sentence", "language", "expected"),
    [
        ("To 555-010-4477: back at 10.", "en", [("en", "To 5 5 5, 0 1 0, 4 4 7 7: back at 10.")]),
        ("To a.b@example.com", "en", [("en", "To a dot b at example dot com")]),
        ("Say [[hi]]", "en", [("en", "Say   hi  ")]),
        ("To 小王: hi", "en", [("en", "To "), ("zh", "小王"), ("en", ": hi")]),
        ("买green apple，数量3。", "zh", [("zh", "买"), ("en", "green apple"), ("zh", "， 数量三。")]),
    ],
)
def test_pronunciation(sentence, language, expected):
    assert list(runs(sentence, language)) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("For the cat: feed it. Then: rest.", ["For the cat:", "feed it.", "Then: rest."]),
        ("关于猫：要喂食。", ["关于猫：", "要喂食。"]),
        ("It is 10:30 at 10.0.0.2:8484.", ["It is 10:30 at 10.0.0.2:8484."]),
        ("To Sam: ...", ["To Sam:"]),
        ("", []),
    ],
)
def test_only_the_opening_clause_is_split_off(reply, expected):
    assert breaths(reply) == expected


@given(st.text("ab 猫，,:。.\n", max_size=600))
def test_breaths_are_short_and_lose_no_word(reply):
    assert all(len(piece.encode()) <= LONGEST_BREATH for piece in breaths(reply))
    assert list(filter(str.isalnum, "".join(breaths(reply)))) == list(filter(str.isalnum, reply))


def test_a_long_sentence_is_cut_at_a_comma():
    assert breaths("one " * 14 + "two, " + "three " * 12 + "four.")[0].endswith("two,")


def test_sentences_do_not_end_inside_an_address():
    assert sentences("To a@example.com. Tap. 好。") == ["To a@example.com.", "Tap.", "好。"]


def test_replay_releases_at_the_end_of_speech_and_not_of_the_file():
    padded = Audio(np.pad(tone(1).samples, (8_000, 32_000)), 16_000)
    assert end_of_speech(padded) == pytest.approx(1.5, abs=0.03)


@pytest.mark.parametrize(("script", "expected"), [("simplified", "发给妈妈"), ("traditional", "發給媽媽")])
def test_a_transcript_is_in_the_owners_script(device, home, script, expected):
    home.settings.change({"script": script})
    device.transcript = "发给妈妈"
    assert device.assistant.hear(Exchange("zh"), tone()).text == expected
