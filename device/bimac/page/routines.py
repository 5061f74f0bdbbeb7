"""Editing a routine: its name, and its steps as lines of words."""

from dataclasses import replace
from difflib import get_close_matches

from flask import Blueprint, abort, g, redirect, request
from werkzeug import Response

from bimac.errors import InputError
from bimac.page.wording import words
from bimac.parsing.words import checked_text
from bimac.skills.shared.routines import named
from bimac.step import Step
from bimac.store.routines import LONGEST_NAME, MOST_STEPS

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
    routines.save(name, [_step_for(line, old.steps, lines) for line in lines], old)
    return redirect("/routines", 303)


def _step_for(line: str, old: list[Step], lines: list[str]) -> Step:
    """A line that is much like one that has gone is that step, edited."""
    steps = {step.words: step for step in old if step.words == line or step.words not in lines}
    for was in get_close_matches(line, steps, 1):
        step = steps[was]
        return step if was == line else replace(step, words=line, edited_from=step.edited_from or was)
    return Step("", words=line)
