from bimac.language import NOTHING, Text
from bimac.skills.shared.notes import NO_MATCH, NO_NOTES, WHICH_NOTES, best_note, spoken_note
from bimac.skills.signature import Whole
from bimac.skills.skill import Args, Context, Outcome, Result, Skill

MOST_READ = 3


def act(args: Args, context: Context) -> Result:
    if not (latest := context.store.notes.where(limit=MOST_READ + 1)):
        return NO_NOTES
    if which := context.detail("notes"):
        reply = sum(
            (spoken_note(note, context) for note in latest[: 1 if which == "last" else MOST_READ]), NOTHING
        )
        older = Text("Older ones are on the phone page.", "更早的在手机页面上。")
        return Result(Outcome.DONE, reply + older if which == "all" and len(latest) > MOST_READ else reply)
    note = best_note(str(args["query"]), context)
    return Result(Outcome.DONE, spoken_note(note, context)) if note else NO_MATCH


SKILL = Skill(
    name="recall",
    token=16,
    purpose=Text("look in your notes", "查笔记"),
    arguments=(Whole("query"),),
    details=(WHICH_NOTES,),
    examples=("Where did I put the spare key?", "我的护照放在哪儿了"),
    ignores_photo=True,
    informs=True,
    act=act,
)
