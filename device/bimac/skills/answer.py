from typing import TYPE_CHECKING

from bimac.language import Language, Text
from bimac.skills.shared.chinese_answers import ChineseAnswers
from bimac.skills.shared.english_answers import answer_in_english
from bimac.skills.shared.house import ask_the_house
from bimac.skills.shared.inquiry import PARTS, Inquiry
from bimac.skills.shared.presence import first_in_view, is_plainly_in_view, one_or_some, verdict
from bimac.skills.shared.printed import DETAILS, from_print
from bimac.skills.shared.quoting import quoted
from bimac.skills.shared.safety import CANNOT_VOUCH, CONCERN, asks_if_safe, is_about_safety
from bimac.skills.shared.writing import misquotes
from bimac.skills.signature import Choice, Said, Whole
from bimac.skills.skill import Args, Context, Outcome, Result, Role, Skill, done, failed, sentence

if TYPE_CHECKING:
    from bimac.models.lexicon import Lexicon

CANNOT_TELL = failed("I can't tell from the photo.", "光看照片，我看不出来。")
NO_LOCKS = failed("I can't tell from a photo whether it is locked.", "光看照片，我看不出有没有锁上。")


def heading(name: str, language: Language, lexicon: "Lexicon") -> Text:
    """How the reply to a tap begins."""
    words = lexicon.translate(name, language)
    return Text(words[0].upper() + words[1:], words).stopped()


def act(args: Args, context: Context) -> Result:
    question, scene, said = str(args["question"]), context.photo, Inquiry.of(context)
    chinese = ChineseAnswers(said, context) if context.language == "zh" else None
    if not question and scene.sight.is_recognised:
        rest = chinese.what_else() if chinese else sentence(scene.caption)
        return Result(Outcome.DONE, heading(scene.name, context.language, context.lexicon) + Text(rest, rest))
    if not question or (chinese and said.asks == "describe"):
        return _said(chinese.described() if chinese else sentence(scene.caption))
    if printed := from_print(context):
        return printed
    if asks_if_safe(context):
        return Result(Outcome.FAILED, CANNOT_VOUCH)
    senses = [said.thing] if said.thing.isascii() else context.lexicon.english_names(said.thing)
    if not (thing := said.thing and first_in_view(senses, scene)) and any(senses):
        unseen = Text(f"I can't see {one_or_some(said.thing)}.", f"我没看到{said.thing}。")
        if said.asks == "what":
            unseen += Text(f"My guess is: {scene.name}.", f"我觉得这是{context.local(scene.name)}。")
        return ask_the_house(question, context) or Result(Outcome.FAILED, unseen)
    if said.state == "locked":
        return ask_the_house(question, context) or _padlock(thing, context) or NO_LOCKS
    if not chinese:
        answer = answer_in_english(question, said, context)
    elif said.asks and bool(thing) == bool(said.thing) and (english := chinese.in_english(thing)):
        answer = chinese.answer(english)
    else:
        return _said(f"这个问题我答不了。{chinese.described()}", Outcome.FAILED)
    if is_about_safety(answer):
        return Result(Outcome.FAILED, CANNOT_VOUCH)
    if misquotes(answer, scene):
        return quoted(scene.print.passages, context) if scene.print.passages else CANNOT_TELL
    return _said(answer) if answer else CANNOT_TELL


def _padlock(thing: str, context: Context) -> Result | None:
    """The one lock that a photo shows."""
    vision, image, thing = context.photo.vision, context.photo.sight.image, thing or "door"
    if is_plainly_in_view(vision, image, f"padlock on the {thing}") and verdict(
        vision, image, f"Is the {thing} locked?"
    ):
        return done("It looks locked. I can see a padlock on it.", "看起来锁着，我看到上面挂着一把锁。")
    return None


def _said(words: str, outcome: Outcome = Outcome.DONE) -> Result:
    """It is in the request's language only."""
    return Result(outcome, Text(words, words))


SKILL = Skill(
    name="answer",
    token=10,
    role=Role.QUESTION,
    purpose=Text("answer from the photo", "看照片回答"),
    arguments=(Whole("question"),),
    details=(CONCERN, Choice("checks", ("", "step", "sight")), Said("condition"), *DETAILS, *PARTS),
    examples=("What colour is the thing on the left?", "桌子上放着什么东西"),
    needs_photo=True,
    informs=True,
    act=act,
)
