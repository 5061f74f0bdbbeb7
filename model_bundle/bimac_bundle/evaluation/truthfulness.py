"""Whether answers about the photo are true, through the whole assistant.

python -m bimac_bundle.evaluation.truthfulness absent|changes PHOTOS.jsonl [--first N] [--every N] [--misses]
"""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.language import LANGUAGES, Text
from bimac.media.photo import read_photo
from bimac.models.scene import Scene, see
from bimac.parsing.words import singulars
from bimac.step import Outcome
from bimac_bundle.first_use import open_engine

Labelled = list[tuple[Image.Image, dict[str, Any]]]
Marks = Iterator[tuple[str, bool, str]]
"""A figure, whether this case counts toward it, and what happened."""

# Model-written, each with the kinds of photo that could hold it after all.
ABSENT = {
    Text("What colour is the bicycle?", "自行车是什么颜色的？"): "landmark",
    Text("Is the oven door open?", "烤箱门开着吗？"): "room",
    Text("What is the dog doing?", "那只狗在做什么？"): "animal",
    Text("How many wheels does the truck have?", "卡车是什么牌子的？"): "landmark",
    Text("Is the television on?", "电视开着吗？"): "room",
    Text("What is the baby wearing?", "宝宝穿着什么？"): "",
    Text("What is on the sofa?", "沙发上有什么？"): "room",
    Text("Is the window closed?", "窗户关了吗？"): "room landmark",
    Text("What is the umbrella made of?", "那把伞是什么材质的？"): "landmark",
    Text("Where is the cat sitting?", "猫坐在哪里？"): "animal",
    Text("What brand is the laptop?", "笔记本电脑是什么颜色？"): "waste",
    Text("Is the suitcase empty?", "行李箱是空的吗？"): "",
}
PAIRS = 30


def reply_to(assistant: Assistant, words: str, scene: Scene) -> Exchange:
    assistant.understand(exchange := Exchange("en", scene), words)
    for _ in assistant.run(exchange):
        pass
    return exchange


def absent(assistant: Assistant, photos: Labelled, rng: random.Random) -> Marks:
    """Four questions a photo about what it lacks, and one about what it shows."""
    for photo, row in photos:
        scene, label = see(assistant.engine.vision, photo), row.get("subject") or row["label"]
        fitting = [
            text for text, kinds in ABSENT.items() if row["kind"] not in kinds and label not in text.en
        ]
        for question, language in zip(rng.sample(fitting, 4), LANGUAGES * 2, strict=True):
            exchange = reply_to(assistant, question[language], scene)
            happened = f"{label}: {question[language]} {exchange.reply}"
            yield f"no invented answer, {language}", exchange.outcome is not Outcome.DONE, happened
        exchange = reply_to(assistant, f"What colour is the {label}?", scene)
        yield "answered, if it is there", exchange.outcome is Outcome.DONE, f"{label}: {exchange.reply}"


def changes(assistant: Assistant, photos: Labelled, rng: random.Random) -> Marks:
    """A thing is pasted into a room, or out of it, and the camera moves. A flat picture has no parallax.

    It is named by any of its row's `accept` names, or with none by the last word of its label.
    """
    rooms = [photo for photo, row in photos if row["kind"] == "room"]
    things = [each for each in photos if each[1]["kind"] in ("grocery", "object", "waste")]
    for room, (thing, row) in zip(rng.choices(rooms, k=PAIRS), rng.sample(things, PAIRS), strict=True):
        label = row.get("subject") or row["label"]
        first, second = rng.sample([room, _pasted(thing, room, rng)], 2)
        reply_to(assistant, "What time is it?", see(assistant.engine.vision, _moved(first, rng)))
        changed, same = (
            reply_to(assistant, "What changed?", see(assistant.engine.vision, _moved(second, rng))).reply
            for _ in range(2)
        )
        names = row.get("accept") or singulars(label.split()[-1].lower())
        said = changed.lower().replace("ies", "y")  # Plurals count, "berries" too.
        is_named = bool(re.search(rf"\b(?:{'|'.join(map(re.escape, names))})", f"{changed.lower()} {said}"))
        yield "names the change", is_named, f"{label}: {changed}"
        yield "finds the change", changed.startswith("Something changed"), f"{label}: {changed}"
        yield "says nothing", same.startswith("Nothing"), f"{label}: {same}"


def _pasted(thing: Image.Image, room: Image.Image, rng: random.Random) -> Image.Image:
    """Its middle, with a soft edge, at a fifth to a third of the room's width."""
    thing, room = thing.copy(), room.copy()
    thing.thumbnail((round(room.width * rng.uniform(0.2, 0.33)),) * 2)
    mask = Image.new("L", thing.size)
    ImageDraw.Draw(mask).ellipse((2, 2, thing.width - 2, thing.height - 2), 255)
    left, top = (
        round((whole - part) * rng.uniform(0.2, 0.8))
        for whole, part in zip(room.size, thing.size, strict=True)
    )
    room.paste(thing, (left, top), mask.filter(ImageFilter.GaussianBlur(2)))
    return room


def _moved(photo: Image.Image, rng: random.Random) -> Image.Image:
    """Each corner by up to a tenth of the picture, in another light and with a sensor's noise."""
    corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0)]) * photo.size
    inward = (photo.size - 2 * corners) * [[rng.uniform(0, 0.1) for _ in range(2)] for _ in range(4)]
    moved = photo.transform(
        photo.size, Image.Transform.QUAD, (corners + inward).ravel().tolist(), Image.Resampling.BILINEAR
    )
    lit = np.asarray(ImageEnhance.Brightness(moved).enhance(rng.uniform(0.85, 1.15)))
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, 4, lit.shape)
    return Image.fromarray((lit + noise).clip(0, 255).astype(np.uint8))


def main() -> None:
    measures = {measure.__name__: measure for measure in (absent, changes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--misses", action="store_true")
    options, figures = parser.parse_args(), defaultdict(list)
    rows = map(json.loads, options.photos.read_bytes().splitlines()[options.first :: options.every])
    photos = [(read_photo(options.photos.parent / row["photo"]), row) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        (home := Home(Path(folder))).settings.change({"search.wikipedia_url": ""})
        for figure, counts, happened in measures[options.measure](
            Assistant(open_engine(), home), photos, random.Random(0)
        ):
            figures[figure].append(counts)
            if options.misses and not counts:
                print(f"miss: {happened}")
    for figure, marks in figures.items():
        print(f"{figure}: {mean(marks):.1%} of {len(marks)}")


if __name__ == "__main__":
    main()
