"""Flows that bring their own Prefect server where none is configured."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

import httpx
from prefect import Flow
from prefect.context import FlowRunContext
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    get_current_settings,
    temporary_settings,
)

from foam_agent.errors import FoamAgentError
from foam_agent.runs.server import LocalServer
from foam_agent.settings import settings_from
from foam_agent.settings.addresses import without_secrets
from foam_agent.tasks.outage import ServerLost, leaving_on_outage, require_server
from foam_agent.tasks.progress import announce_setup

P = ParamSpec("P")
R = TypeVar("R")


class UnsuccessfulError(FoamAgentError):
    """Turns a flow run red in Prefect. A caller of the flow still gets the result that it carries."""

    def __init__(self, message: str, result: object = None) -> None:
        super().__init__(message)
        self.result = result


@contextmanager
def connected() -> Iterator[None]:
    """Prefect's temporary server is slow and loses records under load, so a lasting one takes its place."""
    if FlowRunContext.get():
        yield
    elif url := get_current_settings().api.url:
        _require_answer(url)
        yield
    else:
        server = LocalServer(settings_from().home)
        url = server.start(announce_setup).api_url
        with (
            temporary_settings({PREFECT_API_URL: url, PREFECT_API_AUTH_STRING: server.login()}),
            server.kept_up(announce_setup),
        ):
            yield


def _require_answer(url: str) -> None:
    try:
        require_server()
    except (httpx.HTTPError, RuntimeError, ValueError) as error:
        raise FoamAgentError(
            f"The Prefect server at {url} does not answer, or refuses the login. "
            "Check PREFECT_API_URL, or unset it to use a local one."
        ) from error


class ConnectedFlow(Flow[P, R]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with connected():
            try:
                with leaving_on_outage():
                    return super().__call__(*args, **kwargs)
            except UnsuccessfulError as unsuccessful:
                return unsuccessful.result
            except ServerLost as lost:
                if lost.result is None:
                    raise FoamAgentError(str(lost)) from lost
                return lost.result

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """What Prefect stores and shows. The flow itself gets the model's URL with its login."""
        if url := parameters.get("api_base"):
            parameters = parameters | {"api_base": without_secrets(str(url))}
        return super().serialize_parameters(parameters)

    def with_options(self, **options: Any) -> "ConnectedFlow[P, R]":
        # Prefect returns a plain Flow, whatever the class of the original.
        changed = copy.copy(self)
        vars(changed).update(vars(super().with_options(**options)))
        return changed


def entry_flow(function: Callable[P, R]) -> Flow[P, R]:
    """A flow that people and programs call. Its results live in a folder, not in Prefect's storage."""
    return ConnectedFlow(function, persist_result=False)
