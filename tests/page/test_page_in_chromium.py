"""The phone page as an owner uses it: the real server, and a real browser at phone width."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, time, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from bimac.cli.background import serving
from bimac.daemon.remote import Remote
from bimac.page import PLACES, access
from bimac.page.settings import FORMS
from bimac.store.contacts import Contact
from bimac.store.outbox import State
from phones import no_models, page_of
from servers import PASSWORD
from support import add_request, require_program, step

HOSTILE = '"><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}' + "w" * 90
SHOWING_IT = [f"/{screen}" for screens in PLACES.values() for screen in screens if screen != "settings"]
SHOWING_IT += [
    "/lists/1",
    "/lists/1/name",
    "/lists/items/2",
    "/alarms/1",
    "/routines/1",
    "/notes/1",
    "/contacts/1",
]
SHOWING_IT += ["/lessons/new?request=1", "/phones/1", "/settings/defaults"]
OTHERS = ["/settings", "/contacts/import", "/data/export", "/data/restore", "/data/wipe"]
OTHERS += [f"/settings/{section}" for section in FORMS if section != "defaults"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    require_program("chromium")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET, only_loopback]
        )


@pytest.fixture
def server():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def open_phone(browser, home, server):
    def open_phone(remote=None, pairs=True, **options):
        server.enter_context(serving(home, remote or Remote(no_models, None)))
        site = f"http://127.0.0.1:{home.settings.readable().page_port}"
        phone = browser.new_context(base_url=site, viewport={"width": 360, "height": 760}, **options)
        page = phones.enter_context(phone).new_page()
        page.set_default_timeout(60_000)
        page.goto("/")
        return pair(page, home) if pairs else page

    with ExitStack() as phones:
        yield open_phone


def pair(page, home):
    page.locator("[name=code]").fill(home.store.phones.new_code())
    page.locator("main button").dblclick()
    expect(page.locator(".places")).to_be_visible()
    return page


def assert_fit_for_everyone(page):
    assert page.locator("main script, main img:not([src^='/'])").count() == 0, page.url
    assert page.evaluate("document.documentElement.scrollWidth") == 360, page.url
    verdict = Axe().run(page)
    assert verdict.violations_count == 0, f"{page.url}\n{verdict.generate_report()}"


def fill_with_hostile_words(home):
    store = home.store
    add_request(store, HOSTILE, photo=b"no picture")
    store.links.add("text", HOSTILE, HOSTILE, f"sms:?&body={HOSTILE}", None)
    for state in (State.QUEUED, State.FAILED, State.SENT):
        store.outbox.move(store.outbox.add("twilio", HOSTILE, "555", "", HOSTILE, None), State.QUEUED, state)
    store.outbox.mark_told(store.outbox.untold()[0].key)
    store.notes.add(HOSTILE, HOSTILE, HOSTILE, [], None)
    store.register.add(
        "lost", HOSTILE, HOSTILE, None, match=store.register.add("found", HOSTILE, HOSTILE, None)
    )
    store.contacts.add_all(
        Contact(HOSTILE, HOSTILE, "phone", f"+120255501{number:02}") for number in range(21)
    )
    store.lists.add(HOSTILE, [HOSTILE, *"abcdefg"])
    for seconds in (0, 6000):
        store.timers.start(seconds, "en", label=HOSTILE)
    store.reminders.add(HOSTILE, datetime(2099, 1, 1, 9), "FREQ=DAILY", "en")
    store.routines.save(HOSTILE, [step("remember", HOSTILE, note=HOSTILE)])
    store.phones.update(1, name=HOSTILE)
    (home.folder / "skills/.held").mkdir(parents=True)
    (home.folder / "skills/.held/feed.toml").write_text(f"command = ['{HOSTILE}']")
    home.settings.change({"defaults.delivery_address": HOSTILE, "email.password": PASSWORD})
    home.settings.path.write_text(f"region = uk\noops\n{home.settings.path.read_text()}")


def test_no_screen_is_left_out(home):
    routes = page_of(home).url_map
    visited = {routes.bind("").match(path.partition("?")[0])[0] for path in SHOWING_IT + OTHERS}
    screens = {rule.endpoint for rule in routes.iter_rules() if "GET" in rule.methods}
    assert screens - visited == {*access.OPEN_TO_ALL, "rows.photo", "lists.new"}


@pytest.mark.parametrize(("locale", "scheme", "now"), [("en-GB", "light", "Now"), ("zh-CN", "dark", "现在")])
def test_every_screen_fits_passes_axe_keeps_text_as_text_and_loads_nothing_from_outside(
    open_phone, home, device, monkeypatch, locale, scheme, now
):
    monkeypatch.setattr(access, "is_on_this_machine", lambda address: False)
    page = open_phone(
        device.daemon.remote, False, locale=locale, color_scheme=scheme, ignore_https_errors=True
    )
    fetched, complaints = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on(
        "console", lambda message: message.type in ("error", "warning") and complaints.append(message.text)
    )
    assert_fit_for_everyone(page)  # the warning
    page.locator("main a").click()
    page.wait_for_url(re.compile("https://.*/pair"))
    assert_fit_for_everyone(page)
    assert_fit_for_everyone(pair(page, home))

    fill_with_hostile_words(home)
    page.locator("[name=text]").first.fill("Ana")
    page.keyboard.press("Enter")
    expect(page.locator("[name=agrees]")).to_have_count(2)
    home.store.lessons.teach(HOSTILE, "help")  # Only now, since the scripted models cannot fit it.
    for path in SHOWING_IT + OTHERS:
        assert page.goto(path).ok and page.url.startswith("https:")
        expect(page.locator(".places a").first).to_have_text(now)
        shown = page.evaluate(
            "document.body.textContent + [...document.querySelectorAll('input')].map(i => i.value)"
        )
        assert (HOSTILE in shown) == (path in SHOWING_IT), path
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert_fit_for_everyone(page)
    assert all(re.match("https?://127.0.0.1:", url) for url in fetched) and complaints == []

    page.goto("/settings/shops")
    page.locator("[name=goods]").fill("shop.example")
    page.keyboard.press("Enter")
    expect(page.locator("[name=goods][aria-invalid]")).to_be_focused()
    assert_fit_for_everyone(page)
    assert page.goto("/notes/99").status == 404
    assert_fit_for_everyone(page)


def test_a_phone_from_before_tls_gets_past_the_warning_and_is_still_paired(open_phone, monkeypatch):
    page = open_phone()
    monkeypatch.setattr(access, "is_on_this_machine", lambda address: False)
    page.goto("/notes")
    page.get_by_role("link", name="Open the page").click()
    expect(page.locator("#error-code")).to_have_text("net::ERR_CERT_AUTHORITY_INVALID", ignore_case=True)
    page.get_by_role("button", name="Advanced").click()
    page.locator("#proceed-link").click()
    expect(page.get_by_text("No notes.")).to_be_visible()
    page.goto("/")
    expect(page.get_by_label("Your request")).to_be_visible()
    assert page.url.startswith("https:")

    page.evaluate("document.querySelector('.brand img').removeAttribute('alt')")
    with pytest.raises(AssertionError, match="image-alt"):  # axe does run under the page's policy.
        assert_fit_for_everyone(page)


def test_the_first_screen_keeps_itself_current_and_says_when_it_cannot(open_phone, home, server):
    page = open_phone()
    page.get_by_label("Your request").fill("half a thou")
    home.store.timers.start(600, "en", label="rice")
    home.store.lists.add("shopping", ["pears"])
    expect(page.locator(".clock")).to_have_text(re.compile(r"9:[0-5]\d"))
    expect(page.locator(".clock")).not_to_have_text(page.locator(".clock").inner_text())
    expect(page.get_by_label("Your request")).to_have_value("half a thou")

    page.get_by_role("button", name="Tick off pears").click()
    expect(page.get_by_role("link", name="pears")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("link", name="pears")).to_be_visible()
    server.close()
    expect(page.get_by_text("may be out of date")).to_be_visible()


def test_mail_is_set_up_and_a_note_outlasts_a_wipe_without_the_script(open_phone, home, mail, tmp_path):
    home.store.notes.add("the spare key is in the blue jar", "", "", [], None)
    page = open_phone(java_script_enabled=False)
    page.goto("/settings/email")
    for password, verdict in (("wrong", "rejected my login"), (PASSWORD, "it works")):
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Save and test").click()
        expect(page.get_by_role("status")).to_contain_text(verdict)
    assert page.reload().ok and PASSWORD not in page.content()

    page.goto("/data/export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "export.zip")
    page.goto("/data/wipe")
    page.get_by_label("Erase it all").check()
    page.get_by_role("button", name="Wipe the device").click()
    expect(page.get_by_role("heading")).to_have_text("Pair this phone")
    assert home.store.notes.where() == []

    pair(page, home).goto("/data/restore")
    page.get_by_label("File").set_input_files(tmp_path / "export.zip")
    page.get_by_label("Replace what").check()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Restored.")).to_be_visible()
    page.goto("/notes")
    page.get_by_text("Delete", exact=True).click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator(".empty")).to_be_visible()


def test_asking_confirming_and_teaching_with_the_real_models(
    open_phone, home, assistant, mail, cat_file, server
):
    def ask(words):
        page.get_by_label("Your request").fill(words)
        with page.expect_navigation():
            page.get_by_role("button", name="Ask", exact=True).click()
        expect(page.locator(".working")).to_have_count(0, timeout=120_000)

    server.enter_context(home.store.job("daemon"))
    page = open_phone(
        Remote(lambda: assistant, server.enter_context(ThreadPoolExecutor(1))), device_scale_factor=2
    )
    ask("Send an email to ana@example.com saying hello")
    ask("No, send it to bob@example.com")
    expect(page.locator(".urgent")).to_contain_text("bob@example.com")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#answer")).to_contain_text("was sent")
    assert [each.to for each in mail.received] == [["bob@example.com"]]

    ask("Wibble the fromage, barnacle")
    page.locator("#answer").get_by_role("link", name="Teach it").click()
    page.get_by_label("I want it to").select_option(label="Say what I can do")
    page.get_by_role("button", name="Learn this").click()
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#answer")).to_contain_text("I'm bimac")

    home.store.reminders.add("", datetime.combine(datetime.now() + timedelta(1), time(7)), "FREQ=DAILY", "en")
    ask("Add oat milk, lemons and rye bread to my shopping list")
    ask("Set a timer for twelve minutes for the rice")
    page.get_by_label("Add a photo").set_input_files(cat_file)
    ask("What animal is this?")
    expect(page.locator("#answer")).to_contain_text(re.compile("cat", re.IGNORECASE))
    expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 451)
    if screenshot := os.environ.get("BIMAC_SCREENSHOT"):
        page.screenshot(path=screenshot)
