import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from bimac.language import NOTHING, Text
from bimac.parsing.durations import durations
from bimac.parsing.home_commands import for_each_device
from bimac.parsing.words import fold
from bimac.services.home_assistant import LONGEST_REPLY, Response as Answer, converse
from bimac.services.network import ServiceError, UncertainError
from bimac.settings.schema import DeviceKind
from bimac.skills.shared.asking import listed
from bimac.skills.shared.house import MORE_THAN_ONE, only_asks, state_of
from bimac.skills.signature import Choice, Whole
from bimac.skills.skill import (
    Args,
    Check,
    Context,
    Outcome,
    Proposal,
    Response,
    Result,
    Skill,
    Understand,
    at_once,
)
from bimac.step import Step, least_finished

KINDS: dict[DeviceKind, str] = {
    "light": r"\b(?:lights?|lamps?|lighting)\b|灯",
    "fan": r"\bfans?\b|[风吊]扇",
    "plug": r"\b(?:plugs?|sockets?|outlets?)\b|插座",
    "climate": r"\b(?:thermostat|heating|heater|air con\w*|ac|temperature)\b|空调|暖气|温度",
    "blind": r"\b(?:blinds?|curtains?|shutters?|shades?)\b|窗帘|百叶",
    "vacuum": r"\b(?:vacuum|hoover)\b|扫地|吸尘",
    "television": r"\b(?:tv|television)\b|电视",
    "door": r"\b(?:doors?|gates?|garage|(?:un)?lock\w*|alarm|(?:dis)?arm)\b|门|锁|车库|警报|[布撤]防",
}
QUESTIONS: dict[DeviceKind, str] = {
    "light": "Is the light on?",
    "fan": "Is the fan spinning?",
    "blind": "Are the curtains open?",
    "television": "Is the television on?",
    "door": "Is the door open?",
}
NOT_SET_UP = Text(
    "I can't control your home until Home Assistant is set up. Add its address and token on the phone page.",
    "还没有设置Home Assistant，所以我控制不了家里的设备。请在手机页面上填写它的地址和令牌。",
)
CANNOT_ASK = Text(
    "I can't tell, since Home Assistant isn't set up.", "我没法确定，因为还没有设置Home Assistant。"
)


def kinds_in(command: str) -> set[DeviceKind]:
    return {kind for kind, names in KINDS.items() if re.search(names, fold(command))}


def is_allowed(command: str, allowed: tuple[DeviceKind, ...]) -> bool:
    named = kinds_in(command)
    return bool(named) and named <= set(allowed) and not MORE_THAN_ONE.search(fold(command))


def carry_out(command: str, context: Context) -> Result:
    """Home Assistant takes one device at a time. The whole goes first, as a name may have "and" in it."""
    answer = _passed_on(command, context)
    if isinstance(answer, Answer) and answer.matched_nothing and (commands := for_each_device(command)):
        return _one_by_one(commands, context)
    return _result(answer)


def _one_by_one(commands: Mapping[str, str], context: Context) -> Result:
    results: dict[str, Result] = {}
    for device, command in commands.items():
        results[device] = _result(answer := _passed_on(command, context))
        if isinstance(answer, ServiceError):
            break  # Each of the others would take as long to fail.
    worked = [device for device, result in results.items() if result.outcome.went_well]
    reply = Text(f"Done for {listed(worked).en}.", f"{listed(worked).zh}已完成。") if worked else NOTHING
    for device, result in results.items():
        if device not in worked:
            reply += Text(f"For {device}:", f"{device}：") + result.reply
    if left := [device for device in commands if device not in results]:
        reply += Text(f"I didn't try {listed(left).en}.", f"{listed(left).zh}没有执行。")
    return Result(least_finished(result.outcome for result in results.values()), reply)


def _passed_on(command: str, context: Context) -> Answer | ServiceError:
    try:
        return converse(context.settings.home_assistant, command, context.language)
    except ServiceError as error:
        return error


def _result(answer: Answer | ServiceError) -> Result:
    if isinstance(answer, UncertainError):
        return Result(
            Outcome.UNKNOWN, answer.reason + Text("It may or may not have happened.", "不确定有没有执行。")
        )
    if isinstance(answer, ServiceError):
        return Result(Outcome.FAILED, answer.reason + Text("Nothing changed.", "设备没有变化。"))
    if answer.response_type == "error":
        reply = Text("Home Assistant couldn't do it.", "Home Assistant没能执行。")
        return Result(Outcome.FAILED, (reply + Text(answer.said, answer.said)).stopped())
    if missed := ", ".join(target.name for target in answer.data.failed)[:LONGEST_REPLY]:
        reply = Text(f"It failed for {missed}.", f"{missed}没有成功。")
        return Result(
            Outcome.FAILED,
            reply + Text("The rest worked.", "其余的已完成。") if answer.data.success else reply,
        )
    return Result(
        Outcome.DONE, Text(answer.said or "Home Assistant did it", answer.said or "已执行").stopped()
    )


def check_for(command: str, effect: str) -> Check:
    """Setting a light or a fan on or off twice is harmless. A door, or anything timed, is not."""
    kinds = kinds_in(command)
    if len(kinds) != 1 or effect not in ("on", "off") or (kind := kinds.pop()) not in QUESTIONS:
        return Check("", True)
    is_repeatable = kind in ("light", "fan") and not any(durations(fold(command)))
    return Check(QUESTIONS[kind], effect == "on", is_repeatable=is_repeatable)


def act(args: Args, context: Context) -> Response:
    command, server = str(args["command"]), context.settings.home_assistant
    effect = str(context.detail("effect"))
    if not server.url:
        return Result(Outcome.FAILED, CANNOT_ASK if effect == "question" else NOT_SET_UP)
    if effect == "question" and only_asks(command):
        return at_once(partial(state_of, command, context))
    read_back = Text(f"For your home, {command}", f"智能家居指令，{command}").stopped()
    return Proposal(
        read_back,
        partial(carry_out, command, context),
        not is_allowed(command, server.allowed),
        check_for(command, effect),
    )


def claim(context: Context, understand: Understand) -> Step | None:
    """This skill and `answer` hand a question on to each other, so there is no choosing between them."""
    step = context.step
    if {doubt.skill for doubt in step.doubts} != {SKILL.name, "answer"}:
        return None
    (asking,) = understand(Step(SKILL.name, words=step.words))
    if asking.detail("effect") != "question":
        return None
    (chosen,) = understand(Step("answer", words=step.words)) if context.scene else (asking,)
    return replace(chosen, confidence=sum(doubt.confidence for doubt in step.doubts))


def unfold(context: Context, understand: Understand) -> list[Step]:
    """With no home to ask, whether something is on or open is a question for the photo."""
    step = context.step
    if (
        context.detail("effect") != "question"
        or step.doubts
        or not context.scene
        or context.settings_file.usable().home_assistant.url
    ):
        return [step]
    (looking,) = understand(Step("answer", words=step.words))
    return [
        replace(looking, confidence=step.confidence)
        if looking.detail("state") and looking.detail("thing")
        else step
    ]


SKILL = Skill(
    name="home_control",
    token=17,
    purpose=Text("control your home", "控制家里的设备"),
    arguments=(Whole("command"),),
    details=(Choice("effect", ("", "on", "off", "question")),),
    examples=("Switch off the porch light", "把走廊的灯打开"),
    confirms=True,
    ignores_photo=True,
    rehearses=True,
    claim=claim,
    unfold=unfold,
    act=act,
)
