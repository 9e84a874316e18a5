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
from foam_agent.interfaces.dashboard.entries import ListedStudy, entries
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


def dashboard(
    registry: Registry, token: str, hosts: Sequence[str] = LOOPBACK, prefect_login: str = ""
) -> Starlette:
    """`hosts` are the names that it answers to, so that no other site can point its own name at it."""
    app = Starlette(
        routes=[
            Route("/", _runs),
            Route("/benchmarks", _benchmarks),
            Route("/live.js", _script),
            Route("/runs/{key}", _run),
            Route("/runs/{key}/logs/{name:path}", _log),
            Route("/runs/{key}/files/{name:path}", _file),
            Route("/studies/{key}", _study),
            Route("/studies/{key}/files/{name:path}", _study_file),
        ],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=hosts),
            Middleware(TokenLogin, token=token),
        ],
        exception_handlers={RefusedError: _unreadable, 404: _missing},
    )
    app.state.registry, app.state.prefect_login = registry, prefect_login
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
    state = request.app.state
    return _page("run", views.run_page(state.registry, _listed(request)) | {"login": state.prefect_login})


def _study(request: Request) -> Response:
    return _page("study", views.study_page(_listed_study(request)))


def _study_file(request: Request) -> Response:
    return _served(RunFolder(root=_listed_study(request).root), request.path_params["name"])


def _listed_study(request: Request) -> ListedStudy:
    for entry in entries(request.app.state.registry):
        if isinstance(entry, ListedStudy) and entry.key == request.path_params["key"]:
            return entry
    raise HTTPException(404, "There is no such study, or its folder has been moved.")


def _log(request: Request) -> Response:
    listed, name = _listed(request), request.path_params["name"]
    if (path := RunFolder(root=listed.root).file_inside(name)) is None:
        raise HTTPException(404, "The run has no such file.")
    return _page(
        "log", {"listed": listed, "name": name, "part": views.LogPart.of(path, _number(request, "end"))}
    )


def _file(request: Request) -> Response:
    return _served(RunFolder(root=_listed(request).root), request.path_params["name"])


def _served(folder: RunFolder, name: str) -> Response:
    if (path := folder.file_inside(name)) is None:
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
    return _page("missing", {"message": str(error)}, 422)


def _missing(_request: Request, error: Exception) -> Response:
    return _page("missing", {"message": getattr(error, "detail", "")}, 404)


def _page(name: str, contents: dict[str, object], status: int = 200) -> Response:
    text = templates(_PACKAGE).get_template(f"{name}.html").render(contents, page_name=name)
    return HTMLResponse(text.encode(errors="replace"), status, _PAGE_HEADERS)
