"""Sending a confirmed message, and saying truthfully how far it got."""

from bimac.errors import StoreError
from bimac.language import Text
from bimac.services.delivery import HOURS_TO_WAIT, Delivery, is_set_up
from bimac.settings.schema import Settings
from bimac.skills.shared.phone import hand_off
from bimac.skills.shared.recipients import Addressee
from bimac.skills.skill import Args, Context, Outcome, Result
from bimac.store.outbox import Channel, Message, State
from bimac.store.records import LinkKind

TEXT_CHANNELS: tuple[Channel, ...] = ("sms_gateway", "twilio")
OUTCOMES = {
    State.QUEUED: Outcome.QUEUED,
    State.SENDING: Outcome.UNKNOWN,
    State.ACCEPTED: Outcome.DONE,
    State.SENT: Outcome.DONE,
    State.FAILED: Outcome.FAILED,
    State.UNKNOWN: Outcome.UNKNOWN,
    State.CANCELLED: Outcome.CANCELLED,
    State.EXPIRED: Outcome.FAILED,
}
LOST_TRACK = Text(
    "I lost track of it, so it may or may not go out.", "我没能记录结果，不确定它会不会发出去。"
)


def text_channel(settings: Settings) -> Channel | None:
    return next((channel for channel in TEXT_CHANNELS if is_set_up(channel, settings)), None)


def content(args: Args, argument: str, context: Context) -> str:
    """What was dictated, or else the photo in words."""
    return context.described()[context.language] if argument in context.seen else str(args[argument])


def send(
    context: Context, channel: Channel, to: Addressee, subject: str, body: str, photo: bytes | None
) -> Result:
    outbox, delivery = context.store.outbox, Delivery(context.store, context.settings)
    key = outbox.add(channel, to.name, to.address, subject, body, photo)
    try:
        message = delivery.deliver(key)
        if message and message.state in (State.FAILED, State.UNKNOWN):
            outbox.mark_told(key)
    except StoreError:
        message = None
    if message is None:
        return Result(Outcome.UNKNOWN, LOST_TRACK)
    reply = news_of(message)
    if message.state is State.QUEUED and not context.store.is_running("sender"):
        reply += Text("Nothing retries it until bimac is next run.", "要等下次运行bimac时才会重试。")
    return Result(OUTCOMES[message.state], reply, made=(outbox.name, message.id))


def news_of(message: Message) -> Text:
    kind = Text("email", "邮件") if message.channel == "email" else Text("text", "短信")
    to, hours = message.name or message.address, HOURS_TO_WAIT[message.channel]
    carrier = Text("Twilio", "Twilio") if message.channel == "twilio" else Text("your phone", "你的手机")
    failed = Text("was not sent.", "没有发出去。")
    doubt = Text("may or may not have gone out.", "不确定有没有发出去。")
    fate = {
        State.QUEUED: Text(
            f"is not sent yet. It will wait in the outbox for up to {hours} hours.",
            f"还没发出去，会在发件箱里最多等{hours}小时。",
        ),
        State.SENDING: doubt + Text("I'll check again, and it won't go twice.", "我会再确认，不会重复发送。"),
        State.ACCEPTED: Text(f"was accepted by {carrier.en} for sending.", f"已交给{carrier.zh}发送。"),
        State.SENT: Text("was sent.", "已发出。"),
        State.FAILED: failed,
        State.UNKNOWN: doubt + Text("I won't send it again.", "我不会重发。"),
        State.CANCELLED: Text("was cancelled.", "已取消。"),
        State.EXPIRED: failed,
    }[message.state]
    return Text(f"The {kind.en} to {to}", f"发给{to}的{kind.zh}") + fate + message.reason


def draft(
    context: Context, kind: LinkKind, to: Addressee, detail: str, url: str, photo: bytes | None = None
) -> Result:
    reply = Text("The draft is on the phone page, for you to send.", "草稿已放在手机页面上，需要你自己发送。")
    if not to.address:
        reply += Text(
            f"{to.name} isn't in my contacts, so add the recipient there.",
            f"联系人里没有{to.name}，请在手机上填写收件人。",
        )
    return hand_off(context, reply, kind, str(to), url, detail, photo)
