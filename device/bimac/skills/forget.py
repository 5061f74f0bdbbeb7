from bimac.language import Text
from bimac.skills.shared.asking import ask_for_words
from bimac.skills.shared.notes import NO_MATCH, NO_NOTES, WHICH_NOTES, best_note
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Context, Proposal, Response, Result, Skill, done, failed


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
        return done("I deleted the note.", "这条笔记已删除。") if notes.delete(note.id) else NO_MATCH

    words = note.text or context.local(note.subject)
    read_back = Text(f"Delete this note: {words}", f"删除这条笔记：{words}").stopped()
    return Proposal(read_back, delete, terms=str(note.id))


SKILL = Skill(
    name="forget",
    token=37,
    purpose=Text("delete a note", "删除笔记"),
    arguments=(Said("query"),),
    details=(WHICH_NOTES,),
    examples=("Delete my note about the gate code", "把停车位那条笔记删了"),
    ignores_photo=True,
    rehearses=True,
    act=act,
)
