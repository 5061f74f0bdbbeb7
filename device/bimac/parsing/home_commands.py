"""Words about the home, put in the forms that Home Assistant's sentences have."""

import math
import re

from bimac.parsing.numbers import NUMBER, value_of
from bimac.parsing.words import fold

MOST_DEVICES = 5
SETTING = re.compile(
    rf"百分之(?P<percent>百|{NUMBER})|(?<=[到为成至])(?P<half>一半)|(?P<degrees>{NUMBER})(?=度)", re.ASCII
)
_DEED = "(?:turn|switch|put|shut)(?: on| off)?|open|close|lock|unlock|start|stop|toggle|dim|set"
_CHINESE_DEED = "打开|开启|关闭|关掉|关上|锁上|拉开|拉上|启动|停止|调[到为成至]|设[置为成]|开|关"
# What is done stands before the devices, after them, or both.
FRAMES = [
    re.compile(rf"(?:.*? )??(?:{_DEED}) (?P<devices>.+?)(?: (?:on|off|to .+))?(?:,? please)?\W*"),
    re.compile(rf".*?[把将](?P<devices>.+?)(?P<all>[都全]部?)?(?:{_CHINESE_DEED}).*"),
    re.compile(rf".*?(?:{_CHINESE_DEED})(?:一下)?(?P<devices>.+?)[吧\W]*"),
]
AND = re.compile(r",? and |, |以及|还有|[和跟与及、]")
# With one of these, the words between the joints are no plain list.
NO_DEVICE = re.compile(
    rf"\b(?:{_DEED}|but|except|not|leave|keep|then|on|off)\b|{_CHINESE_DEED}|除了|[别不留,]"
)
DEVICE = re.compile(r"[灯扇帘门锁机器调视]$")
PLAIN_QUESTIONS = {
    r"(?:did|have) (?:i|we) (?:leave|left) (.+) (on|off|open|unlocked)": r"is \1 \2",
    r"(?:did|have) (?:i|we) lock(?:ed)? (.+)": r"is \1 locked",
    r"(?:did|have) (?:i|we) (?:closed?|shut) (.+)": r"is \1 closed",
    r"(?:did|have) (?:i|we) (?:turn|switch)(?:ed)? (on|off) (.+)": r"is \2 \1",
    r"(?:did|have) (?:i|we) (?:turn|switch)(?:ed)? (.+) (on|off)": r"is \1 \2",
    r"(?:(?:can you )?(?:tell me|check)|do you know) (?:if|whether) (.+) (is|are) (\w+)": r"\2 \1 \3",
    r"(is|are) (.+) still (\w+)": r"\1 \2 \3",
    r"(.+)[还還](.[着著][吗嗎])": r"\1\2",
}


def with_digits(command: str) -> str:
    """It reads English numbers in words, but Chinese ones only in digits."""
    for found in reversed(list(SETTING.finditer(fold(command)))):
        said = found["percent"] or found["degrees"]
        number = 50 if found["half"] else 100 if said == "百" else value_of(said)
        if not math.isnan(number):
            digits = f"{number:g}" + "%" * (not found["degrees"])
            command = command[: found.start()] + digits + command[found.end() :]
    return command


def plain_question(question: str) -> str:
    """ "Did I lock the door?" becomes "is the door locked", which a yes or a no answers alike."""
    for form, plain in PLAIN_QUESTIONS.items():
        if found := re.fullmatch(form, question.rstrip("?.？。 "), re.IGNORECASE):
            return found.expand(plain)
    return question


def for_each_device(command: str) -> dict[str, str]:
    """By the device's name, the same command for it alone. Empty unless the words list several."""
    folded = fold(command)
    if not (frame := next(filter(None, (each.fullmatch(folded) for each in FRAMES)), None)):
        return {}
    start, end = frame.span("devices")
    cuts = [start, *(at for joint in AND.finditer(folded, start, end) for at in joint.span()), end]
    devices = [command[left:right].strip() for left, right in zip(cuts[::2], cuts[1::2], strict=True)]
    before, after = command[:start], command[end + len(frame.groupdict().get("all") or "") :]
    is_list = all(name and not NO_DEVICE.search(fold(name).replace("开关", "")) for name in devices)
    if (
        not is_list
        or not 1 < len(devices) <= MOST_DEVICES
        or AND.search(fold(after).removesuffix(", please"))
    ):
        return {}
    return {name: before + name + after for name in _in_full(devices)}


def _in_full(devices: list[str]) -> list[str]:
    """In "the kitchen and hall lights", the kitchen is no device."""
    *others, last = devices
    if shared := re.fullmatch(
        r"(?!the |my |our )\w+(?: \w+)*( (?:light|lamp|fan|blind|curtain|door)s)", last
    ):
        return [name + shared[1] * (not name.endswith("s")) for name in others] + [last]
    if shared := re.fullmatch(r".+(的.+)", last):
        return [name + shared[1] * (not DEVICE.search(fold(name))) for name in others] + [last]
    return devices
