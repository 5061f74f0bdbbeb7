from bimac.language import Text
from bimac.skills.signature import REFERS_TO, Said
from bimac.skills.skill import Args, Context, Outcome, Response, Result, Skill, at_once, failed


def act(args: Args, context: Context) -> Response:
    note, scene, notes = str(args["note"]), context.scene, context.store.notes
    if not note and not scene:
        return failed("I heard no note, and have no photo.", "我没听到要记的内容，也没有照片。")
    photo = context.jpeg() if note else context.photo.jpeg()
    subject, caption = (scene.name, scene.caption) if scene and photo else ("", "")
    # Embedded apart, since the photo may have nothing to do with the words.
    embeddings = [context.lexicon.embed(text) for text in (note, subject, caption) if text]
    if note:
        reply = Text(f"Noted, {note}", f"记下了，{note}").stopped()
        if scene and notes.database.is_nearly_full():
            reply += Text("My storage is nearly full, so I kept no photo.", "存储快满了，所以没有保存照片。")
    else:
        name = context.local(subject)
        reply = Text(f"I kept the photo of the {name}.", f"已保存这张{name}的照片。")

    def keep() -> Result:
        row = notes.add(note, subject, caption, embeddings, photo)
        return Result(Outcome.DONE, reply, made=(notes.name, row))

    return at_once(keep)


SKILL = Skill(
    name="remember",
    token=15,
    purpose=Text("take a note", "记笔记"),
    arguments=(Said("note", else_result=True),),
    details=(REFERS_TO,),
    examples=("Remember that the spare key is in the blue jar", "记一下护照在书桌抽屉里"),
    act=act,
)
