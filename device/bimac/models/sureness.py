"""From the odds that Whisper gave each token to the odds that each character was heard right."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bimac.language import Language
from bimac.models.beam import NAME_BONUS, Guess, Tokens
from bimac.models.runtime import Floats
from bimac.models.transcript import Transcript
from bimac.parsing.recipients import whole_numbers
from bimac.parsing.words import Span

# Two of the tokens' sounds. A pause may be written or not, so it is never right or wrong.
PAUSE, STOP = 0, 1
KEPT, LEAST_ODDS = 24, 0.003
HALF_A_CHARACTER = "\ufffd"

Offers = dict[int, float]


def likeliest(log_probabilities: Floats) -> Offers:
    tokens = np.argpartition(-log_probabilities, KEPT)[:KEPT]
    return dict(zip(tokens.tolist(), np.exp(log_probabilities[tokens]).tolist(), strict=True))


@dataclass(frozen=True)
class Sureness:
    offers: Mapping[Tokens, Offers]
    """What might have come after each beginning."""
    sounds: NDArray[np.int32]
    """The same number for tokens that no ear could tell apart."""
    text_of: Callable[[Tokens], str]
    language: Language

    def transcript(self, found: list[Guess]) -> Transcript:
        """A phone number of the right length is favoured as a name is, since repeats are miscounted."""
        found = sorted(found, key=lambda guess: -guess.score - NAME_BONUS * bool(self._numbers(guess)))
        best, (text, *others) = found[0], (self.text_of(guess.tokens) for guess in found)
        log_odds, rivals, numbers = (
            np.zeros(len(text) + 1),
            [dict[str, float]() for _ in text],
            self._numbers(best),
        )
        for place in range(len(best.tokens)):
            start, end = (len(self._whole(best.tokens[:at])) for at in (place, place + 1))
            start += text.startswith(" ", start)
            is_counted = any(number.start <= start <= number.end + 1 for number in numbers)
            own = Span(start, max(end, start + 1))
            log_odds[slice(*own)] += math.log(self._odds(best, place, is_counted)) / (own.end - own.start)
            for token, odds in self.offers[best.tokens[:place]].items():
                if odds > LEAST_ODDS and not text.isascii():
                    written = self._whole((*best.tokens[:place], token))
                    for character, at_place in zip(written[start:], rivals[slice(*own)], strict=False):
                        at_place[character] = at_place.get(character, 0) + odds
        return Transcript(text, tuple(log_odds.tolist()), tuple(rivals), tuple(others))

    def _odds(self, guess: Guess, place: int, is_counted: bool) -> float:
        """Against all other hypotheses, but for a digit more or less in a number of the right length."""
        offers, sound = self.offers[guess.tokens[:place]], self.sounds[guess.tokens[place]]
        if sound == PAUSE:
            return 1
        own = sum(odds for token, odds in offers.items() if self.sounds[token] == sound)
        neighbours = (
            self.sounds[list(guess.tokens[max(0, place - 1) : place + 2])].tolist() if is_counted else []
        )
        harmless = sum(
            odds for token, odds in offers.items() if self.sounds[token] in {PAUSE, sound, *neighbours}
        )
        own = max(own, LEAST_ODDS) * math.exp(NAME_BONUS * (place in guess.in_names))
        return own / (own + max(0, 1 - harmless))

    def _numbers(self, guess: Guess) -> list[Span]:
        return whole_numbers(self.text_of(guess.tokens), self.language)

    def _whole(self, tokens: Tokens) -> str:
        return self.text_of(tokens).rstrip(HALF_A_CHARACTER)
