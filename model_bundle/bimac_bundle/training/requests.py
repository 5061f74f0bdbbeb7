"""The requests that people wrote, split by what each part is for."""

import json
import random
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Self

from bimac.language import language_of
from bimac_bundle import validation
from bimac_bundle.training.phrase import Phrase, wording
from bimac_bundle.training.upstream import read_upstream

MEASURING_SETS = (
    *("cases-paper.jsonl", "cases-dev.jsonl", "requests/dev.jsonl", "requests/everyday.jsonl"),
    *("speech/clips.jsonl", "failing/values.jsonl", "conversations.jsonl", "questions.jsonl"),
)
PARTS = 24
EVENNESS = 0.3  # At 1, each skill in each language would come up as often as any other.


@dataclass(frozen=True)
class RealRequests:
    trained: list[Phrase]
    fresh: list[Phrase]
    """First seen in the last stage, so that the reward meets real mistakes."""
    held_out: list[Phrase]
    """Never trained on. Confidence is calibrated on these, and designs are compared on them."""
    kept_out: frozenset[str]
    """The wordings of the measuring sets, which nothing may be trained on."""

    @classmethod
    def read(cls, data: Path) -> Self:
        """A request and its translation stay together."""
        real = cls([], [], [], frozenset(map(wording, _measured_texts(data))))
        for family, phrases in read_upstream(data).items():
            part = {0: real.held_out, 1: real.fresh}.get(zlib.crc32(family.encode()) % PARTS, real.trained)
            part += [phrase for phrase in phrases if wording(phrase.text) not in real.kept_out]
        return real


class Deck:
    """Draws phrases, with rare skills and Chinese a little more often than they were written."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        kinds = [(phrase.skills[0], language_of(phrase.text)) for phrase in phrases]
        sizes = Counter(kinds)
        self._phrases, self._weights = phrases, list(accumulate(sizes[kind] ** -EVENNESS for kind in kinds))

    def draw(self, rng: random.Random) -> Phrase:
        return rng.choices(self._phrases, cum_weights=self._weights)[0]


def _measured_texts(data: Path) -> Iterable[str]:
    for file in [*(data / name for name in MEASURING_SETS), *validation.FILES]:
        for row in map(json.loads, file.read_bytes().splitlines()):
            yield from [turn["say"] for turn in row["turns"]] if "turns" in row else [row["text"]]
