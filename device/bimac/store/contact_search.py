"""Finding a contact by how the name sounds, since a transcript's spelling is only a guess.

A contact is stored with its `sounds`, so a change to them needs a migration that empties that column.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import jellyfish

from bimac.language import HAN
from bimac.parsing.syllables import blurred, pinyin
from bimac.parsing.words import fold

FAMILY = {
    alias: aliases[0]
    for aliases in (
        ("mom", "mum", "mother", "mommy", "mummy", "妈妈", "妈", "老妈", "母亲"),
        ("dad", "father", "daddy", "爸爸", "爸", "老爸", "父亲"),
    )
    for alias in aliases
}
# Characters that are read differently as a family name.
SURNAMES = {
    "曾": "zeng",
    "单": "shan",
    "解": "xie",
    "仇": "qiu",
    "区": "ou",
    "查": "zha",
    "朴": "piao",
    "翟": "zhai",
}
POSSESSIVE = re.compile(r"^(?:my |our |我的?)")
TITLE = re.compile(
    r"^(?:(?:mr|mrs|ms|miss|dr|doctor|professor|aunt|uncle)\.? |[小老阿](?=.$))"
    r"|(?:老师|先生|女士|医生|经理|总)$"
)


def sounds(name: str, nicknames: str) -> str:
    """A line of keys for the name and for each nickname, with a space on both sides of every key."""
    return "\n".join(f" {' '.join(sorted(_keys(each)))} " for each in (name, *nicknames.split(",")))


def readings(said: str) -> Iterator[list[set[str]]]:
    """With any title, and then without. Each is some sets of keys, of which a name must have one whole."""
    name = POSSESSIVE.sub("", fold(said).strip())
    for wanted in dict.fromkeys((name, TITLE.sub("", name))):
        if parts := _parts(wanted):
            sound = blurred("".join(parts))
            yield [{f"han:{sound}"}, {f"latin:{sound}"} if _has_han(wanted) else {*map(_sound, parts)}]


def fits(reading: Sequence[set[str]], known: str) -> bool:
    return any(keys.issubset(line.split()) for line in known.splitlines() for keys in reading)


def _keys(name: str) -> set[str]:
    if not (parts := _parts(name)):
        return set()
    # In pinyin: the whole name with the family name first or last, the family name, or a longer given name.
    spellings = {"".join(parts), "".join([*parts[1:], parts[0]]), "".join([parts[-1], *parts[:-1]]), parts[0]}
    if len(parts) > 2:
        spellings.add("".join(parts[1:]))
    if _has_han(name):
        return {f"han:{blurred(each)}" for each in spellings}
    return {f"latin:{blurred(each)}" for each in spellings} | {*map(_sound, parts)}


def _has_han(name: str) -> bool:
    return re.search(f"[{HAN}]", name) is not None


@lru_cache(8192)
def _parts(name: str) -> tuple[str, ...]:
    """Words without accents, or syllables of pinyin without tones."""
    name = fold(name).strip()
    if name in FAMILY:
        return (FAMILY[name],)
    if _has_han(name):
        name = " ".join(pinyin(SURNAMES.get(name[0], name[0]) + " " + name[1:]))
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return tuple(re.findall(r"[^\W_]+", unaccented.replace("'", "")))


def _sound(word: str) -> str:
    """Metaphone drops vowels. The first one keeps Tim from Tom, and a sounded last one Dan from Dana."""
    vowel = re.search("[aeiou]", re.sub(r"ee|ea|eigh|(?<=.)y", "i", word))
    ends_open = re.search(r"(?:[aiouy]|ah|ie|ee|eigh)$", word) is not None
    return f"{jellyfish.metaphone(word).strip() or word}:{vowel[0] if vowel else ''}{'+' * ends_open}"
