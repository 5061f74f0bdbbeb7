"""Who may see the page: only a paired phone, over TLS, at the device's own address, from the page itself."""

import hashlib
import hmac
import ipaddress
import socket
from urllib.parse import urlsplit

from flask import Blueprint, abort, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from bimac.backup.restore import MAX_BYTES
from bimac.language import LANGUAGES
from bimac.page.forms import PHONE_COOKIE, MistakeError, back, done, form, typed
from bimac.page.rows import found
from bimac.page.wording import LANGUAGE_COOKIE, words
from bimac.store.contact_files import MAX_MEGABYTES

routes = Blueprint("access", __name__)

KNOWS_TLS_COOKIE = "bimac_tls"
COOKIE_SECONDS = 400 * 86400  # the most that browsers allow
OPEN_TO_ALL = {"access.pair", "access.language", "static"}
HOME_NETWORK_SUFFIXES = ("", ".local", ".lan", ".home.arpa")
# A megabyte over each limit, for the rest of the form.
MOST_UPLOAD_BYTES, MOST_RESTORE_BYTES = (MAX_MEGABYTES + 1) * 1_000_000, MAX_BYTES + 1_000_000
MOST_STRANGERS_BYTES = 10_000
LONGEST_NAME = 40
MAKES = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_own_name(host: str) -> bool:
    """DNS rebinding needs a name that the attacker controls, which none of these can be."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        ours = socket.gethostname().partition(".")[0].lower()
        if name not in ("localhost", *(ours + suffix for suffix in HOME_NETWORK_SUFFIXES)):
            ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def is_on_this_machine(address: str) -> bool:
    return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback


@routes.before_app_request
def guard() -> ResponseReturnValue | None:
    request.max_content_length = MOST_STRANGERS_BYTES
    if not is_own_name(request.headers.get("Host", "")):
        abort(421)
    if request.endpoint in ("static", "access.language"):
        return None
    if not request.is_secure and not is_on_this_machine(request.remote_addr or "0.0.0.0"):
        return _lead_to_tls()
    # Browsers name the origin of every POST. This also keeps other sites from using up pairing attempts.
    if (
        request.method == "POST"
        and request.headers.get("Origin", request.host_url[:-1]) != request.host_url[:-1]
    ):
        abort(403)
    token = request.cookies.get(PHONE_COOKIE, "")
    if not (phone := token and g.store.phones.holding(token)):
        return None if request.endpoint in OPEN_TO_ALL else redirect("/pair", 303)
    if request.endpoint in OPEN_TO_ALL:
        return redirect("/", 303)
    g.phone, g.token, g.csrf = phone, token, hmac.new(token.encode(), b"forms", hashlib.sha256).hexdigest()
    request.max_content_length = (
        MOST_RESTORE_BYTES if request.endpoint == "data.restore" else MOST_UPLOAD_BYTES
    )
    if request.method == "POST" and not hmac.compare_digest(
        request.form.get("csrf", "").encode(), g.csrf.encode()
    ):
        abort(403)
    return None


def _lead_to_tls() -> ResponseReturnValue:
    """A browser that has yet to meet the certificate is first told what it will see."""
    address = request.url.replace("http:", "https:", 1)
    is_newcomer = KNOWS_TLS_COOKIE not in request.cookies and "text/html" in request.headers.get("Accept", "")
    if is_newcomer and request.method == "GET":
        return render_template("warning.html", address=address)
    return redirect(address, 303)


@routes.after_app_request
def harden(response: Response) -> Response:
    response.headers.update(HEADERS)
    if "token" in g and response.mimetype == "text/html":
        _keep(
            response, g.token
        )  # So it never expires in use, and one from before TLS no longer goes without.
    return response


def _keep(response: Response, token: str) -> Response:
    secure = request.is_secure
    response.set_cookie(PHONE_COOKIE, token, COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax")
    if secure:
        response.set_cookie(KNOWS_TLS_COOKIE, "1", COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response


@routes.route("/pair", methods=["GET", "POST"])
def pair() -> ResponseReturnValue:
    make = next((each for each in MAKES if each in request.user_agent.string), "")

    def let_in() -> Response:
        code = "".join(str(int(digit)) for digit in request.form.get("code", "")[:40] if digit.isdecimal())
        name = typed("name", LONGEST_NAME, may_be_empty=True) or make
        if not (token := g.store.phones.pair(code, name, request.remote_addr)):
            raise MistakeError("code", words("pair.wrong"), status=403)
        return _keep(redirect("/", 303), token)

    return form("pair.html", let_in, make=make)


@routes.get("/phones")
def phones() -> str:
    return render_template("phones.html", phones=g.store.phones.where())


@routes.route("/phones/<id:row_id>", methods=["GET", "POST"])
def rename(row_id: int) -> ResponseReturnValue:
    def save() -> Response:
        g.store.phones.update(row_id, name=typed("name", LONGEST_NAME))
        return done("saved", "/phones")

    return form("phone.html", save, row=found(g.store.phones, row_id))


@routes.post("/phones/<id:row_id>/unpair")
def unpair(row_id: int) -> Response:
    g.store.phones.delete(row_id)
    return done("phones.unpaired", "/phones")


@routes.get("/language/<code>")
def language(code: str) -> Response:
    if code not in LANGUAGES:
        abort(404)
    response = redirect(back("/"), 303)
    response.set_cookie(LANGUAGE_COOKIE, code, COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response
