"""A call for help. Nothing that is broken or unset may keep the number from being said."""

import logging
from dataclasses import replace

from bimac.errors import SettingsError, StoreError
from bimac.language import NOTHING, Text
from bimac.skills.shared.helplines import CANNOT_PHONE, crisis_line, emergency_numbers
from bimac.skills.shared.recipients import AddressBook, Addressee
from bimac.skills.shared.sending import send, text_channel
from bimac.skills.signature import Choice
from bimac.skills.skill import Args, Context, Outcome, Proposal, Response, Result, Role, Skill
from bimac.store.outbox import Channel

log = logging.getLogger(__name__)

BEFORE_PHONING = {
    "fire": Text("Get everyone out, and stay out.", "让所有人马上撤到外面，不要返回。"),
    "gas": Text(
        "Use no flame or switch. Get everyone outside, and phone from there.",
        "别点火，别碰电器开关。让所有人到室外，再打电话。",
    ),
}
AFTER_PHONING = {
    "crime": Text("Get somewhere safe if you can.", "尽量躲到安全的地方。"),
    "poison": Text("Don't make anyone vomit, and keep the packet.", "不要自行催吐，把包装留好。"),
}
NOT_ALONE = Text("I'm sorry it's so hard. Nobody has to face this alone.", "这一定很难熬，请不要一个人扛着。")
IF_IN_DANGER = Text("If a life is in danger, don't wait.", "如果有生命危险，不要等。")
NO_CONTACT = Text("I have no emergency contact to text.", "没有设置紧急联系人，我没法发短信求助。")
CANNOT_TEXT = Text("I can't text your emergency contact either.", "我现在也没法给紧急联系人发短信。")
PHONE_TOO = Text("A text may go unseen, so phone for help too.", "短信不一定能被及时看到，请同时打电话求助。")


def advice(danger: str, context: Context) -> Text:
    numbers = emergency_numbers(context, danger)
    if danger == "self_harm":
        return NOT_ALONE + CANNOT_PHONE + crisis_line(context) + IF_IN_DANGER + numbers
    return CANNOT_PHONE + BEFORE_PHONING.get(danger, NOTHING) + numbers + AFTER_PHONING.get(danger, NOTHING)


def way_to_contact(context: Context) -> tuple[Channel, Addressee] | Text:
    """Or why there is none. This is no time for a question, or for a draft that waits on the phone page."""
    try:
        if not (contact := context.settings.defaults.emergency_contact.strip()):
            return NO_CONTACT
        book = AddressBook("", "phone", context.store.contacts)
        channel, to = text_channel(context.settings), book.resolve(contact, may_be_unknown=False)
    except (SettingsError, StoreError) as error:
        log.error("%s", error)
        return CANNOT_TEXT
    if not channel:
        return CANNOT_TEXT + Text("Texting is not set up.", "还没有设置短信服务。")
    if not isinstance(to, Addressee):
        return CANNOT_TEXT + Text(f"I have no single number for {contact}.", f"我不确定{contact}的号码。")
    return channel, to


def act(args: Args, context: Context) -> Response:
    reply, way = advice(str(context.detail("danger")), context), way_to_contact(context)
    if isinstance(way, Text):
        return Result(Outcome.DONE, reply + way)
    channel, to = way
    body = Text(
        f'Urgent, from bimac. Someone here needs help, and said "{context.request}"',
        f"bimac紧急求助：这里有人需要帮助，原话是“{context.request}”",
    )[context.language]

    def alert() -> Result:
        sent = send(context, channel, to, "", body, None)
        return replace(sent, reply=sent.reply + PHONE_TOO)

    offer = Text(f"I can text {to}: {body}", f"我可以发短信给{to}，内容是：{body}").stopped()
    return Proposal(reply + offer, alert)


SKILL = Skill(
    name="emergency",
    token=41,
    role=Role.ALARM,
    purpose=Text("help in an emergency", "紧急求助"),
    arguments=(),
    details=(Choice("danger", ("", "medical", "fire", "gas", "crime", "poison", "self_harm")),),
    examples=("My father has collapsed, get an ambulance", "快来人，厨房烧起来了"),
    ignores_photo=True,
    rehearses=True,
    act=act,
)
