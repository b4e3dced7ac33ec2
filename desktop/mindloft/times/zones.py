"""The time zones of places: from the tz database, and from a list of places that it does not name."""

import functools
import tomllib
from collections import defaultdict
from importlib.resources import files

from mindloft.core.folders import RESOURCES
from mindloft.core.text import fold


def find_zone(place: str) -> str | None:
    """A time zone by its name, a large city or a country that has only one. "Portland, Oregon" will do."""
    zones = zones_by_place()
    wanted = place_key(place)
    city, _, region = (part.strip() for part in wanted.partition(","))
    if wanted in zones or not region:
        return zones.get(wanted)
    found = {zones[part] for part in (city, region) if part in zones}
    return found.pop() if len(found) == 1 else None  # "Paris, Texas" is not the Paris that we know.


def place_key(place: str) -> str:
    spaced = " ".join(fold(place).replace("_", " ").replace(".", "").replace("&", "and").split())
    return spaced.removeprefix("the ").removesuffix(" time")


@functools.cache
def zone_names() -> frozenset[str]:
    return frozenset(files("tzdata").joinpath("zones").read_text("utf-8").split())


@functools.cache
def zones_by_place() -> dict[str, str]:
    """By ``place_key``. Our own list comes first, then zones and their cities, then countries."""
    names = zone_names()
    zones = _countries()
    for name in sorted(names, reverse=True):
        zones[place_key(name.rpartition("/")[2])] = name
    zones |= {place_key(name): name for name in sorted(names)}
    listed = tomllib.loads((RESOURCES / "places" / "zones.toml").read_text("utf-8"))
    return zones | {place_key(place): zone for zone, places in listed.items() for place in places.split(";")}


def _countries() -> dict[str, str]:
    """Those that have one zone."""
    zones = defaultdict(list)
    for code, _, zone, *_ in _table("zone.tab"):
        zones[code].append(zone)
    return {place_key(name): zones[code][0] for code, name in _table("iso3166.tab") if len(zones[code]) == 1}


def _table(name: str) -> list[list[str]]:
    lines = files("tzdata").joinpath("zoneinfo", name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
