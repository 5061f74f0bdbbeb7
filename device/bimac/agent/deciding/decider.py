"""One step's skill and arguments, in two passes of the language model with the adapter on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import safetensors.numpy

from bimac.agent.deciding.adapter import Adapter, Prompt
from bimac.agent.deciding.constraints import Slot, last_step_slot, slots
from bimac.agent.deciding.filling import Filler
from bimac.agent.deciding.fitted_tokens import FittedTokens
from bimac.agent.deciding.prompts import Prompter
from bimac.agent.deciding.routing import (
    NAMES_A_SHOP,
    POINTS,
    SURE_ENOUGH_TO_ACT,
    Opinions,
    Route,
    choose_route,
    choose_shop,
)
from bimac.models.engine import Engine
from bimac.models.runtime import Floats, log_softmax
from bimac.models.vision import Pause, Sight
from bimac.parsing.joints import joints
from bimac.parsing.words import Words
from bimac.skills import SKILLS, with_role
from bimac.skills.signature import Said, focused_question
from bimac.skills.skill import Role, Skill
from bimac.step import Step

ADAPTER_ON = np.ones(1, np.float32)
ONE_WORD_TRUST = 0.5

Scored = dict[str, tuple[Slot, Floats]]
"""By each slot's name, the slot and the logits of its options."""


@dataclass(frozen=True)
class Reading:
    """Words after the first pass. It holds until the model next reads anything else."""

    words: Words
    sight: Sight | None
    prompt: Prompt
    states: Floats
    cached: int
    """The length of the cache at its end."""


