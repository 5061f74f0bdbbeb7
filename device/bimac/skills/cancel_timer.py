from bimac.language import Text
from bimac.skills.shared.asking import ask_which, listed
from bimac.skills.shared.schedule import JUST_RANG_SECONDS, VALUES, WHICH, Entry, meant
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Context, Proposal, Response, Result, Skill, done
from bimac.store.pending import Timer

MOST_NAMED = 3


def cancel(found: list[Entry], what: Text, context: Context) -> Result:
    store = context.store

    def delete() -> None:
        for entry in found:
            (store.timers if isinstance(entry.row, Timer) else store.reminders).delete(entry.row.id)

    made = store.undo.recorded([store.timers, store.reminders], delete)
    return done(f"I cancelled {what.en}.", f"已取消{what.zh}。", made)


def act(args: Args, context: Context) -> Response:
    is_specific = (
        args["label"] or context.detail("every") or any(context.detail(each.name) for each in VALUES)
    )
    # The press has already silenced it, and "turn off the alarm" must not cost tomorrow's.
    if not is_specific and context.store.last_bell.within(JUST_RANG_SECONDS):
        return done(
            "It has stopped ringing. To cancel another, name it.", "已经不响了。要取消别的，请说是哪一个。"
        )
    if isinstance(found := meant(args, context), Result):
        return found
    names = [entry.name for entry in found]
    if len(found) > 1 and not context.detail("every"):
        return ask_which(names, "label", context)
    what = (
        listed(names)
        if len(names) <= MOST_NAMED
        else Text(f"all {len(names)} of them", f"全部{len(names)}个")
    )
    # A timer is soon set again, and a calendar is not.
    needs_tap = sum(entry.kind != "timer" for entry in found) > 1
    return Proposal(
        Text(f"Cancel {what.en}.", f"取消{what.zh}。"), lambda: cancel(found, what, context), needs_tap
    )


SKILL = Skill(
    name="cancel_timer",
    token=29,
    purpose=Text("cancel a timer or a reminder", "取消计时器或提醒"),
    arguments=(Said("label"),),
    details=WHICH,
    examples=("Scrap the egg timer", "把明早的闹钟取消"),
    ignores_photo=True,
    undoes_first=True,
    act=act,
)
