"""What was heard poorly lowers a step's confidence, and so is asked about before anything is done."""

import math
from dataclasses import replace

from bimac.agent.deciding.routing import SURE_ENOUGH_TO_ACT
from bimac.language import Text, language_of
from bimac.models.beam import NAME_BONUS
from bimac.models.transcript import Transcript
from bimac.parsing.dialling import can_be_dialled
from bimac.parsing.words import Span, fold
from bimac.skills.shared.asking import ask_for_value
from bimac.skills.signature import Recipient, Whole
from bimac.skills.skill import Context, Missing, Role, Skill
from bimac.step import Source, Step

# Whisper is right more often than it thinks, by about this power on held-out clips. A phone number gets no
# such benefit of the doubt, since one wrong digit in ten is easy to miss when it is read back.
TEMPERING = 0.6

UNCLEAR_ADDRESS = Text(
    "I'm not sure that I heard the address right. Please say it again.", "地址我没听清，请再说一遍。"
)
UNCLEAR_NUMBER = Text(
    "I'm not sure that I heard the number right. Please say it again.", "号码我没听清，请再说一遍。"
)


def as_heard(step: Step, skill: Skill, heard: Transcript, region: str) -> Step:
    """Each argument must be right to the letter. The words around them need only be right on the whole."""
    words = _found(step.words, heard.text, 0)
    if not heard.log_odds or not words or skill.role.is_about_another or skill.role is Role.ALARM:
        return step
    sureness, addresses = {}, []
    for each in skill.arguments:
        arg = step.args_from(Source.SAID).get(each.name)
        if arg and not isinstance(each, Whole) and (said := _found(arg.quote, heard.text, words.start)):
            if isinstance(each, Recipient) and any(each.parser(fold(arg.quote))):
                addresses.append(each.name)
            is_number = each.name in addresses and "@" not in str(arg.value)
            sureness[each.name] = heard.sureness(said) ** (1 if is_number else TEMPERING)
            if is_number and not can_be_dialled(str(arg.value), region, language_of(heard.text)):
                sureness[each.name] *= math.exp(-NAME_BONUS)  # as the search reckons it
    confidence = step.confidence * heard.sureness(words) ** (TEMPERING / (words.end - words.start))
    for sure in sureness.values():
        confidence *= sure
    step = replace(step, confidence=confidence)
    if confidence >= SURE_ENOUGH_TO_ACT or step.doubts:
        return step
    if (worst := min(sureness, key=sureness.__getitem__, default="")) in addresses:
        return step.with_args({worst: replace(step.args[worst], is_unclear=True)})
    return replace(step, doubts=(Step(step.skill, words=step.words, is_echo=True),))


def ask_again(skill: Skill, context: Context) -> Missing | None:
    """For a number or an address, since a wrong one is easy to miss when it is read back."""
    for each in skill.arguments:
        if isinstance(each, Recipient) and (arg := context.step.args.get(each.name)) and arg.is_unclear:
            if "@" in (value := str(arg.value)):
                return ask_for_value(UNCLEAR_ADDRESS, each.name, each.parser, context)
            if can_be_dialled(value, context.settings.region, context.language):  # Or the skill says why not.
                return ask_for_value(UNCLEAR_NUMBER, each.name, each.parser, context)
    return None


def _found(part: str, text: str, start: int) -> Span | None:
    at = text.find(part, start)
    return Span(at, at + len(part)) if part and at >= 0 else None
