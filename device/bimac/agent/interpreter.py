"""From words to steps: the model decides, and each skill then has its say with what only it can know."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

from bimac.agent.alarm import alarm_alone
from bimac.agent.corrections import after_edit
from bimac.agent.deciding.decider import Decider
from bimac.agent.deciding.planner import Planner
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.agent.look_again import Camera
from bimac.agent.passing import with_result
from bimac.agent.proposing import Proposer
from bimac.agent.teaching import Teaching
from bimac.errors import StoreError
from bimac.hardware.outputs import Outputs
from bimac.models.engine import Engine
from bimac.skills import with_role
from bimac.skills.skill import Context, Role, Skill
from bimac.step import Arg, Step
from bimac.store.routines import MOST_STEPS


@dataclass
class Interpreter:
    engine: Engine
    home: Home
    outputs: Outputs
    camera: Camera | None = None
    """Only the daemon has one."""

    @cached_property
    def planner(self) -> Planner:
        return Planner(Decider(self.engine))

    @cached_property
    def teaching(self) -> Teaching:
        return Teaching(self.home.store.lessons)

    @property
    def skills(self) -> Mapping[str, Skill]:
        return self.planner.decider.skills

    def learn_skills(self) -> None:
        """It costs nothing unless a file has changed."""
        self.planner.decider.teach(self.home.skills.current().with_built_in)

    def plan(self, exchange: Exchange, words: str) -> list[Step]:
        planned = self.teaching.plan(self.planner, words, exchange.sight)
        planned = alarm_alone(planned, words, exchange.sight, self.planner.decider)
        steps = [self._claimed(exchange, step) for step in planned]
        return [with_result(steps, index, self.skills, exchange.language) for index in range(len(steps))]

    def needs_no_photo(self, exchange: Exchange, words: str) -> bool:
        return self.planner.decider.may_ignore_photo(words) and self.ignores_photo(self.plan(exchange, words))

    def ignores_photo(self, steps: Iterable[Step]) -> bool:
        ignoring = {name for name, skill in self.skills.items() if skill.ignores_photo}
        return all(step.skill in ignoring and not step.doubts for step in steps)

    def understand(self, exchange: Exchange, saved: Step) -> list[Step]:
        """A stored step with this request's photo. What the owner said or gave for it stays as it was."""
        skill = self.skills.get(saved.skill) or with_role(Role.FALLBACK)
        is_new = not saved.skill or saved.edited_from
        steps = self.teaching.plan(self.planner, saved.words, exchange.sight) if is_new else []
        if saved.skill:
            step = self.planner.decider.decide(saved.edited_from or saved.words, exchange.sight, skill)
            step = step.with_args(
                {name: arg for name, arg in saved.owners_args().items() if name in step.args}
            )
            steps = [
                after_edit(step, each, skill) if each.skill == step.skill else each for each in steps
            ] or [step]
        # A name alone runs nothing here, or "lights off" could not be a step of the routine so named.
        return [self._claimed(exchange, step, by_name=False) for step in steps]

    def describe(self, exchange: Exchange) -> Step:
        """What a tap asks for: a question with no words."""
        skill = with_role(Role.QUESTION)
        return self._claimed(exchange, Step(skill.name, {each.name: Arg("") for each in skill.arguments}))

    def unfolded(self, exchange: Exchange) -> list[Step]:
        def unfold(step: Step) -> Iterable[Step]:
            if step.is_unfolded or not (hook := self.skills[step.skill].unfold):
                return [step]
            return hook(self._context(exchange, step), partial(self.understand, exchange))

        with suppress(StoreError):  # The step itself will say so.
            # Past the limit, the plan is refused whatever else it holds.
            return list(islice((each for step in exchange.steps for each in unfold(step)), 4 * MOST_STEPS))
        return exchange.steps

    def proposer(self, exchange: Exchange) -> Proposer:
        # The owner may have deleted a held step's skill.
        gone = dict.fromkeys(exchange.skills, with_role(Role.FALLBACK))
        return Proposer(exchange, gone | {**self.skills}, self._context(exchange, exchange.steps[0]))

    def _claimed(self, exchange: Exchange, step: Step, by_name: bool = True) -> Step:
        context, understand = self._context(exchange, step), partial(self.understand, exchange)
        # A routine's name comes before anything else that the same words could mean.
        skills = sorted(self.skills.values(), key=lambda skill: not skill.unfold)
        for claim in (skill.claim for skill in skills if skill.claim and (by_name or not skill.unfold)):
            with suppress(StoreError):
                if claimed := claim(context, understand):
                    return claimed
        return step

    def _context(self, exchange: Exchange, step: Step) -> Context:
        return Context(
            step,
            exchange.language,
            exchange.scene,
            self.engine.lexicon,
            self.home.settings,
            self.home.store,
            self.outputs,
            in_daemon=self.camera is not None,
            last_reply=exchange.last_reply,
            steps_that_worked=exchange.steps_that_worked,
            begin_reply=exchange.begin_reply,
        )
