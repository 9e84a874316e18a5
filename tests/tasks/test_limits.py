import contextvars
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from prefect.client.orchestration import get_client

from foam_agent.tasks.cluster import warn_of_shared_cores
from foam_agent.tasks.interruption import interrupting_threads
from foam_agent.tasks.limits import CORES, MODEL_CALLS, holding_cores, wait_for_model_call
from support.waiting import eventually


@pytest.fixture
def client(prefect_server):
    with get_client(sync_client=True) as client:
        client.upsert_global_concurrency_limit_by_name(CORES, 2)
        client.upsert_global_concurrency_limit_by_name(MODEL_CALLS, 5, slot_decay_per_second=1e-6)
        yield client
        for name in (CORES, MODEL_CALLS):
            client.delete_global_concurrency_limit_by_name(name)


def in_use(client, name=CORES):
    return client.read_global_concurrency_limit_by_name(name).active_slots


def test_a_solve_waits_for_cores_and_takes_no_more_than_the_limit(client, caplog):
    def solve():
        with holding_cores(64):
            return in_use(client)

    caplog.set_level("INFO", "foam_agent.progress")
    with ThreadPoolExecutor() as threads:
        with holding_cores(1):
            second = threads.submit(contextvars.copy_context().run, solve)
            eventually(lambda: "Waiting for free cores" in caplog.text or second.done())
            assert not second.done()
        assert second.result() == 2
    assert in_use(client) == 0


def test_the_wait_for_cores_can_be_interrupted(client):
    with holding_cores(2), interrupting_threads() as interrupt:
        interrupt.set()
        with pytest.raises(KeyboardInterrupt), holding_cores(1):
            pass


def test_each_model_call_counts_against_the_rate(client):
    wait_for_model_call()
    wait_for_model_call()
    assert in_use(client, MODEL_CALLS) == 2


@pytest.mark.parametrize("extra", [0, 1])
def test_more_ranks_than_cores_get_a_warning(caplog, extra):
    with caplog.at_level("INFO", logger="foam_agent.progress"):
        warn_of_shared_cores(len(os.sched_getaffinity(0)) + extra)
    assert ("ranks share" in caplog.text) == bool(extra)
