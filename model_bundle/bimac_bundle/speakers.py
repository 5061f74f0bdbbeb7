"""Synthetic people who say requests in noisy rooms, for training and for measuring."""

import json
import re

import numpy as np
import onnxruntime as ort
from piper import PiperConfig, PiperVoice, SynthesisConfig

from bimac.media.audio import Audio
from bimac.models.runtime import open_session
from bimac.parsing.recipients import email_addresses, phone_numbers
from bimac.parsing.words import fold
from bimac_bundle.sources import PIPER, VOICES

TRAINING_VOICES = (VOICES["en"], "en/en_US/john/medium/en_US-john-medium.onnx")
MEASURING_VOICE = "en/en_GB/cori/high/en_GB-cori-high.onnx"
LEAD_SECONDS = 0.2
SHORTEST_SPELLED = 5  # digits; a shorter number is read as one


class Speaker:
    def __init__(self, voice: str) -> None:
        ort.set_seed(0)
        config = PiperConfig.from_dict(json.loads(PIPER.fetch(f"{voice}.json").read_bytes()))
        self._voice = PiperVoice(open_session(PIPER.fetch(voice)), config)

    def say(self, text: str, slowness: float = 1, pitch: float = 1) -> Audio:
        chunks = self._voice.synthesize(as_spoken(text), SynthesisConfig(length_scale=slowness * pitch))
        rate = self._voice.config.sample_rate
        lead = np.zeros(round(LEAD_SECONDS * rate), np.float32)
        return Audio(
            np.concatenate([lead, *(each.audio_float_array for each in chunks), lead]), round(rate * pitch)
        )


def as_spoken(text: str) -> str:
    """People say a phone number digit by digit, and an address with "at" and "dot"."""
    spoken = {
        found.characters.start: found for found in (*phone_numbers(fold(text)), *email_addresses(fold(text)))
    }
    for _, ((start, end), value) in sorted(spoken.items(), reverse=True):
        if "@" in str(value):
            text = text[:start] + str(value).replace("@", " at ").replace(".", " dot ") + text[end:]
        elif len(digits := re.findall(r"\d", str(value))) >= SHORTEST_SPELLED:
            text = text[:start] + " ".join(digits) + text[end:]
    return text


def in_noise(speech: Audio, decibels: float, rng: np.random.Generator) -> Audio:
    """Pink noise, that many decibels below the speech."""
    spectrum = np.fft.rfft(rng.standard_normal(len(speech.samples)))
    hertz = np.fft.rfftfreq(len(speech.samples), 1 / speech.rate)
    noise = np.fft.irfft(spectrum / np.sqrt(np.maximum(hertz, 50)), len(speech.samples))
    noise *= speech.samples.std() / noise.std() / 10 ** (decibels / 20)
    return Audio((0.5 * (speech.samples + noise)).astype(np.float32), speech.rate)
