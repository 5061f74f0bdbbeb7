"""Reaching a sound card through PortAudio, which a laptop that only runs `bimac ask` need not have."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from bimac.errors import HardwareError

# The one rate that every USB speakerphone takes; some take others, and then play them too fast.
RATE = 48_000
BUFFER_SECONDS = 0.12  # enough to ride out the models, which keep every core busy
DEVICES = Path("/dev/snd")

Direction = Literal["input", "output"]


@contextmanager
def portaudio(part: str) -> Iterator[Any]:
    """The sounddevice module, with its failures put down to `part`."""
    os.environ["PA_ALSA_PLUGHW"] = "1"  # ALSA then converts for a card that lacks our rate.
    try:
        import sounddevice
    except (ImportError, OSError) as error:
        raise HardwareError(f"the {part} needs PortAudio; install libportaudio2") from error
    try:
        yield sounddevice
    except (sounddevice.PortAudioError, ValueError, OSError) as error:
        raise HardwareError(f"the {part} does not work: {' '.join(str(error).split())}") from error


def cards_changed_at() -> int:
    """When a card last came or went. Only Linux tells."""
    return DEVICES.stat().st_mtime_ns if DEVICES.exists() else 0


@dataclass(frozen=True)
class Card:
    names: tuple[str, ...] = ()
    """Numbers change from boot to boot. No name means the system's default."""
    mixer: tuple[str, ...] = ()

    def prepare(self, devices: Sequence[Mapping[str, Any]], direction: Direction) -> int | None:
        """Find the device and set its mixer, which forgets everything when the power goes."""
        if not self.names:
            return None
        found = [
            device
            for device in devices
            if device[f"max_{direction}_channels"]
            and any(name.lower() in device["name"].lower() for name in self.names)
        ]
        if not found:
            raise ValueError(
                f"no free sound {direction} has {' or '.join(map(repr, self.names))} in its name"
            )
        # A speakerphone hears better than the webcam beside it. PortAudio hides an output that is in use.
        best = max(found, key=lambda device: (DEVICES / f"pcmC{_card_number(device)}D0p").exists())
        if self.mixer and (number := _card_number(best)):
            commands = "".join(f"{command}\n" for command in self.mixer).encode()
            subprocess.run(["amixer", "-c", number, "--stdin"], input=commands, capture_output=True)
        return int(best["index"])


def _card_number(device: Mapping[str, Any]) -> str | None:
    found = re.search(r"hw:(\d+),\d+\)$", device["name"])
    return found[1] if found else None
