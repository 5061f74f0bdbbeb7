import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pytest

from bimac.agent.events import Confirm
from bimac.errors import StoreError
from bimac.media.audio import Audio
from bimac.skills import SKILLS
from bimac.step import Arg, Source, Step
from bimac.store.database import Database

ROOT = Path(__file__).parent.parent

# What a laptop with the plain install lacks. Importing any of them fails, as it would there.
ABSENT = ["torch", "transformers", "picamera2", "lgpio", "systemd", "sounddevice", "skimage"]


def bimac_command(absent=ABSENT):
    hide = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
    return [sys.executable, "-c", f"{hide}; from bimac.cli import main; sys.exit(main())"]


def run_bimac(*arguments, stdin="", absent=ABSENT, **environment):
    return subprocess.run(
        [*bimac_command(absent), *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=900,
    )


def drive(assistant, exchange, confirm=False):
    """Runs a request. Without `confirm` it is interrupted at its first read-back, as by a press."""
    with closing(assistant.run(exchange)) as events:
        for event in events:
            if isinstance(event, Confirm):
                if not confirm:
                    break
                event.accept()
    return exchange


def step(skill, words="", **values):
    """With arguments and details that were said."""
    args = {
        name: Arg(value, Source.SAID if value != "" else Source.UNSAID, str(value))
        for name, value in values.items()
    }
    details = SKILLS[skill].details if skill in SKILLS else ()
    details = {each.name: args.pop(each.name, Arg("")) for each in details}
    return Step(skill, args, words, details=details)


def add_request(store, words, **columns):
    steps = [step("remember", words, note=words)]
    return store.history.save(0, transcript=words, steps=steps, outcome="done", reply=words, **columns)


def read_only(monkeypatch):
    """The database can be read and not written, as on a full or a failing card."""
    transaction = Database.transaction

    def refusing(database, *, write=True):
        if write:
            raise StoreError("attempt to write a readonly database")
        return transaction(database, write=False)

    monkeypatch.setattr(Database, "transaction", refusing)


def assert_refused(run, *causes):
    """One line that names the cause, and nothing else."""
    assert (run.returncode, run.stdout) == (1, "")
    assert len(run.stderr.splitlines()) == 1, run.stderr
    for cause in causes:
        assert cause in run.stderr


def require_program(name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)


def tone(seconds=1.0, rate=16_000, pitch=440):
    return Audio(
        (0.5 * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)).astype(np.float32), rate
    )


def pitch_of(audio):
    return np.abs(np.fft.rfft(audio.samples)).argmax() / audio.seconds


def write_audio(file, audio, codec="pcm_s16le", layout="mono"):
    with av.open(str(file), "w") as container:
        stream = container.add_stream(codec, rate=audio.rate, layout=layout)
        interleaved = np.repeat(audio.samples, stream.layout.nb_channels)[None]
        frame = av.AudioFrame.from_ndarray(interleaved, format="flt", layout=layout)
        frame.sample_rate = audio.rate
        container.mux(stream.encode(frame) + stream.encode(None))
    return file
