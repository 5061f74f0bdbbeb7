"""Words that only make sense after another request: an answer, a correction, or "say that again"."""

from collections.abc import Iterable
from dataclasses import replace

from bimac.agent import doubts
from bimac.agent.conversation import Conversation
from bimac.agent.corrections import Correction, Reading
from bimac.agent.exchange import Exchange
from bimac.agent.interpreter import Interpreter
from bimac.agent.refusals import DECLINED
from bimac.language import Text
from bimac.parsing.amendments import HESITATES, REJECTS, read_amendment
from bimac.parsing.words import fold
from bimac.skills import with_role
from bimac.skills.skill import Missing, Role
from bimac.step import Arg, Outcome, Result, Source, Status, Step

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
        if more or not last or (last.age < ANSWER_SECONDS and self._answer(last, said)):
            return
        if self._role(said) is Role.REPEAT and spoken:
            exchange.language = spoken.language
            # Hearing a read-back again is no use without the chance to confirm it.
            if any(step.status in (Status.ASKED, Status.READ_BACK) for step in last.steps):
                self._resume(last, resumed(last.steps))
        elif task and task.age < CORRECTION_SECONDS:
            self._correct(task, said)

    def _answer(self, last: Exchange, said: Step) -> bool:
        """False if nothing was asked, or these words are a request of their own."""
        if (index := last.index_of(Status.ASKED)) is None:
            return False
        if doubts.NO.fullmatch(doubts.plain(said.words)):
            self._exchange.steps, self._exchange.settled = [Step(with_role(Role.FALLBACK).name)], DECLINED
            return True
        earlier = replace(last, steps=resumed(last.steps), scene=self._conversation.scene_of(last))
        step, question = earlier.steps[index], self._interpreter.proposer(earlier).propose_alone(index)
        if not isinstance(question, Missing):
            return False
        if (value := question.read_answer(said.words, said.skill)) is None:
            return False
        if step.doubts and (chosen := step.doubts[int(value)]).correction:
            return self._task is not None and self._amend(self._task, chosen)
        if step.doubts:
            (earlier.steps[index],) = self._interpreter.understand(earlier, chosen)
        elif said.skill == step.skill and (
            self._skills[said.skill].needs_photo or said.args_from(Source.SAID).keys() - {question.argument}
        ):
            return False
        else:
            earlier.steps[index] = step.with_args({question.argument: Arg(value, Source.GIVEN)})
        self._resume(earlier, earlier.steps)
        return True

    def _correct(self, task: Exchange, said: Step) -> None:
        words, role = fold(said.words), self._role(said)
        is_over = all(step.ran_at for step in task.steps)
        if not (role is Role.CORRECTION or REJECTS.match(words) or (HESITATES.match(words) and not is_over)):
            return
        readings = self._readings(task, said)
        if sure := [each.step for each in readings if each.is_sure]:
            # Of the steps that wait, the first that it fits: a read-back or a question follows anyway.
            waiting = [step for step in sure if step.replaces and not step.replaces.ran_at]
            offers = [step for step in waiting if step.replaces is waiting[0].replaces] or sure
        else:
            offers = [] if role is Role.FALLBACK else [each.step for each in readings]
        if len(offers) == 1 and (sure or readings[0].is_name):
            self._amend(task, offers[0])
        elif offers:
            self._exchange.steps = [
                Step(with_role(Role.CORRECTION).name, words=said.words, doubts=tuple(offers[:2]))
            ]

    def _readings(self, task: Exchange, said: Step) -> list[Reading]:
        steps = [step for step in task.steps if step.args and not step.is_unfolded]
        if read_amendment(said.words).is_condition and Role.CONDITION in map(self._role, steps):
            said = replace(said, skill=with_role(Role.CONDITION).name)
        restates = not self._role(said).is_about_another
        interpreter, readings = self._interpreter, []
        for step in (step for step in steps if not restates or step.skill == said.skill):
            skill = self._skills[step.skill]
            # An update may have changed the skill's arguments.
            if step.args.keys() == {each.name for each in skill.arguments}:
                pointed = interpreter.planner.decider.decide(said.words, None, skill)
                lexicon, names = interpreter.engine.lexicon, interpreter.home.names
                readings += Correction(step, skill, said.words, pointed, restates, lexicon, names).readings()
        return readings

    def _amend(self, task: Exchange, amended: Step) -> bool:
        """A held step is only ever changed together with its watch, so it can never run any sooner."""
        if (old := amended.replaces) not in task.steps:
            return False
        index, steps = task.steps.index(old), resumed(task.steps)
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


def _again(step: Step, old: Step) -> Step:
    """To run in place of `old`, and take back whatever of that has happened."""
    return replace(step.waiting(), replaces=old if old.ran_at else old.replaces)
