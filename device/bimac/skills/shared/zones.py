"""A place's time zone, with no network: from the zone database's own names, and a table of other places."""

from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from bimac.parsing.words import fold
from bimac.skills.shared.lookup import load_guidance


def zones_of(place: str) -> list[ZoneInfo]:
    """Several for a wide country. "Lyon, France" is found by its country."""
    name = " ".join(fold(place).replace(",", " ").replace(".", "").removeprefix("the ").split())
    for cut in [0, *(at + 1 for at, letter in enumerate(name) if letter == " ")]:
        if area := _zones().get(name[cut:]):
            # In "Paris, Texas" the area is right, and in "Sydney, Australia" only the town is exact.
            town = [zone for zone in _zones().get(name[:cut].strip(), []) if zone in area]
            return list(map(ZoneInfo, town or area))
    return []


@cache
def _zones() -> dict[str, list[str]]:
    def table(name: str) -> list[list[str]]:
        lines = (files("tzdata.zoneinfo") / name).read_text("utf-8").splitlines()
        return [line.split("\t") for line in lines if not line.startswith("#")]

    countries, zones = {code: fold(name) for code, name in table("iso3166.tab")}, dict[str, list[str]]()
    for code, _, zone, *_ in table("zone.tab"):
        zones.setdefault(countries[code], []).append(zone)
        zones.setdefault(fold(zone.rpartition("/")[2]).replace("_", " "), [zone])
    others: dict[str, list[str]] = {}
    for zone, places in load_guidance("zones.toml", dict[str, str]).items():
        for place in places.split(", "):
            others.setdefault(place, []).append(zone)
    return zones | others
