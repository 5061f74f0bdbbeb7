"""Prepares a sentence for the voices, as runs that one voice can say."""

import re
from collections.abc import Iterator
from contextlib import suppress

import phonenumbers
from phonenumbers import NumberParseException, PhoneNumberFormat

from bimac.language import HAN, Language, Text, sentences
from bimac.parsing.speakable import speakable
from bimac.parsing.words import EMAIL

# Digits and punctuation stay with the reply's own language.
FOREIGN_RUN: dict[Language, re.Pattern[str]] = {
    "en": re.compile(f"([{HAN}]+)"),
    "zh": re.compile(r"([A-Za-z](?:[ -~]*[A-Za-z])?)"),
}
# A phone number has a plus, a leading zero, its usual gaps or ten digits, or stands where a number belongs.
PHONE_NUMBER = re.compile(
    r"(?<![\d.,])(?:\+\d(?:[-.() ]{0,2}\d){6,}|(?:\(\d{2,5}\) ?|\d{3,5}[-. ])\d{3,4}[-. ]\d{3,4}|\d{3}-\d{4}"
    r"|0\d{3,}(?: \d{3,})*|\d{10,}(?<!00000)|\d{5,}(?=: |，内容)"
    r"|(?:(?<=[给码])|(?<=码是)|(?<=number is )|(?<=code is ))\d{5,}"
    r"|(?:(?<=[Cc]all )|(?<=拨打))\d{3,}(?: \d{3})?)"
    r"(?!\.?\d)"
)
IP_ADDRESS = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?(?!\d)")
CHINESE_DIGITS = str.maketrans("+0123456789", "加零幺二三四五六七八九")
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
    sentence = speakable(PHONE_NUMBER.sub(lambda found: _in_groups(found[0], language), sentence), language)
    # Piper drops Chinese commas and colons, and keeps a pause only for a space.
    return re.sub("([，：；、])(?=\\S)", r"\1 ", sentence)


def _in_groups(number: str, language: Language) -> str:
    """Digit by digit, with a pause where people leave one."""
    if number.startswith("+"):
        with suppress(NumberParseException):
            parsed = phonenumbers.parse(number)
            grouped = phonenumbers.format_number(parsed, PhoneNumberFormat.INTERNATIONAL)
            number = grouped if re.sub(r"\D", "", grouped) == re.sub(r"\D", "", number) else number
    groups = [group for part in re.findall(r"\+?\d+", number) for group in _short_groups(part)]
    if language == "zh":
        return "，".join(group.translate(CHINESE_DIGITS) for group in groups)
    return ", ".join(" ".join(group).replace("+", "plus") for group in groups)


def _short_groups(digits: str) -> list[str]:
    """Threes, and then as many fours as it takes: 3-3-4 for ten digits, and 3-4-4 for eleven."""
    if len(digits) <= 5:
        return [digits]
    size = 4 if len(digits) % 3 else 3
    return [*_short_groups(digits[:-size]), digits[-size:]]
