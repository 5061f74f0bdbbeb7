"""Editing a routine: its name, and its steps as lines of words."""

from flask import Blueprint, abort, g, redirect, request
from werkzeug import Response

from bimac.agent.assistant import checked_text
from bimac.errors import InputError
from bimac.page.wording import words
from bimac.skills.shared.routines import named
from bimac.store.routines import LONGEST_NAME, MOST_STEPS, SavedStep

routes = Blueprint("routines", __name__)


@routes.post("/routines/<int(max=1000000000000):row_id>")
def edit(row_id: int) -> Response:
    routines = g.home.store.routines
    (old,) = routines.where("id = ?", row_id) or abort(404)
    name = checked_text(request.form.get("name", ""))
    lines = [checked_text(line) for line in request.form.get("steps", "").splitlines() if line.strip()]
    if not (any(map(str.isalnum, name)) and len(name) <= LONGEST_NAME and 0 < len(lines) <= MOST_STEPS):
        raise InputError(words("routines.limits").format(name=LONGEST_NAME, steps=MOST_STEPS))
    if named(name, routines.where("id != ?", row_id)):
        raise InputError(words("routines.taken"))
    # A line that was left alone keeps its skill, and whatever the owner corrected aloud.
    unchanged = {step.request: step for step in old.saved_steps}
    routines.save(name, [unchanged.get(line, SavedStep(line)) for line in lines], row_id)
    return redirect("/routines", 303)
