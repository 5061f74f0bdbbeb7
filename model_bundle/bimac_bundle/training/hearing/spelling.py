"""Counts runs of Chinese characters for `bimac.models.speller`, with Witten-Bell smoothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bimac.models.speller import EDGE, ORDER, extended, symbol
from bimac.parsing.syllables import syllable
from bimac_bundle.graphs.whisper import SPELLING
from bimac_bundle.speech.wording import as_written

CHARACTERS = 3500
DAMPING = 0.7  # A grammar repeats itself far more than people do, so a count is raised to this power.
SMOOTHING = 3.0
RAREST_WORD, WORD_SHARE = 10, 0.02  # a word's count in jieba's list, and what each is worth against a request
LEAST_COUNT = 1.2


def common_words() -> dict[str, float]:
    rows = map(str.split, (files("jieba") / "dict.txt").read_text("utf-8").splitlines())
    return {word: WORD_SHARE * int(count) for word, count, _ in rows if int(count) >= RAREST_WORD}


def spelling_tensors(requests: Iterable[str], words: Mapping[str, float]) -> dict[str, NDArray[Any]]:
    runs = (run for request in set(requests) for run in _runs(f"{EDGE}{as_written(request)}{EDGE}"))
    counts = defaultdict[str, float](float, Counter(runs))
    known = {run for run, count in counts.items() if count >= LEAST_COUNT}
    for word, count in words.items():
        for run in _runs(word):
            counts[run] += count
            known.add(run)
    weights = _weights({run: counts[run] ** DAMPING for run in sorted(known, key=len)})
    keys = np.zeros(len(weights), np.uint32)
    for place in range(ORDER):
        codes = np.array([ord(run[place]) if place < len(run) else 0 for run in weights], np.uint32)
        keys = np.where(codes, extended(keys, codes), keys)
    commonest = sorted(
        (run for run in known if len(run) == 1 and syllable(run)), key=lambda run: (-counts[run], run)
    )
    return {
        f"{SPELLING}keys": np.sort(keys),
        f"{SPELLING}weights": np.array(list(weights.values()), np.float16)[keys.argsort()],
        f"{SPELLING}characters": np.array([*map(ord, commonest[:CHARACTERS])], np.uint32),
    }


def _runs(text: str) -> Iterator[str]:
    symbols = "".join(map(symbol, text))
    return (
        symbols[end - size : end] for size in range(1, ORDER + 1) for end in range(size, len(symbols) + 1)
    )


def _weights(counts: Mapping[str, float]) -> dict[str, float]:
    """Such that a text's log probability, less a constant for each character, is the sum over its known runs.

    `counts` has the shorter runs first. What a run leaves to shorter contexts is charged when it ends, and is
    paid back by any longer run that goes on from it.
    """
    followed, spare = defaultdict[str, float](float), defaultdict[str, float](float)
    for run, count in counts.items():
        followed[run[:-1]] += count
        spare[run[:-1]] += SMOOTHING * min(count, 1)
    for context in followed:  # At a word's end, anything may follow.
        spare[context] += max(0, counts.get(context, 0) - followed[context])
    left = {context: spare[context] / (followed[context] + spare[context]) for context in followed}
    odds, weights = {"": 1e-4}, {}
    for run, count in counts.items():
        shorter = left[run[:-1]] * odds[run[1:]]
        odds[run] = count / (followed[run[:-1]] + spare[run[:-1]]) + shorter
        weights[run] = math.log(odds[run] / shorter * left.get(run, 1))
    return weights
