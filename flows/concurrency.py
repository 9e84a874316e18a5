"""Many runs at once, in a way that Ctrl-C or a cancel still stops."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import as_completed
from prefect.task_runners import ThreadPoolTaskRunner

from foam_agent.tasks.interruption import interrupting_threads

R = TypeVar("R")

batch_step = task(task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)


def concurrently(step: Task[..., R], calls: Sequence[dict[str, Any]], jobs: int) -> Iterator[R]:
    """The result of each call, as it ends."""
    with interrupting_threads() as interrupt, ThreadPoolTaskRunner[R](max_workers=jobs) as runner:
        try:
            for future in as_completed([runner.submit(step, parameters) for parameters in calls]):
                yield future.result()
        except BaseException:
            interrupt.set()
            raise
