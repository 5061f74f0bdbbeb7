"""A request from its photo and sound to its last event. The daemon and the commands both go through this."""

from collections.abc import Generator
from dataclasses import replace

from PIL import Image

from bimac.agent.conversation import Conversation
from bimac.agent.events import Event
from bimac.agent.exchange import Exchange
from bimac.agent.follow_up import FollowUp
from bimac.agent.hearing import as_heard
from bimac.agent.home import Home
from bimac.agent.interpreter import Interpreter
from bimac.agent.look_again import LookAgain
from bimac.agent.runner import Runner
from bimac.hardware.outputs import Outputs
from bimac.language import NOTHING, Language, Text, language_of, traditional
from bimac.media.audio import Audio
from bimac.models.engine import Engine
from bimac.models.runtime import Pause, carry_on, release_heap
from bimac.models.scene import see
from bimac.models.transcript import NO_WORDS, Transcript
from bimac.models.vision import OnName
from bimac.parsing.words import checked_text

Request = str | Audio | Transcript
"""Typed, spoken, or spoken and already heard."""


class Assistant:
    def __init__(self, engine: Engine, home: Home, outputs: Outputs | None = None) -> None:
        self.engine, self.home, self.outputs = engine, home, outputs or Outputs(home.folder)
        self.conversation = Conversation(home.store.history, engine)
        self.interpreter = Interpreter(engine, home, self.outputs)

    def usual_language(self) -> Language:
        """For a reply to a request without words."""
        return self.home.settings.usable().language

    def look(
        self, exchange: Exchange, photo: Image.Image, pause: Pause = carry_on, on_name: OnName = None
    ) -> None:
        with exchange.timing("look"):
            exchange.scene = see(self.engine.vision, photo, pause, on_name)

    def hear(
        self,
        exchange: Exchange,
        speech: Audio,
        names: tuple[str, ...] | None = None,
        draft: Transcript = NO_WORDS,
    ) -> Transcript:
        """It leans toward the owner's `names`, which the daemon reads while the button is down."""
        with exchange.timing("hear"):
            names = self.home.names() if names is None else names
            heard = self.engine.transcriber.transcribe(speech, names, draft)
        is_traditional = self.home.settings.usable().script == "traditional"
        return replace(heard, text=traditional(heard.text)) if is_traditional else heard

    def decide(self, exchange: Exchange, request: Request) -> None:
        """What these words ask for, with no thought of any before them."""
        heard = self.hear(exchange, request) if isinstance(request, Audio) else request
        heard = Transcript(heard) if isinstance(heard, str) else heard
        exchange.transcript = checked_text(heard.text)
        if any(map(str.isalpha, exchange.transcript)):
            exchange.language = language_of(exchange.transcript)
        with exchange.timing("decide"):
            self.interpreter.learn_skills()
            steps, skills = self.interpreter.plan(exchange, exchange.transcript), self.interpreter.skills
            region = self.home.settings.usable().region
            exchange.steps = [as_heard(step, skills[step.skill], heard, region) for step in steps]

    def understand(self, exchange: Exchange, request: Request | None) -> None:
        """With no request, as after a tap, it describes the photo."""
        if request is None:
            exchange.steps = [self.interpreter.describe(exchange)]
            return
        self.decide(exchange, request)
        with exchange.timing("decide"):
            FollowUp(exchange, self.conversation, self.interpreter).apply()
            exchange.steps = self.interpreter.unfolded(exchange)

    def run(self, exchange: Exchange, how_to_confirm: Text = NOTHING) -> Generator[Event, None, None]:
        proposer, look_again = (
            self.interpreter.proposer(exchange),
            LookAgain(self.engine, self.interpreter.camera),
        )
        return Runner(
            exchange, proposer, self.conversation, self.home.store.outbox, look_again, how_to_confirm
        ).run()

    def warm_up(self) -> None:
        """Load every model, so that the first press waits no longer than the others."""
        self.engine.load()
        language = self.usual_language()
        self.decide(
            Exchange(language), next(self.engine.voice.speak(Text("Hello.", "你好。")[language], language))
        )
        release_heap()
