"""Finding the note that a request means, and reading it out."""

from bimac.language import Text, sentence
from bimac.parsing.dates import day
from bimac.parsing.keywords import keywords
from bimac.skills.signature import Choice
from bimac.skills.skill import Context, failed
from bimac.store.records import Note

WHICH_NOTES = Choice("notes", ("", "last", "all"))
NO_NOTES = failed("You have no notes yet.", "你还没有任何笔记。")
NO_MATCH = failed("No note matches that.", "没有相符的笔记。")
CANDIDATES = 20
# A note's worth is its cosine to the request, and this much more if it holds all of the request's keywords.
KEYWORDS_WORTH, LEAST_WORTH = 0.4, 0.45
RESTATED = 0.7  # the cosine of two notes


def best_note(query: str, context: Context) -> Note | None:
    """The best match, unless a newer note says the same thing anew, as with where the car is parked."""
    notes, embed, asked = context.store.notes, context.lexicon.embed, keywords(query)
    likeness = notes.likeness(embed(query), embed)
    nearest = sorted(likeness, key=likeness.__getitem__, reverse=True)[:CANDIDATES]
    found = notes.where(f"id IN ({', '.join('?' * len(nearest))})", *nearest)

    def shared(note: Note) -> set[str]:
        return asked & keywords(note.text or f"{note.subject} {note.caption}")

    def worth(note: Note) -> float:
        return likeness[note.id] + KEYWORDS_WORTH * len(shared(note)) / max(1, len(asked))

    best = max(found, key=worth, default=None)
    if not best or worth(best) < LEAST_WORTH:
        return None
    return next(
        note
        for note in found
        if note is best
        or (shared(note) == shared(best) != set() and embed(note.text) @ embed(best.text) >= RESTATED)
    )


def spoken_note(note: Note, context: Context) -> Text:
    when = day(note.at)
    if note.text:
        return Text(f"You noted {when.en}: {note.text}", f"你{when.zh}记过：{note.text}").stopped()
    return Text(
        sentence(f"You kept a photo {when.en}: {note.caption}") + " It's on the phone page.",
        f"你{when.zh}存过一张{context.local(note.subject)}的照片，可以在手机页面上看。",
    )
