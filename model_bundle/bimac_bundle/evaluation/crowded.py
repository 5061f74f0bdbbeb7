"""Each request's processor time in a home with a few things, and in one with very many.

python -m bimac_bundle.evaluation.crowded
"""

import random
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bimac.agent.assistant import Assistant
from bimac.agent.events import Confirm
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.models.engine import Engine
from bimac.step import Step
from bimac.store.contacts import Contact
from bimac.store.database import insert_into
from bimac.store.meanings import Vector, packed
from bimac_bundle.first_use import open_engine


@dataclass(frozen=True)
class Size:
    reports: int
    notes: int
    routines: int
    contacts: int


FEW, MANY = Size(3, 3, 3, 3), Size(2000, 5000, 200, 20_000)
ROUNDS, DIMENSIONS, PHOTO_BYTES = 5, 384, 40_000
SYLLABLES = [first + second for first in "bdfglmnprv" for second in "aeiou"]
SURNAMES, GIVEN = "王李张刘陈杨黄赵周吴", "伟芳娜敏静丽强磊军洋勇艳杰娟涛超秀霞平刚桂英华慧巧美"

SET_UP = (
    "Remember that the spare key is in the blue jar",
    "I found an umbrella on the bus, please report it",
    "What time is it?",
    "Save that as bedtime",
)
# Each with words that its reply must hold.
REQUESTS = {
    "What time is it?": "It's",
    "Blue bananas and so forth": "",
    "I lost my umbrella, please report it": "may match",
    "我的雨伞丢了，帮我登记一下": "可能就是",
    "Remember that the ladder is behind the shed": "Noted",
    "Delete my note about the ladder": "I deleted",
    "Where did I put the spare key?": "blue jar",
    "Run my bedtime routine": "Running bedtime",
    "Run my going to bed routine": "Running bedtime",
    "Text Catherine that I am late": "Kathryn Ray",
    "Text 202 555 0147 that I am late": "Kathryn Ray",
    "给欧阳明发短信说我快到了": "13800138000",
    "给小王发短信说我快到了": "",
    "Email Catherine that I am late": "ray@example.com",
}


def fill(home: Home, size: Size) -> None:
    """With made-up words. Their embeddings are random, which takes a request as long as real ones would."""
    chance, normal, store = random.Random(0), np.random.default_rng(0).standard_normal, home.store
    photo = chance.randbytes(PHOTO_BYTES)

    def words(count: int) -> str:
        return " ".join("".join(chance.choices(SYLLABLES, k=3)) for _ in range(count))

    def vectors(count: int) -> list[Vector]:
        return list(normal((count, DIMENSIONS), np.float32) / DIMENSIONS**0.5)

    def person(number: int) -> Contact:
        chinese = chance.choice(SURNAMES) + "".join(chance.choices(GIVEN, k=2))
        return Contact(chinese if number % 2 else words(2).title(), "", "phone", f"+1555{number:07}")

    with store.database.transaction() as connection:
        for _ in range(size.notes):
            note = {
                "text": words(8),
                "subject": words(1),
                "caption": words(8),
                "embeddings": packed(vectors(3)),
            }
            insert_into(connection, "notes", {"at": time.time(), "photo": photo, **note})
        for _ in range(size.reports):
            report = {"kind": "found", "item": words(2), "report": words(8)}
            insert_into(connection, "register", {"at": time.time(), "photo": photo, **report})
    for _ in range(size.routines):
        store.routines.save(words(2), [Step("tell_time", words=words(5)) for _ in range(3)])
    store.contacts.add_all(map(person, range(size.contacts)))
    store.meanings.of(store.register, lambda report: (report.item.split()[-1], vectors(2)))
    store.meanings.of(store.routines, lambda routine: ("", vectors(2)))


def carry_out(assistant: Assistant, words: str) -> str:
    assistant.understand(exchange := Exchange("en"), words)
    for event in assistant.run(exchange):
        if isinstance(event, Confirm):
            event.accept()
    return exchange.reply


def measure(engine: Engine, size: Size) -> dict[str, float]:
    """Milliseconds, as the median of some rounds. No account is set up, so a message ends as a draft."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.settings.change({"search.wikipedia_url": ""})
        fill(home, size)
        home.store.contacts.add_all(
            [
                Contact("Kathryn Ray", "", "phone", "+12025550147"),
                Contact("Kathryn Ray", "", "email", "ray@example.com"),
                Contact("欧阳明", "", "phone", "+8613800138000"),
            ]
        )
        assistant, times = Assistant(engine, home), {words: list[float]() for words in REQUESTS}
        for words in SET_UP:
            carry_out(assistant, words)
        for words, expected in [*REQUESTS.items()] * ROUNDS:
            home.store.database.run("DELETE FROM history")  # No request is to answer the one before it.
            start = time.process_time()
            reply = carry_out(assistant, words)
            times[words].append((time.process_time() - start) * 1000)
            if expected not in reply:
                raise RuntimeError(f"{words!r} got {reply!r}")
        return {words: statistics.median(each) for words, each in times.items()}


def compare(heading: str, few: dict[str, float], many: dict[str, float]) -> bool:
    """Prints both, and says whether any takes more than twice as long, plus 50 ms."""
    slow = [name for name in few if many[name] > 2 * few[name] + 50]
    print(f"| {heading} | few, ms | many, ms | |\n| --- | ---: | ---: | --- |")
    for name in few:
        print(f"| {name} | {few[name]:.0f} | {many[name]:.0f} | {'too slow' * (name in slow)} |")
    return bool(slow)


def main() -> int:
    engine = open_engine()
    return compare("request", measure(engine, FEW), measure(engine, MANY))


if __name__ == "__main__":
    sys.exit(main())
