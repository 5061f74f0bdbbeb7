from bimac.language import Text
from bimac.skills.shared.asking import ask_for_words
from bimac.skills.shared.notes import NO_MATCH, NO_NOTES, WHICH_NOTES, best_note
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Context, Proposal, Response, Result, Skill, done, failed
from bimac.step import Status, Step

PURPOSE = Text("delete a note", "删除笔记")
DELETED = done("I deleted the note.", "这条笔记已删除。")


def act(args: Args, context: Context) -> Response:
    notes, query, which = context.store.notes, str(args["query"]), context.detail("notes")
    if not (latest := notes.where(limit=1)):
        return NO_NOTES
    if not query and which == "all":
        return failed(
            "I delete notes one at a time. The phone page can erase everything.",
            "笔记我只能一条一条删。手机页面上可以全部清除。",
        )
    if not query and not which:
        return ask_for_words(Text("Which note?", "要删哪条笔记？"), "query", context)
    if not (note := best_note(query, context) if query else latest[0]):
        return NO_MATCH

    def delete() -> Result:
        # This request names the note, so it goes too. One with no words takes its place.
        if not context.store.delete_for_good(notes.name, note.id, also=[context.request]):
            return NO_MATCH
        context.store.history.save(
            0,
            transcript="…",
            language=context.language,
            steps=[Step(SKILL.name, words=PURPOSE[context.language], status=Status.ENDED, result=DELETED)],
            outcome=DELETED.outcome,
            reply=DELETED.reply[context.language],
        )
        return DELETED

    words = note.text or context.local(note.subject)
    read_back = Text(f"Delete this note: {words}", f"删除这条笔记：{words}").stopped()
    return Proposal(read_back, delete, terms=str(note.id))


SKILL = Skill(
    name="forget",
    token=37,
    purpose=PURPOSE,
    arguments=(Said("query"),),
    details=(WHICH_NOTES,),
    examples=("Delete my note about the gate code", "把停车位那条笔记删了"),
    ignores_photo=True,
    rehearses=True,
    act=act,
)
