from bimac.language import Text
from bimac.parsing.dates import day
from bimac.skills.signature import Whole
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, failed, sentence
from bimac.store.records import Note

RELATED = 0.4  # cosine


def in_words(note: Note, context: Context) -> Text:
    when = day(note.at)
    if note.text:
        return Text(f"You noted {when.en}: {note.text}", f"你{when.zh}记过：{note.text}").stopped()
    return Text(
        sentence(f"You kept a photo {when.en}: {note.caption}") + " It's on the phone page.",
        f"你{when.zh}存过一张{context.local(note.subject)}的照片，可以在手机页面上看。",
    )


def act(args: Args, context: Context) -> Result:
    notes = context.store.notes
    if note := notes.nearest(context.lexicon.embed(str(args["query"])), RELATED):
        return Result(Outcome.DONE, in_words(note, context))
    if latest := notes.where(limit=1):
        preface = Text("No note matches that. Here is the latest.", "没有相符的笔记。这是最近的一条。")
        return Result(Outcome.FAILED, preface + in_words(latest[0], context))
    return failed("You have no notes yet.", "你还没有任何笔记。")


SKILL = Skill(
    name="recall",
    token=16,
    purpose=Text("look in your notes", "查笔记"),
    arguments=(Whole("query"),),
    examples=("Where did I put the spare key?", "我的护照放在哪儿了"),
    ignores_photo=True,
    informs=True,
    act=act,
)
