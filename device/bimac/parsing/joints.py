"""The places where one step of a request could end and the next begin. The model says if one does."""

import re
from collections.abc import Iterator

from bimac.language import HAN
from bimac.parsing.numbers import durations
from bimac.parsing.words import Span, Words

_ENGLISH = (
    "and|then|also|plus|next|finally|lastly|afterwards?|after (?:that|which)|followed by|as well as|oh"
    "|before(?: you)?|(?:once|when|after) (?:that|it|you)(?:'s|'re| is| are) (?:done|finished)"
    "|while you(?:'re| are) at it"
)
_CHINESE = (
    "然后|接着|接下来|紧接着|之后|以后|随后|完了|完事|完成后|并且|而且|顺便|顺手|顺带|同时|另外|还有|还要|最后|以及"
    "|对了|[再并且就后也]"
)
_CONDITION = r"(?:when(?:ever)?|if|once|as soon as|the moment|in case)\b"
JOINT = re.compile(
    rf"(?:\s*(?:[,;.?!。、]|(?<![a-z'])(?:{_ENGLISH})(?![a-z'])|{_CHINESE}))+\s*"
    rf"|(?<=[{HAN}])\s+(?=[{HAN}])|\s+(?={_CONDITION})"
)
CONDITION = re.compile(rf"{_CONDITION}|如果|要是|一旦|只要|当|等")
TELL_ME = re.compile(r"\b(?:me|us)\b|shout|我")


def joints(words: Words) -> Iterator[Span]:
    """Each as the words that are only the joint, which may be none. Something is left on both sides."""
    starts = {word.start: index for index, word in enumerate(words.characters)}
    ends = {word.end: index + 1 for index, word in enumerate(words.characters)}
    times = [found.characters for found in durations(words.folded)]
    for joint in JOINT.finditer(words.folded):
        # "An hour and ten minutes" is one time, and 十分钟后 is a delay.
        is_delay = re.match("[之以]?后", joint[0])
        if any(start < joint.start() < end or (is_delay and joint.start() == end) for start, end in times):
            continue
        sides = words.folded[: joint.start()], words.folded[joint.end() :]
        if joint.start() in ends and joint.end() in starts and all(any(map(str.isalnum, s)) for s in sides):
            yield Span(ends[joint.start()], starts[joint.end()])


def parted(words: Words, last_step: int) -> tuple[str, str]:
    """What comes before the joint that ends at the word `last_step`, and what comes after it."""
    joint = next(joint for joint in joints(words) if joint.end == last_step)
    return words.quote(Span(0, joint.start)), words.quote(Span(joint.end, len(words)))
