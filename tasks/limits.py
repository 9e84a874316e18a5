"""Prefect's global concurrency limits, on solver cores and on model calls. Each holds only if it exists."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from prefect.client.orchestration import get_client
from prefect.concurrency.asyncio import ConcurrencySlotAcquisitionError
from prefect.concurrency.sync import concurrency, rate_limit
from prefect.exceptions import ObjectNotFound

from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.progress import announce

CORES = "foam-agent-cores"
MODEL_CALLS = "foam-agent-model-calls"

_LEASE_SECONDS = 60
"""A live run renews its lease. That of a killed run lapses, which frees its cores."""
_ASK_SECONDS = 1


@contextmanager
def holding_cores(cores: int) -> Iterator[None]:
    """Wait until that many are free. A solve that wants more than the limit takes them all."""
    with ExitStack() as held:
        waiting = False
        while (limit := _limit(CORES)) is not None and not _take(held, max(min(cores, limit), 1)):
            if not waiting:
                announce("Solve", f"Waiting for free cores, under the limit {CORES} of {limit}")
            waiting = True
            stop_if_interrupted()
            time.sleep(_ASK_SECONDS)
        yield


def wait_for_model_call() -> None:
    if _limit(MODEL_CALLS) is not None:
        rate_limit(MODEL_CALLS)


def _take(held: ExitStack, cores: int) -> bool:
    # Prefect's own waiting sleeps for as long as a solve usually takes, and a thread cannot break it off.
    try:
        held.enter_context(concurrency(CORES, cores, max_retries=0, lease_duration=_LEASE_SECONDS))
    except ConcurrencySlotAcquisitionError:
        return False
    return True


def _limit(name: str) -> int | None:
    with get_client(sync_client=True) as client:
        try:
            found = client.read_global_concurrency_limit_by_name(name)
        except ObjectNotFound:
            return None
    return found.limit if found.active else None
