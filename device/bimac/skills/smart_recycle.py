from dataclasses import dataclass
from functools import cache

from bimac.language import Text
from bimac.parsing.words import fold
from bimac.skills.shared.lookup import find, load_guidance
from bimac.skills.signature import OBJECT, Choice, Poll, Question, Said
from bimac.skills.skill import Args, Context, Outcome, Result, Skill

CATEGORIES = ("electronics", "plastic", "paper", "glass", "metal", "organic", "hazardous", "other")
MATERIAL = Poll(
    Question("What material is this made of?", lead="It is made of"),
    {"plastic": "plastic", "paper": "paper", "cardboard": "paper", "glass": "glass", "metal": "metal"},
)
# For these, a wrong bin is a danger, so only advice that is as careful may replace the category's.
DANGEROUS = {"electronics", "hazardous"}


@dataclass(frozen=True)
class Category:
    name: Text
    advice: Text
    bins: dict[str, str]
    """By region."""


@dataclass(frozen=True)
class Item(Category):
    names: list[str]
    category: str


@dataclass(frozen=True)
class Guidance:
    categories: dict[str, Category]
    items: list[Item]
    regions: dict[str, dict[str, Text]]


@cache
def guidance() -> Guidance:
    return load_guidance("recycling.toml", Guidance)


def _item(thing: str) -> Item | None:
    return find(thing, {name: item for item in guidance().items for name in item.names})


def refine(args: Args, seen: frozenset[str]) -> Args:
    """What a thing is made of hides that it is electronic or hazardous, which decides its bin."""
    item = _item(str(args["item_name"]))
    # The guidance also knows better than the model if the owner has said one of its very names.
    is_named = item and "item_name" not in seen and fold(str(args["item_name"])) in item.names
    if item and (item.category in DANGEROUS or is_named):
        return {**args, "item_category": item.category}
    return args


def act(args: Args, context: Context) -> Result:
    thing, category = str(args["item_name"]), str(args["item_category"])
    item = _item(f"{category} {thing}")
    entry: Category
    if item and (item.category in DANGEROUS or category not in DANGEROUS):
        entry, reply = item, Text(f"For {item.name.en}:", f"{item.name.zh}：")
    else:
        entry, called = guidance().categories[category], context.named(args, "item_name")
        reply = Text(f"I'd sort the {called} as {entry.name.en}.", f"我会把{called}归为{entry.name.zh}。")
    if region := context.settings.region:
        reply += guidance().regions[region][entry.bins[region]]
    return Result(Outcome.DONE, reply + entry.advice)


SKILL = Skill(
    name="smart_recycle",
    token=4,
    purpose=Text("say how to dispose of it", "告诉你怎么扔"),
    arguments=(Said("item_name", else_seen=OBJECT), Choice("item_category", CATEGORIES, poll=MATERIAL)),
    examples=("Where do I get rid of an old battery?", "这个该扔进哪个垃圾桶"),
    informs=True,
    act=act,
    refine=refine,
)
