from bimac.language import NOTHING, Text
from bimac.parsing.durations import length
from bimac.skills.shared.notes import best_note, spoken_note
from bimac.skills.shared.schedule import WHICH, Entry, entries, meant
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Context, Outcome, Result, Skill
from bimac.store.pending import Timer

MOST_READ = 6


def in_words(entry: Entry) -> Text:
    name = entry.name[0].upper() + entry.name[1:]
    if not isinstance(entry.row, Timer):
        return Text(f"You have {entry.name}.", f"你有{name}。")
    left = length(max(1, round(entry.row.left)))
    if entry.row.held:
        return Text(f"{name} is paused, with {left.en} left.", f"{name}已暂停，还剩{left.zh}。")
    return Text(f"{name} has {left.en} left.", f"{name}还剩{left.zh}。")


def instead(none: Text, label: str, context: Context) -> Text:
    """An appointment may have been taken down as a note, and a timer may go by other words."""
    kind = context.detail("kind")
    if label and kind != "timer" and (note := best_note(label, context)):
        return spoken_note(note, context)
    timers = [
        entry for entry in entries(context) if entry.kind == "timer" and label and kind in ("", "timer")
    ]
    return sum(map(in_words, timers[:MOST_READ]), none)


def act(args: Args, context: Context) -> Result:
    if isinstance(found := meant(args, context), Result):  # That there is nothing is an answer too.
        return Result(Outcome.DONE, instead(found.reply, str(args["label"]), context))
    more = len(found) - MOST_READ
    rest = (
        Text(f"{more} more are on the phone page.", f"还有{more}个，在手机页面上。") if more > 0 else NOTHING
    )
    return Result(Outcome.DONE, sum(map(in_words, found[:MOST_READ]), NOTHING) + rest)


SKILL = Skill(
    name="check_timers",
    token=28,
    purpose=Text("check your timers and reminders", "查计时器和提醒"),
    arguments=(Said("label"),),
    details=WHICH,
    examples=("How long has the rice got left?", "我明天有什么提醒"),
    ignores_photo=True,
    informs=True,
    act=act,
)
