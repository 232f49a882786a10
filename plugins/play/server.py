"""The web server. It listens on loopback, and answers only its own page.

The address holds a random token, without which there is nothing to find. The checks of Host and Origin keep
out other pages in the same browser, also one whose name has been pointed at this machine.
"""

import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

from flask import Blueprint, Flask, Response, abort, request
from werkzeug.serving import WSGIRequestHandler, make_server

from framework import Options, UsageError
from framework.storage import to_json

from .catalogue import USUAL_GAME, settings_of
from .requests import Choice, Index, MoveChoice, SavedGame, Switch
from .session import Session
from .view import variation_picture

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 4 * 2**20
PATIENCE_SECONDS = 20  # for which a page's question about changes stays open
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Body = TypeVar("Body", bound=Options)


class Server:
    """Serves the page from a thread of its own, until it is closed. It works in a `with` block."""

    def __init__(self, session: Session, port: int) -> None:
        try:
            listening = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            session.close()
            raise UsageError(
                f"Port {port} cannot be used: {error}. Leave it out to get a free one."
            ) from None
        token, self._session = secrets.token_urlsafe(18), session
        with listening:
            app = make_app(session, token)
            self._server = make_server(
                LOOPBACK, port, app, True, request_handler=_Quiet, fd=listening.fileno()
            )
        self.url = f"http://{LOOPBACK}:{self._server.port}/{token}/"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Returns once it is closed. Ctrl-C ends the wait too."""
        while self._thread.is_alive():
            self._thread.join(0.5)

    def close(self) -> None:
        self._server.shutdown()
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Playing at {self.url}"


class _Quiet(WSGIRequestHandler):
    def log_request(self, *outcome: Any, **more: Any) -> None:
        """A line for each request would bury the address."""


def make_app(session: Session, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    app.register_blueprint(_routes(session), url_prefix=f"/{token}")

    @app.before_request
    def refuse_other_pages() -> None:
        # A browser names the origin of every POST, and of every other request that a foreign script can read.
        if request.origin != f"http://{request.host}" and (request.origin or request.method == "POST"):
            abort(403)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    app.register_error_handler(UsageError, lambda error: ({"error": str(error)}, 400))
    return app


def _routes(session: Session) -> Blueprint:
    page, catalogue = (
        Blueprint("page", __name__, static_folder="page", static_url_path="/page"),
        session.catalogue,
    )
    commands: dict[str, Callable[[], None]] = {
        "new": lambda: session.new_game(_body(Choice)),
        "load": lambda: session.load(_body(SavedGame, "In this file, ")),
        "move": lambda: session.move(**dict(_body(MoveChoice))),
        "show": lambda: session.show(_body(Index).index),
        "undo": session.undo,
        "hint": session.advise,
        "pause": lambda: session.pause(_body(Switch).on),
        "analysis": lambda: session.advise(_body(Switch).on),
    }

    @page.get("/")
    def index() -> Response:
        return page.send_static_file("index.html")

    @page.get("/view")
    def view() -> dict[str, Any]:
        return session.view(request.args.get("seen", 0, int), PATIENCE_SECONDS)

    @page.post(f"/<any({', '.join(commands)}):name>")
    def command(name: str) -> dict[str, Any]:
        commands[name]()
        return session.view()

    @page.get("/games")
    def games() -> dict[str, Any]:
        return {"games": catalogue.games, "usual": USUAL_GAME}

    @page.post("/choices")
    def choices() -> dict[str, Any]:
        choice = _body(Choice)
        env = catalogue.game(choice.game, choice.settings)
        seats = [dict(seat) for seat in session.usual_seats(env)]
        return {"settings": [*settings_of(env).items()], "agents": catalogue.agents(env), "seats": seats}

    @page.get("/strengths")
    def strengths() -> dict[str, Any]:
        label = request.args.get("agent", "")
        return {"strengths": catalogue.strengths(label), "usual": catalogue.usual_strength(label)}

    @page.get("/variation")
    def variation() -> dict[str, Any]:
        with session.looking() as game:
            return {"picture": variation_picture(game, request.args.get("move", ""))}

    @page.get("/game.json")
    def save() -> Response:
        with session.looking() as game:
            return Response(to_json(game.record(), indent=1), mimetype="application/json")

    return page


def _body(schema: type[Body], prefix: str = "") -> Body:
    if not isinstance(given := request.get_json(silent=True), dict):
        raise UsageError("This is not a saved game. Choose a file that Save has written.")
    return schema.checked(given, prefix)
