import re

from bimac.language import Text
from bimac.parsing.words import fold
from bimac.skills.shared.shopping import propose_link
from bimac.skills.signature import Glance, Said
from bimac.skills.skill import Args, Context, Missing, Response, Skill, sentence

HOME = {"", "home", "house", "place", "家", "家里", "我家"}
LEAD_IN = re.compile(
    r"^(?:(?:deliver|send|bring) it to |to |(?:the|my) address is |it's |送到|送去|地址是)", re.IGNORECASE
)
PLACE = re.compile(
    r"\d|\b(?:street|road|avenue|lane|drive|way|office|home|work|school|hotel)\b|[路街号楼室家]|公司|学校|小区|宿舍"
)
# A bare address is no request, so the model files it under one of these.
BARE_ADDRESS_ROUTES = {"none", "correct", "doordash_order", "google_search", "remember", "recall"}


def read_address(transcript: str, routed: str) -> str | None:
    is_address = routed in BARE_ADDRESS_ROUTES and PLACE.search(fold(transcript))
    return LEAD_IN.sub("", transcript).rstrip(".。") if is_address else None


def act(args: Args, context: Context) -> Response:
    address = str(args["address"])
    if fold(address) in HOME:
        address = context.settings.defaults.delivery_address or address
    if not address:
        return Missing(Text("Where should it be delivered?", "送到哪里？"), "address", read_address)
    detail = Text(sentence(f"Deliver to {address}"), f"送到{address}。")
    return propose_link("meals", args, "food_description", context, detail)


SKILL = Skill(
    name="doordash_order",
    token=8,
    sells="dish",
    purpose=Text("order a meal", "点外卖"),
    arguments=(Said("food_description", else_seen=Glance.DESCRIPTION), Said("address")),
    examples=("Have a pad thai delivered to 8 Mill Lane", "点一份这个外卖送到公司"),
    confirms=True,
    rehearses=True,
    informs=True,
    act=act,
)
