"""A search for the likeliest tokens. It forks only where the model doubts, and leans toward names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bimac.models.runtime import Floats

Tokens = tuple[int, ...]

WIDTH = 3
MARGIN = 1.2  # in log probability; a text further than this behind the best is dropped
NAME_BONUS = 2.5  # for each token of a name, and taken back if the name is left unfinished


class Names:
    def __init__(self, spellings: Iterable[Sequence[int]]) -> None:
        self.whole = {tuple(spelling) for spelling in spellings}
        following = defaultdict(set)
        for name in self.whole:
            for length, token in enumerate(name):
                following[name[:length]].add(token)
        self.following = {start: np.array(sorted(tokens)) for start, tokens in following.items()}


@dataclass(frozen=True)
class Guess:
    tokens: Tokens = ()
    log_probability: float = 0.0
    in_names: tuple[int, ...] = ()
    """The places of those tokens that are in whole names."""
    begun: Tokens = ()
    """The start of a name that it ends with."""

    @property
    def score(self) -> float:
        return self.log_probability + NAME_BONUS * (len(self.in_names) + len(self.begun))

    def extended(self, token: int, log_probability: float, names: Names) -> "Guess":
        starts = ((*self.begun, token), (token,))
        begun = next((start for start in starts if start in names.following or start in names.whole), ())
        length = len(self.tokens) + 1
        finished = range(length - len(begun), length) if begun in names.whole else ()
        return Guess(
            (*self.tokens, token),
            self.log_probability + log_probability,
            (*self.in_names, *finished),
            () if finished else begun,
        )


def search(
    choices: Callable[[Tokens], Floats],
    gist: Callable[[Tokens], str],
    end: int,
    longest: int,
    names: Names,
    reach: int = 1,
) -> list[Guess]:
    """The texts that end within `longest` tokens, best first. `choices` gives the next log probabilities.

    A fork that changes no `gist` is not followed: a comma or a capital is not worth a pass.
    `reach` multiplies the width and the margin.
    """
    growing, ended, width, margin = [Guess()], list[Guess](), reach * WIDTH, reach * MARGIN
    for _ in range(longest):
        offers = []
        for guess in growing:
            best, *others = _offers(guess, choices(guess.tokens), names, margin)
            before = gist(guess.tokens)
            offers += [
                best,
                *(other for other in others if before not in (gist(best.tokens), gist(other.tokens))),
            ]
        offers.sort(key=lambda offer: -offer.score)
        floor = max(guess.score for guess in (offers[0], *ended)) - margin
        distinct: dict[str, Guess] = {}
        for offer in offers:
            if offer.score >= floor and len(distinct) < width:
                distinct.setdefault(gist(offer.tokens), offer)
        growing = [guess for guess in distinct.values() if guess.tokens[-1] != end]
        ended += [guess for guess in distinct.values() if guess.tokens[-1] == end]
        if not growing or len(ended) >= width:
            break
    return sorted(ended, key=lambda guess: -guess.score)


def _offers(guess: Guess, log_probabilities: Floats, names: Names, margin: float) -> list[Guess]:
    leaning = log_probabilities.copy()
    for start in {(), guess.begun} & names.following.keys():
        leaning[names.following[start]] += NAME_BONUS * (len(start) + 1)
    # Unleaned too, since a name that comes to nothing must leave something to fall back on.
    near = np.flatnonzero(leaning >= leaning.max() - margin)
    tokens = {*near[np.argsort(-leaning[near])[: 2 * WIDTH]].tolist(), int(log_probabilities.argmax())}
    offers = [guess.extended(token, float(log_probabilities[token]), names) for token in tokens]
    return sorted(offers, key=lambda offer: -offer.score)
