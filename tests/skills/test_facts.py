"""Sums, the time elsewhere, words, the weather and manners."""

from datetime import UTC, datetime

import pytest

from bimac.services import weather
from bimac.services.network import RefusedError
from bimac.settings.schema import Search, Settings, Weather
from bimac.store import clock
from servers import HANG_UP


@pytest.mark.parametrize(
    ("request_", "outcome", "says"),
    [
        ("What's 14 times 9?", "done", "is 126."),
        ("How many kilometres is 8 miles?", "done", "8 miles is about 12.87 kilometres."),
        ("一百四十四除以十二等于多少", "done", "等于12。"),
        ("What is 8 divided by 0?", "failed", "can't divide by zero"),
        ("What is 77 to the power of 7777?", "failed", "too large"),
        ("How do you say window in Chinese?", "done", "窗"),
        ("自行车用英语怎么说", "done", "bi"),
        ("How do you say window in German?", "failed", "only translate between English and Chinese"),
        (
            "Translate we will be back before the rain starts into Chinese",
            "failed",
            "words and short phrases",
        ),
        ("Put some Mozart on", "not_understood", "I can't play music"),
        ("给张老师打个电话", "not_understood", "不能打电话"),
        ("Leave the heating as it is", "not_understood", "I did nothing"),
        ("Thanks a lot", "done", "You're welcome."),
        ("你能做些什么", "done", "计时器"),
    ],
)
def test_it_answers_or_says_what_it_cannot_do(ask, request_, outcome, says):
    done = ask(request_)
    assert (done.outcome, says in done.reply) == (outcome, True), done.reply


@pytest.mark.parametrize(
    ("request_", "says"),
    [
        ("What time is it in Seoul?", "9:00 PM in Seoul"),
        ("What's the time in San Diego, California?", "4:00 AM"),
        ("巴黎现在几点", "巴黎现在是下午1点"),
        ("What time is it in Australia?", "several time zones"),
        ("What time is it in Narnia?", "I don't know the time zone"),
        ("What day of the week is March 1st?", "Monday, March 1, 2027"),
        ("How many days until February 14?", "30 days"),
    ],
)
def test_the_time_elsewhere_and_dates(ask, monkeypatch, request_, says):
    monkeypatch.setattr(clock, "now", lambda: datetime(2027, 1, 15, 12, tzinfo=UTC))
    assert says in ask(request_).reply


@pytest.mark.parametrize(
    ("request_", "percent"),
    [("Turn the volume up by 15 percent", 65), ("音量调低百分之三十", 20), ("Full volume", 100)],
)
def test_the_volume_moves_by_what_was_said(ask, home, request_, percent):
    ask("Set the volume to 50")
    ask(request_)
    assert home.store.volume.get().percent == percent


def test_stop_ends_a_running_output_and_no_timer(say, assistant, home, pins):
    home.settings.change({"outputs.pump": {"pin": 6}})
    home.store.timers.start(600, "en")
    say("Turn on the pump for sixty seconds", confirm=True)
    assert (say("Stop").reply, pins.pin(6).state) == ("I stopped the pump.", 0)
    assert "still running" in say("Stop").reply
    assistant.outputs.close()


def test_a_question_about_the_home_needs_no_tap_and_a_polite_command_does(ask, home, web):
    home.settings.change({"home_assistant.url": web.url})
    web.routes["/api"] = (
        200,
        {"response": {"response_type": "query_answer", "speech": {"plain": {"speech": "No"}}}},
    )
    assert ask("Is the garage door open?", yes=False).reply == "No."
    assert (ask("Could you open the garage door?", yes=False).outcome, len(web.requests)) == ("cancelled", 1)


def test_a_question_that_goes_on_keeps_its_subject(say, home):
    say("Look up the history of this", "coffee")
    assert say("And when was it invented?", "cat").steps[0].values == {
        "search_query": "when was cup invented"
    }


def test_the_shop_that_is_named_gets_the_link(ask):
    assert ask("在京东上买一盒订书钉").link.startswith("https://so.m.jd.com/")


LEEDS = {
    "name": "Leeds",
    "latitude": 53.8,
    "longitude": -1.5,
    "country": "United Kingdom",
    "admin1": "England",
}
FORECAST = {
    "current": {"temperature_2m": 4.4, "weather_code": 3},
    "daily": {
        "time": ["2027-01-15", "2027-01-16", "2027-01-17"],
        "weather_code": [3, 63, None],
        "temperature_2m_min": [-0.2, 3.0, None],
        "temperature_2m_max": [6.1, 8.6, None],
        "precipitation_probability_max": [5, 85, None],
    },
}


@pytest.fixture
def open_meteo(home, web):
    home.settings.change({"weather.url": web.url})
    web.routes["/v1/search"] = lambda request: (
        200,
        {"results": [LEEDS]} if request.fields["name"] == "Leeds" else {},
    )
    web.routes["/v1/forecast"] = 200, FORECAST
    return web


def test_only_the_place_leaves_the_device_and_the_source_is_credited(ask, open_meteo, phone):
    assert ask("Will I need an umbrella in Leeds tomorrow?").reply == (
        "For Leeds, United Kingdom. Tomorrow: rain, 3 to 9 degrees, 85 percent chance of rain. "
        "That's from Open-Meteo."
    )
    assert "umbrella" not in str(open_meteo.requests) and "tomorrow" not in str(open_meteo.requests)
    assert 'href="https://open-meteo.com/"' in phone.get("/").text


def test_with_no_place_it_asks_or_uses_the_owners(ask, home, open_meteo):
    assert (ask("What's the weather like?").reply, open_meteo.requests) == ("The weather where?", [])
    assert ask("Leeds").reply.startswith("It's 4 degrees in Leeds")
    home.settings.change({"weather.place": "Leeds, England"})
    assert "今天：阴，0到6度" in ask("今天天气怎么样").reply


@pytest.mark.parametrize(
    ("request_", "reply", "says"),
    [
        ("What's the weather in Atlantis?", (200, FORECAST), "couldn't find a place called Atlantis"),
        ("What's the weather in Leeds on Sunday?", (200, FORECAST), "forecasts only for"),
        ("What's the weather in Leeds?", (200, {"daily": 3}), "I can't get the weather"),
        ("What's the weather in Leeds?", HANG_UP, "I can't get the weather"),
    ],
)
def test_no_forecast_is_made_up(ask, open_meteo, request_, reply, says):
    open_meteo.routes["/v1/forecast"] = reply
    done = ask(request_)
    assert (done.outcome, says in done.reply) == ("failed", True), done.reply


def test_the_public_service_is_used_only_beside_the_public_wikipedia():
    assert weather.servers(Settings()) == (weather.PUBLIC_FORECASTS, weather.PUBLIC_PLACES)
    assert (
        weather.servers(Settings(weather=Weather(url="http://127.0.0.1:1/"))) == ("http://127.0.0.1:1",) * 2
    )
    for url in ("", "http://127.0.0.1:1"):
        with pytest.raises(RefusedError):
            weather.servers(Settings(search=Search(wikipedia_url=url)))
