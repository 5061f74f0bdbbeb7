from bimac.language import STOPS, Language, Text, language_of
from bimac.skills.shared.asking import ask_for_words
from bimac.skills.shared.glossary import glossed
from bimac.skills.shared.writing import writing_in
from bimac.skills.signature import Choice, Glance, Said
from bimac.skills.skill import Args, Context, Outcome, Response, Result, Skill, failed

INTO: dict[str, Language] = {"english": "en", "chinese": "zh"}
NAMES = {"en": Text("English", "英文"), "zh": Text("Chinese", "中文")}
ONLY_TWO = failed("I can only translate between English and Chinese.", "我只会中英互译。")


def act(args: Args, context: Context) -> Response:
    if (into := context.detail("into")) == "another":
        return ONLY_TWO
    text, is_seen = str(args["text"]).strip("\"'“”‘’"), "text" in context.seen
    if not text:
        return ask_for_words(Text("What shall I translate?", "要翻译什么？"), "text", context)
    if is_seen and (writing := writing_in(context.photo).rstrip(STOPS)) and _meaning(writing, context):
        text, is_seen = writing, False
    other: Language = "zh" if language_of(text) == "en" else "en"
    wanted = INTO.get(str(into), other)
    name = NAMES[wanted]
    if is_seen:
        found = context.lexicon.translate(text, wanted)
        if language_of(found) != wanted:
            return failed(
                f"I see {text}, and have no {name.en} word for it.",
                f"我看到的是{text}，词典里没有它的{name.zh}。",
            )
        # It is the thing's name, and must not pass for its print.
        reply = Text(
            f"I can name what I see, but not translate its print. In {name.en}: {found}",
            f"我只能说出看到的是什么，不能翻译上面的字。{name.zh}是：{found}",
        )
    elif wanted != other:
        return failed(f'"{text}" is already {name.en}.', f"“{text}”已经是{name.zh}了。")
    elif found := _meaning(text, context):
        reply = Text(f'"{text}" in {name.en}: {found}', f"“{text}”的{name.zh}是：{found}")
    else:
        return failed(
            f'I can\'t translate "{text}". I only have a dictionary of words and short phrases.',
            f"“{text}”我翻译不了。我只有一本词典，只能查单词和短语。",
        )
    return Result(Outcome.DONE, reply.stopped(), content=found)


def _meaning(text: str, context: Context) -> str:
    return context.lexicon.look_up(text) or glossed(text, "zh" if language_of(text) == "en" else "en")


SKILL = Skill(
    name="translate",
    token=36,
    purpose=Text("translate it", "翻译"),
    arguments=(Said("text", else_seen=Glance.NAME),),
    details=(Choice("into", ("", "english", "chinese", "another")),),
    examples=("What's the Chinese for umbrella?", "冰箱用英语怎么说"),
    informs=True,
    act=act,
)
