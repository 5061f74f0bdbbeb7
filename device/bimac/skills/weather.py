import re
from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

from bimac.language import NOTHING, Text, language_of
from bimac.parsing.dates import Days, dates, days_of, spoken_date
from bimac.parsing.times import clock_times, spoken_time
from bimac.parsing.words import fold
from bimac.services.network import ServiceError
from bimac.services.weather import DAYS, Daily, Forecast, Place, forecast, places, servers
from bimac.settings.schema import Settings
from bimac.skills.shared.asking import ask_for_words
from bimac.skills.signature import Choice, Said
from bimac.skills.skill import Args, Context, Outcome, Response, Result, Skill, at_once, failed
from bimac.store import clock

T = TypeVar("T")

# By the last WMO code of each.
SKIES = {
    1: Text("clear", "晴"),
    2: Text("partly cloudy", "多云"),
    3: Text("overcast", "阴"),
    48: Text("fog", "有雾"),
    55: Text("drizzle", "毛毛雨"),
    57: Text("freezing drizzle", "冻雨"),
    61: Text("light rain", "小雨"),
    63: Text("rain", "中雨"),
    65: Text("heavy rain", "大雨"),
    67: Text("freezing rain", "冻雨"),
    73: Text("snow", "有雪"),
    75: Text("heavy snow", "大雪"),
    77: Text("snow grains", "米雪"),
    82: Text("showers", "阵雨"),
    86: Text("snow showers", "阵雪"),
    99: Text("thunderstorms", "雷雨"),
}
MOST_DAYS_READ = 7
CREDIT = Text("That's from Open-Meteo.", "数据来自Open-Meteo。")


def find_place(said: str, settings: Settings) -> Place | None:
    """The service takes a bare name, so the Texas of "Paris, Texas" chooses among what it finds."""
    language = language_of(said)
    if found := places(settings, said, language):
        return found[0]
    parts = re.fullmatch(r"(?P<name>[^,]+), ?(?P<area>.+)|(?P<town>.+) (?P<state>\w+)", said)
    name, area = filter(None, parts.groups()) if parts else (re.sub("^.+省|[市县区]$", "", said), "")
    found = places(settings, name, language) if name not in ("", said) else []
    return next(
        (
            each
            for each in found
            if fold(area) in map(fold, ("", each.admin1, each.country, each.country_code))
        ),
        None,
    )


def cell(column: Sequence[T | None], index: int) -> T | None:
    return column[index] if index < len(column) else None


def of_day(daily: Daily, index: int, aspect: str, is_imperial: bool) -> Text | None:
    code, low, high = (
        cell(each, index) for each in (daily.weather_code, daily.temperature_2m_min, daily.temperature_2m_max)
    )
    if code is None or low is None or high is None:
        return None
    sky = next((words for last, words in SKIES.items() if code <= last), SKIES[99])
    parts = [sky, Text(f"{round(low)} to {round(high)} degrees", f"{round(low)}到{round(high)}度")]
    chance, snow = cell(daily.precipitation_probability_max, index), cell(daily.snowfall_sum, index)
    if chance is not None and (aspect == "rain" or chance >= 20):
        falls = "snow or rain" if snow else "rain"
        parts.append(Text(f"{chance} percent chance of {falls}", f"降水概率百分之{chance}"))
    if aspect == "snow" and snow is not None:
        parts.append(
            Text(f"{snow:g} centimetres of snow", f"降雪{snow:g}厘米") if snow else Text("no snow", "没有雪")
        )
    if aspect == "wind" and (wind := cell(daily.wind_speed_10m_max, index)) is not None:
        unit = Text("miles", "英里") if is_imperial else Text("kilometres", "公里")
        parts.append(Text(f"wind up to {wind:.0f} {unit.en} an hour", f"最大风速每小时{wind:.0f}{unit.zh}"))
    for name, column in (
        (Text("sunrise at ", "日出"), daily.sunrise),
        (Text("sunset at ", "日落"), daily.sunset),
    ):
        if aspect == "sun" and (moment := cell(column, index)):
            at = spoken_time(datetime.fromisoformat(moment).time())
            parts.append(Text(name.en + at.en, name.zh + at.zh))
    return Text(", ".join(part.en for part in parts), "，".join(part.zh for part in parts))


def report(found: Forecast, place: Place, when: str, aspect: str, is_imperial: bool) -> Result:
    daily, today = found.daily, next(iter(found.daily.time), clock.now().date())
    said = [days_of(str(each.value), today) for each in dates(fold(when))]
    if (when and not (said or any(clock_times(fold(when))))) or None in said:
        return failed(f'I can\'t tell which day "{when}" is.', f"我不知道“{when}”是哪一天。")
    known = list(filter(None, said)) or [Days(today, today)]
    first, last = min(each.first for each in known), max(each.last for each in known)
    reply, country = NOTHING, f", {place.country}" * (place.country not in ("", place.name))
    for index in [index for index, day in enumerate(daily.time) if first <= day <= last][:MOST_DAYS_READ]:
        if words := of_day(daily, index, aspect, is_imperial):
            day = spoken_date(daily.time[index], today)
            reply += Text(f"{day.en[0].upper()}{day.en[1:]}: {words.en}.", f"{day.zh}：{words.zh}。")
    if not reply.en:
        return failed(f"I have forecasts only for the next {DAYS} days.", f"我只有未来{DAYS}天的预报。")
    opening = Text(f"For {place.name}{country}.", f"{place.name}的天气。")
    if first == last == today and found.current and (degrees := found.current.temperature_2m) is not None:
        opening = Text(
            f"It's {round(degrees)} degrees in {place.name}{country}.",
            f"{place.name}现在{round(degrees)}度。",
        )
    return Result(Outcome.DONE, opening + reply + CREDIT)


def act(args: Args, context: Context) -> Response:
    settings = context.settings
    said, units = str(args["place"]) or settings.weather.place, settings.weather.units
    is_imperial = units == "imperial" or (not units and settings.region == "us")

    def look_up() -> Result:
        try:
            if not (place := find_place(said, settings)):
                return failed(f"I couldn't find a place called {said}.", f"我没找到{said}这个地方。")
            found = forecast(settings, place, is_imperial)
        except ServiceError as error:
            return Result(Outcome.FAILED, Text("I can't get the weather.", "我查不到天气。") + error.reason)
        return report(found, place, str(args["when"]), str(context.detail("aspect")), is_imperial)

    try:
        servers(settings)
    except ServiceError as error:
        return Result(Outcome.FAILED, error.reason)
    return (
        at_once(look_up)
        if said
        else ask_for_words(Text("The weather where?", "要查哪里的天气？"), "place", context)
    )


SKILL = Skill(
    name="weather",
    token=35,
    purpose=Text("get the weather", "查天气"),
    arguments=(Said("place"), Said("when")),
    details=(Choice("aspect", ("", "rain", "snow", "wind", "sun")),),
    examples=("Will I need a coat in Leeds on Sunday?", "后天杭州会不会下雨"),
    ignores_photo=True,
    informs=True,
    act=act,
)
