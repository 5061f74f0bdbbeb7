"""The phone page's guards, request by request."""

import io
import re
import time

import pytest

from bimac.page import create_app
from bimac.page.access import OPEN_TO_ALL
from bimac.settings.keys import KEYS
from bimac.store.outbox import State
from bimac.store.phones import CODE_ATTEMPTS
from servers import PASSWORD, Gateway, Twilio

SAMPLE = {"name": "links", "row_id": 1, "key": "k", "section": "email", "phone": 1}


@pytest.fixture
def stranger(home):
    return create_app(home).test_client()


def guarded_routes(client):
    for rule in client.application.url_map.iter_rules():
        if rule.endpoint not in OPEN_TO_ALL:
            path = rule.build({name: SAMPLE[name] for name in rule.arguments})[1]
            yield from ((method, path) for method in rule.methods & {"GET", "POST"})


def test_an_unpaired_phone_sees_nothing(stranger, phone):
    stranger.set_cookie("bimac_phone", "a guess")
    replies = [stranger.open(path, method=method) for method, path in guarded_routes(stranger)]
    assert len(replies) > 10
    assert {(reply.status_code, reply.location) for reply in replies} == {(303, "/pair")}


def test_no_form_works_from_another_site(phone):
    for path in (path for method, path in guarded_routes(phone) if method == "POST"):
        assert phone.post(path, data={"sure": "on"}).status_code == 403
        assert phone.post(path, data={"csrf": "猜"}).status_code == 403
        assert (
            phone.post(path, data={"csrf": phone.csrf}, headers={"Origin": "http://localhost:81"}).status_code
            == 403
        )


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:8484", 200),
        ("[::1]:8484", 200),
        ("LOCALHOST", 200),
        ("evil.example", 421),
        ("127.0.0.1.evil.example", 421),
        ("[", 421),
    ],
)
def test_only_the_devices_own_names_are_served(stranger, host, status):
    assert stranger.get("/pair", environ_overrides={"HTTP_HOST": host}).status_code == status


def test_a_code_works_once_for_a_few_minutes_and_a_few_tries(home, stranger, monkeypatch):
    def accepted(code):
        return stranger.post("/pair", data={"code": code}).status_code == 303

    assert not accepted("")
    code = home.store.phones.new_code()
    assert [accepted(" ".join(code)), accepted(code)] == [True, False]
    code = home.store.phones.new_code()
    assert not any(accepted(guess) for guess in ["1"] * CODE_ATTEMPTS + [code])
    code, now = home.store.phones.new_code(), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 301)
    assert not accepted(code)


def test_the_spoken_code_is_not_kept(ask, home, stranger):
    code = re.search(r"\d( \d){5}", ask("Pair my phone").reply)[0]
    assert code not in home.store.history.where()[0].reply
    assert stranger.post("/pair", data={"code": code}).status_code == 303


def test_an_unpaired_phone_is_out_at_once(phone):
    phone.submit("/phones/1/unpair")
    assert phone.get("/").location == "/pair"


def test_a_secret_is_never_shown_nor_sent_to_a_new_address(phone, home, web):
    secrets = {path: f"secret{index}" * 3 for index, (path, key) in enumerate(KEYS.items()) if key.secret}
    home.settings.change({**secrets, "home_assistant.url": "http://127.0.0.1:1"})
    assert not re.search(r"secret\d", phone.get("/settings").text)
    assert not re.search(rb"secret\d", phone.submit("/export").data)

    phone.submit("/settings/home_assistant", url="http://127.0.0.1:1", allowed="light")
    assert home.settings.load().home_assistant.token == secrets["home_assistant.token"]
    phone.submit("/settings/home_assistant", url=web.url, test="")
    assert web.requests[0].headers["Authorization"] is None


def test_a_bad_setting_is_named_and_not_saved(phone, home):
    reply = phone.submit("/settings/shops", goods="shop.example")
    assert (reply.status_code, home.settings.load().shops.goods) == (400, "")
    assert "`shops.goods` must be a web address" in reply.text


@pytest.mark.parametrize("section", ["sms_gateway", "twilio", "search", "home_assistant", "push"])
def test_each_service_has_a_test_that_can_fail(phone, web, section):
    values = (
        Gateway(web).settings
        | Twilio(web).settings
        | {"search.wikipedia_url": web.url, "push.topic": "t" * 16}
    )
    values |= {"home_assistant.url": web.url, "push.url": web.url}
    fields = {KEYS[path].name: value for path, value in values.items() if KEYS[path].section == section}
    web.routes = {"/device": (200, []), "/": (200, {})}
    assert "it works" in phone.submit(f"/settings/{section}", test="", **fields).text
    web.routes = {"/": (401, {})}
    assert "rejected my login" in phone.submit(f"/settings/{section}", test="", **fields).text
    assert not any("essage" in request.path for request in web.requests)


def test_a_message_that_has_gone_cannot_be_cancelled(phone, home):
    key = home.store.outbox.add("email", "", "ana@example.com", "", "hi", None)
    home.store.outbox.move(key, State.QUEUED, State.SENDING)
    assert phone.submit(f"/outbox/{key}/cancel").status_code == 409
    assert home.store.outbox.get(key).state is State.SENDING


def test_a_wipe_leaves_nothing_in_the_files(phone, home):
    home.settings.change({"email.password": PASSWORD, "button_pin": 23})
    home.store.register.add("found", "marmalade", "", b"marmalade" * 9000)
    assert phone.submit("/wipe").status_code == 400
    phone.submit("/wipe", sure="on")
    stored = b"".join(file.read_bytes() for file in home.settings.path.parent.iterdir() if file.is_file())
    assert b"marmalade" not in stored and PASSWORD.encode() not in stored
    assert (phone.get("/").location, home.settings.load().button_pin) == ("/pair", 23)
    assert home.settings.load().search.wikipedia_url == ""


def test_a_bad_upload_names_the_cause(phone):
    assert "neither a vCard" in phone.submit("/contacts", file=(io.BytesIO(b"hello"), "a.txt")).text
    assert "limit of 20 MB" in phone.submit("/contacts", file=(io.BytesIO(b"x" * 22_000_000), "a.txt")).text


def test_older_rows_are_a_page_away(phone, home):
    for number in range(31):
        home.store.register.add("found", f"thing-{number}!", "", None)
    assert "thing-0!" not in phone.get("/register").text
    assert "thing-0!" in phone.get("/register?page=1").text
