"""The dashboard's login: a token in the printed link, which a browser then keeps as a cookie."""

from hashlib import sha256
from secrets import compare_digest
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REFUSAL = "Open the link that `foam-agent dashboard` printed, with its token. Each start makes a new one.\n"


class TokenLogin:
    """Middleware. Loopback is no protection on a login node, where every user can connect to it."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._digest = app, _digest(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    {"Cache-Control": "private", "Referrer-Policy": "no-referrer"}
                )
            await send(message)

        responder = self._responder(Request(scope)) if scope["type"] == "http" else self._app
        await responder(scope, receive, send_privately)

    def _responder(self, request: Request) -> ASGIApp:
        in_link = request.query_params.get("token", "")
        if self._is_token(in_link) and "text/html" in request.headers.get("Accept", ""):
            return _signed_in(request, in_link)
        in_header = request.headers.get("Authorization", "").partition(" ")[2]
        if any(map(self._is_token, (in_link, in_header, request.cookies.get(_cookie_name(request), "")))):
            return self._app
        return PlainTextResponse(_REFUSAL, 401, {"WWW-Authenticate": "Bearer"})

    def _is_token(self, given: str) -> bool:
        return bool(given) and compare_digest(_digest(given), self._digest)


def _digest(token: str) -> bytes:
    return sha256(token.encode(errors="replace")).digest()


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and two dashboards must not sign each other out."""
    return f"foam-agent-{_digest(request.headers.get('Host', '')).hex()[:8]}"


def _signed_in(request: Request, token: str) -> Response:
    """The same page without the token, so that an address copied from the browser gives nothing away."""
    query = request.url.remove_query_params("token").query
    path = "/" + quote(request.scope["path"].lstrip("/"))
    response = RedirectResponse(f"{path}?{query}" if query else path, 303)
    response.set_cookie(_cookie_name(request), token, httponly=True, secure=request.url.scheme == "https")
    return response
