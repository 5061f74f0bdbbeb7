"""The words of a short text that could tell it from others like it."""

import re

from bimac.language import HAN
from bimac.parsing.words import Words, fold

# ruff: noqa: SIM905
COMMON = {
    *"a an the my our your this that these it its i me we you".split(),
    *"is are was were be do does did have has had".split(),
    *"of to in on at for with about from and or".split(),
    *"what what's where where's when who which how one some any".split(),
    *"的了吗呢吧啊我你他她它们是在有和把给个这那哪什么儿",
}


def keywords(text: str) -> set[str]:
    """English words without their endings, and Chinese characters."""
    words = (word.removesuffix("'s") for word in Words.of(text) if word[0].isalnum() and word not in COMMON)
    return {re.sub(r"(?<=[a-z]{3})(?:ing|ed|ies|es|[sey])$", "", word) for word in words}


def is_named_in(name: str, text: str) -> bool:
    """All its words are there: "the milk" names "oat milk", and "oat milk" does not name "milk"."""
    if re.fullmatch(f"[{HAN}]+", folded := fold(name)):  # Chinese words have an order, and no gaps.
        return bool(keywords(name)) and _without_common(folded) in _without_common(fold(text))
    return bool(wanted := keywords(name)) and wanted <= keywords(text)


def _without_common(text: str) -> str:
    return "".join(each for each in text if each not in COMMON)
