"""Retry in the Prefect UI starts the same flow run again. It must find the folder that it made before."""

from pathlib import Path

from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext

from foam_agent.runs.folder import RunFolder, fresh_folder


def flow_run_id() -> str:
    return _flow_run().id.hex


def own_folder(out: Path | None, words: str) -> Path:
    """A default that is the same each time that this flow run starts."""
    created = _flow_run().created
    return out.expanduser() if out else fresh_folder(words, created and created.astimezone(), flow_run_id())


def is_retried(out: Path) -> bool:
    """Whether the run in that folder is the one that this flow run began."""
    folder = RunFolder(root=out)
    return _flow_run().run_count > 1 and folder.record_file.is_file() and folder.load().id == flow_run_id()


def _flow_run() -> FlowRun:
    context = FlowRunContext.get()
    assert context and context.flow_run
    return context.flow_run
