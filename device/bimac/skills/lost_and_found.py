import numpy as np

from bimac.language import Text
from bimac.parsing.dates import day
from bimac.parsing.words import fold
from bimac.skills.signature import OBJECT, Choice, Glance, Said, Whole
from bimac.skills.skill import Args, Context, Outcome, Proposal, Result, Skill, at_once
from bimac.store.meanings import Meaning
from bimac.store.records import Report, ReportKind

IN_CHINESE = {"found": "捡到", "lost": "丢失"}
SAME_THING = 0.72  # cosine of the two names


def meaning_of(item: str, context: Context) -> Meaning:
    """Its last word in English, and its embeddings in English and as it was said."""
    # In one language first: the encoder finds "wallet" nearer to "purse" than to 钱包.
    english, embed = fold(context.lexicon.translate(item, "en")), context.lexicon.embed
    return english.strip().rpartition(" ")[2].removesuffix("s"), [embed(english), embed(item)]


def best_match(item: str, kind: ReportKind, context: Context) -> Report | None:
    """Among the reports of the other kind."""
    store, (head, wanted) = context.store, meaning_of(item, context)
    ids, heads, embeddings = store.meanings.of(
        store.register, lambda report: meaning_of(report.item, context), f"kind != '{kind}'"
    )
    if not ids:
        return None
    cosines = np.einsum("rwd,wd->rw", embeddings.reshape(len(ids), len(wanted), -1), np.array(wanted))
    likeness = np.where(np.array(heads) == head, 1 + cosines[:, 0], cosines.max(axis=1))
    return store.register.get_row(ids[likeness.argmax()]) if likeness.max() >= SAME_THING else None


def act(args: Args, context: Context) -> Proposal:
    register = context.store.register
    kind: ReportKind = "lost" if context.detail("report") == "lost" else "found"
    match = best_match(str(args["item_name"]), kind, context)
    # A lost thing is not in the photo, unless the owner showed one like it.
    shown = kind == "found" or "item_name" in context.seen
    report = str(args["message_content"]) if shown else context.request
    photo = context.jpeg() if shown else None

    item = context.named(args, "item_name")
    reply = Text(f"I registered the {item} as {kind}.", f"已登记{IN_CHINESE[kind]}的{item}。")
    if match:
        when, other = day(match.at), context.lexicon.translate(match.item, context.language)
        reply += Text(
            f"It may match the {other} reported {match.kind} {when.en}. See the phone page.",
            f"可能就是{when.zh}登记{IN_CHINESE[match.kind]}的{other}，详情请看手机页面。",
        )
    elif kind == "lost":
        reply += Text("Nothing like it has been found so far.", "目前还没有人捡到类似的东西。")

    def record() -> Result:
        row = register.add(kind, str(args["item_name"]), report, photo, match.id if match else 0)
        return Result(Outcome.DONE, reply, made=(register.name, row))

    return at_once(record)


SKILL = Skill(
    name="lost_and_found",
    token=5,
    purpose=Text("register it as lost or found", "登记失物"),
    arguments=(Said("item_name", else_seen=OBJECT), Whole("message_content", and_seen=Glance.DESCRIPTION)),
    details=(Choice("report", ("found", "lost")),),
    examples=("Somebody left this on the bench, log it as found", "我的雨伞丢了，帮我登记一下"),
    act=act,
)
