from itertools import pairwise

import pytest
from prefect import flow
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId

from foam_agent import simulate
from foam_agent.errors import PassingError
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.values import Recipe
from foam_agent.settings import Settings
from foam_agent.tasks.run import Run, agent_step
from support.running import control
from support.waiting import eventually

pytestmark = pytest.mark.usefixtures("prefect_server")

STAGES = ["architect", "mesher", "input_writer", "review", "visualizer"]


@pytest.fixture(scope="module")
def cavity(tmp_path_factory, prefect_server):
    return simulate("lid-driven cavity, end time 0.1 s", tmp_path_factory.mktemp("cavity"))


def edges(result):
    """The arrows of the graph that the Prefect UI draws, by the names of their ends."""
    flow_run = result.record.link.rpartition("/")[2]
    with get_client(sync_client=True) as client:
        tasks = client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[flow_run])))
        graph = client.request("GET", "/flow_runs/{id}/graph-v2", path_params={"id": flow_run}).json()
    names = {
        str(task.state.state_details.child_flow_run_id or task.id): task.name.rpartition("-")[0]
        for task in tasks
    }
    return {
        (names.get(parent["id"]), names.get(key))
        for key, node in graph["nodes"]
        for parent in node["parents"]
    }


def test_prefect_draws_each_stage_after_the_one_whose_result_it_takes(cavity):
    # Task runs reach the server as events, a moment after they end.
    eventually(lambda: any(after == "visualizer" for _, after in edges(cavity)))
    assert set(pairwise(STAGES)) <= edges(cavity)
    assert cavity.record.finished_stages == STAGES


def test_a_retried_task_starts_from_the_case_that_it_was_given(cavity):
    run, ends = Run(folder=RunFolder(root=cavity.folder), settings=Settings()), []

    @agent_step
    def flaky(run, recipe):
        run.undo_failed_try(recipe)
        ends.append(run.case.number(CONTROL_DICT, "endTime"))
        if len(ends) == 1:
            control(run.case, endTime=7)
            raise PassingError("The model is busy")

    @flow
    def retrying():
        flaky.with_options(retry_delay_seconds=0)(run, Recipe.of(cavity.record))

    retrying()
    assert ends == [0.1, 0.1]


def test_a_changed_copy_of_a_flow_still_returns_a_refusal_as_its_result(tmp_path):
    named = simulate.with_options(name="mine")
    result = named("Lid-driven cavity 0.2 m wide, lid at 1 m/s, nu = 0.1 m2/s, Re = 500", tmp_path)
    assert (named.name, simulate.name, result.exit_code) == ("mine", "simulate", 2)
