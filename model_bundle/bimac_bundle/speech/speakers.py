"""The voices. Kokoro's sound most like people; Piper's cost a tenth as much."""

import json
import random
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime as ort
import pypinyin  # noqa: F401  Before the device's code loads it without the phrases that a voice needs.
from piper import PiperConfig, PiperVoice, SynthesisConfig
from piper.phonemize_espeak import EspeakPhonemizer

from bimac.errors import InputError
from bimac.media.audio import Audio
from bimac.models.runtime import Floats, open_session
from bimac_bundle.sources import KOKORO, PIPER

Speaker = Callable[[str, random.Random], Audio]
"""Says words that are already in their spoken form, at a pace and in a voice that it draws."""

KOKORO_RATE, STYLE_WIDTH = 24_000, 256
LATIN_RUN = re.compile(r"([A-Za-z](?:[A-Za-z' ]*[A-Za-z])?)")


class PiperSpeaker:
    def __init__(self, voice: str) -> None:
        ort.set_seed(0)
        config = PiperConfig.from_dict(json.loads(PIPER.fetch(f"{voice}.json").read_bytes()))
        self._voice = PiperVoice(open_session(PIPER.fetch(voice)), config)

    def __call__(self, words: str, rng: random.Random) -> Audio:
        chunks = self._voice.synthesize(words, SynthesisConfig(length_scale=rng.uniform(0.75, 1.1)))
        samples = np.concatenate([each.audio_float_array for each in chunks])
        return Audio(samples, self._voice.config.sample_rate)


class KokoroSpeaker:
    def __init__(self, folder: Path, voices: Sequence[str], tints: Sequence[str] = ()) -> None:
        """Each request is said by one of `voices`, with up to half of one of `tints` blended in."""
        self._voices = {name: _style(folder / f"{name}.bin") for name in voices}
        self._tints = [_style(folder / f"{name}.bin") for name in tints]
        self._symbols = KOKORO.json("tokenizer.json")["model"]["vocab"]

    def __call__(self, words: str, rng: random.Random) -> Audio:
        name = rng.choice(list(self._voices))
        styles = self._voices[name]
        if self._tints:
            styles = styles + rng.uniform(0, 0.5) * (rng.choice(self._tints) - styles)
        phonemes = _english(words, "en" if name[0] == "b" else "en-us") if words.isascii() else _mixed(words)
        tokens = [self._symbols[each] for each in phonemes if each in self._symbols]
        feed = {
            "input_ids": np.array([[0, *tokens, 0]]),
            "style": styles[len(tokens)][None],
            "speed": np.array([rng.uniform(0.95, 1.25)], np.float32),
        }
        return Audio(_kokoro().run(None, feed)[0].ravel(), KOKORO_RATE)


def _style(file: Path) -> Floats:
    """A voice has one row for each length of sentence."""
    if not file.is_file():
        raise InputError(f"{file} is missing: the folder must hold Kokoro's voices")
    return np.fromfile(file, np.float32).reshape(-1, STYLE_WIDTH)


@cache
def _kokoro() -> ort.InferenceSession:
    return open_session(KOKORO.fetch("onnx/model.onnx"))


@cache
def _phonemizer() -> EspeakPhonemizer:
    return EspeakPhonemizer()


def _english(words: str, accent: str) -> str:
    return " ".join(map("".join, _phonemizer().phonemize(accent, words)))


def _mixed(words: str) -> str:
    from misaki.zh import ZHG2P  # Only Mandarin needs the train extra.

    runs = enumerate(LATIN_RUN.split(words))
    return " ".join(_english(run, "en-us") if index % 2 else ZHG2P()(run)[0] for index, run in runs)
