import re

from bimac.language import NOTHING, Text
from bimac.parsing.numbers import NUMBER
from bimac.parsing.sums import LARGEST, UnreadableError, is_rounded, spoken_number, worked_out
from bimac.parsing.units import Conversion, conversion_in
from bimac.parsing.words import fold
from bimac.skills.shared.asking import ask_for_words
from bimac.skills.signature import Said
from bimac.skills.skill import Args, Context, Response, Result, Skill, done, failed

TOO_LARGE = failed("That number is too large for me.", "这个数太大了，我算不了。")
UNDEFINED = failed(
    "That has no answer. I can't divide by zero, or take the root of a negative number.",
    "这个没有答案。不能除以零，负数也不能开方。",
)


def converted(conversion: Conversion, context: Context) -> Result:
    given, into = conversion.amounts[0][1], conversion.into
    if (number := conversion.result(context.settings_file.usable().region == "uk")) is None:
        return failed(
            f"I can't turn {given.many.en} into {into.many.en}, since they measure different things.",
            f"{given.many.zh}和{into.many.zh}量的不是同一种东西，没法换算。",
        )
    if not abs(number) < LARGEST:
        return TOO_LARGE
    rounded = round(number, 2) if abs(number) >= 1 else float(f"{round(number, 12):.3g}")
    before, after = (
        sum(
            (
                Text(
                    f"{spoken_number(n)} {(unit.one if n == 1 else unit.many).en}",
                    spoken_number(n) + unit.one.zh,
                )
                for n, unit in side
            ),
            NOTHING,
        )
        for side in (conversion.amounts, [(rounded, into)])
    )
    about = Text("about ", "约") if abs(rounded - number) > 1e-9 else NOTHING
    return done(f"{before.en} is {about.en}{after.en}.", f"{before.zh}{about.zh}等于{after.zh}。")


def answer(words: str, context: Context) -> Result | None:
    """None if the words are no sum."""
    if conversion := conversion_in(fold(words)):
        return converted(conversion, context)
    try:
        number = worked_out(fold(words))
    except UnreadableError:
        return None
    except OverflowError:
        return TOO_LARGE
    except ArithmeticError:
        return UNDEFINED
    about, result = Text("about ", "约") if is_rounded(number) else NOTHING, spoken_number(number)
    if words == context.request:
        return done(f"That is {about.en}{result}.", f"{about.zh}等于{result}。")
    return done(f"{words[0].upper()}{words[1:]} is {about.en}{result}.", f"{words}{about.zh}等于{result}。")


def act(args: Args, context: Context) -> Response:
    """A sum is worked out whole: if the request has numbers beside the expression, all of it is read."""
    words, request = str(args["expression"]), context.request
    has_more = re.search(NUMBER, fold(request.replace(words, " ")).replace("一下", ""))
    if result := (words and not has_more and answer(words, context)) or answer(request, context):
        return result
    if not words and not has_more:
        return ask_for_words(Text("What shall I work out?", "要算什么？"), "expression", context)
    return failed("I can't work that out.", "这个我算不出来。")


SKILL = Skill(
    name="calculate",
    token=34,
    purpose=Text("work out a sum", "算一下"),
    arguments=(Said("expression"),),
    examples=("Work out eleven times nineteen", "三公里是多少英里"),
    ignores_photo=True,
    informs=True,
    act=act,
)
