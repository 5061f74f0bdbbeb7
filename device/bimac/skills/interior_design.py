import re
from dataclasses import dataclass
from functools import cache

from bimac.language import Text
from bimac.parsing.words import fold
from bimac.skills.shared.lookup import find, load_guidance
from bimac.skills.signature import Choice, Question, Said
from bimac.skills.skill import Args, Context, Outcome, Result, Skill

ROOM = Question("What type of room is this?", lead="This room is")
SAME_WISH = 0.65  # cosine


@dataclass(frozen=True)
class Tip:
    names: list[str]
    name: Text
    advice: Text


@dataclass(frozen=True)
class Guidance:
    general: Text
    rooms: list[Tip]
    styles: list[Tip]
    features: list[Tip]


@cache
def guidance() -> Guidance:
    return load_guidance("design.toml", Guidance)


def mentioned(text: str, tips: list[Tip], ending: str = "") -> Tip | None:
    """The tip whose name comes first in `text`, and the longer of two that start together."""
    places = [
        (found.start(), -len(name), index)
        for index, tip in enumerate(tips)
        for name in tip.names
        if (found := re.search(rf"(?<![a-z]){re.escape(name)}{ending}", fold(text)))
    ]
    return tips[min(places)[2]] if places else None


def style_for(wish: str, context: Context) -> Tip | None:
    def likeness(tip: Tip) -> float:
        return float(context.lexicon.embed(wish) @ context.lexicon.embed(tip.name[context.language]))

    if named := mentioned(wish, guidance().styles):
        return named
    nearest = max(guidance().styles, key=likeness)
    return nearest if likeness(nearest) >= SAME_WISH else None


def act(args: Args, context: Context) -> Result:
    rooms = {name: room for room in guidance().rooms for name in room.names}
    room, called = find(str(args["room_type"]), rooms), context.named(args, "room_type")
    name, advice = (room.name, room.advice) if room else (Text(called, called), guidance().general)
    reply = Text(f"For the {name.en}:", f"关于{name.zh}：") + advice

    if wish := str(args["design_request"]):
        if style := style_for(wish, context):
            reply += Text(f"For {style.name.en}:", f"{style.name.zh}：") + style.advice
        else:
            reply += Text(f'I have no notes on "{wish}".', f"关于“{wish}”，我没有相关资料。")
    # A room that was named may not be the one in front of the camera.
    in_view = context.scene and (
        "room_type" in context.seen or mentioned(context.scene.description, [room] if room else [])
    )
    if in_view and (feature := mentioned(context.photo.description, guidance().features, r"(?:e?s)?\b")):
        reply += Text(f"I can see the {feature.name.en}.", f"我看到了{feature.name.zh}。") + feature.advice
    return Result(Outcome.DONE, reply)


SKILL = Skill(
    name="interior_design",
    token=6,
    purpose=Text("give decorating advice", "给装修建议"),
    arguments=(Said("room_type", else_seen=ROOM), Said("design_request")),
    details=(
        Choice("trouble", ("", "dark", "glare", "small", "cluttered", "bleak", "noisy", "other")),
        Said("furnishing"),
    ),
    examples=("How could I make this space feel cosier?", "这个房间怎么改成北欧风"),
    informs=True,
    act=act,
)
