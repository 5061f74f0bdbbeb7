"""What the owner has been handed, noted and reported."""

import time
from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bimac.store.database import Table

LinkKind = Literal["shop", "search", "text", "email"]
ReportKind = Literal["lost", "found"]


class Record(Struct, frozen=True):
    id: int
    at: float
    has_photo: bool


class Link(Record, frozen=True):
    kind: LinkKind
    title: str
    detail: str
    url: str


class Links(Table[Link]):
    name, row = "links", Link
    ROWS, PHOTOS = 200, 50

    def add(self, kind: LinkKind, title: str, detail: str, url: str, photo: bytes | None) -> int:
        row = self.insert(at=time.time(), kind=kind, title=title, detail=detail, url=url, photo=photo)
        self.keep_newest(self.ROWS, self.PHOTOS)
        return row


class Note(Record, frozen=True):
    text: str
    subject: str
    """The name of what the photo showed."""
    caption: str


class Notes(Table[Note]):
    """Never pruned. The embeddings are the pinned sentence encoder's, so a new encoder needs a migration."""

    name, row = "notes", Note

    def add(
        self,
        text: str,
        subject: str,
        caption: str,
        embeddings: Sequence[NDArray[np.float32]],
        photo: bytes | None,
    ) -> int:
        packed = np.array(embeddings, "<f4").tobytes()
        return self.insert(
            at=time.time(), text=text, subject=subject, caption=caption, embeddings=packed, photo=photo
        )

    def likeness(self, wanted: NDArray[np.float32]) -> dict[int, float]:
        """By each note's id, the cosine to the nearest of its words, its photo's name and its caption."""
        return {
            row["id"]: float(
                (np.frombuffer(row["embeddings"], "<f4").reshape(-1, len(wanted)) @ wanted).max()
            )
            for row in self.database.select("SELECT id, embeddings FROM notes")
        }


class Report(Record, frozen=True):
    kind: ReportKind
    item: str
    report: str


class Register(Table[Report]):
    """Never pruned."""

    name, row = "register", Report

    def add(self, kind: ReportKind, item: str, report: str, photo: bytes | None) -> int:
        return self.insert(at=time.time(), kind=kind, item=item, report=report, photo=photo)
