"""How well the bundle sees: `python -m bimac_bundle.evaluation.seeing naming|checks|reading FILE.jsonl`."""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from PIL import Image

from bimac.agent.look_again import holds
from bimac.media.photo import read_photo
from bimac.models.scene import see
from bimac.models.vision import Vision
from bimac.parsing.words import Words, singulars
from bimac.skills.shared.presence import SHOWS
from bimac.skills.shared.writing import writing_in
from bimac_bundle.evaluation import drawn_text
from bimac_bundle.evaluation.cases import read_cases
from bimac_bundle.evaluation.spoiling import SPOILERS
from bimac_bundle.first_use import open_engine
from bimac_bundle.validation import FILES

Labelled = list[tuple[Image.Image, dict[str, Any]]]
PAGES, REQUESTS_A_PAGE = 4, 7


def naming(vision: Vision, photos: Labelled) -> dict[str, float]:
    """The share whose name holds the label's last word, or two words of a landmark's."""

    def is_named(row: dict[str, Any], name: str) -> bool:
        said = {form for word in _words(name) for form in singulars(word)}
        wanted = [word for word in _words(row["label"]) if word not in ("the", "of")]
        hits = [not said.isdisjoint(singulars(word)) for word in wanted]
        return sum(hits) >= min(2, len(hits)) if row["kind"] == "landmark" else hits[-1]

    return {
        how: mean(is_named(row, vision.look(spoil(photo)).name) for photo, row in photos)
        for how, spoil in SPOILERS.items()
    }


def checks(vision: Vision, photos: Labelled) -> dict[str, float]:
    """Each photo is asked about its own subject, and about another photo's. "Cannot tell" counts as wrong."""
    rng, verdicts = random.Random(0), defaultdict(list)
    subjects = [row.get("subject") or row["label"] for _, row in photos]
    for (photo, _), subject in zip(photos, subjects, strict=True):
        other = rng.choice([each for each in subjects if not set(_words(each)) & set(_words(subject))])
        for thing, truth in ((subject, True), (other, False)):
            verdicts[truth].append(holds(vision, photo, f"{SHOWS} a {thing}?"))
    right = {truth: mean(verdict is truth for verdict in verdicts[truth]) for truth in (True, False)}
    unsure = mean(verdict is None for each in verdicts.values() for verdict in each)
    return {"yes": right[True], "no": right[False], "balanced": mean(right.values()), "cannot tell": unsure}


def reading(vision: Vision, photos: Labelled) -> dict[str, float]:
    """The F1 of the words, on the photos that have a `text`, and on drawn pages and signs."""
    rng = random.Random(0)
    samples = {
        "lettering in photos": [(photo, row["text"]) for photo, row in photos if row.get("text")],
        "Chinese signs": list(drawn_text.signs([photo for photo, row in photos if not row.get("text")], rng)),
    }
    for language, stop in (("en", ". "), ("zh", "。")):
        texts = [case.text for file in FILES for case in read_cases(file) if case.language == language]
        prose = [stop.join(rng.sample(texts, REQUESTS_A_PAGE)) for _ in range(PAGES)]
        samples[f"pages, {language}"] = [(drawn_text.page(text, rng), text) for text in prose]

    def score(photo: Image.Image, text: str) -> float:
        wanted, read = Counter(_words(text)), Counter(_words(writing_in(see(vision, photo))))
        return 2 * (wanted & read).total() / (wanted.total() + read.total())

    return {kind: mean(score(*sample) for sample in each) for kind, each in samples.items()}


def _words(text: str) -> list[str]:
    return [word for word in Words.of(text) if re.match(r"\w", word)]


def main() -> None:
    measures = {measure.__name__: measure for measure in (naming, checks, reading)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    rows = map(json.loads, options.photos.read_bytes().splitlines()[options.first :: options.every])
    photos = [(read_photo(options.photos.parent / row["photo"]), row) for row in rows]
    for name, share in measures[options.measure](open_engine().vision, photos).items():
        print(f"{name}: {share:.1%}")


if __name__ == "__main__":
    main()
