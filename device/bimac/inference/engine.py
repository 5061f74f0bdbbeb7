"""The models of one bundle. Each loads when it is first needed, and all belong to one thread at a time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial

import safetensors.numpy

from bimac.inference.adapter import Adapter
from bimac.inference.bundle import Bundle
from bimac.inference.decider import Decider
from bimac.inference.decoder import Decoder
from bimac.inference.eyes import Eyes
from bimac.inference.hearing import Hearing
from bimac.inference.lexicon import Lexicon
from bimac.inference.planner import Planner
from bimac.inference.prompts import Prompter
from bimac.inference.runtime import THREADS
from bimac.inference.sentences import SentenceEncoder
from bimac.inference.voice import Voice


@dataclass(frozen=True)
class Engine:
    bundle: Bundle

    def load(self) -> None:
        """All but the voices, side by side: opening a graph uses one core."""
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(partial(getattr, self), ["eyes", "hearing", "sentences"]))

    @cached_property
    def model(self) -> Decoder:
        return Decoder(self.bundle, "language")

    @cached_property
    def eyes(self) -> Eyes:
        return Eyes(self.bundle, self.model)

    @cached_property
    def sentences(self) -> SentenceEncoder:
        return SentenceEncoder(self.bundle)

    @cached_property
    def decider(self) -> Decider:
        adapter = Adapter(safetensors.numpy.load_file(self.bundle.file("adapter.safetensors")))
        return Decider(self.model, self.eyes, Prompter(self.model, self.sentences), adapter)

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.decider)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.bundle, self.sentences)

    @cached_property
    def hearing(self) -> Hearing:
        return Hearing(self.bundle)

    @cached_property
    def voice(self) -> Voice:
        return Voice(self.bundle)
