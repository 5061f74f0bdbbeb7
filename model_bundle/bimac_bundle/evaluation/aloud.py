"""Writes English cases again, said in noise by a voice that training never hears.

`python -m bimac_bundle.evaluation.aloud FOLDER CASES.jsonl...` makes `FOLDER/cases.jsonl`, for `bimac eval`.
"""

import sys
import wave
from pathlib import Path

import msgspec
import numpy as np
from tqdm import tqdm

from bimac_bundle.evaluation.cases import read_cases
from bimac_bundle.speakers import MEASURING_VOICE, Speaker, in_noise

DECIBELS = 15


def main(folder: Path, *files: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    speaker = Speaker(MEASURING_VOICE)
    cases = [case for file in files for case in read_cases(file.resolve()) if case.language == "en"]
    clips = {case.text: f"{index}.wav" for index, case in enumerate(cases)}
    for seed, (text, name) in enumerate(tqdm(clips.items(), "Speaking")):
        speech = in_noise(speaker.say(text), DECIBELS, np.random.default_rng(seed))
        with wave.open(str(folder / name), "wb") as clip:
            clip.setparams((1, 2, speech.rate, 0, "NONE", ""))
            clip.writeframes((speech.samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    lines = [msgspec.json.encode(msgspec.structs.replace(case, audio=clips[case.text])) for case in cases]
    (folder / "cases.jsonl").write_bytes(b"\n".join(lines) + b"\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
