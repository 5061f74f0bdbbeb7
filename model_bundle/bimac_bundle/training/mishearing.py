"""Requests as the microphone gives them, with their labels carried over."""

import difflib
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from pypinyin import lazy_pinyin
from tqdm import tqdm

from bimac.agent.deciding.constraints import PLANS
from bimac.models.transcriber import Transcriber
from bimac.parsing.words import Span, fold
from bimac_bundle.speakers import TRAINING_VOICES, Speaker, in_noise
from bimac_bundle.training.phrase import NOT_SAID, Phrase

CLIPS = 800
LEAST_LIKENESS = 0.7  # Below it, the label may no longer be true of the words.
QUIETEST_ROOM, NOISIEST_ROOM = 25, 5  # decibels below the speech
MISHEARD_CHARACTERS = 0.1
NUMERALS = "零幺一二两三四五六七八九十百半"


def heard_phrases(
    folder: Path,
    draw: Callable[[random.Random], Phrase],
    transcriber: Transcriber,
    clips: Iterable[int] = range(CLIPS),
) -> list[Phrase]:
    """English phrases through a voice, noise and Whisper. They are slow to make, so `folder` keeps them."""
    folder.mkdir(exist_ok=True)
    speakers, heard = [Speaker(voice) for voice in TRAINING_VOICES], []
    for index in tqdm(clips, "Listening"):
        if not (file := folder / f"{index}.json").exists():
            rng = random.Random(f"{folder.name}/{index}")
            phrase = draw(rng)
            speech = rng.choice(speakers).say(phrase.text, rng.uniform(0.75, 1.1), rng.uniform(0.88, 1.12))
            noisy = in_noise(speech, rng.uniform(NOISIEST_ROOM, QUIETEST_ROOM), np.random.default_rng(index))
            partial = file.with_suffix(".partial")
            partial.write_bytes(msgspec.json.encode(carried_over(phrase, transcriber.transcribe(noisy))))
            partial.rename(file)
        heard.append(msgspec.json.decode(file.read_bytes(), type=Phrase | None))
    return [phrase for phrase in heard if phrase]


def carried_over(phrase: Phrase, transcript: str) -> Phrase | None:
    matcher = difflib.SequenceMatcher(None, fold(phrase.text), fold(transcript), autojunk=False)
    if matcher.ratio() < LEAST_LIKENESS or phrase.skills[0] in PLANS:
        return None
    # Where each character's counterpart starts and ends. A changed stretch maps to all of its replacement.
    starts, ends = [], []
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        for offset in range(old_end - old_start):
            starts.append(start + offset if kind == "equal" else start)
            ends.append(start + offset + 1 if kind == "equal" else end)
    marks = {}
    for name, mark in phrase.marks.items():
        if mark.start == mark.end:
            marks[name] = NOT_SAID
            continue
        marks[name] = Span(starts[mark.start], ends[min(mark.end, len(ends)) - 1])
        if not any(map(str.isalnum, transcript[slice(*marks[name])])):
            return None
    return replace(phrase, text=transcript, marks=marks, pattern="heard")


class Homophones:
    """Whisper's commonest mistake in Chinese, made without a voice: the right sound, the wrong character."""

    def __init__(self, texts: Iterable[str]) -> None:
        by_sound = defaultdict(list)
        for character in sorted({*"".join(texts)} - {*NUMERALS}):
            if (sound := lazy_pinyin(character)[0]) != character:
                by_sound[sound].append(character)
        self._alike = {character: alike for alike in by_sound.values() for character in alike}

    def misheard(self, phrase: Phrase, rng: random.Random) -> Phrase:
        characters = (
            rng.choice(self._alike.get(character, [character]))
            if rng.random() < MISHEARD_CHARACTERS
            else character
            for character in phrase.text
        )
        return replace(phrase, text="".join(characters))
