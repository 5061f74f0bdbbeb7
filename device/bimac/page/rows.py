"""What the screens of stored rows share: search, pages, photos and deleting."""

import io
from collections.abc import Iterable
from typing import Any, TypeVar
from urllib.parse import urlencode

from flask import Blueprint, abort, g, redirect, request, send_file
from werkzeug import Response
from werkzeug.routing import BaseConverter

from bimac.page.forms import back, done, tell
from bimac.page.wording import words
from bimac.store.database import Page, Table

routes = Blueprint("rows", __name__)

Row = TypeVar("Row")

PAGE_ROWS = 20
LONGEST_SEARCH = 100
DELETED_FROM = "history, outbox, links, reminders, routines, notes, register, contacts"


class RowId(BaseConverter):
    regex = "[0-9]{1,15}"

    def to_python(self, value: str) -> int:
        return int(value)


def searched() -> str:
    return request.args.get("q", "")[:LONGEST_SEARCH].replace("\0", " ").strip()


def page_number() -> int:
    """From 0, while the address counts from 1."""
    return min(max(request.args.get("page", 1, int), 1), 10**6) - 1


def page_of(table: Table[Row], among: str = "1", *parameters: Any) -> Page[Row]:
    return table.search(searched(), page_number(), PAGE_ROWS, among=among, parameters=parameters)


def page_link(number: int) -> str:
    return f"{request.path}?{urlencode({**({'q': searched()} if searched() else {}), 'page': number + 1})}"


def found(table: Table[Row], row_id: int) -> Row:
    return table.get_row(row_id) or abort(404)


def by_id(table: Table[Any], ids: Iterable[int]) -> dict[int, Any]:
    wanted = set(ids)
    rows = table.where(f"id IN ({', '.join('?' * len(wanted))})", *wanted) if wanted else []
    return {row.id: row for row in rows}


@routes.post(f"/<any({DELETED_FROM}):name>/<id:row_id>/delete")
def delete(name: str, row_id: int) -> Response:
    screen = "/alarms" if name == "reminders" else f"/{name}"
    if g.store.delete_for_good(name, row_id) or not g.store.owners_data[name].get_row(row_id):
        return done("deleted", screen)
    tell(words("outbox.on_its_way"), is_problem=True)
    return redirect(back(screen), 303)


@routes.get("/<name>/<id:row_id>.jpg")
def photo(name: str, row_id: int) -> Response:
    table = g.store.owners_data.get(name) or abort(404)
    return send_file(io.BytesIO(table.photo(row_id) or abort(404)), "image/jpeg")
