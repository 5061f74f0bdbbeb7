"""It only announces the routine. The plan holds the routine's steps after it."""

from bimac.language import Text
from bimac.skills.context import Context
from bimac.skills.shared.routines import ask_for_name, find_routine
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Outcome, Proposal, Result, Skill, Step

NAMES_READ = 5


def act(args: Args, context: Context) -> Step:
    name, routines = str(args["name"]), context.store.routines.where()
    if not routines:
        return Result(Outcome.FAILED, Text("You have saved no routines yet.", "你还没有保存过流程。"))
    if routine := find_routine(name, routines, context.lexicon):
        running = Text(f"Running {routine.name}.", f"开始执行{routine.name}。")
        return Proposal(running, lambda: Result(Outcome.DONE, running), needs_tap=False)
    names = [routine.name for routine in routines[:NAMES_READ]]
    known = Text(f"You have {', '.join(names)}.", f"现有的是{'、'.join(names)}。")
    if not name:
        return ask_for_name(known + Text("Which one?", "要执行哪一个？"))
    return Result(Outcome.FAILED, Text(f"I have no routine like {name}.", f"没有叫{name}的流程。") + known)


SKILL = Skill(
    name="run_routine",
    purpose=Text("run a routine", "执行流程"),
    arguments=(Said("name"),),
    examples=("Run my bedtime routine", "执行睡前流程"),
    rehearses=True,
    act=act,
)
