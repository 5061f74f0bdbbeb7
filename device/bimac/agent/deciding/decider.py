"""One step of a request to one call, in two passes of the language model with the adapter on."""

from dataclasses import dataclass, replace

import numpy as np

from bimac.agent.deciding.adapter import Adapter, Prompt
from bimac.agent.deciding.constraints import Slot, last_step_slot, slots
from bimac.agent.deciding.filling import Call, Filler
from bimac.agent.deciding.fitted_tokens import FittedTokens
from bimac.agent.deciding.prompts import Prompter
from bimac.agent.deciding.routing import (
    NAMES_A_SHOP,
    POINTS,
    SHOPS,
    STEP_PRIOR,
    SURE_ENOUGH_TO_ACT,
    Route,
    choose_route,
    choose_shop,
)
from bimac.models.decoder import Decoder
from bimac.models.runtime import Floats, log_softmax
from bimac.models.vision import Pause, Sight, Vision
from bimac.parsing.joints import joints
from bimac.parsing.words import Words
from bimac.skills import SKILLS, none
from bimac.skills.signature import Glance, Poll, Question, focused_question
from bimac.skills.skill import Skill

ADAPTER_ON = np.ones(1, np.float32)
ONE_WORD_TRUST = 0.5

Scored = dict[str, tuple[Slot, Floats]]
"""By each slot's name, the slot and the logits of its options."""


@dataclass(frozen=True)
class PhotoView:
    vision: Vision
    sight: Sight

    def see(self, what: Glance | Question | Poll) -> str:
        return self.sight[what] if isinstance(what, Glance) else self.vision.detail(self.sight, what)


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
    def __init__(self, model: Decoder, vision: Vision, prompter: Prompter, adapter: Adapter) -> None:
        self.model, self.vision, self.prompter, self.adapter = model, vision, prompter, adapter
        self.taught: tuple[Skill, ...] = ()
        self._own: FittedTokens | None = None

    @property
    def skills(self) -> dict[str, Skill]:
        """All that have a token, by name."""
        return SKILLS | {skill.name: skill for skill in self.taught}

    def teach(self, skills: tuple[Skill, ...]) -> None:
        """Give the owner's skills their tokens, in place of any earlier ones."""
        if skills != self.taught:
            self._own = (
                FittedTokens(skills, self.prompter.sentences, self.adapter.tensors) if skills else None
            )
            self.taught = skills

    def anticipate(self, sight: Sight, pause: Pause) -> None:
        """Work out now whatever any request could want of the photo."""
        self.prompter.glance(sight)
        for skill in SKILLS.values():
            for what in filter(None, map(focused_question, skill.arguments)):
                self.vision.detail(sight, what, pause)

    def may_ignore_photo(self, text: str) -> bool:
        """By the sentence encoder alone, as the language model would lose its place in the glance."""
        prompt = self.prompter.prompt(words := Words.of(text), None)
        if own := self._own and self._own.pick(words):
            return own.ignores_photo
        odds = np.exp(log_softmax(self.adapter.meaning_logits(prompt.meanings[-1], list(SKILLS))))
        return bool(odds[[skill.ignores_photo for skill in SKILLS.values()]].sum() >= SURE_ENOUGH_TO_ACT)

    def decide(self, text: str, sight: Sight | None, skill: Skill | None = None) -> Call:
        """Given a `skill`, only its arguments are left to decide."""
        if not any(map(str.isalnum, text)):
            return Call(none.SKILL, {}, request=text)
        return self.call(self.read(text, sight), skill)

    def read(self, text: str, sight: Sight | None) -> Reading:
        prompt = self.prompter.prompt(words := Words.of(text), sight)
        self.vision.rewind_to_glance(sight)
        states = self.model.extend(self.adapter.embed_request(prompt), gate=ADAPTER_ON)
        return Reading(words, sight, prompt, states, self.model.length)

    def call(self, reading: Reading, skill: Skill | None = None, *, is_step: bool = False) -> Call:
        """`is_step` says that the words are one of several steps."""
        route = Route(skill) if skill else self._route(reading, is_step)
        call = self.fill(reading, route.skill, self.score(reading, route.skill))
        if not skill and (shop := self._shop_for(call, reading)) is not call.skill:
            call = self.fill(reading, shop, self.score(reading, shop))
        return replace(call, confidence=route.confidence, doubts=route.doubts)

    def last_step(self, reading: Reading) -> tuple[int, float] | None:
        """The word at which the last of several steps would begin, and the odds that there are several."""
        words, prompt = reading.words, reading.prompt
        slot = last_step_slot(words)
        if not len(slot.spans):
            return None
        own = self._own and self._own.pick(words)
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
        own = self._own if skill in self.taught else None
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

    def fill(self, reading: Reading, skill: Skill, scored: Scored) -> Call:
        view = PhotoView(self.vision, reading.sight) if reading.sight else None
        return Filler(reading.words, scored, view).call(skill)

    def opinions(self, reading: Reading) -> tuple[Floats, Floats, Floats]:
        """On the skill: the language model's, the sentence encoder's, and the wording's."""
        names, meanings = list(SKILLS), reading.prompt.meanings
        encoded = self.adapter.meaning_logits(meanings[-1], names)
        # One word gives the language model no sentence to read, so it has less of a say.
        trust = ONE_WORD_TRUST if sum(word[0].isalnum() for word in reading.words) == 1 else 1
        return (
            trust * self.adapter.skill_logits(reading.states, names),
            encoded + self.adapter.glance_logits(meanings[0], names),
            self.adapter.wording_logits(reading.words, names),
        )

    def _shop_for(self, call: Call, reading: Reading) -> Skill:
        """Where the words only point at a thing, and name no shop, the photo counts for much more."""
        is_open = call.skill.name in SHOPS and call.rests_on_photo and not call.args.get("address")
        words = reading.words.folded
        if not (is_open and reading.sight and POINTS.search(words)) or NAMES_A_SHOP.search(words):
            return call.skill
        return choose_shop(
            *self.opinions(reading), self.adapter.thing_logits(reading.prompt.meanings[0], SHOPS)
        )

    def _route(self, reading: Reading, is_step: bool) -> Route:
        logits, opinions, wording = self.opinions(reading)
        built_in = choose_route(logits, opinions + STEP_PRIOR * is_step, wording)
        own = self._own and self._own.pick(reading.words, built_in.skill)
        return Route(own) if own else built_in
