"""The first screen: what is ringing, due or waiting, and asking from the phone."""

import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from PIL import Image
from werkzeug import Response

from bimac.agent.exchange import Exchange
from bimac.errors import BusyError, InputError
from bimac.media.photo import MAX_MEGAPIXELS, TRANSPARENT_MEGAPIXELS, WHOLE_MEGAPIXELS, read_photo
from bimac.page.alarms import can_ring
from bimac.page.forms import MistakeError, back, done, submitted, tell, typed
from bimac.page.history import as_they_stand
from bimac.page.lists import glance_at_lists
from bimac.page.settings import is_broken
from bimac.page.wording import words
from bimac.skills.own import held
from bimac.store import clock

routes = Blueprint("now", __name__)

FEW = 3
FRESH_SECONDS = 120
# After this, the screen says that it is working, and shows the answer when it comes.
WAIT_SECONDS = 10
BAD_NEWS_SECONDS = 7 * 86400


@routes.route("/", methods=["GET", "POST"])
def now() -> ResponseReturnValue:
    return submitted(_ask, _screen)


def _screen() -> str:
    store, remote = g.store, g.remote
    # First, so that a request which ends meanwhile is shown as working or as done, and never as neither.
    is_busy, read_back = remote.is_busy, remote.read_back
    asked = read_back.exchange.id if read_back else 0
    answers = as_they_stand(store.history.where("id != ?", asked, limit=FEW))
    is_fresh = bool(answers) and not (read_back or is_busy) and answers[0].row.age < FRESH_SECONDS
    timers, moment = sorted(store.timers.current(), key=lambda timer: timer.left), clock.now()
    coming = store.reminders.search("", 0, FEW, among="due > ?", parameters=[moment.isoformat()])
    waiting = "state IN ('queued', 'sending') OR (state IN ('failed', 'expired', 'unknown') AND at > ?)"
    return render_template(
        "now.html",
        is_busy=is_busy,
        read_back=read_back,
        ringing_timers=[timer for timer in timers if timer.left <= 0],
        ringing_reminders=store.reminders.due(moment),
        timers=[timer for timer in timers if timer.left > 0],
        reminders=coming,
        messages=store.outbox.search(
            "", 0, FEW, among=waiting, parameters=[moment.timestamp() - BAD_NEWS_SECONDS]
        ),
        watches=store.watches.current(),
        lists=glance_at_lists("", FEW),
        fresh=answers[:is_fresh],
        answers=answers[is_fresh:],
        has_broken_settings=is_broken(),
        has_held_skills=bool(held.waiting(g.home.skills.folder)),
        can_ring=can_ring(),
    )


def _ask() -> Response:
    photo = _photo()
    text = typed("text", may_be_empty=photo is not None)
    try:
        _wait_for(lambda: g.remote.ask(text, photo, g.language))
    except BusyError:
        raise MistakeError("", words("ask.busy"), status=409) from None
    return redirect("/", 303)


def _photo() -> Image.Image | None:
    if not (upload := request.files.get("photo")):
        return None
    g.remote.make_room()
    try:
        with tempfile.NamedTemporaryFile() as file:
            upload.save(file.name)
            return read_photo(Path(file.name))
    except InputError:
        why = words(
            "ask.bad_photo", jpeg=MAX_MEGAPIXELS, other=WHOLE_MEGAPIXELS, clear=TRANSPARENT_MEGAPIXELS
        )
        raise MistakeError("photo", why) from None


def _wait_for(start: Callable[[], Future[Exchange | None]]) -> bool:
    """False if there was nothing to do."""
    with suppress(TimeoutError):
        exchange = start().result(WAIT_SECONDS)
        if exchange and (exchange.secret or not exchange.id):  # The history does not have this reply.
            tell(exchange.reply)
        return exchange is not None
    return True


@routes.post("/answer/<key>")
def answer(key: str) -> ResponseReturnValue:
    def give() -> Response:
        with suppress(BusyError):
            if _wait_for(lambda: g.remote.answer(key, request.form.get("agrees") == "yes")):
                return redirect("/", 303)
        tell(words("ask.lapsed"), is_problem=True)
        return redirect("/", 303)

    return submitted(give, _screen)


@routes.post("/bells/stop")
def stop_bells() -> Response:
    for timer in g.store.timers.current():
        if timer.left <= 0:
            g.store.timers.end(timer.id)
    for reminder in g.store.reminders.due(moment := clock.now()):
        g.store.reminders.rang(reminder, moment)
    g.remote.silence()
    return redirect(back("/"), 303)


@routes.post("/watches/stop")
def stop_watching() -> Response:
    g.store.watches.end_all()
    return done("watch.stopped", "/")
