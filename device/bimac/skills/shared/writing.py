"""The writing in a photo. Each reader has what it is best at: pages, Chinese signs, or lettering."""

import re
from typing import TYPE_CHECKING

from bimac.language import HAN
from bimac.models import ocr
from bimac.parsing.words import Span, Words
from bimac.skills.signature import Question

if TYPE_CHECKING:
    from bimac.models.scene import Scene

WRITING = Question("What does the text in this image say?", lead='The text says "')
MAX_TOKENS = 120
SHORTEST_PAGE, MOST_WORDS = 12, 200  # words; with fewer, it is a label or a sign


def writing_in(scene: "Scene") -> tuple[str | None, bool]:
    """The words, and whether that is all of them. None if there is writing that cannot be read."""
    text, whole = ocr.read_page(scene.photo)
    if len(page := Words.of(text)) >= SHORTEST_PAGE:
        return page.quote(Span(0, min(len(page), MOST_WORDS))), whole and len(page) <= MOST_WORDS
    sign = ocr.read_chinese_sign(scene.photo)
    # Asked to read a photo without writing, the model would make some up.
    any_text, _ = scene.ask("Is there any text in this image? Answer yes or no.", 2)
    if not any_text.lower().startswith("yes"):
        return sign, True
    lettering, whole = scene.vision.quote(scene.sight, WRITING, MAX_TOKENS)
    if re.search(f"[{HAN}\ufffd]", lettering):
        return sign or None, True  # It makes up all of its Chinese.
    return f"{sign} {lettering}".strip(), whole
