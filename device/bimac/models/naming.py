"""A product's name, put right by its print. The model knows the kind of thing, but misspells brands."""

import re
from collections.abc import Sequence

from jellyfish import levenshtein_distance

from bimac.language import HAN

# Words only, and few: a price, a date or a sentence is no name.
BRAND = re.compile(rf"[{HAN}]{{2,8}}|(?=.{{4}})[^\W\d]{{2,}}(?:[-'& ]+[^\W\d]+){{0,2}}")
LETTERS_A_SLIP = 4


def with_print(name: str, headlines: Sequence[str]) -> str:
    """Words that the model tried to read are spelt as printed. Large print that it left out comes first."""
    brands = [text for line in headlines if BRAND.fullmatch(text := line.strip(" .!®™"))]
    printed = [word for brand in brands for word in brand.split()]
    # It gives a capital to what it has read, and none to what it knows.
    words = [_as_printed(word, printed) if word[0].isupper() else word for word in name.split()]
    left_out = [
        brand for brand in brands if not any(_is_like(each, word) for each in brand.split() for word in words)
    ]
    return " ".join(
        [*dict.fromkeys(_cased(word) for brand in left_out[:1] for word in brand.split()), *words]
    )


def _as_printed(word: str, printed: Sequence[str]) -> str:
    if word.lower() in map(str.lower, printed):
        return word
    return next((_cased(each) for each in printed if _is_like(each, word)), word)


def _is_like(printed: str, word: str) -> bool:
    slips = levenshtein_distance(printed.lower(), word.lower())
    return (
        slips <= (max(len(printed), len(word)) + 1) // LETTERS_A_SLIP
        and printed[0].lower() == word[0].lower()
    )


def _cased(word: str) -> str:
    """A voice spells out a word in capitals."""
    return word.capitalize() if len(word) > 3 else word