class Decider:
    def __init__(self, engine: Engine) -> None:
        self.model, self.vision = engine.model, engine.vision
        self.prompter = Prompter(engine.model, engine.sentences)
        self.adapter = Adapter(safetensors.numpy.load_file(engine.bundle.file("adapter.safetensors")))
        self.trained = [
            each for each in SKILLS.values() if f"skill.{each.name}.output" in self.adapter.tensors
        ]
        self.untrained: tuple[Skill, ...] = ()
        self._fitted: FittedTokens | None = None
        self.teach(SKILLS)

    def teach(self, skills: Mapping[str, Skill]) -> None:
        """Fit a token for each that has none, be it built in or the owner's, in place of any earlier ones."""
        self.skills = skills
        untrained = tuple(skill for skill in skills.values() if skill.examples and skill not in self.trained)
        if untrained != self.untrained:
            self.untrained, self._fitted = untrained, None
            if untrained:
                self._fitted = FittedTokens(untrained, self.prompter.sentences, self.adapter.tensors)

    def anticipate(self, sight: Sight, pause: Pause) -> None:
        """Work out now whatever any request could want of the photo."""
        self.prompter.glance(sight)
        for skill in self.trained:
            for what in filter(None, map(focused_question, skill.arguments)):
                self.vision.detail(sight, what, pause)

    def may_ignore_photo(self, text: str) -> bool:
        """By the sentence encoder alone, as the language model would lose its place in the glance."""
        prompt = self.prompter.prompt(words := Words.of(text), None)
        if own := self._fitted and self._fitted.pick(words):
            return own.ignores_photo
        names = [skill.name for skill in self.trained]
        odds = np.exp(log_softmax(self.adapter.meaning_logits(prompt.meanings[-1], names)))
        return bool(odds[[skill.ignores_photo for skill in self.trained]].sum() >= SURE_ENOUGH_TO_ACT)

    def decide(self, text: str, sight: Sight | None, skill: Skill | None = None) -> Step:
        """Given a `skill`, only its arguments are left to decide."""
        if not any(map(str.isalnum, text)):
            return Step(with_role(Role.FALLBACK).name, words=text)
        return self.step(self.read(text, sight), skill)

    def read(self, text: str, sight: Sight | None) -> Reading:
        prompt = self.prompter.prompt(words := Words.of(text), sight)
        self.vision.rewind_to_glance(sight)
        states = self.model.extend(self.adapter.embed_request(prompt), gate=ADAPTER_ON)
        return Reading(words, sight, prompt, states, self.model.length)

    def step(self, reading: Reading, skill: Skill | None = None, *, is_step: bool = False) -> Step:
        """`is_step` says that the words are one of several steps."""
        route = Route(skill) if skill else self._route(reading, is_step)
        step = self.fill(reading, route.skill, self.score(reading, route.skill))
        if not skill and (shop := self._shop_for(route.skill, step, reading)) is not route.skill:
            step = self.fill(reading, shop, self.score(reading, shop))
        doubts = tuple(Step(doubt.name, words=step.words) for doubt in route.doubts)
        return replace(step, confidence=route.confidence, doubts=doubts)

    def last_step(self, reading: Reading) -> tuple[int, float] | None:
        """The word at which the last of several steps would begin, and the odds that there are several."""
        words, prompt = reading.words, reading.prompt
        slot = last_step_slot(words)
        if not len(slot.spans):
            return None
        own = self._fitted and self._fitted.pick(words)
        if own and any(any(joints(Words.of(example))) for example in own.examples):
            return None  # "Lock up and go" is one skill if the owner made it so.
        keys = self.adapter.boundary_keys(prompt, reading.states)
        logits = self.adapter.option_logits(slot, reading.states[-1], keys)
        logits += self.adapter.option_opinion(slot, words, prompt.meanings)
        odds = np.exp(log_softmax(logits + self.adapter.joint_opinion(slot, words)))
        return int(slot.spans[odds[1:].argmax(), 0]), float(1 - odds[0])

    def score(self, reading: Reading, skill: Skill) -> Scored:
        """The signature forces everything but the picks, `<nexa_end>` included, so all slots share a pass."""
        words, prompt = reading.words, reading.prompt
        if not (open_slots := [slot for argument in skill.arguments for slot in slots(argument, words)]):
            return {}
        own = self._fitted if skill in self.untrained else None
        adapter = Adapter({**self.adapter.tensors, **own.input_rows}) if own else self.adapter
        names = [self.prompter.slot_name(slot) for slot in open_slots]
        self.model.rewind(reading.cached)
        states = self.model.extend(adapter.embed_call(skill.name, open_slots, names), gate=ADAPTER_ON)
        keys = adapter.boundary_keys(prompt, reading.states)
        scored = {}
        for slot, state in zip(open_slots, states[1:], strict=True):
            opinion = (
                own.option_opinion(skill, slot, words)
                if own
                else adapter.option_opinion(slot, words, prompt.meanings)
            )
            scored[slot.name] = slot, adapter.option_logits(slot, state, keys) + opinion
        return scored

    def fill(self, reading: Reading, skill: Skill, scored: Scored) -> Step:
        sight = reading.sight
        return Filler(reading.words, scored, partial(self.vision.see, sight) if sight else None).step(skill)

    def opinions(self, reading: Reading) -> Opinions:
        names, meanings = [skill.name for skill in self.trained], reading.prompt.meanings
        encoded = self.adapter.meaning_logits(meanings[-1], names)
        # One word gives the language model no sentence to read, so it has less of a say.
        trust = ONE_WORD_TRUST if sum(word[0].isalnum() for word in reading.words) == 1 else 1
        return Opinions(
            self.trained,
            trust * self.adapter.skill_logits(reading.states, names),
            encoded + self.adapter.glance_logits(meanings[0], names),
            self.adapter.wording_logits(reading.words, names),
        )

    def _shop_for(self, skill: Skill, step: Step, reading: Reading) -> Skill:
        """Where the words only point at a thing, and name no shop, the photo counts for much more."""
        names_nothing = not any(
            isinstance(each, Said) and step.args[each.name].quote for each in skill.arguments
        )
        words = reading.words.folded
        if not (
            skill.sells and names_nothing and reading.sight and POINTS.search(words)
        ) or NAMES_A_SHOP.search(words):
            return skill
        shops = [each for each in self.trained if each.sells]
        thing = self.adapter.thing_logits(reading.prompt.meanings[0], [shop.name for shop in shops])
        return choose_shop(self.opinions(reading), shops, thing)

    def _route(self, reading: Reading, is_step: bool) -> Route:
        trained = choose_route(self.opinions(reading), is_step)
        fitted = self._fitted and self._fitted.pick(reading.words, trained.skill)
        return Route(fitted) if fitted else trained
