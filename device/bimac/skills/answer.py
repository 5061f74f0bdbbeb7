import re
from functools import cache

from bimac.language import Text
from bimac.skills.shared.lookup import load_guidance
from bimac.skills.shared.printed import DETAILS, from_print
from bimac.skills.shared.safety import CANNOT_VOUCH, CONCERN, asks_if_safe, is_about_safety
from bimac.skills.signature import Choice, Said, Whole
from bimac.skills.skill import Args, Context, Outcome, Result, Role, Skill, done, failed, sentence

MAX_TOKENS = 60
FEW_WORDS = 3
YES_OR_NO = {"yes": "是的", "no": "不是"}
SAME_QUESTION = 0.75  # cosine of the sentence embeddings


@cache
def known_questions() -> dict[str, str]:
    return load_guidance("questions.toml", dict[str, str])


def act(args: Args, context: Context) -> Result:
    question, photo = str(args["question"]), context.photo
    if not question:
        return done(sentence(photo.caption), f"我看到{context.described().zh}")
    if printed := from_print(context):
        return printed
    if asks_if_safe(context):
        return Result(Outcome.FAILED, CANNOT_VOUCH)
    if context.language == "zh":
        return _answer_in_chinese(question, context)
    answer, whole = photo.ask(f"{sentence(question, '?')} Answer in one short sentence.", MAX_TOKENS)
    if is_about_safety(answer):
        return Result(Outcome.FAILED, CANNOT_VOUCH)
    answer = sentence(answer if whole else answer.rpartition(". ")[0] or answer)
    return done(answer, answer)


def _answer_in_chinese(question: str, context: Context) -> Result:
    """The model is asked for a word or two, which a dictionary can put into Chinese."""
    embed = context.lexicon.embed
    similarity, nearest = max((float(embed(question) @ embed(known)), known) for known in known_questions())
    if similarity < SAME_QUESTION:
        reply = f"这个问题请用英文问我。我看到的是{context.described().zh}"
        return failed(reply, reply)
    answer = context.photo.ask(f"{known_questions()[nearest]} Answer briefly.", MAX_TOKENS)[0].rstrip(".")
    if answer.lower() in YES_OR_NO:
        answer = YES_OR_NO[answer.lower()]
    elif len(parts := re.split(", and |, | and ", answer)) * FEW_WORDS >= len(answer.split()):
        answer = "、".join(map(context.local, parts))
    else:
        answer = f"我只能用英文说，{answer}"
    # It says which question it answered, since that may not be quite the one that was asked.
    reply = f"{nearest}{answer}。"
    return done(reply, reply)


SKILL = Skill(
    name="answer",
    token=10,
    role=Role.QUESTION,
    purpose=Text("answer from the photo", "看照片回答"),
    arguments=(Whole("question"),),
    details=(
        CONCERN,
        Choice("checks", ("", "step", "sight")),
        Said("condition"),
        *DETAILS,
    ),
    examples=("What colour is the thing on the left?", "桌子上放着什么东西"),
    needs_photo=True,
    informs=True,
    act=act,
)
