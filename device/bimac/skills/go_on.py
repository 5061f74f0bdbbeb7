from bimac.language import NOTHING, Text
from bimac.skills.shared.writing import in_parts, read_out
from bimac.skills.skill import Args, Context, Result, Skill, failed

BOOKMARK_SECONDS, BOOKMARK_REQUESTS = 1800, 10
THE_END = Text("That's the end.", "念完了。")


def act(args: Args, context: Context) -> Result:
    """The history keeps the place, so other requests may come between, and any process can go on."""
    recent = [
        each for each in context.store.history.where(limit=BOOKMARK_REQUESTS) if each.age < BOOKMARK_SECONDS
    ]
    results = (step.result for request in recent for step in reversed(request.steps) if step.result)
    rest = next((result.rest for result in results if result.rest is not None), None)
    if rest is None:
        return failed("I wasn't in the middle of reading anything.", "我刚才没有念到一半的东西。")
    if not rest:
        return failed(
            "That was all I could see. For another page, show it to me and ask me to read it.",
            "我看到的已经念完了。要念下一页，请对准它再让我念。",
        )
    return read_out(NOTHING, rest, NOTHING if in_parts(rest)[1] else THE_END)


SKILL = Skill(
    name="go_on",
    token=42,
    purpose=Text("go on reading", "接着念"),
    arguments=(),
    examples=("Keep reading", "接着念"),
    ignores_photo=True,
    informs=True,
    act=act,
)
