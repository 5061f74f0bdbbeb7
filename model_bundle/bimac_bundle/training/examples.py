"""Draws training examples: a request, a photo, the skill, and the right option for each slot."""

import json
import random
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bimac.agent.deciding.constraints import (
    IMPLIED,
    LAST_STEP,
    REFERENT,
    SEEN,
    UNSAID,
    Slot,
    last_step_slot,
    slots,
)
from bimac.language import LANGUAGES, Language
from bimac.parsing.words import Span, Words, fold
from bimac.skills.signature import Argument, Choice
from bimac_bundle import validation
from bimac_bundle.training.compounds import compound
from bimac_bundle.training.glances import NO_PHOTO, Glimpse
from bimac_bundle.training.grammar import UNLABELLED, Grammar, Group, Phrase
from bimac_bundle.training.mishearing import Homophones
from bimac_bundle.training.subjects import categories_of
from bimac_bundle.training.tokens import TRAINED

MEASURING_SETS = ("cases-paper.jsonl", "cases-dev.jsonl", "requests/dev.jsonl", "speech/clips.jsonl")
REAL_SHARE = 0.22
# Of the rest.
HEARD_SHARE, HOMOPHONE_SHARE, COMPOUND_SHARE, REFUSED_SHARE = 0.1, 0.12, 0.22, 0.025
LONGEST_REQUEST = 44  # words; a longer one would pad its whole batch
# A skill with more to fill in needs more practice.
PRACTICE = {name: 1 + len(skill.arguments) for name, skill in TRAINED.items()} | {"correct": 5, "none": 4.5}
ROUTED_AS = {"set_output": "home_control"}
OUTWARD = [name for name, skill in TRAINED.items() if skill.confirms]

Target = tuple[Slot, int | None]
"""A slot with the index of its right option, where that is known."""


@dataclass(frozen=True)
class Example:
    words: Words
    glimpse: Glimpse
    skill: str
    """Empty for a request of several steps."""
    fills: str = ""
    """The skill whose slots `targets` are."""
    targets: Sequence[Target] = ()
    last_step: Target | None = None
    """None if the words have no joint."""


@dataclass(frozen=True)
class RealRequest:
    text: str
    lang: Language
    skill: str

    @property
    def held_out(self) -> bool:
        """One in twelve is never trained on, so that there are real wordings to tune on."""
        return zlib.crc32(self.text.encode()) % 12 == 0


def read_real_requests(data: Path) -> list[RealRequest]:
    rows = map(json.loads, (data / "requests/train.jsonl").read_bytes().splitlines())
    return [RealRequest(row["text"], row["lang"], row["skill"]) for row in rows]


def measured_texts(data: Path) -> list[str]:
    files = [*(data / name for name in MEASURING_SETS), *validation.FILES]
    return [json.loads(line)["text"] for file in files for line in file.read_bytes().splitlines()]


def wording(text: str) -> str:
    """What is left without case, script, punctuation and spaces."""
    return "".join(filter(str.isalnum, fold(text)))


