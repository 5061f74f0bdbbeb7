"""Its own step only announces the routine, whose steps are put after it."""

from collections.abc import Iterator
from dataclasses import replace

from bimac.language import Text
from bimac.skills.shared.routines import ask_for_name, bare, find_routine, likeness, named
from bimac.skills.signature import Said
from bimac.skills.skill import (
    Args,
    Context,
    Outcome,
    Response,
    Result,
    Role,
    Skill,
    Understand,
    at_once,
    done,
    failed,
)
from bimac.step import Arg, Source, Step
from bimac.store.routines import Routine

NAMES_READ = 5
UNASKED_PARAPHRASE = 0.8  # cosine; words that do not ask for a routine must be very near its name


def claim(context: Context, understand: Understand) -> Step | None:
    """A routine's name alone runs it, and so do words much like it that fit no skill."""
    words, routines = context.request, context.store.routines.every()
    routine = named(words, routines)
    if not routine and context.step.skill == "none" and context.detail("topic") in ("", "greeting"):
        cosines = likeness(words, context)
        near = [each for each in routines if cosines.get(each.id, [0])[0] >= UNASKED_PARAPHRASE]
        routine = near[0] if len(near) == 1 else None
    return Step(SKILL.name, {"name": Arg(routine.name, Source.SAID)}, words) if routine else None


def unfold(context: Context, understand: Understand, callers: tuple[Routine, ...] = ()) -> Iterator[Step]:
    step, routines = context.step, context.store.routines.every()
    name = str(step.values["name"])
    wordings = {bare(name), bare(step.words)}
    called = [each for each in routines if bare(each.name) in wordings]
    renamed = [each for each in routines if callers and wordings & set(map(bare, each.former_names))]
    # A routine's steps say much what it means, so by meaning it would find itself.
    others = [each for each in routines if each not in callers]
    routine = next(iter(called + renamed), None) or find_routine(name, others, context)
    if not routine or routine in callers:
        yield step.with_args({"name": Arg(routine.name, Source.SAID)}) if routine else step
        return
    yield replace(step.with_args({"name": replace(step.args["name"], value=routine.name)}), is_unfolded=True)
    for inner in (each for saved in routine.steps for each in understand(saved)):
        is_routine = inner.skill == SKILL.name
        yield from (
            unfold(replace(context, step=inner), understand, (*callers, routine)) if is_routine else [inner]
        )


def act(args: Args, context: Context) -> Response:
    name, routines = str(args["name"]), context.store.routines.every()
    if context.step.is_unfolded:
        return at_once(lambda: done(f"Running {name}.", f"开始执行{name}。"))
    if not routines:
        return failed("You have saved no routines yet.", "你还没有保存过流程。")
    if named(name, routines):
        return failed(f"The routine {name} would run itself.", f"流程{name}会调用它自己。")
    names = [routine.name for routine in routines[:NAMES_READ]]
    known = Text(f"You have {', '.join(names)}.", f"现有的是{'、'.join(names)}。")
    if not name:
        return ask_for_name(known + Text("Which one?", "要执行哪一个？"))
    return Result(Outcome.FAILED, Text(f"I have no routine like {name}.", f"没有叫{name}的流程。") + known)


SKILL = Skill(
    name="run_routine",
    token=26,
    role=Role.ROUTINE,
    purpose=Text("run a routine", "执行流程"),
    arguments=(Said("name"),),
    examples=("Run my bedtime routine", "执行睡前流程"),
    rehearses=True,
    act=act,
    claim=claim,
    unfold=unfold,
)
