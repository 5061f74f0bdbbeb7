"""A request with what is known of its meaning, wherever it came from."""

from dataclasses import dataclass, field

from bimac.parsing.words import Span, fold

NOT_SAID = Span(0, 0)


@dataclass(frozen=True)
class Phrase:
    text: str
    skills: tuple[str, ...]
    """Any of them is right. The labels below are of the first."""
    marks: dict[str, Span] = field(default_factory=dict)
    """The characters of each argument, or `NOT_SAID`."""
    choices: dict[str, str] = field(default_factory=dict)
    is_complete: bool = False
    """An argument without a label was not said. Otherwise it is unknown, and teaches nothing."""
    fills: str = ""
    """Another skill whose arguments are labelled too, as in a correction."""
    usually: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    """Kinds of photo."""
    has_print: bool | None = None
    """Whether there must be print in view, or none."""
    is_part: bool = False
    """It is one step of several."""
    pattern: str = ""
    """What it was made from, and others like it. Empty if it is always worth training on."""


def wording(text: str) -> str:
    """What is left without case, script, punctuation and spaces."""
    return "".join(filter(str.isalnum, fold(text)))
