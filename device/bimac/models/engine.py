"""The models of one bundle. Each loads when it is first needed, and all belong to one thread at a time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from bimac.models import ocr
from bimac.models.bundle import Bundle
from bimac.models.decoder import Decoder
from bimac.models.lexicon import Lexicon
from bimac.models.runtime import THREADS
from bimac.models.sentences import SentenceEncoder
from bimac.models.transcriber import Transcriber
from bimac.models.vision import Vision
from bimac.models.voice import Voice


@dataclass(frozen=True)
class Engine:
    bundle: Bundle

    def load(self) -> None:
        """All but the voices, side by side: opening a graph uses one core."""
        ocr.load()  # First, since it takes twice its memory while it loads.
        with ThreadPoolExecutor(THREADS) as pool:
            names = ["vision.encoder", "transcriber", "vision.classifier", "sentences"]
            list(pool.map(lambda name: attrgetter(name)(self), names))

    @cached_property
    def model(self) -> Decoder:
        return Decoder(self.bundle, "language")

    @cached_property
    def vision(self) -> Vision:
        return Vision(self.bundle, self.model)

    @cached_property
    def sentences(self) -> SentenceEncoder:
        return SentenceEncoder(self.bundle)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.bundle, self.sentences)

    @cached_property
    def transcriber(self) -> Transcriber:
        return Transcriber(self.bundle)

    @cached_property
    def voice(self) -> Voice:
        return Voice(self.bundle)
