"""Phones, as Flask's test client."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

from bimac.daemon.remote import Remote
from bimac.errors import BundleError
from bimac.page import create_app


def no_models():
    raise BundleError("there is no bundle")


def page_of(home, remote=None):
    return create_app(home, remote or Remote(no_models, ThreadPoolExecutor(1)))


def paired(home, remote=None, language="en"):
    """`submit` posts a form, and `read` gives a screen's words."""
    client = page_of(home, remote).test_client()
    client.environ_base["HTTP_ACCEPT_LANGUAGE"] = language
    client.post("/pair", data={"code": home.store.phones.new_code()})
    client.csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/phones").text)[1]
    client.submit = lambda path, **fields: client.post(path, data={"csrf": client.csrf, **fields})
    client.read = lambda path: words_in(client.get(path))
    client.follow = lambda path, **fields: client.read(client.submit(path, **fields).location)
    return client


def words_in(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def mistake_in(reply):
    assert reply.status_code >= 400
    return html.unescape(re.search(r'id="mistake"[^>]*>(.*?)</p>', reply.text)[1])
