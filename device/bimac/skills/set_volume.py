from bimac.language import Text
from bimac.parsing.numbers import percentages
from bimac.skills.signature import Choice, Number
from bimac.skills.skill import Args, Context, Response, Result, Skill, at_once, done, failed
from bimac.store.volume import Level

STEP, QUIETEST = 20, 10


def refine(args: Args, seen: frozenset[str]) -> Args:
    """An amount with a direction is signed, as "+10" is."""
    change, by = args["change"], args["by"]
    signed = f"{'+' if change == 'up' else '-'}{by}" if by and change in ("up", "down") else change
    return {**args, "change": {"max": 100, "min": QUIETEST}.get(str(change), signed)}


def set_volume(args: Args, context: Context) -> Result:
    change, percent = args["change"], context.store.volume.get().percent
    if change in ("mute", 0):
        context.store.volume.set(Level(percent, muted=True))
        return done(
            "Muted, except for timers, questions and read-backs.", "已静音，计时器、提问和确认提示除外。"
        )
    if isinstance(change, int):
        percent = change
    else:  # Going down never silences it, since that would be a mute that nobody asked for.
        step = int({"up": STEP, "down": -STEP, "unmute": 0}.get(change, change))
        percent = max(min(percent, STEP if change == "down" else QUIETEST), min(100, percent + step))
    context.store.volume.set(Level(percent))
    return done(f"Volume {percent} percent.", f"音量百分之{percent}。")


def act(args: Args, context: Context) -> Response:
    if args["change"] == "":
        return failed("The volume goes from 0 to 100 percent.", "音量只能在0到100之间。")
    return at_once(lambda: set_volume(args, context))


SKILL = Skill(
    name="set_volume",
    token=14,
    purpose=Text("change the volume", "调音量"),
    arguments=(Choice("change", ("up", "down", "mute", "unmute", "max", "min"), parser=percentages),),
    details=(Number("by", percentages),),
    examples=("Speak a little louder", "把音量调到百分之三十"),
    ignores_photo=True,
    act=act,
    refine=refine,
)
