"""Words that only make sense after another request: an answer, a correction, or "say that again"."""

from collections.abc import Iterable
from dataclasses import replace

from bimac.agent import doubts
from bimac.agent.conversation import Conversation
from bimac.agent.correcting import Correcting
from bimac.agent.exchange import Exchange
from bimac.agent.interpreter import Interpreter
from bimac.agent.refusals import DECLINED
from bimac.language import Text
from bimac.skills import with_role
from bimac.skills.signature import CONTINUES, Choice, Number, Query, Whole
from bimac.skills.skill import Missing, Role
from bimac.step import Arg, Outcome, Result, Source, Status, Step, Value

ANSWER_SECONDS, CORRECTION_SECONDS = 60, 120


class FollowUp:
    """Turns such a request into the earlier one's steps, changed."""

    def __init__(self, exchange: Exchange, conversation: Conversation, interpreter: Interpreter) -> None:
        self._exchange, self._conversation, self._interpreter = exchange, conversation, interpreter
        self._skills = skills = interpreter.skills
        self._recent = [each for each in conversation.recent() if {*each.skills} <= skills.keys()]
        asides = {name for name, skill in skills.items() if skill.role.is_about_another}
        self._task = next((each for each in self._recent if not {*each.skills} <= asides), None)

    def apply(self) -> None:
        exchange, task, (said, *more) = self._exchange, self._task, self._exchange.steps
        last = next(iter(self._recent), None)
        if spoken := next((each for each in self._recent if each.replies), None):
            exchange.last_reply = Result(Outcome.DONE, Text(spoken.reply, spoken.reply), secret=spoken.secret)
        if task and all(step.outcome.went_well for step in task.steps):
            exchange.steps_that_worked = tuple(task.steps)
        if more or (last and last.age < ANSWER_SECONDS and self._answer(last, said)):
            return
        task = task if task and task.age < CORRECTION_SECONDS else None
        if self._role(said) is Role.REPEAT and last and spoken:
            exchange.language = spoken.language
            # Hearing a read-back again is no use without the chance to confirm it.
            if _is_open(last):
                self._resume(last, resumed(last.steps))
        elif self._role(said) is Role.CORRECTION:
            self._correct(task, said)
        elif task and said.detail(CONTINUES.name):
            self._continue(task, said)

    def _answer(self, last: Exchange, said: Step) -> bool:
        """False if nothing was asked, or these words are a request of their own."""
        if _is_open(last) and doubts.declines(said):
            self._exchange.steps, self._exchange.settled = [Step(with_role(Role.FALLBACK).name)], DECLINED
            return True
        index = last.index_of(Status.ASKED)
        if index is None or self._role(said) in (Role.DISMISSAL, Role.COURTESY, Role.REPEAT, Role.ALARM):
            return False
        earlier = replace(last, steps=resumed(last.steps), scene=self._conversation.scene_of(last))
        step, question = earlier.steps[index], self._interpreter.proposer(earlier).propose_alone(index)
        if step.doubts:
            if not (chosen := doubts.chosen(step, said, self._skills)):
                return False
            if chosen.correction:
                return self._task is not None and self._amend(self._task, chosen)
            (earlier.steps[index],) = self._interpreter.understand(earlier, chosen)
        else:
            if not isinstance(question, Missing) or self._is_a_new_request(said, step, question):
                return False
            if (value := question.read_answer(said.words, said.skill)) is None:
                return False
            earlier.steps[index] = self._answered(step, question.argument, value, said.words)
        self._resume(earlier, earlier.steps)
        return True

    def _is_a_new_request(self, said: Step, step: Step, question: Missing) -> bool:
        """It is for the same skill, and has other words than the answer and its values."""
        skill = self._skills[step.skill]
        worded = {each.name for each in skill.arguments if not isinstance(each, Number | Choice)}
        says_more = bool(said.args_from(Source.SAID).keys() & worded - {question.argument})
        return said.skill == step.skill and (skill.needs_photo or says_more)

    def _answered(self, step: Step, argument: str, value: Value, words: str) -> Step:
        """Asked for a time, people give the day with it, so other values that it lacks are taken too."""
        skill = self._skills[step.skill]
        numbers = {each.name for each in skill.arguments if isinstance(each, Number)}
        lacking = {name for name in numbers - {argument} if step.values.get(name) == ""}
        more = self._interpreter.planner.decider.decide(words, None, skill).args if lacking else {}
        given = {
            name: replace(arg, source=Source.GIVEN)
            for name, arg in more.items()
            if name in lacking and arg.value
        }
        return step.with_args(given | {argument: Arg(value, Source.GIVEN)})

    def _continue(self, task: Exchange, said: Step) -> None:
        """ "And when was it built?" is about what the last request was, wherever the camera now points."""
        earlier, scene = task.steps[-1], self._exchange.scene
        (name,) = (each.name for each in self._skills[said.skill].arguments if isinstance(each, Query))
        if (kept := earlier.details.get(CONTINUES.name)) and kept.source is Source.GIVEN:
            subject = str(kept.value)
        elif self._skills[earlier.skill].rests_on_photo(earlier) and (
            seen := self._conversation.scene_of(task)
        ):
            subject = seen.name
        else:
            subject = str(earlier.values.get(name, ""))
        if subject and name in said.args_from(Source.SEEN):
            query = str(said.values[name])
            query = query.replace(scene.name, subject) if scene else f"{subject} {query}"
            details = said.details | {CONTINUES.name: Arg(subject, Source.GIVEN)}
            self._exchange.steps = [
                replace(said.with_args({name: Arg(query, Source.GIVEN)}), details=details)
            ]

    def _correct(self, task: Exchange | None, said: Step) -> None:
        correcting = Correcting(self._exchange, task.steps if task else [], said, self._interpreter)
        if other := correcting.other_request():
            self._exchange.steps = other
            return
        offers, is_settled = correcting.offers()
        if task and is_settled:
            self._amend(task, offers[0])
        elif offers:
            self._exchange.steps = [Step(said.skill, words=said.words, doubts=tuple(offers[:2]))]

    def _amend(self, task: Exchange, amended: Step) -> bool:
        """A held step is only ever changed together with its watch, so it can never run any sooner."""
        if not (old := amended.replaces) or old not in task.steps:
            return False
        index, steps, skill = task.steps.index(old), resumed(task.steps), self._skills[old.skill]
        if any(isinstance(each, Whole) for each in skill.arguments):
            # Its words are the call, so what else they say is read from them anew.
            reread = self._interpreter.planner.decider.decide(amended.words, None, skill)
            amended = replace(amended, details=reread.details)
        steps[index] = _again(amended, old)
        for held in (index, index + 1):
            if held < len(steps) and task.steps[held].status is Status.HELD:
                steps[held - 1] = _again(steps[held - 1], task.steps[held - 1])
                steps[held] = steps[held].waiting()
        self._resume(task, steps)
        return True

    def _resume(self, earlier: Exchange, steps: list[Step]) -> None:
        """With the earlier photo, since the camera may by now face the floor."""
        exchange = self._exchange
        needs_photo = not self._interpreter.ignores_photo(steps)
        exchange.scene = self._conversation.scene_of(earlier) if needs_photo else earlier.scene
        exchange.steps, exchange.language, exchange.keeps_photo = steps, earlier.language, earlier.keeps_photo
        exchange.transcript = f"{earlier.transcript} … {exchange.transcript}".removeprefix(" … ")

    def _role(self, step: Step) -> Role:
        return self._skills[step.skill].role


def resumed(steps: Iterable[Step]) -> list[Step]:
    """What has happened, or may have, never runs again."""
    return [
        replace(step, is_earlier=True) if step.ran_at or step.status is Status.HELD else step.waiting()
        for step in steps
    ]


def _is_open(exchange: Exchange) -> bool:
    return any(step.status in (Status.ASKED, Status.READ_BACK) for step in exchange.steps)


def _again(step: Step, old: Step) -> Step:
    """To run in place of `old`, and take back whatever of that has happened."""
    return replace(step.waiting(), replaces=old if old.ran_at else old.replaces)
