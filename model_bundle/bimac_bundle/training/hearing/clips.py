"""Requests said aloud. They are slow to make, so a folder keeps them."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from bimac.language import Language
from bimac.media.audio import Audio
from bimac.media.files import replacing
from bimac.models.transcriber import RATE
from bimac_bundle.sources import VOICES
from bimac_bundle.speech.speakers import KokoroSpeaker, PiperSpeaker, Speaker
from bimac_bundle.speech.wording import as_spoken
from bimac_bundle.training.phrase import Phrase

# Kept for measuring, and never to be listed here: af_sarah, af_kore, am_michael, am_puck, bf_emma, bf_lily,
# bm_george, bm_lewis, zf_xiaoyi, zf_xiaoxiao, zm_yunxia and zm_yunjian.
MANDARIN = ("zf_xiaobei", "zf_xiaoni", "zm_yunxi", "zm_yunyang")
ENGLISH = (
    *("af_alloy", "af_aoede", "af_bella", "af_heart", "af_jessica", "af_nova", "af_sky", "am_adam"),
    *("am_echo", "am_fenrir", "am_liam", "am_onyx", "bf_isabella", "bm_fable"),
)
OTHERS = ("jf_gongitsune", "jf_nezumi", "hf_alpha", "hm_omega", "if_sara", "em_alex")
HELD_OUT_ENGLISH = ("af_river", "am_eric", "bf_alice", "bm_daniel")
HELD_OUT_OTHERS = ("jf_alpha", "jf_tebukuro", "jm_kumo", "hf_beta", "hm_psi", "im_nicola")
JOHN = "en/en_US/john/medium/en_US-john-medium.onnx"
FULL_SCALE = 2**15 - 1


@dataclass(frozen=True)
class Clip:
    name: str
    phrase: Phrase
    speech: Audio


@dataclass(frozen=True)
class Series:
    name: str
    language: Language
    count: int
    speaker: Callable[[Path], Speaker]
    """Given the folder of Kokoro's voices."""
    written: int = 0
    """How many of them Whisper writes down, so that the decider can learn its mistakes."""
    kind: str = ""
    """Of request. Empty for all kinds."""


def _kokoro(voices: tuple[str, ...], tints: tuple[str, ...]) -> Callable[[Path], Speaker]:
    return partial(KokoroSpeaker, voices=voices, tints=tints)


_MANDARIN = _kokoro(MANDARIN, (*MANDARIN, *MANDARIN, *OTHERS, *ENGLISH[:2]))
_HELD_OUT_ENGLISH = _kokoro(HELD_OUT_ENGLISH, HELD_OUT_OTHERS)
SERIES = (
    Series("kokoro-zh", "zh", 1300, _MANDARIN, written=500),
    Series("kokoro-en", "en", 500, _kokoro(ENGLISH, (*ENGLISH, *OTHERS)), written=200),
    Series("numbers-zh", "zh", 320, _MANDARIN, kind="phone_number"),
    Series("numbers-john", "en", 200, lambda folder: PiperSpeaker(JOHN), kind="phone_number"),
    Series("numbers-ljspeech", "en", 200, lambda folder: PiperSpeaker(VOICES["en"]), kind="phone_number"),
    Series("addresses-zh", "zh", 150, _MANDARIN, kind="recipient_email"),
    Series("addresses-john", "en", 120, lambda folder: PiperSpeaker(JOHN), kind="recipient_email"),
    Series(
        "addresses-ljspeech", "en", 120, lambda folder: PiperSpeaker(VOICES["en"]), kind="recipient_email"
    ),
)
# For `evaluation.hearing`. Kokoro has no Mandarin voice to spare, so those are only blended anew.
HELD_OUT = (
    Series("held-out-zh", "zh", 160, _kokoro(MANDARIN, HELD_OUT_OTHERS)),
    Series("held-out-en", "en", 60, _HELD_OUT_ENGLISH),
    Series("held-out-addresses", "en", 30, _HELD_OUT_ENGLISH, kind="recipient_email"),
    Series("held-out-addresses-zh", "zh", 20, _kokoro(MANDARIN, HELD_OUT_OTHERS), kind="recipient_email"),
)


@dataclass(frozen=True)
class Clips:
    folder: Path
    voices: Path
    draw: Callable[[Language, str, random.Random], Phrase]

    def of(self, series: Series, indexes: Iterable[int]) -> Iterator[Clip]:
        self.folder.mkdir(exist_ok=True)
        speaker = series.speaker(self.voices)
        for index in tqdm(indexes, f"Speaking: {series.name}"):
            if not (file := self.folder / f"{series.name}-{index}.npz").exists():
                rng = random.Random(f"{self.folder.name}/{file.stem}")
                phrase = self.draw(series.language, series.kind, rng)
                speech = speaker(as_spoken(phrase.text, rng), rng)
                with replacing(file) as stream:
                    np.savez(stream, samples=_trimmed(speech), phrase=msgspec.json.encode(phrase))
            with np.load(file) as kept:
                speech = Audio(kept["samples"] / np.float32(FULL_SCALE), RATE)
                yield Clip(file.stem, msgspec.json.decode(kept["phrase"].item(), type=Phrase), speech)


def _trimmed(speech: Audio) -> NDArray[np.int16]:
    samples = speech.resampled(RATE).samples
    samples = samples / np.abs(samples).max()
    loud = np.flatnonzero(np.abs(samples) > 0.003)
    return np.asarray(samples[loud[0] : loud[-1] + 1] * FULL_SCALE, np.int16)
