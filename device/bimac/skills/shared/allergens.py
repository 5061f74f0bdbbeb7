"""What a label says of allergens. A camera sees one side of a pack, so nothing is ever called free of one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from bimac.language import NOTHING, Text, language_of
from bimac.parsing.words import Span, fold
from bimac.skills.shared.lookup import load_guidance
from bimac.skills.shared.terms import called, entries_for, listed, names_of, places, slips

AND, OR = Text("and", "和"), Text("or", "或")
MAY_CONTAIN = re.compile(
    r"may ?(?:also )?(?:contain|be present)|traces\b|trace (?:of|amount)|guarantee|not (?:suitable|free|$)"
    r"|factory|facility|equipment|premises|same line|handles|可能|微量|生产线|设备|车间|工厂"
)
CONTAINS = re.compile(r"ingredients|\bcontains ?:|配料")
# A denial counts only if it touches the word: any looser, and a real ingredient could be passed over.
DENIED_BEFORE = re.compile(
    r"(?:\bno|\bnon|without|free (?:from|of)|does not contain|不含有?|无|[未不]添加)"
    r"[- :]*(?:[a-z]+ n?or |\w{1,3}或)?$"
)
DENIED_AFTER = re.compile(r"s?[- ]?free\b(?![- ]?(?:range|from|of))")
KANA = re.compile("[\u3041-\u30ff]")


@dataclass(frozen=True)
class Family:
    names: list[str]
    members: list[str] = field(default_factory=list)
    unlike: list[str] = field(default_factory=list)
    near: list[str] = field(default_factory=list)
    is_allergen: bool = True

    @property
    def name(self) -> Text:
        return called(self.names[0])


@dataclass(frozen=True)
class Guidance:
    no_slips: list[str]
    everyday: list[str]
    groups: dict[str, list[str]]
    families: dict[str, Family]


@dataclass(frozen=True)
class Mention:
    name: Text
    family: Text
    line: int
    is_trace: bool
    """It is only something that the food may contain."""


@cache
def guidance() -> Guidance:
    return load_guidance("allergens.toml", Guidance)


def every_allergen() -> list[Family]:
    return [family for family in guidance().families.values() if family.is_allergen]


def families_for(words: str) -> list[Family]:
    """Those that someone means by a word. To ask for almonds is to ask for nuts."""
    groups, families = guidance().groups, guidance().families
    if named := entries_for(words, groups):
        return [families[key] for key in groups[named[0]]]
    every = families.values()
    return [each for each in every if entries_for(words, each.names)] or [
        each for each in every if entries_for(words, each.members)
    ]


def families_within(words: str) -> list[Family]:
    """For a phrase that is no name in itself, such as "any kind of nut"."""
    named = [family for family in every_allergen() if mentions([family], [words])]
    return [each for family in named for each in families_for(family.name.en)]


def near_to(families: Sequence[Family]) -> list[Family]:
    near = (guidance().families[key] for family in families for key in family.near)
    return [family for family in near if family not in families]


def is_in_a_known_language(ingredients: str) -> bool:
    """Nuts in a French or a Japanese list would go unseen."""
    folded = fold(ingredients)
    is_known = language_of(folded) == "zh" or any(any(places(word, folded)) for word in guidance().everyday)
    return not KANA.search(folded) and (is_known or bool(mentions(every_allergen(), [ingredients])))


def mentions(families: Sequence[Family], lines: Sequence[str]) -> list[Mention]:
    """In the order of the print. A word may be broken over two lines."""
    text = "\n".join(map(fold, lines))
    found = []
    for family in families:
        for place, entry in _places(family, text.replace("\n", " ")):
            # A warning's sentence may have been taken for two lines.
            opening = re.split(r"[.!。](?!\d)", text[: place.start])[-1].replace("\n", " ")
            own_opening = text[: place.start].rpartition("\n")[2]
            is_trace = _is_trace(own_opening, text[place.end :].partition("\n")[0], opening)
            is_denied = DENIED_BEFORE.search(own_opening) or DENIED_AFTER.match(text, place.end)
            if is_trace or not is_denied:
                line = text.count("\n", 0, place.start)
                found.append((place, Mention(called(entry), family.name, line, is_trace)))
    return [mention for _, mention in sorted(found, key=lambda each: each[0])]


def summary(found: Sequence[Mention]) -> Text:
    """It never opens with yes or no, since "does it have" and "is it free of" take opposite ones."""
    said = NOTHING
    if certain := [each for each in found if not each.is_trace]:
        names = listed((each.name for each in certain), AND)
        said += Text(f"The label lists {names.en}.", f"标签上写着含有{names.zh}。")
        for family in dict.fromkeys(each.family for each in certain):
            if family not in (members := [each.name for each in certain if each.family == family]):
                names = listed(members, AND)
                said += Text(f"I count {names.en} as {family.en}.", f"{names.zh}算{family.zh}。")
    if traces := [each.name for each in found if each.is_trace]:
        names = listed(traces, AND)
        said += Text(f"The label says it may contain {names.en}.", f"标签上写着可能含有{names.zh}。")
    return said


@cache
def _real_words() -> set[str]:
    """Mustard is no misreading of custard."""
    entries = (entry for family in guidance().families.values() for entry in family.names + family.members)
    return {*guidance().no_slips, *(name for entry in entries for name in names_of(entry))}


def _is_trace(before: str, after: str, sentence_before: str) -> bool:
    if re.search(r"may be present", after):
        return True
    # Only the line above can lend its warning, and only if it stops short of saying what of.
    lent = re.search(rf"(?:{MAY_CONTAIN.pattern})(?: of|含有?)?:? ?$", sentence_before.removesuffix(before))
    return bool(lent or MAY_CONTAIN.search(CONTAINS.split(before)[-1]))


def _places(family: Family, folded: str) -> Iterator[tuple[Span, str]]:
    """Where names overlap, the longest wins."""
    exact, near = [], []
    for entry in family.names + family.members:
        for name in names_of(entry):
            exact += [(place, entry) for place in places(name, folded)]
            near += [(place, entry) for place in slips(name, folded, _real_words())]
    unlike = [
        place for phrase in family.unlike for form in (phrase, f"{phrase}s") for place in places(form, folded)
    ]
    kept: list[tuple[Span, str]] = []
    for place, entry in [*sorted(exact, key=lambda each: each[0].start - each[0].end), *near]:
        is_excused = any(each.start <= place.start and place.end <= each.end for each in unlike)
        if not is_excused and not any(place.overlap(other) for other, _ in kept):
            kept.append((place, entry))
    return iter(sorted(kept))
