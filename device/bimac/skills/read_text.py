import re
from urllib.parse import urlsplit

from bimac.language import NOTHING, Text, sentences
from bimac.media.codes import SECRET
from bimac.skills.shared.printed import DETAILS, from_print
from bimac.skills.shared.quoting import IT_SAYS
from bimac.skills.shared.writing import WORD, how_to_aim, read_out, running, writing_in
from bimac.skills.signature import Choice
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, sentence

MOST_CODES, LONGEST_CODE = 3, 200
# Bytes measure both languages alike. An opening lasts some seconds, which is enough to read the rest.
BEGINNING_BYTES, OPENING_WORDS = 160, 20

NO_WRITING = Text(
    "I can't see any writing. If it is small, come closer.", "我没看到文字。如果字很小，请靠近一点。"
)
UNCLEAR = Text(
    "There may be writing, but I can't make it out. Come closer, and hold it straight.",
    "上面好像有字，但我看不清。请靠近一点，拿正了再试。",
)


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


def _opening(passages: list[str]) -> str:
    """Whole sentences, which the reply will start with. The last of these passages may yet go on."""
    text, end = running(passages), 0
    for each in sentences(text)[:-1]:
        end = text.index(each, end) + len(each)
        if len(WORD.findall(text[:end])) >= OPENING_WORDS:
            break
    return text[:end]


def act(args: Args, context: Context) -> Result:
    codes = in_words(context.photo.codes)
    if codes.en and context.detail("reads") == "code":
        return Result(Outcome.DONE, codes)
    # Asked for one part, it reads that. If it cannot find that part, the owner hears all there is.
    if (part := from_print(context)) and part.outcome is Outcome.DONE:
        return part
    scene = context.photo
    if context.begin_reply and (opening := _opening(scene.reading.beginning(BEGINNING_BYTES).passages)):
        context.begin_reply(IT_SAYS + Text(opening, opening))
    if text := writing_in(scene):
        aim = how_to_aim(scene.print) if scene.print.lines else NOTHING
        # A password is often printed beside its code.
        return read_out(IT_SAYS, text, aim + codes, is_secret=scene.holds_secret)
    if codes.en:
        return Result(Outcome.DONE, codes)
    return Result(Outcome.FAILED, UNCLEAR if scene.print.has_gaps and scene.has_print else NO_WRITING)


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
