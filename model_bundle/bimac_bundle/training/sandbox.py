"""Runs sampled calls against the real skills, in a home with no accounts and no network."""

from pathlib import Path

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.events import Confirm
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.language import language_of
from bimac.models.engine import Engine
from bimac.models.scene import Scene
from bimac.models.vision import Sight
from bimac.step import Step

SETTINGS = {
    "search.wikipedia_url": "",
    # Or a call that made up a recipient would run, and one that rightly left it out would not.
    "defaults.text_recipient": "5550100000",
    "defaults.email_recipient": "nobody@example.com",
    "defaults.delivery_address": "1 Example Road",
}


class Sandbox:
    def __init__(self, engine: Engine, folder: Path) -> None:
        home = Home(folder)
        home.settings.change(SETTINGS)
        self._assistant = Assistant(engine, home)

    def runs(self, step: Step, sight: Sight | None) -> bool:
        """Whether it goes well, with every read-back confirmed."""
        assistant, photo = self._assistant, Image.new("RGB", (8, 8), "grey")
        scene = Scene(photo, sight, assistant.engine.vision) if sight else None
        exchange = Exchange(language_of(step.words), scene, step.words, [step])
        for event in assistant.run(exchange):
            if isinstance(event, Confirm):
                event.accept()
        return exchange.outcome.went_well
