"""Answers about what something contains: its ingredients, or whether one of them is on its label."""

import re
from collections.abc import Sequence

from bimac.language import NOTHING, Text, language_of
from bimac.skills.shared import allergens
from bimac.skills.shared.allergens import AND, OR, Family
from bimac.skills.shared.fields import guidance, ingredients_in, statements
from bimac.skills.shared.quoting import quoted
from bimac.skills.shared.terms import called, entries_for, in_both_languages, listed, names_of
from bimac.skills.shared.writing import how_to_aim
from bimac.skills.skill import Context, Outcome, Result

SEVERAL = re.compile(r",| or | and |[，、和]|或者?|还有")
MOST_LOOKED_UP = 20

NO_LIST = Text(
    "I can't see a list of ingredients that I can read, so I can't tell. Show me the label, up close.",
    "我没看到能看清的配料表，所以无法判断。请把标签靠近一点对着我。",
)
FOREIGN = Text(
    "I can't tell. The ingredients don't seem to be in English or Chinese.",
    "我无法判断。配料表好像不是中文或英文的。",
)
MAY_HAVE_MISSED = Text(
    "I may have missed something, so have someone check if it matters.",
    "我可能有遗漏，要紧的话请找人再核对。",
)
ALLERGENS = Text("any common allergen", "常见的过敏原")


def list_them(context: Context) -> Result:
    seen = context.photo.print
    if not (found := ingredients_in(seen.passages)):
        return Result(Outcome.FAILED, NO_LIST + how_to_aim(seen))
    opening = NOTHING if language_of(found) == context.language else _translated(found, context)
    return quoted([found], context, opening, how_to_aim(seen))


def look_for(sought: str, context: Context) -> Result:
    """With nothing sought, for every allergen."""
    seen = context.photo.print
    lines, ingredients = statements(seen.passages), ingredients_in(seen.passages)
    words = [word for part in SEVERAL.split(sought) if (word := part.strip())]
    wanted = {word: _families(word, context) for word in words} or {"": allergens.every_allergen()}
    found = allergens.mentions([family for each in wanted.values() for family in each], lines)
    unseen = [word for word, families in wanted.items() if not allergens.mentions(families, lines)]
    if not unseen:
        return quoted(_lines_of(found, lines), context, allergens.summary(found))
    near = allergens.near_to([family for word in unseen for family in wanted[word]])
    found += [each for each in allergens.mentions(near, lines) if each not in found]
    if not ingredients or not allergens.is_in_a_known_language(ingredients):
        doubt = (FOREIGN if ingredients else NO_LIST) + how_to_aim(seen)
        return Result(Outcome.FAILED, allergens.summary(found) + doubt)
    names = listed((_name(word) for word in unseen), OR)
    none = Text(
        f"I didn't see {names.en} in the part I could read.", f"在我能看清的部分里，没看到{names.zh}。"
    )
    closing = how_to_aim(seen) + MAY_HAVE_MISSED
    # What is no known allergen may go by a name that the dictionary lacks, so the owner hears the list.
    is_known = all(not word or allergens.families_for(word) for word in unseen)
    if quotes := _lines_of(found, lines) if is_known else [ingredients]:
        return quoted(quotes, context, allergens.summary(found) + none, closing)
    return Result(Outcome.DONE, none + closing)


def _families(word: str, context: Context) -> list[Family]:
    """Any other ingredient is a family of its own."""
    if known := allergens.families_for(word) or allergens.families_within(word):
        return known
    alike = [name for entry in entries_for(word, guidance().alike) for name in names_of(entry)]
    names = [word.replace("/", " ")] * 2 + (alike or in_both_languages(word, context.lexicon))
    return [Family(["/".join(names)])]


def _name(word: str) -> Text:
    groups = entries_for(word, allergens.guidance().groups)
    return called(groups[0]) if groups else Text(word, word) if word else ALLERGENS


def _lines_of(found: Sequence[allergens.Mention], lines: Sequence[str]) -> list[str]:
    return [lines[index] for index in sorted({mention.line for mention in found})]


def _translated(ingredients: str, context: Context) -> Text:
    """Item by item, by the dictionary. A part of an item will not do: cocoa butter is no butter."""
    listing = re.split("[:：】]", ingredients, maxsplit=1)[-1]
    items = [
        item for part in re.split(r"[,，、;；()（）]|\d[\d.]* ?%", listing) if (item := part.strip(" .。"))
    ]
    said = [
        context.lexicon.look_up(item) or _with_allergens(item, context) for item in items[:MOST_LOOKED_UP]
    ]
    said += items[MOST_LOOKED_UP:]
    return Text(f"By my dictionary: {', '.join(said)}.", f"按词典大致是：{'、'.join(said)}。")


def _with_allergens(item: str, context: Context) -> str:
    found = allergens.mentions(allergens.every_allergen(), [item])
    return f"{item} ({listed((each.name for each in found), AND)[context.language]})" if found else item
