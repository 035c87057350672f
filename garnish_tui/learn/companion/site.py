"""The companion's routes, and the checks that every request passes first."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.types import Receive, Scope, Send

from garnish_tui.learn.companion.feed import Feed
from garnish_tui.learn.companion.pairing import Pairing

COOKIE = "opsquest_companion"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; object-src 'none'; "
        "frame-ancestors 'none'; form-action 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_FILES = {
    "/": ("index.html", "text/html"),
    "/app.css": ("app.css", "text/css"),
    "/app.js": ("app.js", "text/javascript"),
}
# A browser withholds a SameSite=Strict cookie from a visit that began on another site, even after
# a redirect. It sends the cookie when our own page asks again. The query prevents a loop.
_ASK_AGAIN = '<meta http-equiv="refresh" content="0; url=/?again">'


class Site:
    """An ASGI application that answers only to ``host``, such as ``127.0.0.1:49152``."""

    def __init__(self, host: str, pairing: Pairing, feed: Feed) -> None:
        self._host = host
        self._pairing = pairing
        self._feed = feed
        page = files("garnish_tui.learn.companion") / "page"
        self._files = {
            path: ((page / name).read_bytes(), media_type)
            for path, (name, media_type) in _FILES.items()
        }
        self._unpaired_page = Template((page / "unpaired.html").read_text("utf-8"))
        self._style = (page / "app.css").read_text("utf-8")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        response = self._refuse(request) or self._answer(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        await response(scope, receive, send)

    def _refuse(self, request: Request) -> Response | None:
        origin = f"http://{self._host}"
        if request.headers.getlist("host") != [self._host]:
            return PlainTextResponse(f"The companion answers only at {origin}.", 421)
        if any(given != origin for given in request.headers.getlist("origin")):
            return PlainTextResponse("Other sites may not read the companion.", 403)
        if request.method != "GET":
            return PlainTextResponse("The companion is read-only.", 405, {"Allow": "GET"})
        paired = self._pairing.admits(request.cookies.get(COOKIE, ""))
        if not paired and request.scope["path"] != "/pair":
            is_first_try = request.scope["path"] == "/" and "again" not in request.query_params
            return self._unpaired("This browser is not paired", _ASK_AGAIN if is_first_try else "")
        return None

    def _unpaired(self, title: str, refresh: str = "") -> Response:
        """A page that says how to pair. Its style is inline, as /app.css needs the cookie."""
        page = self._unpaired_page.substitute(title=title, refresh=refresh, style=self._style)
        digest = b64encode(sha256(self._style.encode()).digest()).decode()
        policy = f"{HEADERS['Content-Security-Policy']}; style-src 'sha256-{digest}'"
        return HTMLResponse(page, 401, {"Content-Security-Policy": policy})

    def _answer(self, request: Request) -> Response:
        match request.scope["path"]:
            case "/pair":
                return self._pair(request.query_params.get("token", ""))
            case "/api/state":
                return self._state()
            case "/api/events":
                return StreamingResponse(self._feed.stream(), media_type="text/event-stream")
            case path if path in self._files:
                content, media_type = self._files[path]
                return Response(content, media_type=media_type)
        return PlainTextResponse("The companion has no such page.", 404)

    def _pair(self, token: str) -> Response:
        if not self._pairing.redeem(token):
            return self._unpaired("This link is used up or incomplete")
        response = RedirectResponse("/", 303)
        response.set_cookie(COOKIE, self._pairing.cookie, httponly=True, samesite="strict")
        return response

    def _state(self) -> Response:
        event = self._feed.latest
        if event is None:
            return Response(status_code=204)
        headers = {"X-OpsQuest-Event-ID": str(event.id)}
        return Response(event.json, headers=headers, media_type="application/json")
