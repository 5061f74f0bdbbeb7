"""What the daemon checks before it calls itself ready."""

import logging
import threading
import time
from contextlib import suppress

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.daemon.cues import ERROR_CUE
from bimac.daemon.notices import NOTICES, read_told
from bimac.errors import BimacError, HardwareError, SettingsError, StoreError
from bimac.hardware.light import Pattern
from bimac.hardware.peripherals import Peripherals
from bimac.language import Text
from bimac.store.salvage import salvage

log = logging.getLogger(__name__)

TRIAL_REQUEST, TRIAL_ARGS = "Set a timer for five minutes.", {"seconds": 300, "label": ""}


def notices_at_start(
    home: Home, peripherals: Peripherals, missing: dict[str, HardwareError]
) -> dict[str, Text]:
    """A damaged database is mended on the way."""
    names = [part for part in missing if part != "speaker"]  # Nothing can say that.
    if peripherals.button.is_down():
        names.append("stuck button")
    try:
        home.settings.load()
    except SettingsError as error:
        log.error("%s", error)
        names.append("settings")
    try:
        names += ["salvaged"] * salvage(home.store.database)
    except (StoreError, OSError) as error:
        log.error("the database is damaged, and cannot be mended: %s", error)
        names.append("damaged")
    return {name: NOTICES[name] for name in names}


def prove_healthy(assistant: Assistant, missing: dict[str, HardwareError]) -> None:
    """A release on trial must read the owner's data, keep the parts that worked, and get a request right."""
    home = assistant.home
    home.settings.load()
    for table in home.store.owners_data.values():
        table.where()
    if broken := missing.keys() - read_told(home).missing_parts:
        raise BimacError(f"this release cannot use the {' or the '.join(sorted(broken))}")
    exchange = Exchange("en")
    assistant.look(exchange, Image.linear_gradient("L").convert("RGB"))
    assistant.decide(exchange, assistant.engine.voice.recite(TRIAL_REQUEST))
    if exchange.steps[0].values != TRIAL_ARGS:
        raise BimacError(f"this release took {TRIAL_REQUEST!r} for {exchange.calls()}")


def signal_distress(peripherals: Peripherals, seconds: float) -> None:
    """Without models there is no voice, so the light flickers and each press gets the error notes."""
    pressed = threading.Event()
    peripherals.button.watch(lambda down: pressed.set() if down else None)
    peripherals.light.show(Pattern.ERROR)
    deadline = time.monotonic() + seconds
    while pressed.wait(max(0, deadline - time.monotonic())):
        with suppress(HardwareError):
            peripherals.speaker.play(ERROR_CUE, threading.Event())
        pressed.clear()
