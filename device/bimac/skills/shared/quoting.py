"""A reply that quotes the print, so that the owner hears what it rests on."""

from collections.abc import Sequence

from bimac.language import NOTHING, Text, language_of
from bimac.skills.shared.glossary import glossed
from bimac.skills.shared.writing import read_out, running
from bimac.skills.skill import Context, Result

IT_SAYS = Text("It says,", "上面写着，")


def quoted(
    lines: Sequence[str], context: Context, opening: Text = NOTHING, closing: Text = NOTHING
) -> Result:
    """Lines in the other language are also given in the asker's, if every one of them can be."""
    text = running(lines)
    if language_of(text) != context.language and not opening.en and any(map(str.isalpha, text)):
        meanings = [glossed(line, context.language) for line in lines]
        if all(meanings):
            meant = running(meanings)
            closing = Text(f"That means: {meant}", f"意思是：{meant}") + closing
    return read_out(opening + IT_SAYS, text, closing, context.photo.holds_secret)
