from collections.abc import Sequence

from bimac.language import NOTHING, Text
from bimac.skills.shared.asking import ask_for_words, ask_which, listed
from bimac.skills.shared.lists import items_in, list_named, no_such_list, title, without_unsaid_items
from bimac.skills.shared.matching import by_name
from bimac.skills.signature import Choice, Glance, Said
from bimac.skills.skill import Args, Context, Outcome, Proposal, Response, Result, Skill, at_once
from bimac.store.lists import Entry


def refine(args: Args, seen: frozenset[str]) -> Args:
    """Clearing a list takes nothing from the photo."""
    return without_unsaid_items(args, seen) if args["every"] else args


def removed(entries: Sequence[Entry], reply: Text, context: Context) -> Result:
    store = context.store
    return Result(
        Outcome.DONE, reply, made=store.undo.recorded([store.lists], lambda: store.lists.remove(entries))
    )


def clear(name: str, context: Context) -> Response:
    lists = context.store.lists.by_name()
    if not name and len(lists) > 1:
        return ask_which(list(lists), "list", context)
    where, count = title(name := name or next(iter(lists))), len(lists[name])
    read_back = Text(
        f"Clear {where.en}, with {count} item{'s' * (count != 1)}.", f"清空{where.zh}，共{count}项。"
    )
    reply = Text(f"I cleared {where.en}.", f"已清空{where.zh}。")
    return Proposal(
        read_back, lambda: removed(context.store.lists.where("name = ?", name), reply, context), count > 0
    )


def act(args: Args, context: Context) -> Response:
    name, lists = list_named(args, context), context.store.lists.by_name()
    if not lists or (name and name not in lists):
        return no_such_list(name, context)
    if not args["items"]:
        return (
            clear(name, context)
            if context.detail("every")
            else ask_for_words(Text("What shall I take off?", "要去掉什么？"), "items", context)
        )
    entries = [entry for each in ([name] if name else lists) for entry in lists[each]]
    known, whole = [entry.item for entry in entries], str(args["items"])
    found, absent = list[Entry](), []
    for item in [whole] if whole in known else items_in(args, "", context):
        names = by_name(item, known, context)
        fits = [entry for entry in entries if entry.item in names]
        if len(holders := list(dict.fromkeys(entry.name for entry in fits))) > 1:
            return ask_which(holders, "list", context)
        if len(names) > 1 and not context.detail("every"):
            return ask_which(names, "items", context)
        found += [entry for entry in fits if entry not in found]
        absent += [] if fits else [item]
    where = (
        title(name or found[0].name)
        if name or len({entry.name for entry in found}) == 1
        else Text("your lists", "清单")
    )
    missing = (
        Text(f"I found no {listed(absent).en} on {where.en}.", f"{where.zh}上没有{listed(absent).zh}。")
        if absent
        else NOTHING
    )
    if not found:
        return Result(Outcome.FAILED, missing)
    gone = listed([entry.item for entry in found])
    reply = Text(f"I took {gone.en} off {where.en}.", f"已从{where.zh}去掉{gone.zh}。") + missing
    return at_once(lambda: removed(found, reply, context))


SKILL = Skill(
    name="remove_from_list",
    token=32,
    purpose=Text("take something off a list", "从清单里去掉东西"),
    arguments=(Said("items", else_seen=Glance.NAME), Said("list")),
    details=(Choice("every", ("", "all")),),
    examples=("Cross the lemons off my shopping list", "把购物清单里的酱油删掉"),
    undoes_first=True,
    act=act,
    refine=refine,
)
