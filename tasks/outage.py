"""Ending a run whose Prefect server is gone, once Prefect's own retries are used up."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
from prefect.client.orchestration import get_client
from prefect.exceptions import Abort
from prefect.settings import get_current_settings


class ServerLost(Abort):
    """Leaves every flow at once. On any other exception, each tries for minutes to tell the dead server."""

    result: object = None


@contextmanager
def leaving_on_outage() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        url = get_current_settings().api.url
        if url and _is_outage(error, url):
            raise ServerLost(f"The Prefect server at {url} stopped working.") from error
        raise


def require_server() -> None:
    """Asks for something that needs the login, and that Prefect Cloud serves as a self-hosted server does."""
    with get_client(sync_client=True) as client:
        client.read_flows(limit=1)


def _is_outage(error: BaseException | None, url: str) -> bool:
    if error is None:
        return False
    is_fault = isinstance(error, httpx.HTTPStatusError) and error.response.is_server_error
    if isinstance(error, httpx.HTTPError) and (is_fault or isinstance(error, httpx.TransportError)):
        # Downloads use httpx too, and an error may have no request.
        with suppress(RuntimeError):
            return error.request.url.netloc == httpx.URL(url).netloc
    return _is_outage(error.__cause__, url)
