import re

from bimac.language import Text
from bimac.parsing.durations import length
from bimac.skills.shared.conditions import NOT_VISUAL, question_about
from bimac.skills.signature import Said
from bimac.skills.skill import (
    Args,
    Context,
    Missing,
    Outcome,
    Proposal,
    Response,
    Result,
    Role,
    Skill,
    failed,
)

NO_DAEMON = failed("I can only watch while bimac run is running.", "只有运行bimac run时我才能盯着看。")


def read_condition(transcript: str, routed: str) -> str | None:
    is_answer = routed in ("none", "watch", "answer", "remember")
    return re.sub(r"(?i)^(?:when|if|for|until) |^(?:如果|等)|[.。]$", "", transcript) if is_answer else None


def act(args: Args, context: Context) -> Response:
    condition, scene, watches = str(args["condition"]), context.scene, context.store.watches
    if not (context.in_daemon or context.store.is_running("daemon")):
        return NO_DAEMON
    if not condition:
        return Missing(Text("What should I watch for?", "要我盯着看什么？"), "condition", read_condition)
    if not (question := question_about(condition, context.lexicon.translate)):
        return Result(Outcome.FAILED, NOT_VISUAL)
    seconds = context.settings.watch_minutes * 60

    def begin() -> Result:
        replaced, held = watches.end_all(), context.held
        row = watches.start(
            seconds,
            context.language,
            condition=condition,
            question=question[0],
            expected=question[1],
            steps=[context.step, *filter(None, [held])],
            glance=scene and (scene.name, scene.caption),
            photo=context.jpeg() if held and held.confirmed else None,  # A message may be about it.
        )
        reply = Text(f"Watching for this: {condition}.", f"我会盯着看：{condition}。") + Text(
            f"The camera stays on for up to {length(seconds).en}.", f"摄像头最多开{length(seconds).zh}。"
        )
        if replaced:
            reply += Text("The earlier watch has ended.", "之前的那个不再盯了。")
        return Result(Outcome.DONE, reply, made=(watches.name, row))

    return Proposal(Text(f"When {condition},", f"等{condition}时，"), begin, needs_tap=False)


SKILL = Skill(
    name="watch",
    token=23,
    role=Role.CONDITION,
    purpose=Text("watch for something", "盯着看"),
    arguments=(Said("condition"),),
    examples=("Let me know when the dog is at the gate", "门开了就告诉我"),
    ignores_photo=True,
    rehearses=True,
    informs=True,
    act=act,
)
