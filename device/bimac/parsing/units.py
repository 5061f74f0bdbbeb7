"""Conversions between units, from words. Pint knows the factors, and `units.toml` what people say."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from bimac.language import Text
from bimac.parsing.sums import in_digits

_AMOUNT = r"(?P<amount>(?:-|minus |negative |零下|负)? *\d+(?:\.\d+)?(?:/[1-9]\d*)?)"


@dataclass(frozen=True)
class Unit:
    name: str
    """As Pint knows it."""
    one: Text
    many: Text


@dataclass(frozen=True)
class Conversion:
    amounts: list[tuple[float, Unit]]
    """Several, as in "five feet ten inches"."""
    into: Unit

    def result(self, is_british: bool) -> float | None:
        """None if the units measure different things, as cups and grams do."""
        from pint import DimensionalityError, OffsetUnitCalculusError

        def name(unit: Unit) -> str:
            return (
                "imperial_" * (is_british and unit.name in ("pint", "quart", "gallon", "fluid_ounce"))
                + unit.name
            )

        first, *more = (_registry().Quantity(amount, name(unit)) for amount, unit in self.amounts)
        try:
            return float(sum(more, first).to(name(self.into)).magnitude)
        except (DimensionalityError, OffsetUnitCalculusError):
            return None


def conversion_in(words: str) -> Conversion | None:
    """The unit without a number is the one that is wanted. With no numbers, it is "how many A in a B"."""
    units = _units()
    names = "|".join(sorted(map(re.escape, units), key=len, reverse=True))
    text = re.sub(r"((?:mile|met\w+)s) an hour", r"\1 per hour", words)
    # The 千 of 千克 is no part of the number before it.
    text = in_digits(text.replace("千克", "公斤").replace("千米", "公里").replace("半", "0.5"))
    text = re.sub(r"\ban? (?=[a-z])", "1 ", re.sub(r"(?<=\d) +(?:of +)?an? ", " ", text))
    mention = re.compile(rf"(?:{_AMOUNT} *个? *(?:degrees? )?)?(?<![a-z])(?P<unit>{names})(?:e?s)?(?![a-z])")
    text = re.sub(rf"([摄华]氏)({_AMOUNT}) *度", r"\2\1度", text)
    found = list(mention.finditer(text))
    given = [(_number(each["amount"]), units[each["unit"]]) for each in found if each["amount"]]
    bare = [units[each["unit"]] for each in found if not each["amount"]]
    if not given and len(bare) == 2:
        given = [(1, bare.pop(1 if "how many" in text else 0))]
    # Any other number would be a part of the sum, and must not be dropped.
    is_whole = not re.search(r"\d", mention.sub("", text))
    return Conversion(given, bare[0]) if given and len(bare) == 1 and is_whole else None


def _number(amount: str) -> float:
    above, _, below = re.sub(r"^\D+", "", amount).partition("/")
    return float(above) / float(below or 1) * (1 if amount.lstrip()[0].isdigit() else -1)


@cache
def _units() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for name, words in tomllib.loads((files("bimac.parsing") / "units.toml").read_text("utf-8")).items():
        one, many, chinese, *_ = words
        units |= dict.fromkeys(
            (each.lower() for each in words), Unit(name, Text(one, chinese), Text(many, chinese))
        )
    return units


@cache
def _registry() -> Any:
    """Pint takes a moment to load, so only a conversion does that."""
    from pint import UnitRegistry

    registry: Any = UnitRegistry(on_redefinition="ignore")
    for definition in ("jin = 500 g", "li = 500 m", "chi = m / 3", "cun = m / 30", "mu = hectare / 15"):
        registry.define(definition)
    return registry
