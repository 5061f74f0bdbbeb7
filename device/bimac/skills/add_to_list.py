from bimac.language import NOTHING, Text
from bimac.parsing.words import fold
from bimac.skills.shared.asking import ask_for_words, listed
from bimac.skills.shared.lists import SHOPPING, items_in, list_named, title, without_unsaid_items
from bimac.skills.signature import Choice, Glance, Said
from bimac.skills.skill import Args, Context, Outcome, Response, Result, Skill, at_once, failed

MOST_ITEMS = 500


def refine(args: Args, seen: frozenset[str]) -> Args:
    """A new list takes nothing from the photo."""
    return without_unsaid_items(args, seen) if args["adds"] == "list" else args


def act(args: Args, context: Context) -> Response:
    store, name = context.store, list_named(args, context)
    lists = store.lists.by_name()
    if not args["items"] and context.detail("adds") != "list":
        return ask_for_words(Text("What shall I add?", "要加什么？"), "items", context)
    if not args["items"] and not name:
        return ask_for_words(Text("What shall I call the list?", "清单叫什么名字？"), "list", context)
    name = name or (next(iter(lists)) if len(lists) == 1 else list_named({"list": SHOPPING.en}, context))
    items, where = items_in(args, name, context) if args["items"] else [], title(name)
    had = {fold(entry.item) for entry in lists.get(name, [])}
    new, old = ([item for item in items if (fold(item) in had) == is_old] for is_old in (False, True))
    if len(had) + len(new) > MOST_ITEMS:
        return failed(f"A list holds {MOST_ITEMS} items at most.", f"一个清单最多{MOST_ITEMS}项。")
    reply = NOTHING
    if new:
        reply += Text(f"I added {listed(new).en} to {where.en}.", f"已把{listed(new).zh}加到{where.zh}。")
    if old:
        reply += Text(
            f"You already had {listed(old).en} on {where.en}.", f"{where.zh}上已经有{listed(old).zh}了。"
        )
    if not items:
        made = Text(f"I made {where.en}.", f"已建好{where.zh}。")
        reply = Text(f"You already have a {name} list.", f"已经有{where.zh}了。") if name in lists else made
    return at_once(
        lambda: Result(
            Outcome.DONE, reply, made=store.undo.recorded([store.lists], lambda: store.lists.add(name, new))
        )
    )


SKILL = Skill(
    name="add_to_list",
    token=31,
    purpose=Text("add to a list", "加到清单里"),
    arguments=(Said("items", else_seen=Glance.NAME), Said("list")),
    details=(Choice("adds", ("items", "list")),),
    examples=("Put rye bread on the shopping list", "把酱油加到购物清单"),
    undoes_first=True,
    act=act,
    refine=refine,
)
