"""Web search: Tavily or SearXNG when one is set, else Wikipedia. Only the query leaves the device."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from msgspec import Struct

from bimac.language import NOTHING, Language, Text, sentences, simplified
from bimac.services.network import CLIENT, RefusedError, Service, bearer
from bimac.settings.schema import Search

WIKIPEDIA = Service(Text("Wikipedia", "维基百科"))
TAVILY = Service(Text("Tavily", "Tavily"))
SEARXNG = Service(Text("your SearXNG server", "你的SearXNG服务器"))
HITS = 3
SUMMARY_SENTENCES = 4
TAVILY_OUT_OF_CREDIT = (432, 433)
TAVILY_LONGEST_QUERY, WIKIPEDIA_LONGEST_QUERY = 400, 300  # characters
SEARXNG_REFUSALS = {
    403: Text("Switch on its JSON format.", "请开启它的JSON格式。"),
    429: Text("Put my address on its limiter's pass list.", "请把我的地址加入它的限流白名单。"),
}
WANTS_A_CONTACT = Text(
    "It allows more with a contact address, which you can add in the search settings.",
    "在搜索设置里填上联系邮箱，可以提高限额。",
)


@dataclass(frozen=True)
class Hit:
    text: str
    source: Text
    title: str = ""
    """Its subject, where that is known."""
    is_answer: bool = False
    """The service wrote it for this very query."""


class WebResult(Struct):
    url: str = ""
    content: str | None = None


class WebReply(Struct):
    results: list[WebResult]
    answer: str | None = None


class Answer(Struct):
    """Those for a translation or the weather have other fields."""

    answer: str = ""
    url: str | None = None


class Attribute(Struct):
    label: str = ""
    value: object = None


class Infobox(Struct):
    infobox: str = ""
    id: str | None = None
    content: str | None = None
    attributes: list[Attribute] | None = None


class SearxngReply(WebReply):
    answers: list[Answer | str] = []
    """Older servers give bare strings."""
    infoboxes: list[Infobox] = []


class Article(Struct):
    title: str
    index: int = 0
    extract: str = ""


class Articles(Struct):
    pages: list[Article] = []


class WikipediaReply(Struct):
    query: Articles | None = None
    error: dict[str, object] | None = None


def search(settings: Search, query: str, language: Language) -> list[Hit]:
    """Best first."""
    if settings.tavily_key:
        return _tavily(settings, query)
    if settings.searxng_url:
        return _searxng(settings.searxng_url.rstrip("/"), query, language)
    if settings.wikipedia_url:
        return _wikipedia(settings, query, language)
    raise RefusedError(Text("Searching is switched off.", "搜索功能已关闭。"))


def _tavily(settings: Search, query: str) -> list[Hit]:
    request = {"query": query[:TAVILY_LONGEST_QUERY], "max_results": HITS, "include_answer": True}
    url = f"{settings.tavily_url.rstrip('/')}/search"
    response = TAVILY.fetch("POST", url, json=request, headers=bearer(settings.tavily_key))
    if response.status_code in TAVILY_OUT_OF_CREDIT:
        raise TAVILY.busy()
    reply = TAVILY.read(response, WebReply)
    return [Hit(reply.answer, TAVILY.name, is_answer=True)] if reply.answer else _web_hits(reply)


def _searxng(site: str, query: str, language: Language) -> list[Hit]:
    locale = "zh-CN" if language == "zh" else "en"
    parameters = {"q": query, "format": "json", "language": locale}
    # Its limiter refuses a request that names no language.
    response = SEARXNG.fetch("GET", f"{site}/search", params=parameters, headers={"Accept-Language": locale})
    if remedy := SEARXNG_REFUSALS.get(response.status_code):
        raise RefusedError(SEARXNG.refused(response.status_code).reason + remedy)
    reply = SEARXNG.read(response, SearxngReply)
    answers = [Answer(each) if isinstance(each, str) else each for each in reply.answers]
    hits = [
        Hit(each.answer, _site(each.url) if each.url else SEARXNG.name, is_answer=True)
        for each in answers
        if each.answer
    ]
    return hits[:HITS] + [_infobox_hit(box, language) for box in reply.infoboxes[:1]] + _web_hits(reply)


def _infobox_hit(box: Infobox, language: Language) -> Hit:
    facts = [
        Text(f"{box.infobox}, {each.label}: {each.value}.", f"{box.infobox}，{each.label}：{each.value}。")
        for each in box.attributes or []
        if isinstance(each.value, str | int | float)
    ]
    summary = [Text(text, text).stopped() for text in sentences(box.content or "")[:SUMMARY_SENTENCES]]
    text = sum(summary + facts, NOTHING)[language]
    return Hit(text, _site(box.id) if box.id else SEARXNG.name, box.infobox)


def _web_hits(reply: WebReply) -> list[Hit]:
    hits = [Hit(result.content, _site(result.url)) for result in reply.results if result.content]
    return hits[:HITS]


def _site(url: str) -> Text:
    try:
        host = (urlsplit(url).hostname or "").removeprefix("www.")[:60]
    except ValueError:
        host = ""
    return Text(host or "an unnamed site", host or "一个未注明的网站")


def _wikipedia(settings: Search, query: str, language: Language) -> list[Hit]:
    """The action API, since the REST search's excerpts stop in mid-sentence."""
    parameters = {
        **{"action": "query", "format": "json", "formatversion": 2},
        **{"generator": "search", "gsrsearch": query[:WIKIPEDIA_LONGEST_QUERY], "gsrlimit": HITS},
        **{"prop": "extracts", "exintro": 1, "explaintext": 1},
        **({"variant": "zh-cn"} if language == "zh" else {}),
    }
    site, contact = (
        settings.wikipedia_url.replace("{language}", language).rstrip("/"),
        settings.wikipedia_contact,
    )
    headers = {"User-Agent": f"{CLIENT} ({contact})"} if contact else {}
    response = WIKIPEDIA.fetch("GET", f"{site}/w/api.php", params=parameters, headers=headers)
    if response.status_code in (403, 429) and not contact:
        raise RefusedError(WIKIPEDIA.busy().reason + WANTS_A_CONTACT)
    reply = WIKIPEDIA.read(response, WikipediaReply)
    if reply.error:
        raise WIKIPEDIA.busy()
    return [
        Hit(
            page.extract,
            Text(f"Wikipedia's page on {page.title}", f"维基百科的“{simplified(page.title)}”条目"),
            page.title,
        )
        for page in sorted(reply.query.pages if reply.query else [], key=lambda page: page.index)
        if page.extract
    ]
