"""The meaning of short texts, and a thing's name in the other language."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bimac.language import Language, language_of
from bimac.models.bundle import Bundle
from bimac.models.runtime import Floats
from bimac.models.sentences import SentenceEncoder
from bimac.parsing.words import Span, Words, fold, singulars

CANDIDATES = 12
CONTAINER = re.compile(r"^\w+ of ")  # "carton of milk" is about the milk
TRAILING_PLACE = re.compile(r" (?:in|on|at|with|from|near) .*")


class Lexicon:
    def __init__(self, bundle: Bundle, sentences: SentenceEncoder) -> None:
        self._dictionary = f"{bundle.file('dictionary.sqlite').resolve().as_uri()}?immutable=1"
        self._sentences = sentences
        self._embed = lru_cache(1024)(lambda text: sentences.encode(Words.of(text)).embedding.copy())

    def embed(self, text: str) -> Floats:
        """Of unit length, and alike for the same meaning in either language."""
        return self._embed(text)

    def likest_span(self, text: str, part: str) -> Span:
        """The characters of `text` that play the role most like that of `part`, in as many words."""
        words, others = Words.of(text), Words.of(part)
        own, wanted = (np.hsplit(self._sentences.encode(each).words, 2)[0] for each in (words, others))
        size = min(len(words), len(others))
        spans = sliding_window_view(own, size, axis=0).sum(axis=2)
        start = int((spans @ wanted.sum(axis=0) / np.linalg.norm(spans, axis=1)).argmax())
        return words.extent(Span(start, start + size))

    def translate(self, name: str, into: Language) -> str:
        """A thing's name, or what that comes down to. It is left alone if the dictionary has neither."""
        if language_of(name) == into:
            return name
        folded = fold(name).strip()
        return self._best(name, _english_heads(folded) if into == "zh" else [folded], into) or name

    def look_up(self, text: str) -> str:
        """In the other language, with no word left out. Empty if the dictionary lacks it."""
        folded = " ".join(re.sub(r"[,.!?。]", " ", fold(text)).split())
        if language_of(text) == "zh":
            return self._best(text, [folded.replace(" ", "")], "en")
        return self._best(text, [folded, *singulars(re.sub("^(?:an?|the|to) ", "", folded))], "zh")

    def _best(self, text: str, phrases: Iterable[str], into: Language) -> str:
        """The dictionary offers words for the first phrase that it has, and the encoder picks by meaning."""
        source = "en" if into == "zh" else "zh"
        sql = f"SELECT {into}, merit FROM names WHERE {source} = ? ORDER BY merit DESC LIMIT {CANDIDATES}"
        with closing(sqlite3.connect(self._dictionary, uri=True)) as dictionary:
            for phrase in phrases:
                if offers := dictionary.execute(sql, [phrase]).fetchall():
                    return str(
                        max(offers, key=lambda offer: offer[1] + self.embed(text) @ self.embed(offer[0]))[0]
                    )
        return ""


def _english_heads(name: str) -> Iterator[str]:
    """The whole name, then ever shorter endings of it: "grey Dell laptop" comes down to "laptop"."""
    yield name
    words = CONTAINER.sub("", TRAILING_PLACE.sub("", name)).split()
    for start in range(len(words)):
        yield from singulars(" ".join(words[start:]))
