"""What a command to switch something names: which of the owner's outputs, and which state."""

import re
from collections.abc import Mapping

from bimac.parsing.words import fold, singulars
from bimac.settings.outputs import Output

STATES = {
    "on": r"\b(?:on|open(?:ed)?|start|run|lit|activate|enable)\b|开(?!关)|启动|点亮|亮",
    "off": r"\b(?:off|closed?|shut|stop|kill|deactivate|disable)\b|(?<!开)关|停|熄|灭",
}
ARTICLE = re.compile(r"^(?:the|my|our) |^(?:我的|这个|那个)")


def state_in(text: str) -> str | None:
    """None if the words hold neither state, or both."""
    found = [state for state, words in STATES.items() if re.search(words, fold(text), re.ASCII)]
    return found[0] if len(found) == 1 else None


def outputs_in(text: str, outputs: Mapping[str, Output]) -> list[str]:
    """Longer names go first, so that "desk lamp" does not also name "lamp"."""
    rest, found = fold(text), []
    forms = [(form, name) for name, output in outputs.items() for form in _forms(name, output)]
    for form, name in sorted(forms, key=lambda pair: -len(pair[0])):
        rest, count = re.subn(rf"(?<![a-z0-9]){re.escape(form)}(?:e?s)?(?![a-z0-9])", " ", rest)
        found += [name] * bool(count)
    return list(dict.fromkeys(found))


def is_called(said: str, name: str, output: Output) -> bool:
    """ "The fan" is the output `fan`, while "the bedroom fan" may be another."""
    return not set(singulars(ARTICLE.sub("", fold(said).strip()))).isdisjoint(_forms(name, output))


def _forms(name: str, output: Output) -> list[str]:
    return [fold(form).replace("_", " ").strip() for form in (name, *output.names)]
