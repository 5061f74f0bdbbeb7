"""A printed line in the other language, where it is made of set phrases. Half a translation could mislead."""

import re
from functools import cache

from bimac.language import Language
from bimac.parsing.words import fold
from bimac.skills.shared.lookup import load_guidance

SMALL = dict(zip(["one", "two", "three", "four", "一", "两", "三", "四"], "12341234", strict=True))
ONE = rf"\d+(?:[.,:]\d+)*|{'|'.join(SMALL)}"
NUMBER = rf"((?:{ONE})(?: ?(?:-|~|to|or|至) ?(?:{ONE}))?)"


@cache
def _phrases(into: Language) -> dict[re.Pattern[str], str]:
    phrases = load_guidance("glossary.toml", dict[str, dict[str, dict[str, str]]])["into"][into]
    return {re.compile(f"(?:{said.replace('#', NUMBER)})(?![a-z])"): meant for said, meant in phrases.items()}


def glossed(line: str, into: Language) -> str:
    """Empty if any word of it is unknown."""
    rest, parts = fold(line).strip(), []
    while rest:
        matches = [
            (found, meant) for phrase, meant in _phrases(into).items() if (found := phrase.match(rest))
        ]
        if matches:
            found, meant = max(matches, key=lambda match: match[0].end())
            parts.append(meant.replace("#", "{}").format(*(_figure(each, into) for each in found.groups())))
        elif found := re.match(r"\d+(?:[.,:]\d+)*|\W", rest):
            parts.append(found[0])
        else:
            return ""
        rest = rest[found.end() :].lstrip()
    if into == "zh":
        text = re.sub(r"(?<=\D) | (?=\D)", "", " ".join(parts))
        return re.sub("([,:，])，", r"\1", text).strip(".，")
    text = " ".join(parts).translate(str.maketrans("。、】", ".,:", "【"))
    return re.sub(r" (?=[,.:;%])|(?<=\b1 )(tablet|capsule|sachet|time|month|day)s", r"\1", text).rstrip(".")


def _figure(number: str, into: Language) -> str:
    digits = re.sub("|".join(SMALL), lambda found: SMALL[found[0]], number)
    return re.sub(" ?(?:-|~|to|or|至) ?", " to " if into == "en" else "到", digits)
