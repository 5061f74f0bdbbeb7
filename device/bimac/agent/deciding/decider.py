"""One step's skill and arguments, in two passes of the language model with the adapter on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import safetensors.numpy

from bimac.agent.deciding.adapter import Adapter
from bimac.agent.deciding.constraints import PLANS, joint_slot, slots
from bimac.agent.deciding.filling import Filler, Scored
from bimac.agent.deciding.fitted_tokens import FittedTokens
from bimac.agent.deciding.prompts import Prompter
from bimac.agent.deciding.routing import Route, choose_route
from bimac.agent.deciding.space import Space
from bimac.models.engine import Engine
from bimac.models.runtime import ADAPTER_ON, Floats, Pause, log_softmax
from bimac.models.vision import Sight
from bimac.parsing.words import Span, Words
from bimac.skills import SKILLS, with_role
from bimac.skills.signature import focused_question
from bimac.skills.skill import Role, Skill
from bimac.step import Step


@dataclass(frozen=True)
class Reading:
    """Words after the first pass. It holds until the model next reads anything else."""

    words: Words
    sight: Sight | None
    meanings: Floats
    states: Floats
    cached: int
    """The length of the cache at its end."""


class Decider:
    def __init__(self, engine: Engine) -> None:
        self.model, self.vision = engine.model, engine.vision
        self.prompter = Prompter(engine.model, engine.sentences)
        self.adapter = Adapter(safetensors.numpy.load_file(engine.bundle.file("adapter.safetensors")))
        self.trained = [
            each for each in SKILLS.values() if f"token.{each.name}.output" in self.adapter.tensors
        ]
        self.untrained: tuple[Skill, ...] = ()
        self._tokens = [*(skill.name for skill in self.trained), *PLANS]
        self._fitted: FittedTokens | None = None
        self.teach(SKILLS)

    @cached_property
    def space(self) -> Space:
        return Space(self.prompter.sentences, self.adapter.tensors["rivals"])

    def teach(self, skills: Mapping[str, Skill]) -> None:
        """Fit a token for each that has none, be it built in or the owner's, in place of any earlier ones."""
        self.skills = skills
        untrained = tuple(skill for skill in skills.values() if skill.examples and skill not in self.trained)
        if untrained != self.untrained:
            self.untrained, self._fitted = untrained, None
            if untrained:
                self._fitted = FittedTokens(untrained, self.space, self.adapter.tensors)

    def anticipate(self, sight: Sight, pause: Pause) -> None:
        """Work out now whatever any request could want of the photo."""
        self.prompter.glance(sight)
        for skill in self.trained:
            for what in filter(None, map(focused_question, skill.arguments)):
                self.vision.detail(sight, what, pause)

    def may_ignore_photo(self, text: str) -> bool:
        """By the sentence encoder alone, as the language model would lose its place in the glance."""
        words = Words.of(text)
        if not any(map(str.isalnum, text)):
            return False
        if own := self._fitted and self._fitted.pick(words):
            return own.ignores_photo
        guess = self.adapter.guess_logits(
            self._meanings(words, None)[-1], [each.name for each in self.trained]
        )
        return self.trained[int(guess.argmax())].ignores_photo

    def decide(self, text: str, sight: Sight | None, skill: Skill | None = None) -> Step:
        """Given a `skill`, only its arguments are left to decide."""
        if not any(map(str.isalnum, text)):
            return Step(with_role(Role.FALLBACK).name, words=text)
        return self.step(self.read(text, sight), skill)

    def read(self, text: str, sight: Sight | None, is_part: bool = False) -> Reading:
        meanings = self._meanings(words := Words.of(text), sight, is_part)
        self.vision.rewind_to_glance(sight)
        embedded = self.adapter.embed_request(self.prompter.embeddings(words), meanings)
        return Reading(
            words, sight, meanings, self.model.extend(embedded, gate=ADAPTER_ON), self.model.length
        )

    def odds(self, reading: Reading) -> Floats:
        """Of each trained skill's token, and then of each of `PLANS`."""
        adapter, joints = self.adapter, self.joint_logits(reading)
        logits = adapter.token_logits(reading.states[-1], self._tokens)
        return np.exp(log_softmax(adapter.with_joints(logits, joints) / adapter.tensors["temperature"]))

    def step(self, reading: Reading, skill: Skill | None = None) -> Step:
        route, sight = Route(skill) if skill else self._route(reading), reading.sight
        see = partial(self.vision.see, sight) if sight else None
        step = Filler(route.skill, reading.words, self._score(reading, route.skill), see).step()
        doubts = tuple(
            Step(doubt.name, words=step.words, confidence=odds)
            for doubt, odds in zip(route.doubts, route.odds, strict=True)
        )
        return replace(step, confidence=route.confidence, doubts=doubts)

    def joint(self, reading: Reading) -> tuple[str, Span] | None:
        """If there are several steps, which of `PLANS` they make, and the words between two of them."""
        token = self._tokens[self.odds(reading).argmax()]
        if token not in PLANS or not len(slot := joint_slot(reading.words)):
            return None
        joint = Span(*slot.spans[self.joint_logits(reading).argmax()].tolist())
        return None if self._fitted and self._fitted.spans_joint(reading.words, joint) else (token, joint)

    def joint_logits(self, reading: Reading) -> Floats:
        """The slot has no position of its own: the end of the request points, so that it costs no pass."""
        joined = self.adapter.joined(reading.states, reading.meanings)
        query, keys = self.adapter.queries(joined[-1:])[0], self.adapter.boundary_keys(joined)
        return np.asarray(self.adapter.option_logits(joint_slot(reading.words), joined[-1], query, keys))

    def _meanings(self, words: Words, sight: Sight | None, is_part: bool = False) -> Floats:
        prompt = self.prompter.prompt(words, sight, is_part)
        encoded = self.prompter.sentences.adapted(self.adapter.embed_pieces(prompt))
        return np.asarray(self.adapter.meanings(prompt, encoded))

    def _score(self, reading: Reading, skill: Skill) -> Scored:
        """The signature forces everything but the picks, `<nexa_end>` included, so all slots share a pass."""
        if not (open_slots := slots(skill.slots, reading.words)):
            return {}
        own = self._fitted if skill in self.untrained else None
        adapter = Adapter({**self.adapter.tensors, **own.rows(skill, open_slots)}) if own else self.adapter
        self.model.rewind(reading.cached)
        call = adapter.embed_call(skill.name, self.prompter.slot_names(open_slots))
        states = self.model.extend(call, gate=ADAPTER_ON)[1:]
        joined = adapter.joined(states, reading.meanings[[-1] * len(states)])
        keys = adapter.boundary_keys(adapter.joined(reading.states, reading.meanings))
        scored = {}
        for slot, row, query in zip(open_slots, joined, adapter.queries(joined), strict=True):
            logits = adapter.option_logits(slot, row, query, keys)
            scored[slot.name] = (
                slot,
                own.option_logits(skill, slot, reading.words, logits) if own else logits,
            )
        return scored

    def _route(self, reading: Reading) -> Route:
        trained = choose_route(self.trained, self.odds(reading)[: len(self.trained)])
        fitted = self._fitted and self._fitted.pick(reading.words, trained.skill)
        return Route(fitted) if fitted else trained
