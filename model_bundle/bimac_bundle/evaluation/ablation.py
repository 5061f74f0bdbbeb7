"""What each part of the decider is worth, on real requests that were never trained on.

python -m bimac_bundle.evaluation.ablation DATA [--adapter FILE] [--misses]
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bimac.agent.deciding.decider import Decider, Reading
from bimac.agent.deciding.routing import SURE_ENOUGH_TO_ACT
from bimac.language import language_of
from bimac.media.photo import read_photo
from bimac.models.bundle import SHIPPED_ADAPTER
from bimac.models.engine import Engine
from bimac.models.runtime import Floats, log_softmax
from bimac_bundle.build import build_bundle
from bimac_bundle.training.phrase import Phrase
from bimac_bundle.training.requests import RealRequests
from bimac_bundle.training.tokens import TOKENS

PARTS = ("as shipped", "the encoder's guess in place of the language model", "the mean of the two")
PHOTOS = 12
IDLE = {"none", "stop", "thanks"}

Guess = tuple[Phrase, str, float]
"""A request, its likeliest token, and the odds of that."""


def guesses(engine: Engine, data: Path) -> dict[str, list[Guess]]:
    """Each request has an unrelated photo, as most presses do."""
    decider, phrases = Decider(engine), RealRequests.read(data).held_out
    photos, found = sorted((data / "photos/dev").rglob("*.jpg")), {part: list[Guess]() for part in PARTS}
    for index in range(PHOTOS):
        sight = engine.vision.look(read_photo(photos[index * len(photos) // PHOTOS]))
        for phrase in phrases[index::PHOTOS]:
            reading = decider.read(phrase.text, sight)
            for part, odds in zip(PARTS, _variants(decider, reading), strict=True):
                found[part].append((phrase, TOKENS[odds.argmax()], float(odds.max())))
    return found


def _variants(decider: Decider, reading: Reading) -> list[Floats]:
    adapter, shipped = decider.adapter, decider.odds(reading)
    joints = decider.joint_logits(replace(reading, states=0 * reading.states))
    logits = adapter.with_joints(adapter.guess_logits(reading.meanings[-1], TOKENS), joints)
    guess = np.exp(log_softmax(logits / adapter.tensors["temperature"]))
    return [shipped, guess, (shipped + guess) / np.float32(2)]


def figures(found: Sequence[Guess], sure_enough: float) -> str:
    """A question counts as `none`."""
    counts = Counter[tuple[str, str]]()
    for phrase, token, odds in found:
        done, language = token if odds >= sure_enough else "none", language_of(phrase.text)
        is_right = done in phrase.skills or (done in IDLE and not IDLE.isdisjoint(phrase.skills))
        counts.update({("all", language): 1, ("route", language): is_right})
        counts["wrong", language] += not is_right and done not in IDLE
    return "; ".join(
        f"{name} " + " / ".join(f"{counts[name, each] / counts['all', each]:.1%}" for each in ("en", "zh"))
        for name in ("route", "wrong")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--adapter", type=Path, default=SHIPPED_ADAPTER)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = guesses(Engine(build_bundle(Path(folder) / "bundle", options.adapter)), options.data)
    whole = found[PARTS[0]]
    for phrase, token, odds in whole if options.misses else ():
        if token not in phrase.skills:
            print(f"miss: {phrase.text} wanted {' or '.join(phrase.skills)}, got {token} at {odds:.2f}")
    print(len(whole), "requests, English / Chinese")
    for part in PARTS:
        print(f"{part}: {figures(found[part], SURE_ENOUGH_TO_ACT)}")
    for sure_enough in (0, 0.5, 0.6, 0.7, 0.8, 0.9):
        print(f"acting from {sure_enough}: {figures(whole, sure_enough)}")
    for low, high in ((0, 0.6), (0.6, 0.9), (0.9, 1.01)):
        if band := [(odds, token in phrase.skills) for phrase, token, odds in whole if low <= odds < high]:
            sure, right = np.mean(band, axis=0)
            print(f"{len(band)} are {sure:.0%} sure on average, and {right:.0%} of those are right")


if __name__ == "__main__":
    main()
