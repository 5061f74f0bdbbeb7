import re
from dataclasses import dataclass
from functools import cache

from bimac.language import NOTHING, Text
from bimac.parsing.words import fold
from bimac.skills.shared.lookup import find, load_guidance
from bimac.skills.signature import Choice, Question, Said
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, failed

ROOM = Question("What type of room is this?", lead="This room is")
SAME_WISH = 0.65  # cosine


@dataclass(frozen=True)
class Tip:
    names: list[str]
    name: Text
    advice: Text
    cures: str = ""
    """The trouble that it is the answer to."""


@dataclass(frozen=True)
class Guidance:
    general: Text
    rooms: list[Tip]
    styles: list[Tip]
    features: list[Tip]
    topics: list[Tip]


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


def _by_name(name: str, tips: list[Tip]) -> Tip | None:
    return find(name, {known: tip for tip in tips for known in (*tip.names, tip.name.zh)})


def refine(args: Args, seen: frozenset[str]) -> Args:
    """A room's trouble has the same cure in any room, so it needs no photo."""
    if args["trouble"] and not args["room_type"]:
        return {name: value for name, value in args.items() if name != "room_type"}
    return args


def act(args: Args, context: Context) -> Result:
    """A room's usual advice may be the opposite of what was asked for, so it is given only if nothing was."""
    room, wish = _by_name(str(args["room_type"]), guidance().rooms), str(args["design_request"])
    trouble, furnishing = context.detail("trouble"), str(context.detail("furnishing"))
    cure = next((tip for tip in guidance().styles if trouble and tip.cures == trouble), None)
    if trouble and not cure:
        return failed(
            "I have notes on decorating, but none on that. A builder could advise you.",
            "我只有装饰布置方面的资料，这个问题请找专业师傅看看。",
        )
    if style := cure or (style_for(wish, context) if wish else None):
        place = Text(f" in the {room.name.en}", room.name.zh) if room else NOTHING
        reply = Text(f"For {style.name.en}{place.en}:", f"{place.zh}想要{style.name.zh}：") + style.advice
        return Result(Outcome.DONE, reply if style.cures else reply + _about_the_view(room, context))
    if feature := None if wish else _by_name(furnishing, guidance().features + guidance().topics):
        return Result(Outcome.DONE, _about(feature))
    if asked := wish or furnishing:
        return failed(f'I have no notes on "{asked}".', f"关于“{asked}”，我没有相关资料。")
    usual = _about(room) if room else Text("For any room:", "一般来说：") + guidance().general
    return Result(Outcome.DONE, usual + _about_the_view(room, context))


def _about(tip: Tip) -> Text:
    return Text(f"For the {tip.name.en}:", f"关于{tip.name.zh}：") + tip.advice


def _about_the_view(room: Tip | None, context: Context) -> Text:
    # A room that was named may not be the one in front of the camera.
    in_view = context.scene and (
        "room_type" in context.seen or mentioned(context.scene.description, [room] if room else [])
    )
    if in_view and (feature := mentioned(context.photo.description, guidance().features, r"(?:e?s)?\b")):
        return Text(f"I can see the {feature.name.en}.", f"我看到了{feature.name.zh}。") + feature.advice
    return NOTHING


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
    refine=refine,
)
