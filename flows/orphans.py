"""A killed process cannot tell Prefect that it has ended. The run that takes over its folder does."""

from contextlib import suppress
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas import filters
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord

_MESSAGE = "Its process ended without a word. A later flow run goes on with its work."
_BATCH_FLOWS = {"sweep", "refine", "bench", "resume"}
"""These run their subflows in their own process, and die with them. A user's own flow may not."""


def crash_orphans(folder: RunFolder, earlier: RunRecord) -> None:
    """Call it with the folder claimed, which proves that the earlier flow run is no longer at work in it."""
    if not (earlier.is_cut_short and earlier.link) or _is_copy(folder, earlier.started_in):
        return
    orphan_id = earlier.link.rpartition("/")[2]
    # Retry in the UI starts the same flow run again.
    if orphan_id == flow_run.id:
        return
    # The earlier flow run may have been deleted, or have used another server.
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        orphan = client.read_flow_run(UUID(orphan_id))
        was_killed = earlier.state == "running"
        _crash(client, (was_killed and _dead_batch(client, orphan)) or orphan)


def _is_copy(folder: RunFolder, started_in: Path | None) -> bool:
    """The flow run may then still be at work in the original."""
    return bool(started_in and started_in != folder.root and RunFolder(root=started_in).record_file.exists())


def _dead_batch(client: SyncPrefectClient, orphan: FlowRun) -> FlowRun | None:
    parent_id = orphan.parent_task_run_id and client.read_task_run(orphan.parent_task_run_id).flow_run_id
    if not parent_id or str(parent_id) == flow_run.parent_flow_run_id:
        return None
    parent = client.read_flow_run(parent_id)
    # One that was retried in the UI has outlived its earlier subflows.
    is_dead = parent.run_count == 1 and client.read_flow(parent.flow_id).name in _BATCH_FLOWS
    return parent if is_dead else None


def _crash(client: SyncPrefectClient, orphan: FlowRun) -> None:
    """A worker marks the flow run that it started, but neither its subflows nor its tasks."""
    running = [StateType.PENDING, StateType.RUNNING]
    subflows = filters.FlowRunFilter(
        parent_flow_run_id=filters.FlowRunFilterParentFlowRunId(any_=[orphan.id]),
        state=filters.FlowRunFilterState(type=filters.FlowRunFilterStateType(any_=running)),
    )
    for subflow in client.read_flow_runs(flow_run_filter=subflows):
        _crash(client, subflow)
    tasks = filters.TaskRunFilter(
        flow_run_id=filters.TaskRunFilterFlowRunId(any_=[orphan.id]),
        state=filters.TaskRunFilterState(type=filters.TaskRunFilterStateType(any_=running)),
    )
    for task in client.read_task_runs(task_run_filter=tasks):
        client.set_task_run_state(task.id, Crashed(message=_MESSAGE), force=True)
    if orphan.state_type in running:
        client.set_flow_run_state(orphan.id, Crashed(message=_MESSAGE), force=True)
