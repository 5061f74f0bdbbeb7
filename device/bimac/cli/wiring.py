"""From a bundle folder to a working assistant."""

import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bimac.agent.assistant import Assistant
from bimac.agent.home import Home
from bimac.models.bundle import Bundle, is_unbuilt
from bimac.models.engine import Engine
from bimac.settings import bundle_folder, home_folder
from bimac_bundle.recipe import SHIPPED_ADAPTER, recipe


def open_bundle() -> Bundle:
    return Bundle.open(bundle_folder(), recipe())


def open_engine() -> Engine:
    """Builds the bundle the first time. The daemon never does: it must start without a network."""
    if not is_unbuilt(bundle_folder()):
        return Engine(open_bundle())
    from bimac_bundle.build import build_bundle

    print(f"Building the model bundle in {bundle_folder()}. This happens once.", file=sys.stderr)
    return Engine(build_bundle(bundle_folder(), SHIPPED_ADAPTER, replace=False))


def open_home() -> Home:
    """An error in the settings stops a command before it has done anything."""
    home = Home(home_folder())
    home.settings.load()
    return home


def open_assistant() -> Assistant:
    home = open_home()
    if home.settings.load().outputs:
        # A lost SSH session must not leave a pump running.
        for ending in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, signal.default_int_handler)
    return Assistant(open_engine(), home)


@contextmanager
def guest_assistant() -> Iterator[Assistant]:
    """One with none of the owner's data or accounts, and no web search."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.settings.change({"search.wikipedia_url": ""})
        yield Assistant(open_engine(), home)
