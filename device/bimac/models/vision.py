"""The frozen vision-language model: the glance at the press, and questions about the cached photo."""

import fnmatch
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from bimac.media.legibility import touched_up
from bimac.models.bundle import Bundle
from bimac.models.classifier import Classifier
from bimac.models.decoder import Decoder
from bimac.models.drafting import shared_length
from bimac.models.questions import OPPOSITES, Glance, Poll, Question
from bimac.models.runtime import ADAPTER_OFF, Floats, Graph, Pause, carry_on, log_softmax
from bimac.parsing.words import singulars

NAME = Question("What is this? Answer with its specific name.", lead="This is")
CAPTION = Question("Describe this in one short sentence.", lead="")
NAME_TOKENS, CAPTION_TOKENS = 12, 28
SENTENCE_END = re.compile(r"[a-z]{3}\.$")  # with three letters, so that "St." and "2.5" end nothing
CLOSING_QUOTE = re.compile('"')
STATE = re.compile(rf"((?:[Ii]s|[Aa]re) .+) ({'|'.join(OPPOSITES)})\?")

# What a name is wrapped in: "a bunch of bananas, which are ripe."
NAME_OPENING = re.compile(
    r"^(?:(?:an?|the) )?(?:(?:photo|photograph|picture|image|close-up|bunch|pile|display|collection|variety) "
    r"of (?:(?:an?|the) )?)*(?:\w+ called )?",
    re.IGNORECASE,
)
NAME_ENDING = re.compile(r"[,;(]|\.$| (?:which|that|with|is|are)\b")
NAME_END = re.compile(rf"[,;(]| (?:which|that|with|is|are)$|{SENTENCE_END.pattern}")
# On the training photos, over half of the names below this are wrong, unless the caption has them too.
SURE_NAME = 0.25

OnName = Callable[[str], None] | None


class Answer(NamedTuple):
    text: str
    is_whole: bool
    """It ended before the limit."""
    least_odds: float
    """Of its least likely token."""


@dataclass(frozen=True, eq=False)
class Sight:
    image: Floats
    name: str
    caption: str
    has_print: bool = False
    is_unsure: bool = False
    """Of the name."""
    is_recognised: bool = False
    """The name is the classifier's."""
    details: dict[Question, str] = field(default_factory=dict, init=False)
    """The answers to focused questions so far."""

    def __getitem__(self, part: Glance) -> str:
        if part is Glance.NAME:
            return self.name
        # The name knows landmarks and brands, while the caption is surer of the kind of thing.
        return self.caption if self.name.lower() in self.caption.lower() else f"{self.name}: {self.caption}"


