"""Names a photo from a catalogue. It knows dishes, animals and places far better than the language model."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from PIL import Image

from bimac.models.bundle import Bundle
from bimac.models.runtime import Floats, Graph, log_softmax

SIDE = 224
SURE = 0.5  # of the odds of all names; on the training photos, most names with less are wrong
RULED_OUT = 0.01
NONE_OF_THEM = -7  # log odds; it takes a share too, since the best name may be only the least bad


class Entry(NamedTuple):
    kind: str
    en: str
    zh: str


def read_entries(file: Path) -> list[Entry]:
    return msgspec.json.decode(file.read_bytes(), type=list[Entry])


class Classifier:
    def __init__(self, bundle: Bundle) -> None:
        self._graph = Graph(bundle.file("classifier.onnx"))
        self.entries = read_entries(bundle.file("classifier.json"))
        self._is_proper = np.array([entry.kind == "landmarks" for entry in self.entries])

    def log_odds(self, photo: Image.Image) -> Floats:
        """That each name fits, whatever other names do."""
        square = photo.resize((SIDE, SIDE), Image.Resampling.BICUBIC, reducing_gap=2)
        return self._graph.run(x=np.asarray(square))[0].ravel()

    def recognise(self, log_odds: Floats) -> Entry | None:
        """The likeliest name, or the sort of thing that it is if only that is sure."""
        shares, best = self._shares(log_odds), self.guess(log_odds)
        sorts = sorted((each for each in self.entries if _is_a(best, each)), key=lambda each: -len(each.en))
        return next(
            (sort for sort in sorts if shares[[_is_a(each, sort) for each in self.entries]].sum() >= SURE),
            None,
        )

    def guess(self, log_odds: Floats) -> Entry:
        return self.entries[int(self._shares(log_odds).argmax())]

    def rules_out(self, log_odds: Floats, name: str) -> bool:
        """It knows that name, and this is not it."""
        shares = zip(self.entries, self._shares(log_odds), strict=True)
        return any(entry.en.lower() == name.lower() and share < RULED_OUT for entry, share in shares)

    def torn_between(self, log_odds: Floats) -> list[Entry]:
        """The two likeliest names, if one or the other is sure."""
        shares = self._shares(log_odds)
        two = np.argsort(-shares)[:2]
        return [self.entries[index] for index in two] if shares[two].sum() >= SURE else []

    def _shares(self, log_odds: Floats) -> Floats:
        # A bridge that is not in the catalogue looks most like one that is, so a landmark must truly fit.
        log_odds = np.where(self._is_proper & (log_odds < 0), -np.inf, log_odds)
        return np.exp(log_softmax(np.append(log_odds, np.float32(NONE_OF_THEM))))[:-1]


def _is_a(entry: Entry, sort: Entry) -> bool:
    """A tabby cat is a cat, but a hot dog is no dog."""
    return entry.kind == sort.kind and f" {entry.en}".endswith(f" {sort.en}")
