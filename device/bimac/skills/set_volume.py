from bimac.language import Text
from bimac.parsing.numbers import percentages
from bimac.skills.signature import Choice
from bimac.skills.skill import Args, Context, Result, Skill, at_once, done
from bimac.store.volume import Level

STEP = 20


def set_volume(args: Args, context: Context) -> Result:
    change, percent = args["change"], context.store.volume.get().percent
    if change in ("mute", 0):
        context.store.volume.set(Level(percent, muted=True))
        return done(
            "Muted, except for timers, questions and read-backs.", "已静音，计时器、提问和确认提示除外。"
        )
    steps = {
        "up": min(100, percent + STEP),
        "down": max(min(percent, STEP), percent - STEP),
        "unmute": percent,
    }
    percent = change if isinstance(change, int) else steps[change]
    context.store.volume.set(Level(percent))
    return done(f"Volume {percent} percent.", f"音量百分之{percent}。")


SKILL = Skill(
    name="set_volume",
    token=14,
    purpose=Text("change the volume", "调音量"),
    arguments=(Choice("change", ("up", "down", "mute", "unmute"), parser=percentages),),
    examples=("Speak a little louder", "把音量调到百分之三十"),
    ignores_photo=True,
    act=lambda args, context: at_once(lambda: set_volume(args, context)),
)
