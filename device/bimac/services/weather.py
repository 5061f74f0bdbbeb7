"""Open-Meteo's forecast. A place's name leaves the device, and then its coordinates: never what was asked."""

from datetime import date

from msgspec import Struct

from bimac.language import Language, Text
from bimac.services.network import RefusedError, Service
from bimac.settings.schema import Settings

OPEN_METEO = Service(Text("Open-Meteo", "Open-Meteo"))
PUBLIC_FORECASTS, PUBLIC_PLACES = "https://api.open-meteo.com", "https://geocoding-api.open-meteo.com"
DAYS = 16
SWITCHED_OFF = Text(
    "I can't get the weather, since no weather service is set. Add one on the phone page.",
    "没有设置天气服务，所以我查不了天气。可以在手机页面上设置。",
)


class Place(Struct):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    country_code: str = ""


class Places(Struct):
    results: list[Place] = []


class Current(Struct):
    temperature_2m: float | None = None
    weather_code: int | None = None


class Daily(Struct):
    """A column may have gaps, above all in its last days."""

    time: list[date]
    weather_code: list[int | None]
    temperature_2m_min: list[float | None]
    temperature_2m_max: list[float | None]
    precipitation_probability_max: list[int | None] = []
    snowfall_sum: list[float | None] = []
    wind_speed_10m_max: list[float | None] = []
    sunrise: list[str | None] = []
    sunset: list[str | None] = []


class Forecast(Struct):
    daily: Daily
    current: Current | None = None


def servers(settings: Settings) -> tuple[str, str]:
    """For forecasts and for places. An owner who has turned from the public Wikipedia gets no public one."""
    url = settings.weather.url.rstrip("/")
    if not url and not settings.search.has_public_wikipedia:
        raise RefusedError(SWITCHED_OFF)
    is_public = url in ("", PUBLIC_FORECASTS)
    return url or PUBLIC_FORECASTS, settings.weather.places_url.rstrip("/") or (
        PUBLIC_PLACES if is_public else url
    )


def places(settings: Settings, name: str, language: Language) -> list[Place]:
    """The best known comes first."""
    parameters = {"name": name, "count": 10, "language": language}
    return OPEN_METEO.call("GET", f"{servers(settings)[1]}/v1/search", Places, params=parameters).results


def forecast(settings: Settings, place: Place, is_imperial: bool) -> Forecast:
    """Its days are the place's own."""
    parameters = {
        "latitude": place.latitude,
        "longitude": place.longitude,
        "current": ",".join(Current.__struct_fields__),
        "daily": ",".join(Daily.__struct_fields__[1:]),
        "timezone": "auto",
        "forecast_days": DAYS,
        **({"temperature_unit": "fahrenheit", "wind_speed_unit": "mph"} if is_imperial else {}),
    }
    return OPEN_METEO.call("GET", f"{servers(settings)[0]}/v1/forecast", Forecast, params=parameters)
