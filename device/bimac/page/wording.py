"""The page's own words, in the phone's language."""

import math
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
from flask import Request, g

from bimac.language import Language, Text, language_of
from bimac.parsing.dates import MONTHS
from bimac.parsing.durations import length
from bimac.parsing.repeats import spoken_repeat
from bimac.skills.shared.sending import news_of
from bimac.store import clock

LANGUAGE_COOKIE = "bimac_language"
TAGS = {"en": "en", "zh": "zh-Hans"}


@cache
def catalogue() -> dict[str, tuple[str, str]]:
    return msgspec.toml.decode(
        (files("bimac.page") / "words.toml").read_bytes(), type=dict[str, tuple[str, str]]
    )


def choose_language(request: Request) -> Language:
    wanted = request.cookies.get(LANGUAGE_COOKIE) or request.accept_languages.best or ""
    return "zh" if wanted.lower().startswith("zh") else "en"


def words(*keys: str, otherwise: str | None = None, **values: Any) -> str:
    """Of the first key that the catalogue has."""
    key = next((key for key in keys if key in catalogue()), None)
    if key is None and otherwise is not None:
        return otherwise
    text = local(Text(*catalogue()[key or keys[0]]))
    return text.format(**values) if values else text


def local(text: Text) -> str:
    return text[g.language]


def day(moment: datetime) -> str:
    today = clock.now().date()
    if abs(ahead := (moment.date() - today).days) <= 1:
        return words(("yesterday", "today", "tomorrow")[ahead + 1])
    year = Text(f" {moment.year}", f"{moment.year}年") if moment.year != today.year else Text("", "")
    month = MONTHS[moment.month - 1][:3].title()
    return local(Text(f"{moment.day} {month}{year.en}", f"{year.zh}{moment.month}月{moment.day}日"))


def when(at: float | datetime) -> str:
    """By the device's clock, whose zone may not be the phone's."""
    moment = (at if isinstance(at, datetime) else datetime.fromtimestamp(at)).astimezone()
    return f"{day(moment)} {moment:%H:%M %Z}"


def countdown(seconds: float) -> str:
    """As `live.js` writes it."""
    minutes, rest = divmod(max(0, math.ceil(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


FILTERS = {
    "when": when,
    "day": day,
    "zone": lambda moment: moment.astimezone().tzname(),
    "countdown": countdown,
    "capital": capital,
    "lang": lambda text: TAGS[language_of(text)],
    "duration": lambda seconds: local(length(seconds)),
    "often": lambda rule: local(spoken_repeat(rule)),
    "news": lambda message: local(news_of(message)),
}
