"""Finding a word in print, in either language and in spite of the reader's slips."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from jellyfish import levenshtein_distance

from bimac.language import Text, language_of
from bimac.parsing.words import Span, fold, singulars

if TYPE_CHECKING:
    from bimac.models.lexicon import Lexicon

LOOK_ALIKE = {"i": "[il1|í]", "l": "[il1|]", "o": "[o0]", "s": "[s5]", "m": "(?:m|rn)", " ": "[-/ ]?"}
# With so many letters, a word is still itself when it is run into another, or has one of them wrong.
RUN_TOGETHER, MISSPELT = 5, 6


def names_of(entry: str) -> list[str]:
    """An entry of the guidance is "English/Chinese/more names"."""
    return fold(entry).split("/")


def called(entry: str) -> Text:
    return Text(*entry.split("/")[:2])


def entries_for(words: str, entries: Iterable[str]) -> list[str]:
    """Those that have these very words as a name."""
    forms = set(singulars(fold(words).strip()))
    return [entry for entry in entries if forms.intersection(names_of(entry))]


def places(term: str, folded: str) -> Iterator[Span]:
    if term.isascii() and term[0].isalpha():
        pattern = "".join(LOOK_ALIKE.get(letter, re.escape(letter)) for letter in term)
        pattern = pattern if len(term) >= RUN_TOGETHER else rf"(?<![a-z]){pattern}(?:e?s)?(?![a-z])"
    else:
        pattern = " ?".join(map(re.escape, term))
    return (Span(*found.span()) for found in re.finditer(pattern, folded))


def slips(term: str, folded: str, real_words: Collection[str]) -> Iterator[Span]:
    """Words that are one letter away from it."""
    for word in re.finditer(r"[a-z\d]{5,}", folded) if len(term) >= MISSPELT and term.isascii() else ():
        forms = singulars(word[0])
        if not any(form in real_words for form in forms) and any(
            levenshtein_distance(term, form) == 1 for form in forms
        ):
            yield Span(*word.span())


def is_in(terms: Iterable[str], text: str) -> bool:
    return any(any(places(term, fold(text))) for term in terms)


def in_both_languages(words: str, lexicon: "Lexicon") -> list[str]:
    """As they were said, without a plural's ending, and as the dictionary has them."""
    other = lexicon.look_up(words)
    forms = [form for each in (words, other) if each for form in singulars(fold(each).strip())]
    return [form for form in forms if len(form) > (2 if language_of(form) == "en" else 0)]


def listed(names: Iterable[Text], last: Text) -> Text:
    """With `last` before the last of them."""
    *most, final = dict.fromkeys(names)
    if not most:
        return final
    return Text(
        f"{', '.join(name.en for name in most)} {last.en} {final.en}",
        f"{'、'.join(name.zh for name in most)}{last.zh}{final.zh}",
    )
