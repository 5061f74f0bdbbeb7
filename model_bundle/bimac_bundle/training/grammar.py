"""Samples labelled requests from the phrase grammars. Their syntax is at the top of `phrases/en.toml`."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import msgspec
from opencc import OpenCC

from bimac.language import Language, language_of
from bimac.parsing.words import Span
from bimac.skills.signature import PLACEHOLDER, Said
from bimac_bundle.training.subjects import PHRASES, subjects
from bimac_bundle.training.tokens import TRAINED
from bimac_bundle.training.values import VALUES

# Any words can fill these, so some are swapped for stray ones: the model must read the frame, not the filler.
FREE_TEXT = re.compile(r"\[(message_content|message_body|subject|note):[^\[\]]*\]")
CORRECTABLE = re.compile(
    r"\[(phone_number|recipient_email|seconds|number_of_order|product_name):([^\[\]]+)\]"
)
NO_COMMAND = re.compile(
    r"(?i)(?:i|we|can|could|would|will|how|what|please|let's|my|it|this|that|the)\b|[我你能可请麻这那]"
)
NOTHING = "none"
UNLABELLED = "-"  # In `fills`: the phrases have a skill, and no marked arguments.
TO_TRADITIONAL = OpenCC("s2t")


@dataclass(frozen=True)
class Group:
    skill: str
    say: list[str]
    weight: float = 1
    usually: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    set: dict[str, str] = field(default_factory=dict)
    fills: str = ""
    """The skill whose arguments are marked, if that is another."""
    follows: bool = False
    leads: bool = False


@dataclass(frozen=True)
class PhraseFile:
    lists: dict[str, list[str]]
    groups: list[Group]


@dataclass(frozen=True)
class Phrase:
    text: str
    marks: dict[str, Span]
    """The characters of each argument that is said."""
    group: Group


class Grammar:
    def __init__(self, language: Language, stray_words: Sequence[str]) -> None:
        file = msgspec.toml.decode((PHRASES / f"{language}.toml").read_bytes(), type=PhraseFile)
        self.groups = file.groups + list(_from_examples(file.groups, language))
        self.language: Language = language
        self._gap = " " if language == "en" else ""
        self._stray_words = stray_words
        self._lists = dict(file.lists)
        for subject in subjects():
            self._lists.setdefault(subject.kind, []).append(subject.name[language])

    def sample(self, skill: str, rng: random.Random) -> Phrase:
        groups = [group for group in self.groups if group.skill == skill]
        group = rng.choices(groups, [group.weight for group in groups])[0]
        marked = self._expand(template := rng.choice(group.say), rng)
        marked = FREE_TEXT.sub(
            lambda mark: f"[{mark[1]}:{rng.choice(self._stray_words)}]" if rng.random() < 0.25 else mark[0],
            marked,
        )
        if not group.fills and rng.random() < 0.08:
            marked = self._with_a_slip(marked, self._expand(template, rng), rng)
        return Phrase(*_read_marks(self._roughen(marked, rng)), group)

    def plain(self, groups: Sequence[Group], rng: random.Random) -> Phrase:
        group = rng.choices(groups, [group.weight for group in groups])[0]
        return Phrase(*_read_marks(_tidy(self._expand(rng.choice(group.say), rng))), group)

    def refused(self, skill: str, rng: random.Random) -> Phrase:
        """A command that is called off, so that no skill fits."""
        groups = [group for group in self.groups if group.skill == skill]
        while NO_COMMAND.match(command := self.plain(groups, rng).text):
            pass
        return Phrase(self._gap.join([self.draw("refusal", rng), command]), {}, Group(NOTHING, []))

    def _with_a_slip(self, marked: str, other: str, rng: random.Random) -> str:
        """As in "five, no, ten minutes". `other` is the same template, drawn again."""
        wrong: dict[str, str] = dict(CORRECTABLE.findall(other))
        if marks := [mark for mark in CORRECTABLE.finditer(marked) if mark[1] in wrong]:
            mark = rng.choice(marks)
            slip = wrong[mark[1]] + self.draw("take_back", rng) + self._gap
            return marked[: mark.start()] + slip + marked[mark.start() :]
        return marked

    def _expand(self, template: str, rng: random.Random) -> str:
        choices = 1
        while choices:
            template, choices = re.subn(
                r"\(([^()]*)\)", lambda inner: rng.choice(inner[1].split("|")), template
            )
        return re.sub(r"<(\w+)>", lambda name: self.draw(name[1], rng), template)

    def draw(self, name: str, rng: random.Random) -> str:
        if name in VALUES:
            return VALUES[name](rng, self.language)
        return self._expand(rng.choice(self._lists[name]), rng)

    def _roughen(self, marked: str, rng: random.Random) -> str:
        """Vary what does not change the meaning: padding, punctuation, spacing and script."""
        english, gap = self.language == "en", self._gap
        if rng.random() < 0.08 and (places := [found.start() for found in re.finditer(r" |\[", marked)]):
            place = rng.choice(places)
            marked = gap.join([marked[:place], self.draw("hesitation", rng), marked[place:]])
        if rng.random() < 0.05:
            marked = self.draw("preamble", rng) + (", " if english else "，") + marked
        elif rng.random() < 0.05:
            marked = marked.rstrip("?.？。") + self.draw("aside", rng)
        if rng.random() < 0.1:
            marked = self.draw("opener", rng) + gap + marked
        if rng.random() < 0.1:
            marked = (
                marked.rstrip("?.？。")
                + rng.choice([gap, ", " if english else ""])
                + self.draw("closer", rng)
            )
        if rng.random() < 0.25:
            marked = re.sub(r"[，。？！：]|[,?!](?!\d)", gap, marked)
        elif rng.random() < 0.5 and marked[-1] not in "?.!？。！":
            marked += rng.choice("...?!" if english else "。。。？！")
        if not english and rng.random() < 0.3:
            marked = re.sub(r"\[\w+:[ -Z^-~]+\]", r" \g<0> ", marked)
        if not english and rng.random() < 0.2:
            marked = TO_TRADITIONAL.convert(marked)
        return _tidy(marked)


def _from_examples(groups: Sequence[Group], language: Language) -> Iterator[Group]:
    """A skill that the grammar lacks is trained on the phrases in its own file."""
    for name in sorted(TRAINED.keys() - {group.skill for group in groups}):
        phrases = [
            re.sub(r"[][()<>]", "", text) for text in TRAINED[name].examples if language_of(text) == language
        ]
        say = [PLACEHOLDER.sub(r"[\1:<product>]", text) for text in phrases]
        is_marked = all(
            isinstance(each, Said) and f"[{each.name}:" in "".join(say) for each in TRAINED[name].arguments
        )
        yield Group(name, say, fills="" if is_marked else UNLABELLED)


def _tidy(marked: str) -> str:
    return re.sub(r" (?=[,.?!])", "", " ".join(marked.split()))


def _read_marks(marked: str) -> tuple[str, dict[str, Span]]:
    text, marks, opened = "", {}, []
    for piece in re.split(r"(\[\w+:|\])", marked):
        if piece.startswith("["):
            opened.append((piece[1:-1], len(text)))
        elif piece == "]":
            name, start = opened.pop()
            marks[name] = Span(start, len(text))
        else:
            text += piece
    return text, marks
