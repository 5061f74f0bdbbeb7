"""Turns a request into what the models read, for the device and for training alike."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bimac.agent.deciding.constraints import Slot
from bimac.models.decoder import Decoder
from bimac.models.runtime import Floats
from bimac.models.sentences import Pieces, SentenceEncoder
from bimac.models.vision import Sight
from bimac.parsing.syllables import syllable
from bimac.parsing.words import Words

SOUNDS = 1024
INITIAL_AND_FINAL = re.compile("([^aeiouv]*)(.*)")


@dataclass(frozen=True)
class Prompt:
    pieces: Pieces
    spellings: Floats
    sounds: Floats
    """For each piece, its share of each row of the adapter's table of sounds."""
    glance: Floats
    has_print: bool
    is_part: bool
    """The words are one step of several."""


class Prompter:
    def __init__(self, model: Decoder, sentences: SentenceEncoder) -> None:
        self._model = model
        self.sentences = sentences
        self._glance_meaning = lru_cache(1024)(lambda text: sentences.encode(Words.of(text)).whole.copy())

    def prompt(self, words: Words, sight: Sight | None, is_part: bool = False) -> Prompt:
        pieces, has_print = self.sentences.pieces(words), bool(sight and sight.has_print)
        spellings, sounds = self.sentences.spellings(words), pieces.of_words.T @ _sounds(words)
        return Prompt(pieces, spellings, sounds, self.glance(sight), has_print, is_part)

    def embeddings(self, words: Words) -> Floats:
        """A word takes one position, however many tokens spell it; Chinese would otherwise take three."""
        end = self._model.embeddings[[self._model.token("<end_of_utterance>")]]
        return np.vstack([self._embed("photo"), *map(self._embed, words), end])

    def glance(self, sight: Sight | None) -> Floats:
        """Zeros without a photo."""
        if sight is None:
            return np.zeros_like(self._glance_meaning(""))
        return self._glance_meaning(f"{sight.name}. {sight.caption}")

    def forget(self) -> None:
        self._glance_meaning.cache_clear()

    def slot_names(self, slots: Sequence[Slot]) -> Floats:
        return np.vstack([self._embed(slot.name.replace("_", " ")) for slot in slots])

    def _embed(self, word: str) -> Floats:
        return np.asarray(self._model.embeddings[self._model.encode(f" {word}")].mean(axis=0))


def _sounds(words: Words) -> Floats:
    """A misheard character keeps its syllable, or its initial, or its final. Each is hashed to a row."""
    rows = np.zeros((len(words), SOUNDS), np.float32)
    for row, word in zip(rows, words, strict=True):
        if sound := syllable(word):
            initial, final = INITIAL_AND_FINAL.findall(sound)[0]
            row[[zlib.crc32(part.encode()) % SOUNDS for part in (sound, f"{initial}-", f"-{final}")]] = 1
    return rows
