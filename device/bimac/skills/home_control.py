import re
from functools import partial

from bimac.language import Text
from bimac.parsing.durations import durations
from bimac.parsing.words import fold
from bimac.services.home_assistant import converse
from bimac.services.network import ServiceError, UncertainError
from bimac.settings.schema import DeviceKind
from bimac.skills.signature import Choice, Whole
from bimac.skills.skill import Args, Check, Context, Outcome, Proposal, Response, Result, Skill, failed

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
# A second clause, or "everything but", could reach a device that has no name above.
MORE_THAN_ONE = re.compile(
    r"\b(?:and|then|also|plus|but|except|everything|with)\b|[,;&]|[.。]\s*\S|[和跟与并再及还、]|然后|除了|顺便"
)
# The words go to Home Assistant as they are, so only those with a question's form may do without the tap.
ASKING = re.compile(
    r"^(?:is|are|was|did|has|have|what|which|how (?:many|warm|cold|hot))\b"
    r"|(?:[了着的]吗|没有?|多少度?|几度)\W*$"
)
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
LONGEST_REPLY = 300


def kinds_in(command: str) -> set[DeviceKind]:
    return {kind for kind, names in KINDS.items() if re.search(names, fold(command))}


def is_allowed(command: str, allowed: tuple[DeviceKind, ...]) -> bool:
    named = kinds_in(command)
    return bool(named) and named <= set(allowed) and not MORE_THAN_ONE.search(fold(command))


def carry_out(command: str, context: Context) -> Result:
    try:
        response = converse(context.settings.home_assistant, command, context.language)
    except UncertainError as error:
        return Result(
            Outcome.UNKNOWN, error.reason + Text("It may or may not have happened.", "不确定有没有执行。")
        )
    except ServiceError as error:
        return Result(Outcome.FAILED, error.reason + Text("Nothing changed.", "设备没有变化。"))
    said = response.speech["plain"].speech[:LONGEST_REPLY] if "plain" in response.speech else ""
    if response.response_type == "error":
        return failed(f"Home Assistant couldn't do it. {said}".strip(), f"Home Assistant没能执行。{said}")
    if missed := ", ".join(target.name for target in response.data.failed)[:LONGEST_REPLY]:
        reply = Text(f"It failed for {missed}.", f"{missed}没有成功。")
        return Result(
            Outcome.FAILED,
            reply + Text("The rest worked.", "其余的已完成。") if response.data.success else reply,
        )
    return Result(Outcome.DONE, Text(said or "Home Assistant did it", said or "已执行").stopped())


def check_for(command: str, effect: str) -> Check:
    """Setting a light or a fan on or off twice is harmless. A door, or anything timed, is not."""
    kinds = kinds_in(command)
    if len(kinds) != 1 or effect not in ("on", "off") or (kind := kinds.pop()) not in QUESTIONS:
        return Check("", True)
    is_repeatable = kind in ("light", "fan") and not any(durations(fold(command)))
    return Check(QUESTIONS[kind], effect == "on", is_repeatable=is_repeatable)


def act(args: Args, context: Context) -> Response:
    command, server = str(args["command"]), context.settings.home_assistant
    if not server.url:
        return Result(Outcome.FAILED, NOT_SET_UP)
    effect = str(context.detail("effect"))
    is_question = (
        effect == "question" and ASKING.search(fold(command)) and not MORE_THAN_ONE.search(fold(command))
    )
    read_back = Text(f"For your home, {command}", f"智能家居指令，{command}").stopped()
    return Proposal(
        read_back,
        partial(carry_out, command, context),
        not (is_question or is_allowed(command, server.allowed)),
        check_for(command, effect),
    )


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
    act=act,
)
