"""The phone page's guards, request by request."""

import io
import re
import time

import pytest

from bimac.page.access import OPEN_TO_ALL
from bimac.store.phones import ATTEMPTS_IN_ALL, CODE_ATTEMPTS
from phones import page_of, paired, words_in

SAMPLE = {"name": "links", "row_id": 1, "key": "k", "section": "email", "change": "pause", "verdict": "allow"}
# Only a value in the request: the test client opens no socket.
ELSEWHERE = {"REMOTE_ADDR": "192.0.2.7"}


@pytest.fixture
def stranger(home):
    return page_of(home).test_client()


def guarded_routes(client):
    for rule in client.application.url_map.iter_rules():
        if rule.endpoint not in OPEN_TO_ALL:
            sample = SAMPLE | ({"name": "notes"} if rule.endpoint == "saved.plain" else {})
            path = rule.build({name: sample[name] for name in rule.arguments})[1]
            yield from ((method, path) for method in rule.methods & {"GET", "POST"})


def is_accepted(app, code, address="127.0.0.1"):
    return (
        app.test_client().post("/pair", data={"code": code}, environ_base={"REMOTE_ADDR": address}).location
        == "/"
    )


def wrong(code):
    return f"{(int(code) + 1) % 10**6:06}"


def test_an_unpaired_phone_sees_nothing(stranger, phone):
    stranger.set_cookie("bimac_phone", "a guess")
    replies = [stranger.open(path, method=method) for method, path in guarded_routes(stranger)]
    assert len(replies) > 50
    assert {(reply.status_code, reply.location) for reply in replies} == {(303, "/pair")}


def test_no_form_works_from_another_site(phone):
    for path in (path for method, path in guarded_routes(phone) if method == "POST"):
        assert phone.post(path, data={"sure": "on"}).status_code == 403
        assert phone.post(path, data={"csrf": "猜"}).status_code == 403
        foreign = {"Origin": "http://localhost:81"}
        assert phone.post(path, data={"csrf": phone.csrf}, headers=foreign).status_code == 403


def test_every_address_that_a_form_leaves_can_be_reloaded(phone):
    for path in (path for method, path in guarded_routes(phone) if method == "POST"):
        assert phone.get(path).status_code in (200, 303, 404), path


@pytest.mark.parametrize(
    "back", ["//other.example", "/\\other.example", "https://other.example", "/\t/other"]
)
def test_the_way_back_never_leaves_the_page(phone, back):
    assert phone.submit("/notes/1/delete", back=back).location == "/notes"
    assert phone.get("/language/zh", query_string={"back": back}).location == "/"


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


def test_off_the_loopback_plain_http_only_leads_to_tls(home, phone):
    home.store.notes.add("marmalade", "", "", [], None)
    explained = phone.get("/notes?q=a", environ_base=ELSEWHERE, headers={"Accept": "text/html"})
    assert 'href="https://localhost/notes?q=a"' in explained.text and "not private" in explained.text
    assert "marmalade" not in explained.text and "csrf" not in explained.text
    assert "Set-Cookie" not in explained.headers
    for method, path in [*guarded_routes(phone), ("POST", "/pair")]:
        reply = phone.open(path, method=method, data={"csrf": phone.csrf}, environ_base=ELSEWHERE)
        assert reply.location == f"https://localhost{path}"


def test_a_phone_from_before_tls_stays_paired_and_is_warned_once(phone):
    assert not phone.get_cookie("bimac_phone").secure
    assert phone.get("https://localhost/notes", environ_base=ELSEWHERE).status_code == 200
    assert phone.get_cookie("bimac_phone").secure
    assert (
        phone.get("/", environ_base=ELSEWHERE, headers={"Accept": "text/html"}).location
        == "https://localhost/"
    )


def test_a_code_works_once_for_a_few_minutes_and_a_few_tries(home, monkeypatch):
    app = page_of(home)
    assert not is_accepted(app, "")
    code = home.store.phones.new_code()
    assert [is_accepted(app, " ".join(code)), is_accepted(app, code)] == [True, False]
    code = home.store.phones.new_code()
    assert not any(is_accepted(app, guess) for guess in [wrong(code)] * CODE_ATTEMPTS + [code])
    code, now = home.store.phones.new_code(), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 301)
    assert not is_accepted(app, code)


def test_neither_junk_nor_another_phone_spends_the_code(home):
    app, code = page_of(home), home.store.phones.new_code()
    for _ in range(2 * CODE_ATTEMPTS):
        assert not is_accepted(app, "junk") and not is_accepted(app, wrong(code), "127.0.0.2")
    assert is_accepted(app, code)


def test_many_addresses_together_cannot_go_on_guessing(home):
    code = home.store.phones.new_code()
    for number in range(ATTEMPTS_IN_ALL):
        home.store.phones.pair(wrong(code), address=str(number))
    assert home.store.phones.pair(code, address="another") is None


def test_a_double_tap_on_pair_pairs_once(home):
    app = page_of(home)
    form = {"code": home.store.phones.new_code(), "once": "from the form"}
    unheeded, browser = app.test_client(), app.test_client()
    for client in (unheeded, browser):
        client.post("/pair", data=form, headers={"User-Agent": "Mozilla/5.0 (iPhone; like Mac OS X)"})
    assert "iPhone" in words_in(browser.get("/phones"))
    assert len(home.store.phones.where()) == 1
    assert app.test_client().post("/pair", data=form | {"once": "another's"}).status_code == 403


def test_the_spoken_code_is_not_kept(ask, home, stranger):
    code = re.search(r"\d( \d){5}", ask("Pair my phone").reply)[0]
    assert code not in home.store.history.where()[0].reply
    assert stranger.post("/pair", data={"code": code}).status_code == 303


def test_a_phone_is_renamed_and_is_out_as_soon_as_it_is_unpaired(home, phone):
    other = paired(home)
    assert "The kitchen tablet" in phone.follow("/phones/2", name="The kitchen tablet")
    phone.submit("/phones/2/unpair")
    assert (other.get("/").location, phone.get("/").status_code) == ("/pair", 200)


def test_an_upload_past_the_limit_is_refused(phone, stranger):
    too_large = phone.submit("/contacts/import", file=(io.BytesIO(b"x" * 22_000_000), "a.vcf"))
    assert "up to 20 MB" in too_large.text
    assert stranger.post("/pair", data={"code": "1" * 20_000}).status_code == 413
