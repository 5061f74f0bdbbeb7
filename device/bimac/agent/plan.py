"""The steps of one request, and how far they have got."""

import re
from dataclasses import dataclass, field, replace

from bimac.agent.deciding.filling import Call
from bimac.agent.look_again import asks_for_a_check
from bimac.language import Language, Text, language_of
from bimac.parsing.words import fold
from bimac.skills import none, run_routine, save_routine, watch
from bimac.skills.signature import Said
from bimac.skills.skill import Outcome, Result
from bimac.store.routines import SavedStep

NAMES_THE_PHOTO = re.compile(r"\b(?:this|these|photo|picture|pic|image)\b|这个|这张|照片|图片")
# "Text Sam that I did" would tell Sam nothing by itself.
REFERS_BACK = re.compile(
    r"(?:i|we)(?:'ve)? (?:did|have|done|ordered|bought)(?: it| so| them| that)?|(?:it|that)(?:'s| is) \w+"
    r"|我?(?:已经)?(?:[买订点办弄]好?|下单|搞定)过?了"
)
LEAST_FINISHED_FIRST = (Outcome.QUEUED, Outcome.HANDED_OFF, Outcome.DONE)


@dataclass
class Plan:
    calls: list[Call] = field(default_factory=lambda: [Call(none.SKILL, {})])
    results: list[Result] = field(default_factory=list)
    """Of the steps that have gone well, in order."""
    unchecked: Result | None = None
    """The current step's, while a fresh photo has still to bear it out."""
    is_rehearsed: bool = False
    unfolded: set[int] = field(default_factory=set)
    """The steps that run a routine, and are already followed by its steps."""
    corrects: Result | None = None
    """What the uncorrected request has already done."""

    @property
    def position(self) -> int:
        return len(self.results)

    @property
    def is_finished(self) -> bool:
        return self.position == len(self.calls)

    @property
    def outcome(self) -> Outcome:
        """Of a finished plan."""
        return min((result.outcome for result in self.results), key=LEAST_FINISHED_FIRST.index)

    def resumed(self) -> "Plan":
        return Plan([*self.calls], [*self.results], unfolded={*self.unfolded}, corrects=self.corrects)

    def source_for(self, index: int) -> tuple[str, int] | None:
        """The argument of a step that takes an earlier result, and the step that gives it."""
        call = self.calls[index]
        informing = [earlier for earlier in range(index) if self.calls[earlier].skill.informs]
        for argument in call.skill.arguments:
            if informing and isinstance(argument, Said) and argument.else_result:
                if argument.name in call.given | call.handed_on:
                    return None
                if argument.name in call.said:
                    takes = bool(REFERS_BACK.fullmatch(fold(str(call.args[argument.name]))))
                else:
                    takes = not NAMES_THE_PHOTO.search(fold(call.request))
                return (argument.name, informing[-1]) if takes else None
        return None

    def content_of(self, index: int, language: Language) -> str | None:
        """None until it is known."""
        if self.calls[index].skill is watch.SKILL:
            return str(self.calls[index].args["condition"])
        if index >= self.position:
            return None
        result = self.results[index]
        return result.reply[language] if result.content is None else result.content

    def bound(self, index: int) -> Call:
        """The call with an earlier result in its place, or else words that stand for that."""
        call = self.calls[index]
        if not (source := self.source_for(index)):
            return call
        name, earlier = source
        language = language_of(call.request)
        if (content := self.content_of(earlier, language)) is None:
            content = Text(f"the result of step {earlier + 1}", f"第{earlier + 1}步的结果")[language]
        if name in call.said:
            content = f"{call.args[name]}{Text(': ', '：')[language]}{content}"
        return replace(
            call,
            args={**call.args, name: content},
            seen=call.seen - {name},
            handed_on=frozenset({name}),
            rests_on_photo=False,
        )

    def to_save(self, before: int | None = None) -> tuple[SavedStep, ...]:
        return tuple(
            SavedStep(call.request, call.skill.name, {name: call.args[name] for name in call.given})
            for call in self.calls[:before]
            if call.request and call.skill not in (run_routine.SKILL, save_routine.SKILL)
        )

    def account(self, stopped_by: Result) -> Text:
        """What was and was not done. A step that may have happened is in neither list; its reply says so."""
        account, is_in_doubt = Text("", ""), stopped_by.outcome is Outcome.UNKNOWN or bool(self.unchecked)
        waiting = self.calls[self.position + is_in_doubt :]
        if self.unchecked and waiting and asks_for_a_check(waiting[0]):
            del waiting[0]  # That check is what has just been made.
        lists = {
            Text("Done before that:", "之前已完成："): self.calls[: self.position],
            Text("Not done:", "没有做的："): waiting,
        }
        for heading, calls in lists.items():
            steps = [
                call.request.rstrip(".?!。？！") for call in calls if call.skill is not run_routine.SKILL
            ]
            if steps and len(self.calls) > 1:
                account += heading + Text(f"{'; '.join(steps)}.", f"{'；'.join(steps)}。")
        return account
