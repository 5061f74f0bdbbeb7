"""Prepares a sentence for the voices, as runs that one voice can say."""

import re
from collections.abc import Iterator

from bimac.language import HAN, Language, Text, sentences
from bimac.parsing.words import EMAIL

# Digits and punctuation stay with the reply's own language.
FOREIGN_RUN: dict[Language, re.Pattern[str]] = {
    "en": re.compile(f"([{HAN}]+)"),
    "zh": re.compile(r"([A-Za-z](?:[ -~]*[A-Za-z])?)"),
}
LONG_NUMBER = re.compile(r"\+?\(?\d(?:[-.() ]{0,2}\d){6,}|(?<![\d.])\d{5,}")
IP_ADDRESS = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?(?!\d)")
MARKS = {".": Text("dot,", "点，"), ":": Text("colon,", "冒号，")}
# A reply puts a colon only after an argument or a result, so what comes before it is worth hearing at once.
AFTER_COLON = re.compile(r"(?<=：)|(?<=:)\s")
# In bytes, as a Chinese character takes as long as three letters. A voice needs over a megabyte for each.
LONGEST_BREATH = 110
CUTS = [re.compile(r"[,;] |[，；、]"), re.compile(" "), re.compile(".", re.DOTALL)]


def breaths(reply: str) -> list[str]:
    """The pieces that a reply is made in: its opening clause, and then a sentence at a time."""
    whole = sentences(reply)
    opening = AFTER_COLON.split(whole[0], maxsplit=1) if whole else []
    pieces = [piece for sentence in opening + whole[1:] for piece in _shortened(sentence)]
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def _shortened(text: str) -> list[str]:
    """Cut nearest the middle: at a comma, or else between words."""
    if len(text.encode()) <= LONGEST_BREATH:
        return [text]
    third = len(text) // 3
    places = ([found.end() for found in mark.finditer(text, third, len(text) - third)] for mark in CUTS)
    cut = min(next(filter(None, places)), key=lambda place: abs(2 * place - len(text)))
    return _shortened(text[:cut].rstrip()) + _shortened(text[cut:])


def runs(sentence: str, language: Language) -> Iterator[tuple[Language, str]]:
    other: Language = "zh" if language == "en" else "en"
    for index, run in enumerate(FOREIGN_RUN[language].split(_spell_out(sentence, language))):
        if any(map(str.isalnum, run)):
            yield other if index % 2 else language, run


def _spell_out(sentence: str, language: Language) -> str:
    """A read-back is useless if a phone number comes out as billions."""
    # Piper takes text in double brackets for raw phonemes.
    sentence = "".join(c if c.isprintable() and c not in "[]" else " " for c in sentence)
    sentence = re.sub(
        EMAIL, lambda found: found[0].replace("@", " at ").replace(".", " dot "), sentence, flags=re.I
    )
    sentence = IP_ADDRESS.sub(
        lambda found: " ".join(MARKS[c][language] if c in MARKS else c for c in found[0]), sentence
    )
    return LONG_NUMBER.sub(lambda found: " ".join(re.findall(r"[\d+]", found[0])), sentence)
