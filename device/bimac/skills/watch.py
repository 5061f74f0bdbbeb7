import re
import time

from bimac.language import Text
from bimac.parsing.dates import length
from bimac.parsing.words import fold
from bimac.skills.body import Watch
from bimac.skills.context import Context
from bimac.skills.shared.conditions import NOT_VISUAL, question_about
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Missing, Outcome, Proposal, Result, Skill, Step

TELL_ME = re.compile(r"\b(?:me|us)\b|shout|我")
NO_DAEMON = Text("I can only watch while bimac run is running.", "只有运行bimac run时我才能盯着看。")


def asks_to_be_told(request: str) -> bool:
    return bool(TELL_ME.search(fold(request)))


def read_condition(transcript: str, routed: str) -> str | None:
    is_answer = routed in ("none", "watch", "answer", "remember")
    return re.sub(r"(?i)^(?:when|if|for|until) |^(?:如果|等)|[.。]$", "", transcript) if is_answer else None


def act(args: Args, context: Context) -> Step:
    condition, lookout = str(args["condition"]), context.body.lookout
    if not context.body.has_daemon:
        return Result(Outcome.FAILED, NO_DAEMON)
    if not condition:
        return Missing(Text("What should I watch for?", "要我盯着看什么？"), "condition", read_condition)
    if not (question := question_about(condition, context.lexicon)):
        return Result(Outcome.FAILED, NOT_VISUAL)
    seconds = context.settings.watch_minutes * 60

    def begin() -> Result:
        replaced = lookout.end()
        lookout.begin(Watch(condition, question, context.language, time.monotonic() + seconds, context.then))
        reply = Text(f"Watching for this: {condition}.", f"我会盯着看：{condition}。") + Text(
            f"The camera stays on for up to {length(seconds).en}.", f"摄像头最多开{length(seconds).zh}。"
        )
        if replaced:
            reply += Text("The earlier watch has ended.", "之前的那个不再盯了。")
        return Result(Outcome.DONE, reply)

    return Proposal(Text(f"When {condition},", f"等{condition}时，"), begin, needs_tap=False)


SKILL = Skill(
    name="watch",
    purpose=Text("watch for something", "盯着看"),
    arguments=(Said("condition"),),
    examples=("Let me know when the dog is at the gate", "门开了就告诉我"),
    ignores_photo=True,
    rehearses=True,
    informs=True,
    act=act,
)
