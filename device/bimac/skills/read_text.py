import re
from urllib.parse import urlsplit

from bimac.language import NOTHING, Text
from bimac.media.codes import SECRET
from bimac.skills.shared.printed import DETAILS
from bimac.skills.shared.writing import writing_in
from bimac.skills.signature import Choice
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, sentence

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


def act(args: Args, context: Context) -> Result:
    codes = in_words(context.photo.codes)
    if codes.en and context.detail("reads") == "code":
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
    details=(Choice("reads", ("", "code")), *DETAILS),
    examples=("Read this label out loud", "念一下上面的字"),
    needs_photo=True,
    informs=True,
    act=act,
)
