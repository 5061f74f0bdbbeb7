from bimac.language import Text
from bimac.skills.context import Context
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Outcome, Result, Skill, sentence


def act(args: Args, context: Context) -> Result:
    note, scene = str(args["note"]), context.scene
    if not note and not scene:
        return Result(
            Outcome.FAILED, Text("I heard no note, and have no photo.", "我没听到要记的内容，也没有照片。")
        )
    subject, caption = (scene.name, scene.caption) if scene else ("", "")
    # Embedded apart, since the photo may have nothing to do with the words.
    embeddings = [context.lexicon.embed(text) for text in (note, subject, caption) if text]
    made = "notes", context.store.notes.add(note, subject, caption, embeddings, context.jpeg())
    if note:
        reply = Text(sentence(f"Noted, {note}"), sentence(f"记下了，{note}", "。"))
        return Result(Outcome.DONE, reply, made=made)
    name = context.local(subject)
    return Result(
        Outcome.DONE, Text(f"I kept the photo of the {name}.", f"已保存这张{name}的照片。"), made=made
    )


SKILL = Skill(
    name="remember",
    purpose=Text("take a note", "记笔记"),
    arguments=(Said("note", else_result=True),),
    examples=("Remember that the spare key is in the blue jar", "记一下护照在书桌抽屉里"),
    act=act,
)
