"""The phone page as an owner uses it: `bimac page`, and a real browser at phone width."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect, sync_playwright

from servers import PASSWORD
from support import add_request, bimac_command, free_port, require_program

TABS = ["/", "/links", "/outbox", "/notes", "/register", "/contacts", "/settings"]
HOSTILE = '"><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}' + "w" * 90
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    require_program("chromium")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET, only_loopback]
        )


@pytest.fixture
def ask(ask):
    """On another thread, since Playwright keeps an event loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda *request: thread.submit(ask, *request).result()


@pytest.fixture
def open_phone(browser, home, mail):
    site = f"http://127.0.0.1:{home.settings.load().page_port}"
    with subprocess.Popen([*bimac_command(), "page"], stdout=subprocess.PIPE) as server:

        def open_phone(code=None, locale="en-GB"):
            phone = browser.new_context(
                base_url=site, locale=locale, viewport={"width": 360, "height": 760}, device_scale_factor=2
            )
            page = phone.new_page()
            page.goto("/")
            page.locator("[name=code]").fill(code or home.store.phones.new_code())
            page.keyboard.press("Enter")
            page.wait_for_url(f"{site}/")
            return page

        try:
            assert b"phone page is on port" in server.stdout.readline()
            yield open_phone
        finally:
            server.terminate()


def test_requests_links_and_photos_appear(ask, open_phone, home):
    page = open_phone(re.search(r"\d( \d){5}", ask("Pair my phone").reply)[0])
    home.store.history.delete(1)
    link = ask("Buy this on Amazon", "coffee").link
    ask("它平时要怎么喂？", "cat")
    page.reload()
    expect(page.locator("article h2")).to_have_text(["它平时要怎么喂？", "Buy this on Amazon"])
    expect(page.locator(".badge")).to_have_text(["Done", "On your phone"])
    expect(page.locator("code").first).to_contain_text("animal_care(animal_type=“cat”")
    expect(page.locator(".photo img").first).to_have_js_property("naturalWidth", 451)
    if screenshot := os.environ.get("BIMAC_SCREENSHOT"):
        page.screenshot(path=screenshot)
    page.get_by_role("link", name="Links").click()
    expect(page.get_by_role("link", name="Open the shop")).to_have_attribute("href", link)


@pytest.mark.parametrize(("locale", "first_tab"), [("en-US", "Requests"), ("zh-CN", "请求")])
def test_every_tab_fits_keeps_text_as_text_and_loads_nothing_from_outside(
    open_phone, home, locale, first_tab
):
    store = home.store
    add_request(store, HOSTILE)
    store.links.add("text", HOSTILE, HOSTILE, f"sms:?&body={HOSTILE}", None)
    store.outbox.add("twilio", HOSTILE, "555", "", HOSTILE, None)
    store.notes.add(HOSTILE, HOSTILE, HOSTILE, [], None)
    store.register.add("lost", HOSTILE, HOSTILE, None)
    store.contacts.insert(name=HOSTILE, nickname="", kind="phone", address="555")
    store.timers.start(600, "en")
    home.settings.change({"defaults.delivery_address": HOSTILE})
    page, fetched, complaints = open_phone(locale=locale), [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on(
        "console", lambda message: message.type in ("error", "warning") and complaints.append(message.text)
    )

    for tab in TABS:
        assert page.goto(tab).ok
        expect(page.locator("nav a").first).to_have_text(first_tab)
        if tab == "/settings":
            expect(page.locator("[name=delivery_address]")).to_have_value(HOSTILE)
        else:
            expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main script, main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(url.startswith("http://127.0.0.1:") for url in fetched)
    assert complaints == []


def test_setting_up_and_testing_email(open_phone, mail):
    page = open_phone()
    page.goto("/settings")
    form = page.locator("#email")
    form.get_by_text("Email", exact=True).click()
    for password, verdict in (("wrong", "rejected my login"), (PASSWORD, "it works")):
        form.get_by_label("Password").fill(password)
        form.get_by_role("button", name="Save and test").click()
        expect(form.get_by_role("status")).to_contain_text(verdict)
    assert PASSWORD not in page.content()
    assert mail.received == []


def test_cancelling_a_waiting_message(ask, open_phone, home):
    home.settings.change({"email.port": free_port()})
    assert ask("Send an email to ana@example.com saying hello").outcome == "queued"
    page = open_phone()
    page.goto("/outbox")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".status")).to_contain_text("was cancelled")
    page.goto("/")
    expect(page.locator(".badge")).to_have_text("Cancelled")


def test_import_export_delete_and_wipe(ask, open_phone, home, tmp_path):
    ask("Remember that the spare key is in the blue jar", "coffee")
    (tmp_path / "people.csv").write_text("First Name,Last Name,Mobile Phone\nAna,Ray,555 010 4477\n")
    page = open_phone()
    page.goto("/contacts")
    page.locator("[type=file]").set_input_files(tmp_path / "people.csv")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("article h2")).to_have_text("Ana Ray")

    page.goto("/settings")
    page.get_by_text("Your data").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert json.loads(archive.read("notes.json"))[0]["text"] == "the spare key is in the blue jar"
        assert archive.read("notes/1.jpg") == home.store.notes.photo(1)

    page.goto("/notes")
    page.get_by_text("Delete", exact=True).click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator(".empty")).to_be_visible()

    page.goto("/settings")
    page.get_by_text("Your data").click()
    page.get_by_label("Erase all").check()
    page.get_by_role("button", name="Wipe the device").click()
    expect(page.get_by_role("heading")).to_have_text("Pair this phone")
    assert home.store.contacts.where() == []
