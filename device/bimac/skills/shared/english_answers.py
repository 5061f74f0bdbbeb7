"""Answers from the photo in English, each a short sentence."""

import re

from bimac.language import sentence
from bimac.parsing.words import singulars
from bimac.skills.shared.inquiry import YES_OR_NO, Inquiry
from bimac.skills.shared.presence import hides_its_contents, is_plainly_in_view, verdict
from bimac.skills.signature import Question
from bimac.skills.skill import Context

MAX_TOKENS = 40
# Left to itself the model answers in one word, so it is given the start of a sentence.
LEADS = {"what": "This is", "count": "There", "at": "There is", "describe": "", "": ""}
INSIDE = re.compile(r"\b(?:in|inside)(?: of)? (?:the|this|that|these|my|his|her) (\w+(?: \w+)?)(?=[.?])")
AFTER_THE_THINGS = re.compile(r" (?:on|in|inside|next|under|behind|near|beside|above|to|at|with|that)\b")


def answer_in_english(question: str, inquiry: Inquiry, context: Context) -> str:
    """Empty if the model cannot tell."""
    scene, question = context.photo, sentence(question, "?")
    lead = LEADS.get(inquiry.asks, f"The {inquiry.thing}" if inquiry.thing else "It")
    if inquiry.asks in YES_OR_NO:
        if (holds := verdict(scene.vision, scene.sight.image, question)) is None:
            return ""
        lead = "Yes," if holds else "No,"
    rest = named(question, context) if inquiry.asks == "what" else finished(question, lead, context)
    if inquiry.asks == "at" and not things_at(rest, inquiry, context):
        return ""
    answer = f"{lead} {rest}".replace(" '", "'").strip()
    is_one_word = " " not in answer and answer.rstrip(".") not in ("Yes", "No")
    return sentence(f"My answer is: {answer}" if is_one_word else answer)


def finished(question: str, lead: str, context: Context) -> str:
    """The rest of the sentence that `lead` begins."""
    asked = Question(f"{question} Answer in one short sentence.", lead)
    return context.photo.vision.sentence(context.photo.sight, asked, MAX_TOKENS)


def named(question: str, context: Context) -> str:
    """What follows "This is". The model is told what the classifier knows, and says what was asked."""
    sight = context.photo.sight
    return finished(
        f"The photo shows: {sight.name}. " * sight.is_recognised + question, LEADS["what"], context
    )


def things_at(answer: str, inquiry: Inquiry, context: Context) -> str:
    """What an answer puts in, on or by a thing. Empty if that is hidden, not there, or the thing itself."""
    scene, things = context.photo, AFTER_THE_THINGS.split(answer.lower().strip(" ."))[0]
    first = re.sub("^(?:an?|the|some) ", "", re.split(",| and ", things)[0])
    heads = {form for part in first.split(" of ") for form in singulars(part.rpartition(" ")[2])}
    is_itself = inquiry.thing.rpartition(" ")[2] in heads and not first.startswith("another ")
    if is_itself or re.match(r"(?:no|nothing|none|empty)\b", first):
        return ""
    holders = [inquiry.thing] if inquiry.relation == "in" else INSIDE.findall(f"{context.request}. {answer}")
    if any(hides_its_contents(holder, scene) for holder in dict.fromkeys(holders)):
        return ""
    return things if is_plainly_in_view(scene.vision, scene.sight.image, first) else ""
