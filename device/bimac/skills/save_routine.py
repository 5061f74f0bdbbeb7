from bimac.language import Text
from bimac.skills.shared.routines import ask_for_name, likeness, named
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Context, Proposal, Response, Result, Role, Skill, done, failed
from bimac.step import Step
from bimac.store.routines import LONGEST_NAME

NOTHING_TO_SAVE = failed(
    "I can only save a request that has just worked. Ask for it first.",
    "我只能保存刚刚成功完成的请求，请先说一遍要做的事。",
)


def act(args: Args, context: Context) -> Response:
    name, steps, routines = str(args["name"]), context.steps_that_worked, context.store.routines
    if not steps:
        return NOTHING_TO_SAVE
    if not name:
        return ask_for_name(Text("What shall I call it?", "给它起个什么名字？"))
    if len(name) > LONGEST_NAME:
        return failed("That name is too long.", "这个名字太长了。")
    saved = [Step(step.skill, step.owners_args(), step.words) for step in steps]
    old = named(name, routines.every())

    def save() -> Result:
        routines.save(name, saved, old)
        likeness(name, context)  # This keeps its meaning, so that no later request waits for it.
        return done(
            f'Saved as {name}. To run it, say "run {name}".', f"已存为{name}。说“运行{name}”就能执行。"
        )

    replacing = Text(f"This replaces your routine {name}.", f"这会替换已有的流程{name}。")
    return Proposal(replacing, save, needs_tap=old is not None)


SKILL = Skill(
    name="save_routine",
    token=25,
    role=Role.SAVING,
    purpose=Text("save a routine", "保存流程"),
    arguments=(Said("name"),),
    examples=("Save that as bedtime", "把刚才的存为睡前流程"),
    ignores_photo=True,
    rehearses=True,
    act=act,
)
