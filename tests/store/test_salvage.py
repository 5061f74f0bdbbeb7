import random
import shutil

import numpy as np
import pytest

from bimac.store import Store, salvage
from homes import contents, furnish
from support import add_request

PAGE = 4096


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """300 notes with embeddings of the real size. Every tenth has a photo."""
    store, chance = Store(tmp_path_factory.mktemp("sound")), random.Random(0)
    with store.database.transaction() as connection:
        for number in range(300):
            photo = None if number % 10 else chance.randbytes(20_000)
            embeddings = np.full((3 if photo else 1, 384), number, "<f4").tobytes()
            row = [f"note {number} 笔记", embeddings, photo]
            connection.execute("INSERT INTO notes VALUES (NULL, 1.5, ?, '', '', ?, ?)", row)
    store.lists.add("shopping", ["tea"])
    return store


def zeroed(content, pages):
    content = bytearray(content)
    for page in pages:
        content[(page - 1) * PAGE : page * PAGE] = bytes(PAGE)
    return content


def test_whichever_two_pages_are_lost_nearly_every_note_is_kept(sound, home):
    content, chance = sound.database.file.read_bytes(), random.Random(1)
    ((root,),) = sound.database.select("SELECT rootpage FROM sqlite_schema WHERE name = 'notes'")
    every = range(1, len(content) // PAGE + 1)
    pairs = [(1, 2), (1, root), (2, root), *(chance.sample(every, 2) for _ in range(15))]
    texts = {note.id: note.text for note in sound.notes.where()}
    for damaged in [content[:-PAGE], content[:-4000], *(zeroed(content, pair) for pair in pairs)]:
        home.store.database.file.write_bytes(damaged)
        salvage.salvage(home.store.database)
        kept = {note.id: note.text for note in home.store.notes.where()}
        assert len(kept) >= 294 and kept.items() <= texts.items()
        assert home.store.phones.count() == 0  # Its rows are shaped like a list's.
        assert home.store.database.select("PRAGMA integrity_check")[0][0] == "ok"


def test_a_note_that_has_lost_part_of_its_photo_keeps_its_words(sound, home):
    content = sound.database.file.read_bytes()
    page = content.index(sound.notes.photo(101)[10_000:10_016]) // PAGE + 1
    home.store.database.file.write_bytes(zeroed(content, [page]))
    assert salvage.salvage(home.store.database)
    assert (home.store.notes.count(), home.store.notes.photo(101)) == (300, None)
    assert home.store.notes.photo(111) == sound.notes.photo(111)


def test_a_request_whose_last_page_is_lost_goes(home):
    for words in ("first", "second"):
        add_request(home.store, words, photo=b"x" * 9000, glance=("", f"the end of {words}"))
    content = home.store.database.file.read_bytes()
    home.store.database.file.write_bytes(zeroed(content, [content.index(b"the end of first") // PAGE + 1]))
    assert salvage.salvage(home.store.database)
    assert [each.transcript for each in home.store.history.where()] == ["second"]


@pytest.mark.parametrize("seed", range(2))
def test_with_only_its_header_lost_every_table_is_as_it_was(home, seed):
    furnish(home, seed)
    before = contents(home)
    with home.store.database.file.open("r+b") as file:
        file.write(bytes(100))
    assert salvage.salvage(home.store.database)
    shutil.move(salvage.damaged_copies(home.store.database)[0], home.folder.parent)
    assert contents(home) == before


def test_noise_never_stops_it(sound, home):
    chance = random.Random(2)
    for _ in range(8):
        content = bytearray(sound.database.file.read_bytes())
        for page in chance.sample(range(len(content) // PAGE), 40):
            start = page * PAGE + chance.randrange(12)
            content[start : start + 30] = chance.randbytes(30)
        home.store.database.file.write_bytes(content)
        assert salvage.salvage(home.store.database)
        assert len(home.store.notes.where()) > 200
