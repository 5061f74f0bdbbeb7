"""The steps of a request. The daemon and the commands both go through these."""

import io
import logging
from collections.abc import Callable
from contextlib import suppress

from PIL import Image

from bimac.agent.conversation import ABOUT_ANOTHER, Conversation
from bimac.agent.deciding.filling import Call
from bimac.agent.exchange import Exchange
from bimac.agent.executor import Executor
from bimac.agent.home import Home
from bimac.agent.owners_names import OwnersNames
from bimac.agent.plan import Plan
from bimac.agent.records import exchange_from, plan_on_record
from bimac.errors import InputError, StoreError
from bimac.hardware.outputs import Outputs
from bimac.language import Language, Text, language_of, traditional
from bimac.media.audio import Audio
from bimac.models.engine import Engine
from bimac.models.scene import see
from bimac.models.vision import Pause, carry_on
from bimac.skills import answer, correct, join_wifi, none
from bimac.skills.body import Body
from bimac.skills.shared.sending import news_of
from bimac.skills.skill import Proposal, Result

log = logging.getLogger(__name__)

MAX_CHARACTERS = 500


def checked_text(text: str) -> str:
    """One line of valid Unicode, within the limit."""
    if len(text := text.strip()) > MAX_CHARACTERS:
        raise InputError(f"the request has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError("the request is not valid UTF-8 text") from error
    return " ".join(text.split())


class Assistant:
    def __init__(self, engine: Engine, home: Home, outputs: Outputs | None = None) -> None:
        self.engine = engine
        self.home = home
        self.body = Body(outputs or Outputs(home.folder))
        self.conversation = Conversation(engine)
        self._names = OwnersNames(engine, home)
        self._executor = Executor(engine, home, self.body, self.conversation)

    def usual_language(self) -> Language:
        """For a reply to a request without words."""
        return self.home.usable_settings().language

    def learn_skills(self) -> None:
        """It costs nothing unless a file has changed."""
        self.engine.decider.teach(self.home.skills.current().skills)

    def look(self, exchange: Exchange, photo: Image.Image, pause: Pause = carry_on) -> None:
        with exchange.timing("look"):
            exchange.scene = see(self.engine.vision, photo, pause)

    def hear(self, exchange: Exchange, speech: Audio) -> str:
        with exchange.timing("hear"):
            settings = self.home.usable_settings()
            words = self.engine.transcriber.transcribe(speech, self._names.spoken(settings))
        return traditional(words) if settings.script == "traditional" else words

    def needs_no_photo(self, words: str) -> bool:
        fits = 0 < len(words) <= MAX_CHARACTERS
        return fits and self.engine.planner.needs_no_photo(words) and not self._names.routine_called(words)

    def decide(self, exchange: Exchange, request: str | Audio) -> None:
        """What these words ask for, with no thought of any before them."""
        if isinstance(request, Audio):
            request = self.hear(exchange, request)
        exchange.transcript = checked_text(request)
        if any(map(str.isalpha, exchange.transcript)):
            exchange.language = language_of(exchange.transcript)
        with exchange.timing("decide"):
            self.learn_skills()
            calls = self.engine.planner.plan(exchange.transcript, exchange.sight)
            exchange.plan = Plan([self._names.applied(call, exchange.sight) for call in calls])

    def understand(self, exchange: Exchange, request: str | Audio) -> None:
        self.decide(exchange, request)
        with exchange.timing("decide"):
            name = exchange.call.skill.name
            if self.conversation.is_empty and name in ABOUT_ANOTHER and name != none.SKILL.name:
                self._recollect(with_photo=name == correct.SKILL.name)
            self.conversation.follow_up(exchange)
            self._names.unfold(exchange.plan, exchange.sight)
        if exchange.call.skill is none.SKILL:
            _offer_wifi(exchange)

    def describe(self, exchange: Exchange) -> None:
        """What a tap asks for: `answer`, with no question."""
        self.conversation.question = None
        exchange.plan = Plan([Call(answer.SKILL, {"question": ""}, rests_on_photo=True)])
        _offer_wifi(exchange)

    def act(self, exchange: Exchange) -> Result | Proposal:
        """Do the next step if it needs no confirmation, or else propose it."""
        self.conversation.add(exchange)
        return self._executor.act(exchange)

    def carry_out(self, exchange: Exchange, confirmed: Proposal) -> Result:
        return self._executor.carry_out(exchange, confirmed)

    def conclude(self, exchange: Exchange, result: Result) -> bool:
        """Say how the step went. Returns whether there is more to act on."""
        self.conversation.add(exchange)
        return self._executor.conclude(exchange, result)

    def tell_bad_news(self, exchange: Exchange, speak: Callable[[], None] = lambda: None) -> None:
        """A message that failed after its request had ended is owned up to after the next reply."""
        with suppress(StoreError):
            for message in self.home.store.outbox.untold():
                exchange.say(Text("About an earlier message.", "另外，") + news_of(message))
                speak()
                self.home.store.outbox.mark_told(message.key)

    def record(self, exchange: Exchange) -> None:
        try:
            self.home.store.history.add(
                exchange.call.args,
                transcript=exchange.transcript,
                skill=exchange.call.skill.name,
                outcome=exchange.outcome,
                reply=exchange.reply_on_record,
                # One message's fate can stand for the request's only if it was the whole of it.
                message=exchange.result.message if len(exchange.plan.calls) == 1 else None,
                plan=plan_on_record(exchange),
                photo=exchange.scene.jpeg() if exchange.scene else None,
            )
        except StoreError as error:
            log.error("the request is not in the history: %s", error)

    def warm_up(self) -> None:
        """Load every model, so that the first press waits no longer than the others."""
        self.engine.load()
        self.learn_skills()
        language = self.usual_language()
        self.engine.planner.plan("hello", None)
        self.engine.transcriber.transcribe(
            next(self.engine.voice.speak(Text("Hello.", "你好。")[language], language))
        )

    def _recollect(self, with_photo: bool) -> None:
        """A new process takes up the conversation from the history."""
        history, marks = self.home.store.history, ", ".join("?" * len(ABOUT_ANOTHER))
        with suppress(StoreError):
            task = history.where(f"skill NOT IN ({marks})", *ABOUT_ANOTHER, limit=1)
            for row in dict.fromkeys([*task, *history.where(limit=1)]):
                if earlier := exchange_from(row, self.engine.decider.skills):
                    if (with_photo or earlier.awaits) and (photo := history.photo(row.id)):
                        earlier.scene = see(self.engine.vision, Image.open(io.BytesIO(photo)).convert("RGB"))
                    self.conversation.add(earlier)


def _offer_wifi(exchange: Exchange) -> None:
    if exchange.scene and (network := join_wifi.network_in(exchange.scene.photo)):
        exchange.plan = Plan([Call(join_wifi.skill_for(network), {"network": network.name})])
        exchange.scene = None  # The photo holds the password, so it is never stored.
