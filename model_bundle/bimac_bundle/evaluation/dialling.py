"""How spoken phone numbers fare: read back right, asked about, or read back wrong.

python -m bimac_bundle.evaluation.dialling FOLDER --voices FOLDER [--misses]

`FOLDER` keeps the clips. The numbers are random, and no text is sent to them.
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.language import LANGUAGES, Language
from bimac.media.recording import read_audio
from bimac.skills.skill import Proposal
from bimac_bundle.evaluation.aloud import Readers
from bimac_bundle.first_use import open_engine

EACH_LANGUAGE = 50
FRAMES = {
    "en": [
        "Text {} that I'm on my way",
        "Send a text to {} saying dinner is ready",
        "Say happy birthday to {} by text",
    ],
    "zh": ["给{}发短信说我马上到", "发短信给{}，说饭做好了", "把生日快乐用短信发给{}"],
}
OPENINGS = {
    "en": ["202", "212", "303", "415", "617", "773", "800"],
    "zh": ["1330", "1351", "1388", "1500", "1866"],
}


def number(language: Language, rng: random.Random) -> str:
    """One digit in three repeats the one before it, which is three times what chance gives."""
    digits = rng.choice(OPENINGS[language]) + rng.choice("23456789")
    for _ in range(6):
        digits += digits[-1] if rng.random() < 0.25 else rng.choice("0123456789")
    return digits


def fate(assistant: Assistant, clip: Path, said: str) -> tuple[str, str]:
    """What became of it, and the transcript."""
    assistant.decide(exchange := Exchange("en"), read_audio(clip))
    is_right = "".join(filter(str.isdigit, str(exchange.steps[0].values.get("phone_number")))) == said
    is_read_back = isinstance(assistant.interpreter.proposer(exchange).propose(0), Proposal)
    return (
        f"{'right' if is_right else 'wrong'}, {'read back' if is_read_back else 'asked'}",
        exchange.transcript,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--voices", type=Path, required=True)
    parser.add_argument("--misses", action="store_true")
    options, rng = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as home:
        assistant = Assistant(open_engine(), Home(Path(home)))
        for language in LANGUAGES:
            fates = Counter[str]()
            for said in [number(language, rng) for _ in range(EACH_LANGUAGE)]:
                Readers(options.voices).record(
                    rng.choice(FRAMES[language]).format(said), clip := options.folder / f"{said}.wav"
                )
                found, transcript = fate(assistant, clip, said)
                fates[found] += 1
                if options.misses and found != "right, read back":
                    print(f"{said}: {found}: {transcript}")
            print(f"{language}: " + "; ".join(f"{count} {found}" for found, count in sorted(fates.items())))


if __name__ == "__main__":
    main()
