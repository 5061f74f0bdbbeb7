"""The one short question that is asked in place of acting on a guess."""

import re
from collections.abc import Sequence

from bimac.language import Text
from bimac.parsing.words import Words, fold
from bimac.skills.skill import Missing, Skill

WHICH_SKILL = "(skill)"
"""Stands where a missing argument's name would."""

YES = r"(?:yes|yeah|yep|sure|ok|okay|right|do it|go ahead|please|[是对好]的?|可以|没错|[嗯要啊呀吧])"
ANSWERS = (
    re.compile(rf"{YES}(?: ?{YES})*|(?:the )?(?:first|former)(?: one)?|第一个?|前者"),
    re.compile(r"(?:the )?(?:second|latter|other|last)(?: one)?|第二个?|后者"),
)
NO = re.compile(r"(?: ?(?:no|nope|neither|cancel|never mind|thanks|都?不[是对用要]?了?|算了|取消|谢谢))+")
LONGEST_ANSWER = 4  # words; more is a request of its own


def plain(transcript: str) -> str:
    return " ".join(re.sub(r"[,.!?。]", " ", fold(transcript)).split())


def ask_which(skills: Sequence[Skill]) -> Missing:
    purposes = [skill.purpose or Text(skill.name, skill.name) for skill in skills]
    question = Text(
        f"Do you want me to {', or '.join(purpose.en for purpose in purposes)}?",
        f"你是要我{'，还是'.join(purpose.zh for purpose in purposes)}{'吗' * (len(skills) == 1)}？",
    )

    def read_answer(transcript: str, routed: str) -> str | None:
        answer = plain(transcript)
        for skill, choosing in zip(skills, ANSWERS, strict=False):
            if choosing.fullmatch(answer):
                return skill.name
        for skill, purpose in zip(skills, purposes, strict=True):
            echoes = len(answer) > 1 and (f" {answer} " in f" {purpose.en} " or answer in purpose.zh)
            if echoes or (routed == skill.name and len(Words.of(answer)) <= LONGEST_ANSWER):
                return skill.name
        return None

    return Missing(question, WHICH_SKILL, read_answer)
