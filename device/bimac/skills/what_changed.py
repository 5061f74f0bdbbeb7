import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PIL import Image

from bimac.language import Text
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, done, failed

if TYPE_CHECKING:
    from bimac.models.classifier import Classifier, Entry

NO_EARLIER = failed(
    "I have no earlier photo to compare with. Ask me again after the change.",
    "我没有之前的照片可以比较。等有变化后再问我一次。",
)
OTHER_VIEW = failed(
    "The last photo shows another view, so I can't compare them. Ask me again from here after the change.",
    "上一张照片拍的不是这里，我没法比较。等有变化后，在这个位置再问我一次。",
)
SIDES = (Text("on the left", "左边"), Text("in the middle", "中间"), Text("on the right", "右边"))
BEFORE, NOW = Text("Before, it looked like:", "之前像是"), Text("Now it looks like:", "现在像是")
BACKGROUND = ("fixtures", "scenes", "landmarks", "print")


def _names(parts: Sequence[Image.Image], classifier: "Classifier") -> list[list[str]]:
    """What each part shows, other than background. With no sure name, the plainer part gets two guesses."""

    def movable(entries: Sequence["Entry | None"]) -> list[str]:
        names = [each.en for each in entries if each and each.kind not in BACKGROUND]
        return names if len(names) == len(entries) else []

    odds = [classifier.log_odds(part) for part in parts]
    names = [movable([classifier.recognise(each)]) for each in odds]
    if not any(names):
        guesses = [movable(classifier.torn_between(each)) for each in odds]
        plainest = max(range(len(parts)), key=lambda at: (bool(guesses[at]), odds[at].max()))
        names[plainest] = guesses[plainest]
    return names


def act(args: Args, context: Context) -> Result:
    # OpenCV is slow to load, and the phone page lists skills without it.
    from bimac.media.changes import OtherViewError, largest_change

    history = context.store.history
    last = history.where("photo IS NOT NULL", limit=1)
    if not (jpeg := last and history.photo(last[0].id)):
        return NO_EARLIER
    try:
        change = largest_change(Image.open(io.BytesIO(jpeg)).convert("RGB"), context.photo.photo)
    except OtherViewError:
        return OTHER_VIEW
    if not change:
        return done("Nothing has changed that I can see.", "我没看出有什么变化。")
    old, new = _names((change.before, change.after), context.photo.vision.classifier)
    side = SIDES[int(change.across * len(SIDES))]
    reply = Text(f"Something changed {side.en}.", f"{side.zh}有变化。")
    for names, opening in ((old, BEFORE), (new, NOW)):
        if names and old != new:
            chinese = "或".join(map(context.local, names))
            reply += Text(f"{opening.en} {' or '.join(names)}.", f"{opening.zh}{chinese}。")
    if old and old == new:
        reply += Text(f"It is at the {old[0]}.", f"就在{context.local(old[0])}那里。")
    return Result(Outcome.DONE, reply)


SKILL = Skill(
    name="what_changed",
    token=43,
    purpose=Text("compare with the last photo", "和上一张照片比较"),
    arguments=(),
    examples=("What has changed since the last photo?", "和刚才比有什么变化"),
    needs_photo=True,
    informs=True,
    act=act,
)
