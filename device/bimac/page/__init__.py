"""The phone page: the device's screen. It is plain HTML, and runs no scripts."""

from datetime import datetime

from flask import Flask, g, render_template, request
from werkzeug.exceptions import HTTPException

from bimac.agent.home import Home
from bimac.errors import BimacError
from bimac.page import access, lists, routines, setup
from bimac.page.wording import choose_language, words
from bimac.store.contact_files import MAX_MEGABYTES

MAX_UPLOAD_BYTES = (MAX_MEGABYTES + 1) * 1_000_000


def create_app(home: Home) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    app.jinja_env.globals["t"] = words
    app.jinja_env.filters["when"] = lambda at: datetime.fromtimestamp(at).strftime("%Y-%m-%d %H:%M")

    @app.before_request
    def provide() -> None:
        g.home = home
        g.language = choose_language(request)

    @app.errorhandler(BimacError)
    def name_the_cause(error: BimacError) -> tuple[str, int]:
        # The cause may name files or keys, which an unpaired phone has no business with.
        return render_template("problem.html", problem=str(error) if "csrf" in g else words("error.500")), 400

    @app.errorhandler(HTTPException)
    def say_plainly(error: HTTPException) -> tuple[str, int]:
        code = error.code or 500
        return render_template("problem.html", problem=words(f"error.{code}", fallback=error.name)), code

    for part in (access, lists, routines, setup):
        app.register_blueprint(part.routes)
    return app
