"""Runs sampled calls against the real skills, in a home with no accounts and no network."""

from pathlib import Path

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.deciding.filling import Call
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.agent.plan import Plan
from bimac.language import language_of
from bimac.models.engine import Engine
from bimac.models.scene import SeenPhoto
from bimac.models.vision import Sight
from bimac.skills.skill import Proposal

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

    def runs(self, call: Call, sight: Sight | None) -> bool:
        """Whether it goes well, with every read-back confirmed."""
        assistant, photo = self._assistant, Image.new("RGB", (8, 8), "grey")
        scene = (
            SeenPhoto(photo, sight, assistant.engine.vision, is_dark=False, is_blurred=False)
            if sight
            else None
        )
        exchange = Exchange(language_of(call.request), scene, call.request, Plan([call]))
        step = assistant.act(exchange)
        return (assistant.carry_out(exchange, step) if isinstance(step, Proposal) else step).went_well
