"""Writes cases again, said in a small room by the voices that training never hears.

python -m bimac_bundle.evaluation.aloud CASES.jsonl FOLDER --voices FOLDER [--every N]

It makes `FOLDER/cases.jsonl`, for `bimac eval`.
"""

import argparse
import json
import random
import wave
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from bimac.language import language_of
from bimac.media.audio import Audio
from bimac_bundle.speech.rooms import in_room
from bimac_bundle.speech.speakers import KokoroSpeaker
from bimac_bundle.speech.wording import as_spoken

TEST_VOICES = {"en": ("af_kore", "am_puck", "bf_lily", "bm_lewis"), "zh": ("zf_xiaoxiao", "zm_yunjian")}
DECIBELS, ECHO_SECONDS = 15, 0.3


@dataclass(frozen=True)
class Readers:
    voices: Path
    """The folder of Kokoro's voices."""

    def record(self, text: str, file: Path) -> None:
        """A file that is there already is kept, since speaking is slow."""
        if file.exists():
            return
        rng, speaker = random.Random(text), KokoroSpeaker(self.voices, TEST_VOICES[language_of(text)])
        speech = speaker(as_spoken(text, rng), rng)
        _write(in_room(speech, DECIBELS, ECHO_SECONDS, np.random.default_rng(rng.getrandbits(32))), file)


def _write(speech: Audio, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(file), "wb") as clip:
        clip.setparams((1, 2, speech.rate, 0, "NONE", ""))
        clip.writeframes((speech.samples * 32767).astype("<i2").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--voices", type=Path, required=True)
    parser.add_argument("--every", type=int, default=1)
    options, lines = parser.parse_args(), []
    cases = list(enumerate(map(json.loads, options.cases.read_bytes().splitlines())))
    for index, case in tqdm(cases[:: options.every], "Speaking"):
        Readers(options.voices).record(case["text"], options.folder / f"{index}.wav")
        photo = {"photo": str(options.cases.resolve().parent / case["photo"])} if "photo" in case else {}
        lines.append(json.dumps(case | photo | {"audio": f"{index}.wav"}) + "\n")
    (options.folder / "cases.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
