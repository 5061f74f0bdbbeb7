"""Finding a contact by how the name sounds, since a transcript's spelling is only a guess."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import jellyfish

from bimac.language import HAN
from bimac.parsing.syllables import blurred, pinyin
from bimac.parsing.words import fold
from bimac.store.contacts import Contact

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


def matches(said: str, contacts: Sequence[Contact]) -> list[Contact]:
    """Everyone who could be meant. A title is dropped only if nobody matches with it."""
    name = POSSESSIVE.sub("", fold(said).strip())
    for wanted in (name, TITLE.sub("", name)):
        found = [
            contact
            for contact in contacts
            if any(_sounds_like(wanted, known) for known in (contact.name, *contact.nickname.split(",")))
        ]
        if found:
            return found
    return []


def _sounds_like(said: str, known: str) -> bool:
    heard, parts = _parts(said), _parts(known)
    if not heard or not parts:
        return False
    if not re.search(f"[{HAN}]", said + known):
        sounds = [*map(_sound, parts)]
        return all(_sound(part) in sounds for part in heard) or heard == parts
    # In pinyin: the whole name with the family name first or last, the family name, or a longer given name.
    spellings = {"".join(parts), "".join([*parts[1:], parts[0]]), "".join([parts[-1], *parts[:-1]]), parts[0]}
    if len(parts) > 2:
        spellings.add("".join(parts[1:]))
    return blurred("".join(heard)) in map(blurred, spellings)


@lru_cache(8192)
def _parts(name: str) -> tuple[str, ...]:
    """Words without accents, or syllables of pinyin without tones."""
    name = fold(name).strip()
    if name in FAMILY:
        return (FAMILY[name],)
    if re.search(f"[{HAN}]", name):
        name = " ".join(pinyin(SURNAMES.get(name[0], name[0]) + " " + name[1:]))
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return tuple(re.findall(r"[^\W_]+", unaccented.replace("'", "")))


def _sound(word: str) -> tuple[str, str, bool]:
    """Metaphone drops vowels. The first one keeps Tim from Tom, and a sounded last one Dan from Dana."""
    vowel = re.search("[aeiou]", re.sub(r"ee|ea|eigh|(?<=.)y", "i", word))
    ends_open = re.search(r"(?:[aiouy]|ah|ie|ee|eigh)$", word) is not None
    return jellyfish.metaphone(word) or word, vowel[0] if vowel else "", ends_open
