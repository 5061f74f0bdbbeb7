import re
import textwrap
from dataclasses import replace
from urllib.parse import urlencode

from bimac.language import Text, sentences, simplified
from bimac.parsing.words import Words
from bimac.services.network import ServiceError
from bimac.services.search import Hit, search
from bimac.skills.shared.phone import hand_off
from bimac.skills.shared.safety import CANNOT_VOUCH, CONCERN, asks_if_safe, is_about_safety
from bimac.skills.signature import CONTINUES, Query
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, at_once, sentence

ASIDE = re.compile(r" ?[(（\[][^()（）\[\]]*[)）\]]")
SENTENCES_READ, LONGEST_SENTENCE = 8, 300
RANK_PENALTY = 0.06  # of cosine, for each place down the results
ON_TOPIC = 0.3
ASKED_BONUS = 0.6


def best_sentence(query: str, hits: list[Hit], context: Context) -> Hit | None:
    """The sentence nearest in meaning to the query. It is only ever spoken, never taken for a request."""
    wanted, best, best_score = context.lexicon.embed(query), None, ON_TOPIC
    for rank, hit in enumerate(hits):
        plain = " ".join(ASIDE.sub("", ASIDE.sub("", hit.text[:3000])).split())
        read = sentences(plain)[:SENTENCES_READ]
        # An opening sentence restates the subject. The query's other words are what is asked about it.
        asked = _words(query) - _words("".join(read[:1]))
        for text in read:
            text = textwrap.wrap(text, LONGEST_SENTENCE, max_lines=1, placeholder="…")[0]
            score = float(wanted @ context.lexicon.embed(text)) - RANK_PENALTY * rank
            score += ASKED_BONUS * len(asked & _words(text)) / max(len(asked), 1)
            if score > best_score:
                best, best_score = Hit(simplified(text), hit.source), score
    return best


def _words(text: str) -> set[str]:
    """Without the shortest English ones, which any sentence has."""
    return {word for word in Words.of(text) if len(word) > 3 or not word.isascii()} - {"的"}


def look_up(args: Args, context: Context) -> Result:
    query = str(args["search_query"])
    if "search_query" in context.seen:
        query = query.replace(context.photo.name, context.local(context.photo.name))
    try:
        hit = best_sentence(query, search(context.settings.search, query, context.language), context)
        reply = Text(f"I found no short answer for {query}.", f"关于{query}，我没找到简短的答案。")
    except ServiceError as error:
        hit, reply = None, Text(f"I have no answer for {query}.", f"我没查到{query}。") + error.reason
    if hit:
        reply = Text(
            f"{sentence(hit.text)} That's from {hit.source.en}.",
            f"{sentence(hit.text, '。')}来源是{hit.source.zh}。",
        )
    # The source may be right about the thing that was named, and the name wrong.
    if "search_query" in context.seen and (asks_if_safe(context) or (hit and is_about_safety(hit.text))):
        reply = CANNOT_VOUCH + reply
    content = reply[context.language] if hit else ""
    url = f"https://www.google.com/search?{urlencode({'q': query})}"
    reply += Text("The Google link is on the phone page.", "谷歌搜索链接在手机页面上。")
    result = hand_off(context, reply, "search", query, url)
    return replace(result, outcome=Outcome.DONE if hit else Outcome.HANDED_OFF, content=content)


SKILL = Skill(
    name="google_search",
    token=2,
    purpose=Text("search the web", "上网搜索"),
    arguments=(Query("search_query"),),
    details=(CONCERN, CONTINUES),
    examples=("Look up who designed this", "查一下它的产地"),
    informs=True,
    act=lambda args, context: at_once(lambda: look_up(args, context)),
)