class Examples:
    def __init__(
        self, real: Sequence[RealRequest], glimpses: Iterable[Glimpse], kept_out: Iterable[str]
    ) -> None:
        self.real = [request for request in real if not request.held_out]
        self.heard: Sequence[Phrase] = ()
        self._kept_out = {wording(text) for text in kept_out}
        self._grammars = {language: Grammar(language, self._stray_words(language)) for language in LANGUAGES}
        self._homophones = Homophones(request.text for request in self.real)
        self._real_steps = {
            language: [real.text for real in self.real if real.lang == language and real.skill != "none"]
            for language in LANGUAGES
        }
        self.glimpses: dict[str, list[Glimpse]] = defaultdict(list)
        for glimpse in glimpses:
            self.glimpses[glimpse.kind].append(glimpse)

    def draw(self, rng: random.Random, real_share: float = REAL_SHARE) -> Example:
        while True:
            if rng.random() < real_share:
                phrase = self._real_phrase(rng.choice(self.real), rng)
            elif self.heard and rng.random() < HEARD_SHARE:
                phrase = rng.choice(self.heard)
            else:
                phrase = self._written(language := rng.choice(LANGUAGES), rng)
                if language == "zh" and rng.random() < HOMOPHONE_SHARE:
                    phrase = self._homophones.misheard(phrase, rng)
            if self._is_usable(phrase) and (example := self.labelled(phrase, rng)):
                return example

    def draw_one_step(self, rng: random.Random, real_share: float = REAL_SHARE) -> Example:
        while not (example := self.draw(rng, real_share)).skill:
            pass
        return example

    def to_say(self, rng: random.Random) -> Phrase:
        """For an English voice."""
        while True:
            real = rng.choice(self.real)
            is_real = real.lang == "en" and rng.random() < 0.4
            if self._is_usable(
                phrase := self._real_phrase(real, rng) if is_real else self._written("en", rng)
            ):
                return phrase

    def labelled(self, phrase: Phrase, rng: random.Random) -> Example | None:
        """None if it has several steps, and no joint is left where the last begins."""
        group, words = phrase.group, Words.of(phrase.text)
        glimpse, joints = self._draw_glimpse(group, rng), last_step_slot(words)
        if not group.skill:
            start = words.covering(phrase.marks[LAST_STEP]).start
            # The step's own first word may pass for part of the joint, as 再 does.
            near = [index for index, first in enumerate(joints.spans[:, 0]) if 0 <= first - start <= 1]
            return Example(words, glimpse, "", last_step=(joints, 1 + near[0])) if near else None
        fills = "" if group.fills == UNLABELLED else group.fills or group.skill
        targets = [
            (slot, _index_of(_right_option(argument, slot, phrase, words, glimpse), slot))
            for argument in (TRAINED[fills].arguments if fills else ())
            for slot in slots(argument, words)
        ]
        last_step = (joints, 0) if len(joints.spans) else None
        return Example(words, glimpse, ROUTED_AS.get(group.skill, group.skill), fills, targets, last_step)

    def _is_usable(self, phrase: Phrase) -> bool:
        return (
            0 < len(Words.of(phrase.text)) <= LONGEST_REQUEST and wording(phrase.text) not in self._kept_out
        )

    def _real_phrase(self, request: RealRequest, rng: random.Random) -> Phrase:
        stop = rng.choice(["", "", ".", "?"] if request.lang == "en" else ["", "", "。", "？"])
        return Phrase(request.text.rstrip(".?。？") + stop, {}, Group(request.skill, [], fills=UNLABELLED))

    def _written(self, language: Language, rng: random.Random) -> Phrase:
        grammar = self._grammars[language]
        if rng.random() < COMPOUND_SHARE:
            return compound(grammar, self._real_steps[language], rng)
        if rng.random() < REFUSED_SHARE:
            return grammar.refused(rng.choice(OUTWARD), rng)
        return grammar.sample(rng.choices(list(PRACTICE), list(PRACTICE.values()))[0], rng)

    def _draw_glimpse(self, group: Group, rng: random.Random) -> Glimpse:
        if group.only or (group.usually and rng.random() < 0.7):
            kind = rng.choice(group.only or group.usually)
        else:
            kind = NO_PHOTO if rng.random() < 0.12 else rng.choice(sorted(self.glimpses.keys() - {NO_PHOTO}))
        return rng.choice(self.glimpses[kind])

    def _stray_words(self, language: Language) -> list[str]:
        """The last few words of requests that mean nothing to any skill."""
        texts = [real.text for real in self.real if real.lang == language and real.skill == "none"]
        endings = [list(Words.of(text))[-2 - len(text) % 5 :] for text in texts]
        return [
            (" " if language == "en" else "").join(words) for words in endings if all(map(str.isalnum, words))
        ]


def _right_option(
    argument: Argument, slot: Slot, phrase: Phrase, words: Words, glimpse: Glimpse
) -> str | Span | None:
    if mark := phrase.marks.get(slot.name):
        if mark.start == mark.end:
            return IMPLIED if slot.name == REFERENT else UNSAID
        return words.covering(mark)
    if not isinstance(argument, Choice):
        return UNSAID
    if argument.name in phrase.group.set:
        return phrase.group.set[argument.name] or UNSAID
    if said := next(iter(phrase.marks.values()), None):
        return categories_of(phrase.text[slice(*said)]).get(argument.name)
    category = glimpse.categories.get(argument.name)
    return SEEN if argument.poll and category in argument.poll.answers else category


def _index_of(option: str | Span | None, slot: Slot) -> int | None:
    """A marked span counts as the allowed one nearest to it, which may differ by an article."""
    if option is None:
        return None
    if isinstance(option, str):
        return slot.named.index(option)
    spans = [Span(*span) for span in slot.spans.tolist()]
    nearest = min(
        (span for span in spans if span.overlap(option)),
        key=lambda span: abs(span.start - option.start) + abs(span.end - option.end),
        default=None,
    )
    return None if nearest is None else len(slot.named) + spans.index(nearest)
