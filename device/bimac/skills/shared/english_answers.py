"""Answers from the photo in English, each a short sentence."""

from bimac.language import sentence
from bimac.skills.shared.inquiry import YES_OR_NO, Inquiry
from bimac.skills.shared.presence import names_something, verdict
from bimac.skills.signature import Question
from bimac.skills.skill import Context

MAX_TOKENS = 40
# Left to itself the model answers in one word, so it is given the start of a sentence.
LEADS = {"what": "This is", "count": "There", "at": "There is", "describe": "", "": ""}


def answer_in_english(question: str, inquiry: Inquiry, context: Context) -> str:
    """Empty if the model cannot tell."""
    scene, question = context.photo, sentence(question, "?")
    lead = LEADS.get(inquiry.asks, f"The {inquiry.thing}" if inquiry.thing else "It")
    if inquiry.asks in YES_OR_NO:
        if (holds := verdict(scene.vision, scene.sight.image, question)) is None:
            return ""
        lead = "Yes," if holds else "No,"
    rest = scene.vision.sentence(
        scene.sight, Question(f"{question} Answer in one short sentence.", lead), MAX_TOKENS
    )
    if inquiry.asks == "at" and not names_something(rest, scene):
        return ""
    answer = f"{lead} {rest}".replace(" '", "'").strip()
    is_one_word = " " not in answer and answer.rstrip(".") not in ("Yes", "No")
    return sentence(f"My answer is: {answer}" if is_one_word else answer)
