"""Changing what a correction names, and nothing else."""

import re
from dataclasses import replace

from bimac.agent.deciding.filling import Call
from bimac.parsing.numbers import counts, durations
from bimac.parsing.words import fold
from bimac.skills.signature import Argument, Choice, Number, Value

TAKES_BACK = re.compile(r"(?:no|nope|actually|wait|sorry|oops)\b|不[对是,]|错了|等等|改|换")


def with_values(call: Call, values: dict[str, Value]) -> Call:
    """The owner's own values, in place of any that came from the photo."""
    seen = call.seen - values.keys()
    return replace(
        call,
        args={**call.args, **values},
        seen=seen,
        given=call.given | values.keys(),
        rests_on_photo=call.skill.needs_photo or (call.rests_on_photo and seen == call.seen),
    )


def corrected(call: Call, correction: Call) -> Call | None:
    """`correction` is what the new words give for the same skill. None if they change nothing."""
    arguments = call.skill.arguments
    changes = {
        argument.name: value
        for argument in arguments
        if (value := _new_value(argument, call, correction)) is not None and value != call.args[argument.name]
    }
    if not changes:
        return None
    # A category follows from the thing, so a new thing brings its own.
    follows = not call.skill.ignores_photo and any(isinstance(value, str) for value in changes.values())
    for argument in arguments:
        if follows and isinstance(argument, Choice) and "" not in argument.options:
            changes[argument.name] = correction.args[argument.name]
    return with_values(call, changes)


def _new_value(argument: Argument, call: Call, correction: Call) -> Value | None:
    old, new = call.args[argument.name], correction.args[argument.name]
    if isinstance(argument, Choice) and "" not in argument.options and isinstance(new, str):
        return None  # One of its options is picked whatever the words are.
    if argument.name in correction.said:
        return new
    numbers = [int(found.value) for found in counts(fold(correction.request))]
    if isinstance(argument, Number) and argument.parser is durations and isinstance(old, int) and numbers:
        is_alone = len(numbers) == 1 and not correction.said
        return numbers[0] * next(unit for unit in (3600, 60, 1) if old % unit == 0) if is_alone else None
    return None
