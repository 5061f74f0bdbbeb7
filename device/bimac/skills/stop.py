from contextlib import suppress

from bimac.errors import StoreError
from bimac.skills.shared.asking import listed
from bimac.skills.shared.schedule import JUST_RANG_SECONDS
from bimac.skills.signature import Choice
from bimac.skills.skill import Context, Result, Role, Skill, at_once, done

ALL_RIGHT = done("All right.", "好的。")


def stop(context: Context) -> Result:
    """The press has already silenced the voice and any bell. This ends what else is under way."""
    store = context.store
    if names := context.outputs.stop_timed():
        return done(f"I stopped the {listed(names).en}.", f"已停止{listed(names).zh}。")
    with suppress(StoreError):
        if store.last_bell.within(JUST_RANG_SECONDS):
            return ALL_RIGHT
        if store.watches.end_all():
            return done("I've stopped watching.", "我不再盯着了。")
        if store.timers.current():
            return done("All right. Your timer is still running.", "好的。计时器还在继续。")
    return ALL_RIGHT


SKILL = Skill(
    name="stop",
    token=39,
    role=Role.DISMISSAL,
    arguments=(),
    details=(Choice("ending", ("stop", "never_mind")),),
    examples=("That's enough now", "好了别说了"),
    ignores_photo=True,
    act=lambda args, context: (
        ALL_RIGHT if context.detail("ending") == "never_mind" else at_once(lambda: stop(context))
    ),
)
