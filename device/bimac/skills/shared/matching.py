"""Finding what the owner named among their own timers, lists and items."""

from collections.abc import Iterable

from bimac.language import language_of
from bimac.parsing.keywords import is_named_in, keywords
from bimac.skills.skill import Context

TRANSLATION = 0.8  # cosine


def by_name(said: str, names: Iterable[str], context: Context) -> list[str]:
    """The closest fits. Within one language it goes by words alone: apples are much like pears in meaning."""
    known, embed = [name for name in dict.fromkeys(names) if keywords(name)], context.lexicon.embed
    return (
        [name for name in known if keywords(name) == keywords(said)]
        or [name for name in known if is_named_in(said, name)]
        or [
            name
            for name in known
            if is_named_in(name, said)
            and len(keywords(said) - keywords(name)) <= 2
            and not _is_a_kind_of(said, name)
        ]
        or [
            name
            for name in known
            if language_of(name) != language_of(said) and embed(name) @ embed(said) >= TRANSLATION
        ]
    )


def _is_a_kind_of(said: str, name: str) -> bool:
    """ "Oat milk" is not the milk, while "the dentist appointment" is the dentist."""
    return said.casefold().endswith(name.casefold())
