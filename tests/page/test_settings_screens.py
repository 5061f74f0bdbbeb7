import re

import pytest

from bimac.page.settings import FORMS
from bimac.page.wording import catalogue
from bimac.settings.keys import KEYS
from phones import mistake_in, paired
from servers import PASSWORD, Gateway, Twilio


def test_every_setting_on_the_page_has_a_label_in_both_languages():
    keys = [key for keys in FORMS.values() for key in keys]
    assert [key.path for key in keys if not {f"key.{key.path}", f"key.{key.name}"} & catalogue().keys()] == []


def test_a_secret_is_never_shown_but_the_topic_is(phone, home):
    home.settings.change(
        {path: "secret" * 3 for path, key in KEYS.items() if key.secret} | {"push.topic": "t" * 16}
    )
    screens = "".join(phone.get(f"/settings/{section}").text for section in FORMS)
    assert "secret" not in screens and f'value="{"t" * 16}"' in screens
    assert b"secretsecret" not in phone.submit("/data/export").data


def test_a_secret_outlasts_a_slash_or_a_mail_port(phone, home, mail):
    home.settings.change({"home_assistant.url": "http://127.0.0.1:1", "home_assistant.token": "abc"})
    phone.submit("/settings/home_assistant", url="http://127.0.0.1:1/", token="")
    phone.submit("/settings/email", host="127.0.0.1", port="465", password="")
    saved = home.settings.load()
    assert (saved.home_assistant.url, saved.home_assistant.token) == ("http://127.0.0.1:1/", "abc")
    assert (saved.email.port, saved.email.password) == (465, PASSWORD)


def test_a_secret_is_neither_sent_to_a_new_address_nor_dropped_in_silence(phone, home, web):
    home.settings.change({"home_assistant.url": "http://127.0.0.1:1", "home_assistant.token": "abc"})
    before = home.settings.load()
    assert "Token: The address has changed" in mistake_in(
        phone.submit("/settings/home_assistant", url=web.url, test="")
    )
    assert (home.settings.load(), web.requests) == (before, [])
    assert "Forgotten: Token" in phone.follow("/settings/home_assistant", url="")
    phone.submit("/settings/home_assistant", url=web.url, test="")
    assert web.requests[0].headers["Authorization"] is None


@pytest.mark.parametrize(
    ("section", "fields", "mistake"),
    [
        ("home_assistant", {"url": "hub.local", "token": "pasted"}, "地址：请填写以http"),
        ("email", {"host": "127.0.0.1", "password": "pasted"}, "发件人：这一项也需要"),
        ("email", {"port": "六", "password": "pasted"}, "端口：请填写1到65535"),
        ("general", {"watch_minutes": "9" * 30}, "每次盯着看的分钟数：请填写1到720"),
        ("shops", {"goods": "shop.example"}, "自定义商品链接（含{query}）：请填写含有{query}"),
    ],
)
def test_a_mistake_keeps_the_input_and_names_its_field_in_chinese(home, section, fields, mistake):
    before, reply = home.settings.load(), paired(home, language="zh").submit(f"/settings/{section}", **fields)
    assert mistake_in(reply).startswith(mistake) and home.settings.load() == before
    assert all(f'value="{value}"' in reply.text for value in fields.values())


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
    assert "it works" in phone.follow(f"/settings/{section}", test="", **fields)
    web.routes = {"/": (401, {})}
    assert "rejected my login" in phone.follow(f"/settings/{section}", test="", **fields)
    assert not any("essage" in request.path for request in web.requests)


def test_the_mail_test_fails_where_mail_would(phone, mail):
    assert "it works" in phone.follow("/settings/email", test="")
    assert "rejected my login" in phone.follow(
        "/settings/email", username="", sender="me@example.com", test=""
    )
    assert mail.received == []


def test_broken_settings_are_named_and_mended_and_cost_no_screen(phone, home):
    good = home.settings.path.read_text()
    home.settings.path.write_text(f'region = uk\n{good}\n[email]\npasword = "hunter2"\nusername = "me"\n')
    screen = phone.read("/settings")
    assert "Line 1: Language and region › Region" in screen and "hunter2" not in screen
    assert re.search(r"Line \d+: Email › Password is misspelt", screen)
    assert "settings file has an error" in phone.read("/")
    assert all(phone.get(path).status_code == 200 for path in ("/phones", "/data/wipe", "/settings/email"))
    assert phone.submit("/data/export").data.startswith(b"PK")
    assert "error" not in phone.follow("/settings/mend")
    assert home.settings.load().email.username == "me"

    home.settings.path.write_text(f"region = uk\n{good}")
    phone.submit("/settings/general", region="uk")
    assert (home.settings.load().region, home.settings.load().page_host) == ("uk", "127.0.0.1")
