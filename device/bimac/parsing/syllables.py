"""How Chinese characters sound, as far as a transcript can be trusted to keep that."""

import os
import re
from functools import lru_cache

from bimac.language import HAN


def pinyin(text: str) -> list[str]:
    """A syllable without its tone for each character. Anything else is left in runs."""
    os.environ["PYPINYIN_NO_PHRASES"] = "1"  # Its table of phrases takes 45 MB.
    from pypinyin import lazy_pinyin

    return list(lazy_pinyin(text))


def blurred(spelling: str) -> str:
    """Many speakers make no difference between zh and z, or between -ing and -in."""
    return re.sub(r"(?<=[zcs])h|(?<=[ie]n)g", "", spelling)


@lru_cache(8192)
def syllable(character: str) -> str:
    """Empty for one that is not Chinese."""
    return blurred(pinyin(character)[0]) if re.fullmatch(f"[{HAN}]", character) else ""
