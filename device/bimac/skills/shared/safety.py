"""A small model's guess at a photo must never pass for a promise that something is safe to swallow."""

import re

from bimac.language import Text
from bimac.parsing.words import fold
from bimac.skills.signature import Choice
from bimac.skills.skill import Context

CANNOT_VOUCH = Text(
    "I can't tell from a photo whether something is safe to eat or take. "
    "Check its label, or ask a pharmacist or another expert.",
    "光看照片，我无法判断东西能不能安全食用或服用。请查看标签，或者咨询药师等专业人士。",
)
CONCERN = Choice("concern", ("", "safety"))
# For what bimac is about to say. What the owner asks is the model's to judge.
WORDS = re.compile(
    r"\b(?:(?:in)?edible|poison\w*|(?:non-?)?toxic|harmless|allerg\w*"
    r"|dos(?:e|age)|(?:gluten|nut|dairy)[- ]free)\b"
    r"|\b(?:(?:un)?safe(?:ly)?|ok(?:ay)?|fine|good|alright|fit|suitable|can|could|should|may)\b"
    r"(?: \S+){0,4} (?:eat(?:en|ing)?|drink|drunk|swallow\w*|consum\w+|ingest\w*"
    r"|take (?:this|these|it|them))\b"
    r"|[能可敢].{0,3}(?:[吃喝]|[服食]用)|[有无没]毒|过敏|剂量|药.*[吃服]|[吃服].*药"
)


def is_about_safety(text: str) -> bool:
    return bool(WORDS.search(fold(text)))


def asks_if_safe(context: Context) -> bool:
    return context.detail(CONCERN.name) == "safety"
