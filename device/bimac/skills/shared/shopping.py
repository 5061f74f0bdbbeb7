"""No shop lets an individual order through an API, so the owner gets a link and pays there."""

from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote, urlsplit

from bimac.language import NOTHING, Language, Text
from bimac.parsing.words import Words, fold
from bimac.skills.shared.asking import ask_for_words
from bimac.skills.shared.phone import hand_off
from bimac.skills.skill import Args, Context, Missing, Proposal, Result, sentence

Aisle = Literal["goods", "groceries", "meals"]

WHAT_IS_IT = Text("I'm not sure what this is. What is it called?", "我不确定这是什么。它叫什么？")


@dataclass(frozen=True)
class Shop:
    name: Text
    template: str
    language: Language | None = None


PRESETS: dict[str, dict[Aisle, Shop]] = {
    "us": {
        "goods": Shop(Text("Amazon", "亚马逊"), "https://www.amazon.com/s?k={query}", "en"),
        "groceries": Shop(
            Text("Instacart", "Instacart"), "https://www.instacart.com/store/s?k={query}", "en"
        ),
        "meals": Shop(Text("DoorDash", "DoorDash"), "https://www.doordash.com/search/store/{query}/", "en"),
    },
    "uk": {
        "goods": Shop(Text("Amazon", "亚马逊"), "https://www.amazon.co.uk/s?k={query}", "en"),
        "groceries": Shop(Text("Amazon", "亚马逊"), "https://www.amazon.co.uk/s?k={query}", "en"),
        "meals": Shop(
            Text("Google", "谷歌"), "https://www.google.com/search?q={query}+delivery+near+me", "en"
        ),
    },
    "cn": {
        "goods": Shop(Text("Taobao", "淘宝"), "https://s.m.taobao.com/h5?q={query}", "zh"),
        "groceries": Shop(Text("JD", "京东"), "https://so.m.jd.com/ware/search.action?keyword={query}", "zh"),
        "meals": Shop(Text("Ele.me", "饿了么"), "https://h5.ele.me/search/?keyword={query}", "zh"),
    },
}


def shop_for(aisle: Aisle, context: Context) -> Shop:
    """The owner's own, or else one that the request names, or else the region's."""
    shops, request = context.settings.shops, fold(context.request)
    if template := getattr(shops, aisle):
        site = (urlsplit(template).hostname or "").removeprefix("www.")
        return Shop(Text(site, site), template)
    usual = PRESETS[shops.preset or context.settings.region or "us"]
    known = [shop for preset in (usual, *PRESETS.values()) for shop in (preset[aisle], *preset.values())]
    known = [
        shop for shop in known if shop.name.en != "Google"
    ]  # It sells nothing, and "a Google Pixel" names no shop.
    named = (
        shop for shop in known if fold(shop.name.en) in Words.of(request) or fold(shop.name.zh) in request
    )
    return next(named, usual[aisle])


def propose_link(
    aisle: Aisle, args: Args, argument: str, context: Context, detail: Text | None = None
) -> Proposal | Missing:
    """`detail` is what a link cannot carry: a quantity or an address."""
    if argument in context.seen and context.photo.sight.is_unsure:
        return ask_for_words(WHAT_IS_IT, argument, context)
    shop = shop_for(aisle, context)
    # A caption makes a poor search, so what was seen is looked for by its name.
    thing = str(args[argument])
    if argument in context.seen:
        thing = context.photo.name if aisle == "meals" else context.photo.product_name
    query = context.lexicon.translate(thing, shop.language or context.language)
    url = shop.template.replace("{query}", quote(query, safe=""))
    name = context.local(thing) if argument in context.seen else thing
    title = Text(f"{shop.name.en}: {name}", f"{shop.name.zh}：{name}")
    detail = detail or NOTHING

    def carry_out() -> Result:
        reply = Text(
            "Link sent to the phone page. Nothing is bought until you pay there.",
            "链接已发到手机页面。你在手机上付款后才会购买。",
        )
        result = hand_off(context, reply, "shop", title[context.language], url, detail[context.language])
        # It may be passed on as the owner's own words, so it must not sound like an order.
        found = Text(
            f"I have a link to {name} on {shop.name.en}, but have not ordered yet.",
            f"我有了{shop.name.zh}上{name}的链接，还没有下单。",
        )
        return replace(result, content=(found + detail)[context.language])

    read_back = Text(sentence(f"A link to {name} on {shop.name.en}"), f"{shop.name.zh}上{name}的链接。")
    return Proposal(read_back + detail, carry_out)
