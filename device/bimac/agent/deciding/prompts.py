"""Turns a request into what the language model reads, for the device and for training alike."""

from functools import lru_cache

import numpy as np

from bimac.agent.deciding.adapter import Prompt
from bimac.agent.deciding.constraints import Slot
from bimac.models.decoder import Decoder
from bimac.models.runtime import Floats
from bimac.models.sentences import SentenceEncoder
from bimac.models.vision import Sight
from bimac.parsing.words import Words


class Prompter:
    def __init__(self, model: Decoder, sentences: SentenceEncoder) -> None:
        self._model = model
        self.sentences = sentences
        self._glance_meaning = lru_cache(1024)(lambda text: sentences.encode(Words.of(text)).whole.copy())

    def prompt(self, words: Words, sight: Sight | None) -> Prompt:
        """A word takes one position, however many tokens spell it; Chinese would otherwise take three."""
        meaning = self.sentences.encode(words)
        end = self._model.embeddings[[self._model.token("<end_of_utterance>")]]
        return Prompt(
            embeddings=np.vstack([self._embed("photo"), *map(self._embed, words), end]),
            meanings=np.vstack([self.glance(sight), meaning.words, meaning.whole]),
        )

    def glance(self, sight: Sight | None) -> Floats:
        """Zeros without a photo."""
        if sight is None:
            return np.zeros_like(self._glance_meaning(""))
        return self._glance_meaning(f"{sight.name}. {sight.caption}")

    def forget(self) -> None:
        self._glance_meaning.cache_clear()

    def slot_name(self, slot: Slot) -> Floats:
        return self._embed(slot.name.replace("_", " "))

    def _embed(self, word: str) -> Floats:
        return np.asarray(self._model.embeddings[self._model.encode(f" {word}")].mean(axis=0))
