"""An assistant for the commands that build the bundle on first use. The daemon never does."""

import signal

from bimac.agent.assistant import Assistant
from bimac.agent.home import Home
from bimac.errors import SettingsError
from bimac.settings import home_folder
from bimac_bundle.first_use import open_engine


def open_assistant() -> Assistant:
    """An error in the settings stops a command before it does anything, unless there is a watch to stop."""
    home = Home(home_folder())
    try:
        outputs = home.settings.load().outputs
    except SettingsError:
        if not home.store.watches.current():
            raise
        outputs = {}
    if outputs:  # A lost SSH session must not leave a pump running.
        for ending in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, signal.default_int_handler)
    return Assistant(open_engine(), home)
