"""The settings page, with its test buttons, export and wipe."""

import tempfile
from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug import Response

from bimac.errors import SettingsError
from bimac.page.wording import words
from bimac.services.checks import CHECKS
from bimac.services.network import ServiceError
from bimac.settings.keys import KEYS, SECTIONS, Key
from bimac.settings.schema import Settings

routes = Blueprint("setup", __name__)

# A wrong pin or port could cut the owner off, so the rest of the top level stays in the file.
GENERAL = ("language", "region")
FORMS = {
    section or "general": [
        key for key in KEYS.values() if key.section == section and (section or key.name in GENERAL)
    ]
    for section in SECTIONS
}
DESTINATIONS = {"host", "port", "url", "tavily_url"}


@routes.get("/settings")
def settings(opened: str = "", notice: str = "", problem: str = "") -> str:
    return render_template(
        "settings.html",
        forms=FORMS,
        checks=CHECKS,
        settings=g.home.settings.load(),
        phones=g.home.store.phones.where(),
        opened=opened,
        notice=notice,
        problem=problem,
    )


@routes.post("/settings/<section>")
def save(section: str) -> ResponseReturnValue:
    try:
        g.home.settings.change(_changes(FORMS.get(section) or abort(404), g.home.settings.load()))
    except SettingsError as error:
        return settings(section, problem=str(error).removeprefix(f"{g.home.settings.path}: ")), 400
    if "test" not in request.form or section not in CHECKS:
        return settings(section, words("settings.saved"))
    is_set_up, test = CHECKS[section]
    if not is_set_up(saved := g.home.settings.load()):
        return settings(section, problem=words("settings.not_set_up"))
    try:
        test(saved)
    except ServiceError as error:
        return settings(section, problem=error.reason[g.language])
    return settings(section, words("settings.works"))


def _changes(keys: list[Key], current: Settings) -> dict[str, Any]:
    typed = {key.path: _typed(key) for key in keys}
    changes = {
        key.path: typed[key.path]
        for key in keys
        if not key.secret and typed[key.path] != _plain(key, current)
    }
    # A stored secret is never sent to a new address: that would be a way to read it.
    moved = any(KEYS[path].name in DESTINATIONS for path in changes)
    for key in keys:
        if key.secret and (typed[key.path] or moved or f"forget.{key.name}" in request.form):
            changes[key.path] = typed[key.path] or None
    return changes


def _plain(key: Key, settings: Settings) -> Any:
    return list(key.value_in(settings)) if key.is_list else key.value_in(settings)


def _typed(key: Key) -> Any:
    if key.is_list:
        return request.form.getlist(key.name)
    text = request.form.get(key.name, "").strip()
    return int(text[:10]) if key.is_number and text.isdecimal() else text


@routes.post("/phones/<int(max=1000000000000):phone>/unpair")
def unpair(phone: int) -> Response:
    g.home.store.phones.delete(phone)
    return redirect("/settings", 303)


@routes.post("/export")
def export() -> Response:
    archive = tempfile.TemporaryFile()  # noqa: SIM115  The response closes it.
    g.home.store.export(archive)
    archive.seek(0)
    return send_file(archive, "application/zip", as_attachment=True, download_name="bimac.zip")


@routes.post("/wipe")
def wipe() -> Response:
    if "sure" not in request.form:
        abort(400)
    # Search and the weather must not be switched back on.
    is_offline = not g.home.settings.usable().search.has_public_wikipedia
    g.home.settings.change(
        dict.fromkeys(filter(None, SECTIONS)) | ({"search.wikipedia_url": ""} if is_offline else {})
    )
    g.home.store.wipe()
    return redirect("/pair", 303)
