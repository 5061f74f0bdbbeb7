"""Handing a link or a draft to the owner's phone."""

from bimac.language import NOTHING, Text
from bimac.services.network import ServiceError
from bimac.services.push import push
from bimac.skills.skill import Context, Outcome, Result
from bimac.store.records import LinkKind

DRAFT_WAITS = Text("A draft is waiting on the phone page.", "手机页面上有一份草稿。")
HOW_TO_PAIR = Text('To open that page, say "pair my phone".', "想打开这个页面，请说“配对手机”。")


def hand_off(
    context: Context,
    reply: Text,
    kind: LinkKind,
    title: str,
    url: str,
    detail: str = "",
    photo: bytes | None = None,
) -> Result:
    """It adds to `reply` what more the owner needs to hear in order to find it."""
    account = context.settings.push
    links = context.store.links
    # Once is enough: with the first link, and only if no phone is paired.
    hint = NOTHING if context.store.phones.where(limit=1) or links.where(limit=1) else HOW_TO_PAIR
    row = links.add(kind, title, detail, url, photo)
    if account.topic:
        try:
            # Whoever runs the push server can read it, so it gets no recipient, message, address or photo.
            if kind in ("shop", "search"):
                push(account, title, url)
            else:
                push(account, DRAFT_WAITS[context.language])
        except ServiceError as error:
            hint = Text("There may be no notification.", "手机可能收不到通知。") + error.reason
    return Result(Outcome.HANDED_OFF, reply + hint, link=url, made=(links.name, row))
