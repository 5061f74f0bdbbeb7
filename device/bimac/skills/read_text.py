"""Each reader has what it is best at: codes, pages, Chinese signs, and lettering out in the world."""

import re
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from bimac.language import HAN, NOTHING, Text
from bimac.media.codes import SECRET
from bimac.models import ocr
from bimac.parsing.words import Span, Words
from bimac.skills.signature import Question
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, sentence

if TYPE_CHECKING:
    from bimac.models.scene import Scene

WRITING = Question("What does the text in this image say?", lead='The text says "')
MAX_TOKENS = 120
SHORTEST_PAGE, MOST_WORDS = 12, 200  # words; with fewer, it is a label or a sign
MOST_CODES, LONGEST_CODE = 3, 200

NO_WRITING = Text("I can't see any writing.", "我没看到文字。")
UNCLEAR = Text(
    "There may be writing, but I can't make it out. Come closer, and hold it straight.",
    "上面好像有字，但我看不清。请靠近一点，拿正了再试。",
)
NOT_ALL = Text("That was not all of it.", "还有一些我没有读出来。")


def in_words(codes: list[str]) -> Text:
    """What a code holds is only ever spoken, never opened."""
    said = NOTHING
    for code in codes[:MOST_CODES]:
        content = " ".join(code.split())[:LONGEST_CODE]
        if SECRET.match(content):
            said += Text(
                "There is a code with a password in it, which I won't say.",
                "有一个含密码的二维码，我就不念了。",
            )
        elif content.isdecimal():
            said += Text(f"The code's number is {' '.join(content)}.", f"条码的数字是{' '.join(content)}。")
        elif link := re.match(r"(?i)https?://[^\s\[\]]+", content):
            site = urlsplit(link[0]).hostname
            said += Text(f"The code is a link to {site}.", f"这个码是指向{site}的链接。")
        elif content.isprintable():
            said += Text(f"The code says, {sentence(content)}", f"码里写着，{sentence(content, '。')}")
    return said


def writing_in(scene: "Scene") -> tuple[str | None, bool]:
    """The words, and whether that is all of them. None if there is writing that cannot be read."""
    text, whole = ocr.read_page(scene.photo)
    if len(page := Words.of(text)) >= SHORTEST_PAGE:
        return page.quote(Span(0, min(len(page), MOST_WORDS))), whole and len(page) <= MOST_WORDS
    sign = ocr.read_chinese_sign(scene.photo)
    # Asked to read a photo without writing, the model would make some up.
    any_text, _ = scene.ask("Is there any text in this image? Answer yes or no.", 2)
    if not any_text.lower().startswith("yes"):
        return sign, True
    lettering, whole = scene.vision.quote(scene.sight, WRITING, MAX_TOKENS)
    if re.search(f"[{HAN}\ufffd]", lettering):
        return sign or None, True  # It makes up all of its Chinese.
    return f"{sign} {lettering}".strip(), whole


def act(args: Args, context: Context) -> Result:
    codes = in_words(context.photo.codes)
    if codes.en and re.search(r"(?i)code|qr|scan|码|扫", context.request):
        return Result(Outcome.DONE, codes)
    text, whole = writing_in(context.photo)
    if not text:
        return (
            Result(Outcome.DONE, codes)
            if codes.en
            else Result(Outcome.FAILED, NO_WRITING if text == "" else UNCLEAR)
        )
    reply = Text(f"It says, {sentence(text)}", f"上面写着，{sentence(text, '。')}")
    secret = text if context.photo.holds_secret else ""  # A password is often printed beside its code.
    return Result(Outcome.DONE, (reply if whole else reply + NOT_ALL) + codes, secret=secret, content=text)


SKILL = Skill(
    name="read_text",
    token=11,
    purpose=Text("read the writing", "念出文字"),
    arguments=(),
    examples=("Read this label out loud", "念一下上面的字"),
    needs_photo=True,
    informs=True,
    act=act,
)
