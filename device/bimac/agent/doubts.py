"""The one short question that is asked in place of acting on a guess."""

import re
from collections.abc import Mapping

from bimac.language import STOPS, Text
from bimac.parsing.words import Words, fold
from bimac.skills.skill import Missing, Skill
from bimac.step import Step

YES = r"(?:yes|yeah|yep|sure|ok|okay|right|do it|go ahead|please|[是对好]的?|可以|没错|[嗯要啊呀吧])"
ANSWERS = (
    re.compile(rf"{YES}(?: ?{YES})*|(?:the )?(?:first|former)(?: one)?|第一个?|前者"),
    re.compile(r"(?:the )?(?:second|latter|other|last)(?: one)?|第二个?|后者"),
)
NO = re.compile(r"(?: ?(?:no|nope|neither|cancel|never mind|thanks|都?不[是对用要]?了?|算了|取消|谢谢))+")
LONGEST_ANSWER = 4  # words; more is a request of its own


def plain(transcript: str) -> str:
    return " ".join(re.sub(r"[,.!?。]", " ", fold(transcript)).split())


def ask_which(step: Step, skills: Mapping[str, Skill]) -> Missing:
    """Between skills for the same words, or between readings of a correction. The answer is an index."""
    amended = [doubt.replaces for doubt in step.doubts if doubt.replaces]
    if amended:
        is_one_step = amended[0] == amended[-1]
        wordings = [each.words.rstrip(STOPS) for each in (step.doubts if is_one_step else amended)]
        labels = [Text(words, words) for words in wordings]
        opening = (
            Text("Do you mean:", "你是说：") if is_one_step else Text("Which should change:", "要改的是：")
        )
    else:
        labels = [skills[doubt.skill].purpose or Text(doubt.skill, doubt.skill) for doubt in step.doubts]
        opening = Text("Do you want me to", "你是要我")
    question = opening + Text(
        f"{', or '.join(label.en for label in labels)}?",
        f"{'，还是'.join(label.zh for label in labels)}{'吗' * (len(labels) == 1)}？",
    )

    def read_answer(transcript: str, routed: str) -> int | None:
        answer = plain(transcript)
        chosen = [
            index for index, choosing in enumerate(ANSWERS[: len(labels)]) if choosing.fullmatch(answer)
        ]
        echoed = [
            index
            for index, label in enumerate(labels)
            if len(answer) > 1 and (f" {answer} " in f" {plain(label.en)} " or answer in fold(label.zh))
        ]
        is_short = len(Words.of(answer)) <= LONGEST_ANSWER
        named = [
            index
            for index, doubt in enumerate(step.doubts)
            if is_short and not doubt.correction and doubt.skill == routed
        ]
        return next((found[0] for found in (chosen, echoed, named) if len(found) == 1), None)

    return Missing(question, "", read_answer)
