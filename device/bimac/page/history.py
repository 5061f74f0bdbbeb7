"""Requests, messages and links, each as it stands now."""

from collections.abc import Sequence
from dataclasses import dataclass

from flask import Blueprint, g, redirect, render_template
from werkzeug import Response

from bimac.page.forms import back, done, tell
from bimac.page.lessons import purpose_of
from bimac.page.rows import by_id, page_of
from bimac.page.wording import words
from bimac.skills.shared.sending import OUTCOMES, news_of
from bimac.step import Outcome, Status, Step, least_finished
from bimac.store.history import Request
from bimac.store.outbox import Message, State
from bimac.store.records import Link

routes = Blueprint("history", __name__)

CERTAINLY_UNSENT = (State.FAILED, State.EXPIRED)
LINK_SCHEMES = ("http", "https", "sms", "mailto")


@dataclass(frozen=True)
class ShownStep:
    step: Step
    purpose: str
    state: str


@dataclass(frozen=True)
class ShownRequest:
    row: Request
    reply: str
    state: str
    steps: list[ShownStep]
    links: list[Link]


def as_they_stand(rows: Sequence[Request]) -> list[ShownRequest]:
    """A message may have gone, failed or been cancelled since its request ended, and a link withdrawn."""
    made = [step.result.made for row in rows for step in row.steps if step.result and step.result.made]
    since = {
        (table.name, row_id): row
        for table in (g.store.outbox, g.store.links)
        for row_id, row in by_id(table, (row_id for name, row_id in made if name == table.name)).items()
    }
    read_back, skills = g.remote.read_back, g.home.skills.current().with_built_in

    def shown(row: Request) -> ShownRequest:
        reply, steps, outcomes, links = row.reply, [], [], []
        for step in (step for step in row.steps if not step.is_earlier):
            outcome, result = step.outcome, step.result
            latest = since.get(result.made) if result and result.made else None
            if isinstance(latest, Link):
                links.append(latest)
            elif result and isinstance(latest, Message):
                if outcome is not OUTCOMES[latest.state] or outcome is Outcome.QUEUED:
                    reply = reply.replace(result.reply[row.language], news_of(latest)[row.language])
                outcome = OUTCOMES[latest.state]
            elif result and result.made and outcome is Outcome.QUEUED:
                reply, outcome = (
                    reply.replace(result.reply[row.language], words("outbox.gone")),
                    Outcome.UNKNOWN,
                )
            outcomes.append(outcome)
            purpose = purpose_of(skills[step.skill]) if step.skill in skills else step.skill
            is_open = step.status in (Status.ASKED, Status.HELD)
            steps.append(ShownStep(step, purpose, step.status if is_open else outcome))
        if read_back and read_back.exchange.id == row.id:
            state: str = Status.READ_BACK
        elif any(each.state == Status.ASKED for each in steps):
            state = Status.ASKED
        else:
            state = least_finished(outcomes or [row.outcome])
        return ShownRequest(row, reply, state, steps, links)

    return [shown(row) for row in rows]


@routes.app_template_test()
def openable(link: Link) -> bool:
    """A restored export could hold any address."""
    return link.url.partition(":")[0].lower() in LINK_SCHEMES


@routes.app_template_test()
def unsent(message: Message) -> bool:
    return message.state in CERTAINLY_UNSENT


@routes.app_template_filter()
def outcome(message: Message) -> Outcome:
    return OUTCOMES[message.state]


@routes.get("/history")
def requests() -> str:
    page = page_of(g.store.history)
    return render_template("history.html", page=page, requests=as_they_stand(page.rows))


@routes.get("/<any(outbox, links):name>")
def plain(name: str) -> str:
    return render_template(f"{name}.html", page=page_of(g.store.owners_data[name]))


@routes.post("/outbox/<key>/cancel")
def cancel(key: str) -> Response:
    g.store.outbox.move(key, State.QUEUED, State.CANCELLED)
    if (message := g.store.outbox.get(key)) and message.state is State.CANCELLED:
        return done("outbox.cancelled", "/outbox")
    tell(words("outbox.too_late"), is_problem=True)
    return redirect(back("/outbox"), 303)


@routes.post("/outbox/<key>/retry")
def retry(key: str) -> Response:
    """Never one that may have gone. A retry changes the key, so a double tap finds nothing."""
    if (message := g.store.outbox.get(key)) and unsent(message) and g.store.outbox.retry(key):
        return done("outbox.retried", "/outbox")
    return redirect(back("/outbox"), 303)
