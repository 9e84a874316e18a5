import pytest
from prefect import flow, task
from prefect.client.orchestration import get_client
from prefect.states import Running

from foam_agent.flows.orphans import crash_orphans
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord

pytestmark = pytest.mark.usefixtures("prefect_server")


@pytest.mark.parametrize(
    ("parent", "is_copy", "crashed"),
    [("sweep", False, [True, True]), ("a-users-own", False, [False, True]), ("sweep", True, [False, False])],
)
def test_only_flow_runs_that_must_be_dead_are_marked(parent, is_copy, crashed, tmp_path):
    with get_client(sync_client=True) as client:
        outer = client.create_flow_run(flow(lambda: None, name=parent), state=Running())
        point = client.create_task_run(task(lambda: None, name="point"), outer.id, "0", state=Running())
        inner = client.create_flow_run(
            flow(lambda: None, name="inner"), parent_task_run_id=point.id, state=Running()
        )
        record = RunRecord(request="A duct", link=f"/runs/flow-run/{inner.id}", started_in=tmp_path / "run")
        original = RunFolder.create(record.started_in, record)

        crash_orphans(RunFolder.create(tmp_path / "copy", record) if is_copy else original, record)
        assert [client.read_flow_run(each.id).state.is_crashed() for each in (outer, inner)] == crashed
