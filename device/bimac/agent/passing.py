"""Passing one step's result on to a later message or note."""

from collections.abc import Mapping, Sequence

from bimac.language import Language, Text
from bimac.skills.signature import REFERS_TO, dictation
from bimac.skills.skill import Role, Skill
from bimac.step import Arg, Source, Step


def with_result(steps: Sequence[Step], index: int, skills: Mapping[str, Skill], language: Language) -> Step:
    """The step with the latest earlier result in its place, or else words that stand for that."""
    step, informing = steps[index], [at for at in range(index) if skills[steps[at].skill].informs]
    if step.ran_at or not informing or not (name := dictation(skills[step.skill].arguments)):
        return step
    earlier, arg = steps[informing[-1]], step.args[name]
    refers_to = step.detail(REFERS_TO.name)
    if arg.source is Source.SAID:
        # After a shop's step, "I did" would be false, since only a link is made.
        takes = bool(skills[earlier.skill].sells and refers_to == "deed")
    else:
        takes = arg.source is Source.RESULT or (arg.source is not Source.GIVEN and refers_to != "photo")
    if not takes:
        return step
    if skills[earlier.skill].role is Role.CONDITION:
        (content,) = earlier.values.values()
    elif (result := earlier.result) and result.outcome.went_well:
        content = result.reply[language] if result.content is None else result.content
    else:
        content = Text(f"the result of step {informing[-1] + 1}", f"第{informing[-1] + 1}步的结果")[language]
    return step.with_args({name: Arg(content, Source.RESULT)})
