"""What every form shares. It has an address of its own, keeps its input, and ends with a word."""

import hashlib
import re
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flask import g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from bimac.errors import BimacError, BundleError, DataError, SettingsError, StoreError
from bimac.page.wording import local, words
from bimac.parsing.words import MAX_CHARACTERS

PHONE_COOKIE = "bimac_phone"
REFRESH_HEADER = "X-Refresh"
DOUBLE_TAP_SECONDS = 30
OWN_PATH = re.compile(r"/(?!/)[\w/?=&%+.*~-]*", re.ASCII)


class MistakeError(Exception):
    def __init__(self, field: str, message: str, status: int = 400) -> None:
        """With no `field`, it is about the whole form."""
        self.field, self.message, self.status = field, message, status


class Notice(NamedTuple):
    text: str
    is_problem: bool = False
    undo: tuple[str, dict[str, str]] | None = None
    """The address and the fields of a form that takes it back."""


@dataclass
class Submission:
    at: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)
    headers: list[tuple[str, str]] | None = None


class Memory:
    """What lasts from a form to the screen after it."""

    def __init__(self) -> None:
        self.notices: dict[str, list[Notice]] = {}
        """By phone."""
        self._submissions: dict[bytes, Submission] = {}
        self._lock = threading.Lock()

    def nonce(self) -> str:
        return secrets.token_urlsafe()

    def once(self, save: Callable[[], Response]) -> Response:
        """A double tap sends a form twice, and the browser heeds only the second answer."""
        if not request.form.get("once"):
            return save()
        key = hashlib.sha256(repr((request.path, request.form, request.files)).encode()).digest()
        with self._lock:
            since = time.monotonic() - DOUBLE_TAP_SECONDS
            self._submissions = {each: kept for each, kept in self._submissions.items() if kept.at > since}
            submission = self._submissions.setdefault(key, Submission())
        with submission.lock:
            if submission.headers:
                return Response(status=303, headers=submission.headers)
            if (response := save()).status_code == 303:
                submission.headers = response.headers.to_wsgi_list()
                submission.headers.remove(("Content-Length", str(response.content_length)))
            return response


def form(template: str, save: Callable[[], Response], **shown: Any) -> ResponseReturnValue:
    return submitted(save, lambda: render_template(template, **shown))


def submitted(save: Callable[[], Response], screen: Callable[[], str]) -> ResponseReturnValue:
    if request.method != "POST":
        return screen()
    try:
        response: Response = g.memory.once(save)
        return response
    except MistakeError as mistake:
        g.mistake = mistake
    except DataError as error:
        g.mistake = MistakeError(error.field, problem_with(error))
    except BimacError as error:
        g.mistake = MistakeError("", problem_with(error))
    return screen(), g.mistake.status


def problem_with(error: BimacError) -> str:
    if isinstance(error, DataError):
        return local(error.reason)
    kinds = {StoreError: "error.store", SettingsError: "error.settings", BundleError: "error.bundle"}
    key = next((key for kind, key in kinds.items() if isinstance(error, kind)), "error.other")
    return words(key, cause=error)


def typed(name: str, longest: int = MAX_CHARACTERS, may_be_empty: bool = False) -> str:
    """A field as one line."""
    text = " ".join(request.form.get(name, "").replace("\0", " ").split())
    if len(text) > longest:
        raise MistakeError(name, words("mistake.long", longest=longest))
    if not text and not may_be_empty:
        raise MistakeError(name, words("mistake.empty"))
    return text


def tell(text: str, is_problem: bool = False, undo: tuple[str, dict[str, str]] | None = None) -> None:
    """On this phone's next screen."""
    notices = g.memory.notices.setdefault(request.cookies.get(PHONE_COOKIE, ""), [])
    if (notice := Notice(text, is_problem, undo)) not in notices:
        notices.append(notice)


def take_notices() -> list[Notice]:
    if REFRESH_HEADER in request.headers:
        return []
    return list(g.memory.notices.pop(request.cookies.get(PHONE_COOKIE, ""), []))


def done(key: str, screen: str, **values: Any) -> Response:
    """Says so, and goes back to where the owner came from, or else to `screen`."""
    tell(words(key, **values))
    return redirect(back(screen), 303)


def back(otherwise: str) -> str:
    return _own(request.form.get("back") or request.args.get("back", "")) or otherwise


def way_back() -> str:
    """From a form's screen."""
    screen = request.url_rule.rule.split("/")[1] if request.url_rule else ""
    return _own(request.args.get("back", "")) or (f"/{screen}" if screen.isalpha() else "/")


def _own(path: str) -> str:
    return path if OWN_PATH.fullmatch(path) else ""


def here() -> str:
    return request.full_path.removesuffix("?")