class Vision:
    """Owns the start of the language model's cache: the image, and a conversation about it."""

    def __init__(self, bundle: Bundle, model: Decoder) -> None:
        self._bundle, self._model = bundle, model
        self._end = model.token("<end_of_utterance>")
        self._opening = [model.token("<|im_start|>"), *model.encode("User:")]
        self._cached_image: Floats | None = None
        self._cached_tokens: list[int] = []
        """Those that follow the image."""

    @cached_property
    def encoder(self) -> list[Graph]:
        """A request with no photo never loads it."""
        parts = sorted(fnmatch.filter(self._bundle.manifest.files, "vision.?.onnx"))
        return [Graph(self._bundle.file(name)) for name in parts]

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier(self._bundle)

    def encode(self, photo: Image.Image, pause: Pause = carry_on) -> Floats:
        side = self.encoder[0].session.get_inputs()[0].shape[0]
        x = np.asarray(photo.resize((side, side), Image.Resampling.LANCZOS))
        for part in self.encoder:
            pause()
            (x,) = part.run(x=x)
        return np.squeeze(x, axis=0)

    def look(self, photo: Image.Image, pause: Pause = carry_on, on_name: OnName = None) -> Sight:
        """Name and caption the photo. Neither answer sees the other, so one mistake does not become two.

        `on_name` gets the classifier's name for a good photo, long before the caption is there.
        """
        shown = touched_up(photo)
        pause()
        log_odds = self.classifier.log_odds(shown)
        if (known := self.classifier.recognise(log_odds)) and on_name and shown is photo:
            on_name(known.en)
        image = self.encode(shown, pause)
        caption = self._generate(image, self._turn(CAPTION), CAPTION_TOKENS, pause, SENTENCE_END).text
        if known:
            return Sight(image, known.en, caption, is_recognised=True)
        name = self._own_name(image, caption, pause)
        if name and not self.classifier.rules_out(log_odds, name):
            return Sight(image, name, caption)
        return Sight(image, self.classifier.guess(log_odds).en, caption, is_unsure=True)

    def sentence(self, sight: Sight, question: Question, max_tokens: int) -> str:
        """What follows the question's lead, to the end of one sentence."""
        return self._generate(sight.image, self._turn(question), max_tokens, carry_on, SENTENCE_END).text

    def quote(self, sight: Sight, question: Question, max_tokens: int) -> tuple[str, bool]:
        answer, whole, _ = self._generate(
            sight.image, self._turn(question), max_tokens, carry_on, CLOSING_QUOTE
        )
        return answer.partition('"')[0].strip(), whole or '"' in answer

    def odds_of_yes(self, image: Floats, question: str) -> float:
        """Their logarithm, against no. It tends to agree, so a state must beat its opposite."""

        def odds(question: str) -> float:
            return self._odds(image, f"{question} Answer yes or no.", "yes", "no")

        if (own := odds(question)) > 0 and (state := STATE.fullmatch(question)):
            return float(np.clip((own - odds(f"{state[1]} {OPPOSITES[state[2]]}?")) / 2, 0, own))
        return own

    def prefers(self, image: Floats, question: str, first: str, second: str) -> bool:
        return self._odds(image, f"{question} Answer briefly.", first, second) > 0

    def see(self, sight: Sight, what: Glance | Question | Poll) -> str:
        return sight[what] if isinstance(what, Glance) else self.detail(sight, what)

    def detail(self, sight: Sight, what: Question | Poll, pause: Pause = carry_on) -> str:
        question = what.question if isinstance(what, Poll) else what
        if question in sight.details:
            return sight.details[question]
        tokens = self._glance(sight) + self._turn(replace(question, text=f" {question.text}"))
        if isinstance(what, Poll):
            pause()
            logits = self._model.logits(self._read(sight.image, tokens))
            found = what.answers[
                max(what.answers, key=lambda word: logits[self._model.encode(f" {word}")[0]])
            ]
        else:
            found = bare_name(self._generate(sight.image, tokens, NAME_TOKENS, pause, NAME_END).text)
        return sight.details.setdefault(question, found)

    def rewind_to_glance(self, sight: Sight | None) -> None:
        """Leave the cache where the user's request begins."""
        if sight is None:
            self._cached_image = None
            self._model.rewind()
            self._model.extend(self._model.embeddings[self._opening], gate=ADAPTER_OFF)
        elif len(self._rewind_to_shared(sight.image, tokens := self._glance(sight))):
            self._read(sight.image, tokens)

    def _own_name(self, image: Floats, caption: str, pause: Pause) -> str:
        """The language model's, for what the catalogue lacks. Empty if it is a mere guess."""
        named = self._generate(image, self._turn(NAME), NAME_TOKENS, pause, NAME_END)
        name = bare_name(named.text)
        is_borne_out = any(head in caption.lower() for head in singulars(name.lower().rpartition(" ")[2]))
        return name if is_borne_out or named.least_odds >= SURE_NAME else ""

    def _odds(self, image: Floats, question: str, first: str, second: str) -> float:
        """In logarithms, that the answer starts with one word and not with the other."""
        logits = self._model.logits(self._read(image, self._turn(Question(question, ""))))
        one, other = (logits[self._model.encode(f" {word.capitalize()}")[0]] for word in (first, second))
        return float(one - other)

    def _glance(self, sight: Sight) -> list[int]:
        next_turn = [self._end, *self._model.encode("\nUser:")]
        caption = self._turn(replace(CAPTION, lead=sight.caption))
        name = self._turn(Question(f" {NAME.text}", f"{NAME.lead} {sight.name}."))
        return caption + next_turn + name + next_turn

    def _turn(self, question: Question) -> list[int]:
        reply = f"\nAssistant: {question.lead}".rstrip()
        return [*self._model.encode(question.text), self._end, *self._model.encode(reply)]

    def _rewind_to_shared(self, image: Floats, tokens: list[int]) -> Floats:
        """Keep what the cache holds of the image and `tokens`, and return the embeddings of the rest."""
        frame, table = self._model.token("<fake_token_around_image>"), self._model.embeddings
        before = [*self._opening, frame, self._model.token("<global-img>")]
        if image is not self._cached_image:
            self._cached_image = None
            self._model.rewind()
            return np.concatenate([table[before], image, table[[frame, *tokens]]])
        self._cached_tokens = tokens[: shared_length(self._cached_tokens, tokens)]
        self._model.rewind(len(before) + len(image) + 1 + len(self._cached_tokens))
        return table[tokens[len(self._cached_tokens) :]]

    def _read(self, image: Floats, tokens: list[int]) -> Floats:
        """The state after the image and `tokens`, from one pass over what the cache lacks."""
        unread = np.concatenate(
            [self._rewind_to_shared(image, tokens[:-1]), self._model.embeddings[tokens[-1:]]]
        )
        state: Floats = self._model.extend(unread, gate=ADAPTER_OFF)[-1]
        self._cached_image, self._cached_tokens = image, tokens
        return state

    def _generate(
        self, image: Floats, prompt: list[int], max_tokens: int, pause: Pause, until: re.Pattern[str]
    ) -> Answer:
        tokens: list[int] = []
        least_odds = 1.0
        while True:
            pause()
            logits = self._model.logits(self._read(image, prompt + tokens))
            token = int(logits.argmax())
            if token == self._end or len(tokens) == max_tokens or self._model.length == self._model.capacity:
                break
            tokens.append(token)
            if until.search(self._model.tokenizer.decode(tokens)):
                break
            least_odds = min(least_odds, math.exp(log_softmax(logits)[token]))
        return Answer(" ".join(self._model.tokenizer.decode(tokens).split()), token == self._end, least_odds)


def bare_name(answer: str) -> str:
    return NAME_ENDING.split(NAME_OPENING.sub("", answer))[0].strip(' ."') or answer
