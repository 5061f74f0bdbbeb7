"""Finding the sentence that answers a query. It is only ever spoken, never taken for a request."""

import re
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bimac.language import language_of, sentences, simplified
from bimac.parsing.keywords import keywords
from bimac.parsing.words import Words, fold
from bimac.services.search import Hit

if TYPE_CHECKING:
    from bimac.models.runtime import Floats

CHARACTERS_READ, SENTENCES_READ, LONGEST_SENTENCE = 3000, 10, 300
ON_TOPIC = 0.3  # cosine
# These are added to a cosine.
RANK_PENALTY, ASKED_BONUS, OPENING_BONUS = 0.06, 1.0, 0.05

ASIDE = re.compile(r" ?[(（\[]([^()（）\[\]]*)[)）\]]")
YEAR = r"(?<![\d,.])(?:(?:1\d|20)\d\d(?!,?\d|\.\d| ?(?:ft|feet|k?m|mi|met)|[米公英])|\d+ ?(?:BC|AD|年))"
DASH = r" ?[-–—－~～] ?"
# A value answers words that its sentence seldom has: nothing in "(1815–1852)" says "born".
ANSWERS = {
    YEAR: "when year date 时候 时间 哪年",
    rf"[(（][^)）]*{YEAR}[^)）]*(?: to |至)[^)）]*{YEAR}": "born birth birthday die died death 出生 去世",
    r"\d ?(?:k?m|ft|feet|(?:kilo|centi)?met(?:re|er)s|miles)\b|\d(?:千?米|公[里尺]|厘米)": (
        "height tall high length long far distance deep depth 多 高度 长度 深 远 距离"
    ),
    r"\d ?(?:kg|kilograms|tonnes|tons|pounds)\b|\d(?:公斤|千克|吨)": "weight weigh heavy much 多 重量",
    r"\d (?:million |billion )?(?:people|residents|inhabitants)|\d[万亿]?人": "population many 多少 人口",
}


class Page(NamedTuple):
    likeness: float
    hit: Hit
    sentences: list[str]


def best_sentence(query: str, hits: Sequence[Hit], embed: "Callable[[str], Floats]") -> Hit | None:
    """A service's own answer is taken on trust, while a page has to be about the query."""
    pages = []
    for rank, hit in enumerate([hit for hit in hits if hit.is_answer] or hits):
        if read := _sentences_of(hit.text):
            likeness = max(float(embed(query) @ embed(text)) for text in read) - RANK_PENALTY * rank
            pages += [Page(likeness, hit, read)] if hit.is_answer or likeness > ON_TOPIC else []
    if not pages:
        return None
    best = max(pages, key=lambda page: page.likeness)
    # Any sentence that names the subject is like the query, so the subject is left out of both.
    subject = _terms(best.hit.title or best.sentences[0])
    asked = _without(query, subject)
    if not (wanted := _terms(asked)):
        return Hit(simplified(best.sentences[0]), best.hit.source)

    def fit(page: Page, text: str) -> float:
        implied = " ".join(words for value, words in ANSWERS.items() if re.search(value, text))
        return (
            page.likeness
            + float(embed(asked) @ embed(_without(text, subject) or text))
            + ASKED_BONUS * len(wanted & _terms(f"{text} {implied}")) / len(wanted)
            + OPENING_BONUS * (text == page.sentences[0])
        )

    page, text = max(((page, text) for page in pages for text in page.sentences), key=lambda pair: fit(*pair))
    return Hit(simplified(text), page.hit.source)


def _sentences_of(page: str) -> list[str]:
    return [
        textwrap.wrap(text, LONGEST_SENTENCE, max_lines=1, placeholder="…")[0]
        for text in sentences(_without_asides(page[:CHARACTERS_READ]))[:SENTENCES_READ]
    ]


def _terms(text: str) -> set[str]:
    """ "When" wants a date, while "who" wants only the opening sentence."""
    return (keywords(text) - {"谁"}) | ({"when"} & set(Words.of(text)))


def _without(text: str, terms: set[str]) -> str:
    gap = " " if language_of(text) == "en" else ""
    return gap.join(word for word in Words.of(text) if terms.isdisjoint(_terms(word)))


def _without_asides(text: str) -> str:
    """Brackets hold pronunciations, foreign names and footnotes. Only their dates are worth hearing."""

    def dates_of(aside: re.Match[str]) -> str:
        dates = [part.strip() for part in re.split("[;；，]", aside[1]) if re.search(YEAR, fold(part))]
        if not dates:
            return ""
        if "年" in dates[-1]:
            return f"（{re.sub(DASH, '至', dates[-1]).removesuffix('至')}）"
        return f" ({re.sub(DASH, ' to ', dates[-1]).removesuffix(' to ')})"

    # Twice, since one may be inside another.
    return " ".join(ASIDE.sub(dates_of, ASIDE.sub(dates_of, text)).split())
