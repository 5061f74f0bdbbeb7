"""From a condition in either language to a yes-or-no question in English, which the model reads."""

import re
from collections.abc import Callable

from bimac.language import HAN, Language, Text, language_of
from bimac.parsing.words import fold
from bimac.skills.shared.presence import SHOWS

Translate = Callable[[str, Language], str]

NOT_VISUAL = Text(
    'I couldn\'t turn that into something to look for. Try it like "the cat is on the sofa".',
    "我没法把这句话变成能看的东西。请这样说：“猫在沙发上”。",
)

# The model says yes far more reliably than no, so an absence is asked as a presence, and the answer turned.
ABSENCE = re.compile(
    r"\b(?:is|are|has|have) (?:gone|left|disappeared)$|\b(?:leaves?|goes away|disappears?)$"
    r"|(?:不见|走|离开|消失|没有?)了$"
)
LEAVING = re.compile(r" (?:leaves|(?:gets|jumps|is) off) (?=the )|(离开了?)(?=.)")
NEGATION = re.compile(r" (?:not|no longer)\b|n't\b| any ?more$|不再|不(?=在)|没(?=有)")
WILL_NOT = re.compile(r" (?:won't|can't|cannot|do(?:es)?n't|(?:will|does|do) not) (\w+)")
NOBODY = re.compile(r"\bno(?:body| one)\b|没人")
ARRIVAL = re.compile(r" (?:arrives?|appears?|comes?(?: in| home| back)?|(?:shows?|turns?) up|is here)$")
PLACE = re.compile(r"(?:on|in|at|under|near|by|behind|next to|in front of) \w")
STATEMENT = re.compile(r"(?P<subject>.+?)(?: (?P<verb>is|are)|'s) (?P<rest>.+)")
CHANGES = {"opens": "open", "closes": "closed", "boils": "boiling", "comes on": "on", "goes on": "on",
           "turns on": "on", "lights up": "on", "goes off": "off", "turns off": "off"}  # fmt: skip

PLACES = {
    "上": "on", "里": "in", "内": "in", "中": "in", "下": "under", "旁": "next to", "边": "next to",
    "前": "in front of", "后": "behind", "口": "at", "外": "outside",
}  # fmt: skip
STATES = {
    "亮": "on", "灭": "off", "熄": "off", "烧开": "boiling", "沸": "boiling", "开": "open", "关": "closed",
    "空": "empty", "满": "full", "睡": "sleeping", "醒": "awake", "吃": "eating", "喝": "drinking",
    "坐": "sitting", "站": "standing", "躺": "lying down", "哭": "crying", "转": "spinning",
    "冒烟": "smoking", "红": "red", "绿": "green",
}  # fmt: skip
THINGS = {"人": "person", "灯": "light", "车": "car", "门": "door", "快递": "parcel", "宝宝": "baby"}
SWITCHED = re.compile("灯|电|扇|空调|机|屏|泵")
_THING = (
    rf"(?:有|那个|这个|我的|我家的?)?(?P<thing>[{HAN}]+?)(?:是不是|是否|有没有|已经|被|变|开始|正?在|是)*"
)
_ENDING = "(?:着|了|的|起来|来|觉|饭|东西|水|下|上|掉|没有?|吗)*"
AT_PLACE = re.compile(
    rf"{_THING}(?:(?:[跳爬走跑坐躺站趴睡停放]|出现)?(?:在|到)|[跳爬]?(?P<onto>上)|[走跑]?(?P<into>进)入?)了?"
    rf"(?P<place>[{HAN}]+?)(?:(?P<where>[{''.join(PLACES)}])[面边头]?)?(?:了|去|来|没有?|吗)*"
)
IN_STATE = re.compile(rf"{_THING}打?(?P<state>{'|'.join(STATES)}){_ENDING}")
PRESENT = re.compile(rf"(?:[{HAN}]*?(?=有))?{_THING}(?:[回进过]?来|到|出现|回家|经过)?(?:了|没有?|吗)*")


def question_about(condition: str, translate: Translate) -> tuple[str, bool] | None:
    """The question, and the answer that means that the condition holds."""
    text, absences = ABSENCE.subn("", fold(condition).strip(" .,?!。"))
    text, leavings = LEAVING.subn(lambda found: "在" if found[1] else " is on ", text)
    text, nobodies = NOBODY.subn("有人" if language_of(condition) == "zh" else "someone", text)
    text = WILL_NOT.sub(lambda found: f" not {found[1]}{'e' * (found[1] == 'go')}s", text)
    text, negations = NEGATION.subn("", text)
    if language_of(condition) == "zh":
        question = _from_chinese(text.replace(" ", ""), translate)
    else:
        question = _from_english(f"{text.strip()} appears" if absences else text)
    question, offs = re.subn(r" off\?$", " on?", question or "")
    return (question, (absences + leavings + nobodies + negations + offs) % 2 == 0) if question else None


def taken_for_granted(question: str) -> str:
    """The door of "Is the door open?". Empty if the question only asks whether something is there."""
    found = re.match(rf"(?i)(?:is|are) (?:the|my|our) (.+?) (?:{PLACE.pattern}.*|\w+)\?$", question)
    return found[1] if found else ""


def _from_english(text: str) -> str:
    text = re.sub(r"^(is|are) there\b", r"there \1", text)
    if re.match(r"(?:is|are|does|do|has|have|can) ", text):
        return f"{text.capitalize()}?"
    for change, state in CHANGES.items():
        text = re.sub(rf" {change}$", f" is {state}", text)
    text = re.sub(
        r" (?:gets|jumps|climbs|goes|sits|lies|walks|comes) (on|in|under)(?:to)? ", r" is \1 ", text
    )
    text, arrives = ARRIVAL.subn("", text)
    if not arrives and (found := STATEMENT.fullmatch(text)):
        if found["subject"] == "there":
            text = found["rest"]
        elif PLACE.match(found["rest"]):  # "Is the cat on the sofa?" would take the cat for granted.
            text = f"{found['subject']} {found['rest']}"
        else:
            return f"{(found['verb'] or 'is').title()} {found['subject']} {found['rest']}?"
    text = re.sub(r"^(?:some|any)(?:one|body)", "a person", re.sub(r"^(?:the|my|our) ", "a ", text))
    return f"{SHOWS} {text}?"


def _from_chinese(text: str, translate: Translate) -> str | None:
    """Only a few shapes of sentence, with things that the dictionary knows: a guess would watch for ever."""

    def english(word: str) -> str | None:
        name = THINGS.get(word) or translate(word, "en")
        return name if name.isascii() else None

    if (found := AT_PLACE.fullmatch(text)) and (thing := english(found["thing"])):
        where = "in" if found["into"] else PLACES.get(found["where"], "on" if found["onto"] else "at")
        if place := english(found["place"]):
            return f"{SHOWS} a {thing} {where} the {place}?"
    if (found := IN_STATE.fullmatch(text)) and (thing := english(found["thing"])):
        state = STATES[found["state"]]
        if SWITCHED.search(found["thing"]):
            state = {"open": "on", "closed": "off"}.get(state, state)
        return f"Is the {thing} {'boiling' if (found['thing'], state) == ('水', 'open') else state}?"
    if (found := PRESENT.fullmatch(text)) and (thing := english(found["thing"])):
        return f"{SHOWS} a {thing}?"
    return None
