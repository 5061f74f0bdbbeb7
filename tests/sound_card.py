"""A virtual sound card that runs in real time: what is played into it is what it hears."""

import os
import subprocess
import tempfile
from ctypes.util import find_library
from functools import partial
from pathlib import Path

import pytest

from bimac.hardware.microphone import IsolatedMicrophone
from bimac.hardware.portaudio import Card
from bimac.hardware.sound_drivers import PortAudioMicrophone, PortAudioSpeaker
from bimac.hardware.speaker import IsolatedSpeaker
from support import eventually, require_program

NAME = "bimac_test"


class SoundCard:
    def __enter__(self):
        require_program("pulseaudio")
        if not find_library("portaudio"):
            pytest.skip("this needs PortAudio (libportaudio2)")
        self._folder = tempfile.TemporaryDirectory()  # A socket's path must be short, which pytest's are not.
        self._socket, self.alsa_config = (
            Path(self._folder.name, "socket"),
            Path(self._folder.name, "alsa.conf"),
        )
        self.define(f'type pulse; server "unix:{self._socket}"')
        self.microphone = IsolatedMicrophone(partial(PortAudioMicrophone, Card((NAME,))))
        self.speaker = IsolatedSpeaker(partial(PortAudioSpeaker, Card((NAME,))))
        self.plug_in()
        return self

    def __exit__(self, *error):
        self.microphone.close()
        self.speaker.close()
        self.unplug()
        self._folder.cleanup()

    def define(self, pcm):
        self.alsa_config.write_text(f"pcm.default {{ type null }}\npcm.{NAME} {{ {pcm}; hint.show on }}")

    def plug_in(self):
        modules = [
            "module-null-sink rate=48000 channels=1 norewinds=1",
            f"module-native-protocol-unix socket={self._socket} auth-anonymous=1",
        ]
        private = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], self._folder.name)
        self._server = subprocess.Popen(
            [
                "pulseaudio",
                "-n",
                "--exit-idle-time=-1",
                "--use-pid-file=no",
                *(f"--load={m}" for m in modules),
            ],
            env={"PATH": os.environ["PATH"], "DBUS_SESSION_BUS_ADDRESS": "disabled:", **private},
            stderr=subprocess.DEVNULL,
        )
        eventually(self._socket.exists)

    def unplug(self):
        self._server.kill()
        self._server.wait()
        self._socket.unlink(missing_ok=True)
