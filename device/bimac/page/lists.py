"""The pages that list what the device keeps."""

import io
from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, send_file
from werkzeug import Response

from bimac.page.wording import words
from bimac.parsing.durations import length
from bimac.skills.shared.schedule import spoken_moment
from bimac.skills.shared.sending import OUTCOMES, news_of
from bimac.step import Outcome, Step, least_finished
from bimac.store.contact_files import contacts_of, read_contacts
from bimac.store.database import Table
from bimac.store.outbox import State

routes = Blueprint("lists", __name__)

PAGE_ROWS = 30
# Where each table is shown. The outbox is missing because a message is cancelled, never deleted.
SHOWN_AT = {
    "history": "/",
    "links": "/links",
    "notes": "/notes",
    "register": "/register",
    "contacts": "/contacts",
    "timers": "/outbox",
    "reminders": "/outbox",
    "lists": "/notes",
    "routines": "/routines",
}


def listing(table: Table[Any], **more: Any) -> str:
    page = min(max(request.args.get("page", 0, int), 0), 10**6)
    rows = table.where(limit=PAGE_ROWS + 1, offset=page * PAGE_ROWS)
    older = page + 1 if len(rows) > PAGE_ROWS else None
    return render_template(f"{table.name}.html", table=table.name, rows=rows[:PAGE_ROWS], older=older, **more)


@routes.get("/")
def history() -> str:
    store = g.home.store
    # A queued message may have been sent, or lost, since its request ended.
    latest = {(store.outbox.name, message.id): OUTCOMES[message.state] for message in store.outbox.where()}

    def outcome_of(steps: list[Step]) -> Outcome:
        made = ((step, step.result and step.result.made) for step in steps if not step.is_earlier)
        return least_finished(latest.get(row, step.outcome) if row else step.outcome for step, row in made)

    return listing(store.history, outcome_of=outcome_of)


@routes.get("/<any(links, register, routines):name>")
def plain(name: str) -> str:
    return listing(g.home.store.owners_data[name])


@routes.get("/notes")
def notes() -> str:
    return listing(g.home.store.notes, lists=g.home.store.lists.by_name())


@routes.get("/outbox")
def outbox() -> str:
    store = g.home.store
    reminders = sorted(store.reminders.where(), key=lambda reminder: reminder.due)
    more = {
        "timers": store.timers.current(),
        "length": length,
        "reminders": reminders,
        "moment": spoken_moment,
    }
    return listing(store.outbox, news_of=news_of, **more)


@routes.post("/outbox/<key>/cancel")
def cancel(key: str) -> Response:
    if not g.home.store.outbox.move(key, State.QUEUED, State.CANCELLED):
        abort(409)
    return redirect("/outbox", 303)


@routes.route("/contacts", methods=["GET", "POST"])
def contacts() -> str:
    table, notice = g.home.store.contacts, ""
    if upload := request.files.get("file"):
        imported = read_contacts(upload.read())
        table.add_all(imported.contacts)
        notice = words("contacts.imported").format(people=imported.people, skipped=imported.skipped)
    elif request.method == "POST":
        table.add_all(
            contacts_of(*(request.form.get(field, "") for field in ("name", "nickname", "address")))
        )
    rows = sorted(table.where(), key=lambda contact: contact.name.casefold())
    return render_template("contacts.html", table=table.name, rows=rows, notice=notice)


@routes.post("/<name>/<int(max=1000000000000):row_id>/delete")
def delete(name: str, row_id: int) -> Response:
    if name not in SHOWN_AT:
        abort(404)
    g.home.store.owners_data[name].delete(row_id)
    return redirect(SHOWN_AT[name], 303)


@routes.get("/<name>/<int(max=1000000000000):row_id>.jpg")
def photo(name: str, row_id: int) -> Response:
    table = g.home.store.owners_data.get(name) or abort(404)
    return send_file(io.BytesIO(table.photo(row_id) or abort(404)), "image/jpeg")
