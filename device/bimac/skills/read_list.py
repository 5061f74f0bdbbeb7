from collections.abc import Sequence

from bimac.language import NOTHING, Text
from bimac.skills.shared.asking import listed
from bimac.skills.shared.lists import list_named, no_such_list, title
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, done
from bimac.store.lists import Entry

MOST_READ, MOST_LISTS_READ = 25, 3


def in_words(name: str, entries: Sequence[Entry], most: int) -> Text:
    where, more = title(name), len(entries) - most
    if not entries:
        return Text(f"There is nothing on {where.en}.", f"{where.zh}是空的。")
    items = listed([entry.item for entry in entries[:most]])
    rest = (
        Text(f"{more} more are on the phone page.", f"还有{more}项，在手机页面上。") if more > 0 else NOTHING
    )
    return Text(f"On {where.en}: {items.en}.", f"{where.zh}上有：{items.zh}。") + rest


def act(args: Args, context: Context) -> Result:
    name, lists = list_named(args, context), context.store.lists.by_name()
    if not lists or (name and name not in lists):
        return no_such_list(name, context)
    if not name and len(lists) > MOST_LISTS_READ:
        names = listed(list(lists))
        return done(f"Your lists are {names.en}.", f"你的清单有{names.zh}。")
    chosen = {name: lists[name]} if name else lists
    reply = sum((in_words(*each, MOST_READ) for each in chosen.items()), NOTHING)
    # A list that is sent on goes whole.
    whole = sum((in_words(each, entries, len(entries)) for each, entries in chosen.items()), NOTHING)
    return Result(Outcome.DONE, reply, content=whole[context.language])


SKILL = Skill(
    name="read_list",
    token=33,
    purpose=Text("read out a list", "念清单"),
    arguments=(Said("list"),),
    examples=("What have I got on the packing list?", "购物清单上都有什么"),
    ignores_photo=True,
    informs=True,
    act=act,
)
