"""What a step would do, worked out without doing it."""

from collections.abc import Mapping
from dataclasses import replace

from bimac.agent import refusals
from bimac.agent.deciding.planner import MAX_STEPS
from bimac.agent.doubts import ask_which
from bimac.agent.exchange import Exchange
from bimac.agent.hearing import ask_again
from bimac.agent.look_again import asks_for_a_check
from bimac.agent.passing import with_result
from bimac.language import STOPS, Text
from bimac.skills.skill import Context, Missing, Proposal, Response, Role, Skill
from bimac.step import Result, Source, Step
from bimac.store.routines import MOST_STEPS


class Proposer:
    def __init__(self, exchange: Exchange, skills: Mapping[str, Skill], context: Context) -> None:
        self._exchange, self._skills, self._context = exchange, skills, context

    def skill(self, index: int) -> Skill:
        return self._skills[self._exchange.steps[index].skill]

    def context(self, index: int, held: Step | None = None) -> Context:
        """What has worked so far in this request comes before the last request, if it is to be saved."""
        steps = self._exchange.steps
        worked = [
            step
            for step in steps[:index] or self._context.steps_that_worked
            if step.words and self._skills[step.skill].role not in (Role.ROUTINE, Role.SAVING, Role.COURTESY)
        ]
        return replace(self._context, step=steps[index], held=held, steps_that_worked=tuple(worked))

    def holds_next(self, index: int) -> bool:
        following = self._exchange.steps[index + 1 :]
        return self.skill(index).role is Role.CONDITION and any(not step.is_earlier for step in following)

    def is_checked_next(self, index: int) -> bool:
        return any(
            self._skills[step.skill].role is Role.QUESTION and asks_for_a_check(step)
            for step in self._exchange.steps[index + 1 : index + 2]
        )

    def propose(self, index: int) -> Response:
        response = self.propose_alone(index)
        return (
            self._with_held(index, response)
            if isinstance(response, Proposal) and self.holds_next(index)
            else response
        )

    def rehearse(self) -> tuple[int, Result | Missing] | None:
        """The first step that could not run, and why. That is said, or asked, before any step starts."""
        steps = self._exchange.steps
        waiting = [index for index, step in enumerate(steps) if not step.is_earlier]
        routines = sum(step.is_unfolded for step in steps)
        if len(steps) - routines > (most := MOST_STEPS if routines else MAX_STEPS):
            return waiting[0], refusals.too_many_steps(most)
        for index in waiting if len(steps) > 1 else ():
            is_held = index - 1 in waiting and self.holds_next(index - 1)
            if is_held and (index + 1 < len(steps) or self.skill(index).role is Role.CONDITION):
                return index, refusals.ONE_STEP_AFTER_A_WATCH
            if self._can_be_tried(index):
                response: Response | None = self.propose_alone(index)
            elif is_held or (index and self.skill(index - 1).confirms and self.is_checked_next(index - 1)):
                continue  # It will have a photo of its own.
            else:
                response = self._unseeable(index)
            words = steps[index].words.rstrip(STOPS)
            about = Text(f'About "{words}":', f"关于“{words}”：")
            if isinstance(response, Result):
                return index, replace(response, reply=about + response.reply)
            if isinstance(response, Missing):
                return index, replace(response, question=about + response.question)
        return None

    def propose_alone(self, index: int, held: Step | None = None) -> Response:
        exchange, skill = self._exchange, self.skill(index)
        step = exchange.steps[index] = with_result(exchange.steps, index, self._skills, exchange.language)
        if step.doubts:
            return ask_which(step, self._skills)
        if again := ask_again(skill, self.context(index)):
            return again
        if any(arg.value == "" for arg in step.args_from(Source.RESULT).values()):
            return refusals.NOTHING_TO_PASS_ON
        if refusal := self._unseeable(index):
            return refusal
        response = refusals.guarded(lambda: skill.act(step.values, self.context(index, held)))
        if not isinstance(response, Proposal):
            return response
        needs_tap = response.needs_tap or bool(skill.confirms and step.correction)
        return replace(
            response, needs_tap=needs_tap, terms=response.terms or response.read_back.en or skill.name
        )

    def _with_held(self, index: int, watch: Proposal) -> Response:
        """Nobody may be there when it happens, so the held step is confirmed now."""
        later = self.propose_alone(index + 1) if self._can_be_tried(index + 1) else None
        if isinstance(later, Result | Missing):  # It passed the rehearsal, so something has changed since.
            return later if isinstance(later, Result) else refusals.CHANGED
        held = self._exchange.steps[index + 1]
        if later and (later.needs_tap or self.skill(index + 1).confirms):
            held = replace(held, confirmed=later.terms)
        read_back = watch.read_back + (later.read_back if later else Text(held.words, held.words).stopped())
        begin = self.propose_alone(index, held)
        return (
            Proposal(read_back, begin.carry_out, terms=watch.terms + held.confirmed)
            if isinstance(begin, Proposal)
            else begin
        )

    def _can_be_tried(self, index: int) -> bool:
        skill = self.skill(index)
        return (
            skill.rehearses
            or skill.confirms
            or skill.role is Role.FALLBACK
            or self._exchange.steps[index].is_in_doubt
        )

    def _unseeable(self, index: int) -> Result | None:
        scene = self._exchange.scene
        if self.skill(index).rests_on_photo(self._exchange.steps[index]) and (not scene or scene.is_dark):
            return refusals.TOO_DARK if scene else self._exchange.without_photo
        return None
