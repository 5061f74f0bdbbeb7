"""The two languages: telling them apart, and saying a thing in both."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    from opencc import OpenCC

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
STOPS = ".!?。！？"
HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# A full stop ends nothing after an initial or a title, or after a short form that the sentence goes on from.
_TITLES = "Dr Mr Mrs Ms St Mt Ft Prof Rev Gen Col Lt Capt Sgt Sen Gov vs cf e.g i.e approx"
_SHORT_FORMS = (
    "No Vol Inc Ltd Co Corp Bros Jr Sr Ave Rd etc est a.m p.m b c d r ca fl pp ft sq oz lb lbs pop "
    "Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec"
)
_NOT_AFTER_A_TITLE, _NOT_AFTER_A_SHORT_FORM = (
    "".join(rf"(?<!\b{re.escape(word)}\.)" for word in words.split()) for words in (_TITLES, _SHORT_FORMS)
)
SENTENCE_END = re.compile(
    r"(?<=[。！？])(?![”」])|(?<=[。！？][”」])"
    rf"|(?<=[.!?])(?<!\b[A-Z]\.){_NOT_AFTER_A_TITLE}(?:{_NOT_AFTER_A_SHORT_FORM}|(?!\s+[a-z\d(]))\s+"
)


@dataclass(frozen=True)
class Text:
    en: str
    zh: str

    def __getitem__(self, language: Language) -> str:
        return self.en if language == "en" else self.zh

    def __add__(self, other: "Text") -> "Text":
        return Text(f"{self.en} {other.en}".strip(), self.zh + other.zh)

    def stopped(self) -> "Text":
        return Text(sentence(self.en), sentence(self.zh, "。"))


NOTHING = Text("", "")


def sentence(words: str | int, stop: str = ".") -> str:
    """End with a full stop, unless the words bring their own."""
    text = str(words)
    return text if text.endswith(tuple(STOPS)) else text + stop


def sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(text) if any(map(str.isalnum, sentence))]


def language_of(text: str) -> Language:
    """Chinese borrows English words freely, while English quotes a Chinese name or two at most."""
    characters = len(re.findall(f"[{HAN}]", text))
    words = len(re.findall(r"(?<![\w@.'])[A-Za-z][A-Za-z']*(?![\w@]|\.\w)", text, re.ASCII))
    opens_in_chinese = re.match(rf"\W*[{HAN}]", text) is not None
    return "zh" if opens_in_chinese or characters >= max(words, 1) else "en"


def simplified(text: str) -> str:
    return str(_converter("t2s").convert(text))


def traditional(text: str) -> str:
    return str(_converter("s2tw").convert(text))


@cache
def _converter(direction: str) -> "OpenCC":
    from opencc import OpenCC  # The drivers' processes need none.

    return OpenCC(direction)
