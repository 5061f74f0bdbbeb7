"""Which list a request means, and the items in what was said."""

import re

from bimac.language import Text
from bimac.parsing.words import fold
from bimac.skills.shared.matching import by_name
from bimac.skills.skill import Args, Context, Result, failed

SHOPPING, TO_DO = Text("shopping", "购物"), Text("to-do", "待办")
# The two lists that everyone has go by several names.
USUAL_NAMES = {
    SHOPPING: r"shopping|grocer(?:y|ies)|购物|采购|买菜|杂货",
    TO_DO: r"to[ -]?do'?s?|tasks?|things to do|待办(?:事项)?|任务",
}
AROUND_A_NAME = re.compile(r"^(?:(?:my|the|our|a) |我的)|(?:(?:^| )(?:check)?lists?|的?(?:清单|列表|单子?))$")
BETWEEN_ITEMS = re.compile(r",? and also |, and |[,，、；;] ?(?!\d{3})")
AND = re.compile(r" and | & |(?<=.)(?:还有|以及|和|跟)(?=.)")
ARTICLE = re.compile(r"^(?:some|the|a|an|my) ", re.IGNORECASE)


def list_named(args: Args, context: Context) -> str:
    """The owner's list that was meant, or else the name for a new one. Empty if none was named."""
    said, names = AROUND_A_NAME.sub("", fold(str(args["list"])).strip()), context.store.lists.by_name()
    for usual, wordings in USUAL_NAMES.items():
        if re.fullmatch(wordings, said):
            return next((name for name in names if name in (usual.en, usual.zh)), usual[context.language])
    found = by_name(said, names, context) if said not in names else [said]
    return found[0] if len(found) == 1 else said


def title(name: str) -> Text:
    called = next((usual for usual in USUAL_NAMES if name in (usual.en, usual.zh)), Text(name, name))
    return Text(f"your {called.en} list", f"{called.zh}清单")


def no_such_list(name: str, context: Context) -> Result:
    if not (names := list(context.store.lists.by_name())):
        return failed("You have no lists yet.", "你还没有任何清单。")
    return failed(
        f"You have no {name} list. You have: {', '.join(names)}.",
        f"没有{name}清单。现有的是：{'、'.join(names)}。",
    )


def without_unsaid_items(args: Args, seen: frozenset[str]) -> Args:
    return {name: value for name, value in args.items() if name != "items" or (value and name not in seen)}


def items_in(args: Args, name: str, context: Context) -> list[str]:
    """A task stays whole, since "ring Tom and Ana" is one."""
    if "items" in context.seen:
        return [context.named(args, "items")]
    parts = BETWEEN_ITEMS.split(str(args["items"]))
    if name not in (TO_DO.en, TO_DO.zh):
        parts = [ARTICLE.sub("", each.strip()) for part in parts for each in AND.split(part)]
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))
