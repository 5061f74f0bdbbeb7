"""The real daemon and its threads, with scripted models so that each path can be forced."""

import queue
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.daemon import loop, machine
from bimac.daemon.cues import BELL
from bimac.errors import HardwareError
from bimac.hardware.button import FakeButton
from bimac.hardware.camera import FakeCamera
from bimac.hardware.light import FakeLight, Pattern
from bimac.hardware.microphone import FakeMicrophone
from bimac.hardware.peripherals import Peripherals
from bimac.hardware.speaker import FakeSpeaker
from bimac.language import Text
from bimac.models.transcript import Transcript
from bimac.models.vision import Sight
from bimac.skills import SKILLS
from bimac.skills.shared.presence import SHOWS
from bimac.skills.skill import Outcome, Proposal, Result
from support import step, tone

SQUARE = Image.new("RGB", (8, 8), "white")
YES, NO, UNCLEAR = SQUARE, *(Image.new("RGB", (8, 8), (grey,) * 3) for grey in (100, 180))


class Device:
    def __init__(self, home, engine=None, **parts):
        fakes = Peripherals(
            FakeButton(), FakeLight(), FakeCamera(SQUARE), FakeMicrophone(tone()), FakeSpeaker()
        )
        self.peripherals = replace(fakes, **parts)
        vars(self).update(vars(self.peripherals))
        self.looks, self.said, self.sent, self.beats, self.judged = [], [], [], [], []
        self.calls = {}
        """By a step's words: its skill and arguments. Other words are a skill's name, or someone to text."""
        self.decider = self
        self.teach(SKILLS)
        self.transcript, self.sentence_seconds = "tell_time", 0.02
        self.exchanges = queue.SimpleQueue()
        lexicon = SimpleNamespace(embed=lambda text: np.zeros(4), translate=lambda name, into: name)
        scripted = SimpleNamespace(vision=self, transcriber=self, voice=self, lexicon=lexicon)
        self.assistant = Assistant(engine or scripted, home)
        if not engine:
            self.assistant.interpreter.planner = self
        self.daemon = loop.Daemon(
            self.assistant,
            self.peripherals,
            self.exchanges.put,
            lambda: self.beats.append(time.monotonic()),
        )

    def __enter__(self):
        self._thread = threading.Thread(target=self.daemon.run)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self.daemon.stop()
        self._thread.join(20)
        assert not self._thread.is_alive()

    def look(self, photo, pause, on_name=None):
        self.looks.append(photo)
        return Sight(None, "square", "A white square.")

    def odds_of_yes(self, photo, question):
        """White is yes, and grey is no. Whatever a question takes for granted is in view."""
        if question in (f"{SHOWS} a {thing}?" for thing in ("door", "lamp", "light", "pump", "fan")):
            return 5
        self.judged.append(question)
        return {255: 5, 100: -5}.get(photo.getpixel((0, 0))[0], 0)

    def encode(self, photo):
        return photo

    def teach(self, skills):
        self.skills = skills | {"text": replace(SKILLS["send_text_message"], name="text", act=self.propose)}

    def anticipate(self, sight, pause):
        pause()

    def may_ignore_photo(self, text):
        return True

    def prepare(self, names):
        pass

    def transcribe(self, audio, names, draft):
        return Transcript(self.transcript)

    def plan(self, text, sight):
        return [self.decide(words, sight) for words in text.split(", then ")]

    def decide(self, text, sight, skill=None):
        if text in self.calls:
            name, values = self.calls[text]
            return step(name, text, **values)
        if text in SKILLS:
            return step(text, text)
        return step("text", text, phone_number=text, message_content="hi")

    def propose(self, args, context):
        return Proposal(Text(f"A text to {args['phone_number']}: hi.", ""), lambda: self.send(args, context))

    def send(self, args, context):
        self.sent.append(args["phone_number"])
        return Result(Outcome.DONE, Text("Sent.", "已发送。"))

    def speak(self, text, language):
        self.said.append(text)
        yield tone(self.sentence_seconds)

    def tap(self):
        self.button.press()
        self.button.release()

    def say(self, transcript):
        self.transcript = transcript
        self.button.press()
        time.sleep(machine.TAP_SECONDS + 0.02)
        self.button.release()

    def reach_confirmation(self, recipient):
        self.say(recipient)
        self.light.wait_for(Pattern.CONFIRM, seconds=20)

    def bells(self):
        return sum(sound.seconds == BELL.seconds for sound in self.speaker.played)

    def ring(self):
        ringing = threading.Thread(target=self.daemon.attend)
        ringing.start()
        return ringing

    def finished(self):
        exchange = self.exchanges.get(timeout=20)
        self.light.wait_for(Pattern.READY, Pattern.WATCHING, seconds=20)
        return exchange


def broken(*arguments):
    raise HardwareError("unplugged")


class Mute:
    """A speaker that keeps nothing."""

    def wake(self):
        pass

    def play(self, audio, stop):
        stop.wait(0.002)
