"""Turns a skill file into a skill."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bimac.language import Text
from bimac.parsing.durations import durations, length
from bimac.parsing.numbers import counts, percentages
from bimac.parsing.words import Found, Parser, Span, fold
from bimac.services.network import ServiceError, UncertainError
from bimac.skills.own import effects
from bimac.skills.own.declaration import OUTPUT, Declaration, in_both, read_declaration
from bimac.skills.signature import PLACEHOLDER, Argument, Number, Said, Seen, Value
from bimac.skills.skill import Args, Context, Missing, Outcome, Proposal, Response, Result, Skill, done

PARSERS: dict[str, Parser] = {"number": counts, "duration": durations, "percent": percentages}
LONGEST_OUTPUT = 300


def skill_from(file: Path) -> Skill:
    declared = read_declaration(file)
    arguments = {name: _argument(name, each.type) for name, each in declared.arguments.items()}
    action = Action(
        file, declared, arguments, declared.acts if declared.confirm is None else declared.confirm
    )
    sees = any(isinstance(argument, Seen) for argument in arguments.values())
    return Skill(
        name=file.stem,
        purpose=in_both(declared.description),
        arguments=tuple(arguments.values()),
        examples=tuple(declared.examples),
        act=action.act,
        confirms=action.confirms,
        needs_photo=sees,
        ignores_photo=not sees,
        rehearses=True,
        informs=True,
        refine=action.with_defaults,
    )


def _argument(name: str, kind: str | list[str]) -> Argument:
    if isinstance(kind, list):
        return Number(name, partial(_options_in, kind))
    if kind in PARSERS:
        return Number(name, PARSERS[kind])
    return Said(name) if kind == "text" else Seen(name)


def _options_in(options: list[str], text: str) -> Iterator[Found]:
    by_form = {fold(option).strip(): option for option in options}
    longest_first = "|".join(map(re.escape, sorted(by_form, key=len, reverse=True)))
    for found in re.finditer(rf"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])", text):
        yield Found(Span(*found.span()), by_form[found[0]])


@dataclass(frozen=True)
class Action:
    file: Path
    declared: Declaration
    arguments: Mapping[str, Argument]
    confirms: bool

    def with_defaults(self, args: Args, seen: frozenset[str]) -> Args:
        defaults = {name: each.default for name, each in self.declared.arguments.items()}
        return {
            name: default if value == "" and (default := defaults[name]) is not None else value
            for name, value in args.items()
        }

    def act(self, args: Args, context: Context) -> Response:
        for name, value in args.items():
            if value == "" and self.declared.arguments[name].default is None:
                question = Text(f"What is the {name.replace('_', ' ')}?", f"请告诉我{name}。")
                return Missing(question, name, partial(self._read_answer, name))
        spoken = {name: self._spoken(name, args, context) for name in args}
        description = in_both(self.declared.description)
        read_back = description.stopped()
        for name, value in spoken.items():
            read_back += Text(f"{name.replace('_', ' ')}: {value}", f"{name}：{value}").stopped()
        return Proposal(read_back, lambda: self._carry_out(args, spoken), needs_tap=self.confirms)

    def _read_answer(self, name: str, transcript: str, routed: str) -> Value | None:
        # A bare "five minutes" is taken for a timer.
        if routed not in ("none", "correct", "set_timer") and not routed.endswith(self.file.stem):
            return None
        if isinstance(argument := self.arguments[name], Number):
            return next((found.value for found in argument.parser(fold(transcript))), None)
        return transcript.strip(" .。") or None if routed != "set_timer" else None

    def _spoken(self, name: str, args: Args, context: Context) -> str:
        if self.declared.arguments[name].type == "duration" and isinstance(seconds := args[name], int):
            return length(seconds)[context.language]
        return context.named(args, name)

    def _carry_out(self, args: Args, spoken: Mapping[str, str]) -> Result:
        printed = b""
        try:
            if self.declared.webhook:
                printed = effects.post(self.declared.webhook, self.file.stem, args)
            elif self.declared.command:
                printed = effects.run(self.declared.command, args, self.file.parent)
        except UncertainError as error:
            doubt = Text("It may or may not have happened.", "不确定有没有执行。")
            return Result(Outcome.UNKNOWN, error.reason + doubt)
        except ServiceError as error:
            return Result(Outcome.FAILED, error.reason)
        output = textwrap.wrap(printed.decode(errors="replace"), LONGEST_OUTPUT) or [""]
        values, say = {**spoken, OUTPUT: output[0].strip()}, in_both(self.declared.say)
        en, zh = (PLACEHOLDER.sub(lambda name: values[name[1]], words).strip() for words in (say.en, say.zh))
        return done(en or "Done.", zh or "已完成。")
