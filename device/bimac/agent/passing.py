"""Passing one step's result on to a later message or note."""

import re
from collections.abc import Mapping, Sequence

from bimac.language import Language, Text
from bimac.parsing.words import fold
from bimac.skills.signature import dictation
from bimac.skills.skill import Role, Skill
from bimac.step import Arg, Source, Step

NAMES_THE_PHOTO = re.compile(r"\b(?:this|these|photo|picture|pic|image)\b|这个|这张|照片|图片")
# After a shop's step this would be false, since only a link is made.
CLAIMS_AN_ORDER = re.compile(
    r"(?:i|we)(?:'ve| have| just)* (?:did|have|done|ordered|bought)(?: it| so| them| that| some)?"
    r"|(?:it|that|they)(?:'s|'re| is| are) (?:done|ordered|bought|sorted|on (?:its|the|their) way)"
    r"|我?(?:已经)?(?:[买订点办弄]好?|下单|搞定)过?了"
)


def with_result(steps: Sequence[Step], index: int, skills: Mapping[str, Skill], language: Language) -> Step:
    """The step with the latest earlier result in its place, or else words that stand for that."""
    step, informing = steps[index], [at for at in range(index) if skills[steps[at].skill].informs]
    if step.ran_at or not informing or not (name := dictation(skills[step.skill].arguments)):
        return step
    earlier, arg = steps[informing[-1]], step.args[name]
    if arg.source is Source.SAID:
        takes = bool(skills[earlier.skill].sells and CLAIMS_AN_ORDER.fullmatch(fold(str(arg.value))))
    else:
        takes = arg.source is Source.RESULT or (
            arg.source is not Source.GIVEN and not NAMES_THE_PHOTO.search(fold(step.words))
        )
    if not takes:
        return step
    if skills[earlier.skill].role is Role.CONDITION:
        (content,) = earlier.values.values()
    elif (result := earlier.result) and result.outcome.went_well:
        content = result.reply[language] if result.content is None else result.content
    else:
        content = Text(f"the result of step {informing[-1] + 1}", f"第{informing[-1] + 1}步的结果")[language]
    return step.with_args({name: Arg(content, Source.RESULT)})
