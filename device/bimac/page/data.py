"""Export, restore and wipe, and allowing a restored skill."""

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from bimac.backup.export import export as export_home
from bimac.backup.restore import restore as restore_home
from bimac.backup.wipe import wipe as wipe_home
from bimac.page.forms import MistakeError, done, form, tell
from bimac.page.wording import local, words
from bimac.skills.own import held
from bimac.store import clock

routes = Blueprint("data", __name__)


@routes.get("/data")
def data() -> str:
    return render_template("data.html", held=held.waiting(g.home.skills.folder))


@routes.route("/data/export", methods=["GET", "POST"])
def export() -> ResponseReturnValue:
    def stream() -> Response:
        if (passphrase := request.form.get("passphrase", "")) != request.form.get("again", ""):
            raise MistakeError("again", words("export.differs"))
        name = f"attachment; filename=bimac-{clock.now().date()}.zip"
        g.remote.make_room()  # for the passphrase's scrypt
        chunks = export_home(g.home.folder, passphrase)
        return Response(chunks, mimetype="application/zip", headers={"Content-Disposition": name})

    return form("export.html", stream)


@routes.route("/data/restore", methods=["GET", "POST"])
def restore() -> ResponseReturnValue:
    def save() -> Response:
        if not (upload := request.files.get("file")):
            raise MistakeError("file", words("mistake.no_file"))
        _must_be_sure()
        g.remote.make_room()
        restored = restore_home(g.home.folder, upload.stream, request.form.get("passphrase", ""))
        response = done("restore.done", "/data", rows=sum(restored.rows.values()))
        for remark in restored.remarks:
            tell(local(remark), is_problem=True)
        return response

    return form("restore.html", save)


@routes.route("/data/wipe", methods=["GET", "POST"])
def wipe() -> ResponseReturnValue:
    def erase() -> Response:
        _must_be_sure()
        remarks = wipe_home(g.home.folder)
        g.memory.notices.clear()
        tell(words("wipe.done"))
        for remark in remarks:
            tell(local(remark), is_problem=True)
        return redirect("/pair", 303)

    return form("wipe.html", erase)


@routes.post("/data/skills/<any(allow, discard):verdict>")
def judge(verdict: str) -> Response:
    act = held.allow if verdict == "allow" else held.discard
    if act(g.home.skills.folder, request.form.get("name", "")):
        return done(f"held.{verdict}ed", "/data")
    return redirect("/data", 303)


def _must_be_sure() -> None:
    if "sure" not in request.form:
        raise MistakeError("sure", words("mistake.unsure"))
