from urllib.parse import quote

from bimac.language import Text
from bimac.parsing.dialling import can_be_dialled
from bimac.parsing.recipients import phone_numbers
from bimac.skills.shared.asking import ask_for_value
from bimac.skills.shared.recipients import AddressBook
from bimac.skills.shared.sending import content, draft, send, text_channel
from bimac.skills.signature import REFERS_TO, Glance, Recipient, Said
from bimac.skills.skill import Args, Context, Missing, Proposal, Response, Skill
from bimac.step import Source


def asked_again(number: str, context: Context) -> Missing | None:
    """A number that cannot be right is asked for once more. What the owner then gives stands."""
    is_said = context.step.args["phone_number"].source is Source.SAID
    if not is_said or can_be_dialled(number, context.settings.region, context.language):
        return None
    digits = sum(map(str.isdigit, number))
    question = Text(
        f"I heard {digits} digits, which seems wrong for a mobile. Please say the number again.",
        f"我听到的号码是{digits}位，好像不对。请再说一遍号码。",
    )
    return ask_for_value(question, "phone_number", phone_numbers, context)


def act(args: Args, context: Context) -> Response:
    channel = text_channel(context.settings)
    book = AddressBook("phone_number", "phone", context.store.contacts)
    to = book.resolve(
        str(args["phone_number"]) or context.settings.defaults.text_recipient, may_be_unknown=not channel
    )
    if isinstance(to, Missing):
        return to
    if not to.name and (again := asked_again(to.address, context)):
        return again
    body = content(args, "message_content", context)
    what = Text("A text", "发短信") if channel else Text("A draft text", "写短信草稿")
    read_back = Text(f"{what.en} to {to}: {body}", f"{what.zh}给{to}，内容是：{body}").stopped()
    if channel:
        return Proposal(read_back, lambda: send(context, channel, to, "", body, None))
    # Android reads the body after a question mark, and iOS after an ampersand.
    url = f"sms:{to.address}?&body={quote(body, safe='')}"
    return Proposal(read_back, lambda: draft(context, "text", to, body, url))


SKILL = Skill(
    name="send_text_message",
    token=0,
    purpose=Text("send a text", "发短信"),
    arguments=(
        Said("message_content", else_seen=Glance.DESCRIPTION, else_result=True),
        Recipient("phone_number", phone_numbers),
    ),
    details=(REFERS_TO,),
    examples=("Text Sam that the bus is late", "给妈妈发短信说我快到了"),
    confirms=True,
    rehearses=True,
    act=act,
)
