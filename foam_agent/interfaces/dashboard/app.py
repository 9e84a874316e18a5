"""The dashboard's routes. None of them changes anything."""

from collections.abc import Sequence
from importlib.resources import files

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from foam_agent.errors import RefusedError
from foam_agent.interfaces.dashboard import views
from foam_agent.interfaces.dashboard.login import TokenLogin
from foam_agent.report.templating import templates
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.registry import ListedRun, Registry

LOOPBACK = ("127.0.0.1", "localhost")

_PACKAGE = "foam_agent.interfaces.dashboard"
_INERT = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'"
)
_FILE_HEADERS = {"Content-Security-Policy": f"{_INERT}; sandbox", "X-Content-Type-Options": "nosniff"}
_PAGE_HEADERS = {
    "Content-Security-Policy": f"{_INERT}; script-src 'self'; connect-src 'self'; form-action 'self'"
}
_PICTURES = {".png": "image/png", ".gif": "image/gif"}


def dashboard(registry: Registry, token: str, hosts: Sequence[str] = LOOPBACK) -> Starlette:
    """`hosts` are the names that it answers to, so that no other site can point its own name at it."""
    app = Starlette(
        routes=[
            Route("/", _runs),
            Route("/benchmarks", _benchmarks),
            Route("/live.js", _script),
            Route("/runs/{key}", _run),
            Route("/runs/{key}/logs/{name:path}", _log),
            Route("/runs/{key}/files/{name:path}", _file),
        ],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=hosts),
            Middleware(TokenLogin, token=token),
        ],
        exception_handlers={RefusedError: _unreadable},
    )
    app.state.registry = registry
    return app


def _runs(request: Request) -> Response:
    asked = request.query_params
    search, state = asked.get("search", ""), asked.get("state", "")
    return _page(
        "runs", views.run_list(request.app.state.registry, search, state, _number(request, "page") or 1)
    )


def _benchmarks(request: Request) -> Response:
    return _page("benchmarks", views.benchmarks(request.app.state.registry))


def _script(_request: Request) -> Response:
    return Response(files(_PACKAGE).joinpath("live.js").read_bytes(), media_type="text/javascript")


def _run(request: Request) -> Response:
    return _page("run", views.run_page(_listed(request)))


def _log(request: Request) -> Response:
    listed, name = _listed(request), request.path_params["name"]
    if (path := RunFolder(root=listed.root).file_inside(name)) is None:
        raise HTTPException(404, "The run has no such file.")
    return _page(
        "log", {"listed": listed, "name": name, "part": views.LogPart.of(path, _number(request, "end"))}
    )


def _file(request: Request) -> Response:
    folder = RunFolder(root=_listed(request).root)
    if (path := folder.file_inside(request.path_params["name"])) is None:
        raise HTTPException(404, "The run has no such file.")
    kind = "text/html" if path == folder.report else _PICTURES.get(path.suffix, "text/plain")
    return FileResponse(path, media_type=kind, headers=_FILE_HEADERS)


def _listed(request: Request) -> ListedRun:
    registry: Registry = request.app.state.registry
    listed = registry.run(request.path_params["key"])
    # A folder that has lost its record may since have been put to another use.
    if listed is None or not RunFolder(root=listed.root).record_file.is_file():
        raise HTTPException(404, "There is no such run, or its folder has been moved.")
    return listed


def _number(request: Request, name: str) -> int | None:
    try:
        return int(request.query_params[name])
    except (KeyError, ValueError):
        return None


def _unreadable(_request: Request, error: Exception) -> Response:
    return Response(str(error).encode(errors="replace"), 422, _FILE_HEADERS, "text/plain")


def _page(name: str, contents: dict[str, object]) -> Response:
    text = templates(_PACKAGE).get_template(f"{name}.html").render(contents, page_name=name)
    return HTMLResponse(text.encode(errors="replace"), headers=_PAGE_HEADERS)
