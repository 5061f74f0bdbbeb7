"""Putting a question to Home Assistant, in a way that can switch nothing."""

import re

from bimac.language import Text
from bimac.parsing.home_commands import plain_question
from bimac.parsing.words import fold
from bimac.services.home_assistant import converse
from bimac.services.network import ServiceError
from bimac.skills.skill import Context, Outcome, Result

# A second clause, or "everything but", could reach any device.
MORE_THAN_ONE = re.compile(
    r"\b(?:and|then|also|plus|but|except|everything|with)\b|[,;&]|[.。?!]\s*[^\s.。?!]"
    r"|[和跟与并再及还、]|然后|除了|顺便"
)
# Home Assistant has one door for questions and commands, so only a question's form may pass without a tap.
ASKING = re.compile(
    r"(?:is|are|was|did|has|have|what|which|how (?:many|warm|cold|hot))\b"
    r"|[^把将请帮]*(?:[了着的]吗|没有?|多少度?|几度)\W*$"
)
CANNOT_TELL = Text("I can't tell.", "我没法确定。")


def only_asks(question: str) -> bool:
    plain = fold(plain_question(question))
    return bool(ASKING.match(plain)) and not MORE_THAN_ONE.search(plain)


def state_of(question: str, context: Context) -> Result:
    """What Home Assistant answers, or why it does not."""
    server = context.settings_file.usable().home_assistant
    try:
        response = converse(server, plain_question(question), context.language)
    except ServiceError as error:
        return Result(Outcome.FAILED, CANNOT_TELL + error.reason)
    said = Text(response.said, response.said).stopped()
    if response.response_type == "error" or not response.said:
        unknown = CANNOT_TELL + Text("Home Assistant doesn't know.", "Home Assistant也不知道。")
        return Result(Outcome.FAILED, unknown + said if response.said else unknown)
    return Result(Outcome.DONE, said)


def ask_the_house(question: str, context: Context) -> Result | None:
    """For something that is out of sight. None if no Home Assistant is set up, or it has no answer."""
    if not context.settings_file.usable().home_assistant.url or not only_asks(question):
        return None
    result = state_of(question, context)
    if result.outcome is not Outcome.DONE:
        return None
    return Result(Outcome.DONE, result.reply + Text("That's from Home Assistant.", "来源是Home Assistant。"))
