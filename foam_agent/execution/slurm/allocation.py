"""What to ask Slurm for: flags first, then the request, then the block, then an estimate."""

import math
from collections.abc import Sequence

from pydantic import BaseModel, Field, ValidationError

from foam_agent.errors import RefusedError
from foam_agent.execution.parallel import DECOMPOSITION
from foam_agent.execution.preparation import cell_count
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.script import Script
from foam_agent.problem.requirements import Requirement, Resources
from foam_agent.settings import Settings
from foam_agent.settings.cluster import Cluster, Name
from foam_agent.settings.durations import seconds_of

_SECONDS_PER_CELL_AND_STEP = 3e-5
"""Generous on purpose: a job that ends early costs nothing, and one that is continued queues again."""
_SHORTEST_ESTIMATE = 600


class JobRequest(BaseModel, frozen=True):
    """Only what was stated. Every value is checked here, before it can reach a batch script."""

    cores: int | None = Field(default=None, ge=1)
    account: Name | None = None
    partition: Name | None = None
    nodes: int | None = Field(default=None, ge=1)
    tasks_per_node: int | None = Field(default=None, ge=1)
    wall_time: float | None = Field(default=None, ge=1, le=366 * 86400)


class Allocation(BaseModel, frozen=True):
    account: Name | None
    partition: Name | None
    ranks: int
    nodes: int | None
    tasks_per_node: int | None
    wall_time: float

    @property
    def solving_time(self) -> float:
        """The rest is for the solver to finish its step and write its state."""
        return self.wall_time - min(self.wall_time / 4, max(self.wall_time / 20, 120), 900)


def job_request_of(settings: Settings, requirements: Sequence[Requirement]) -> JobRequest | None:
    """None if the solve stays on this machine."""
    asked = [each for each in requirements if isinstance(each, Resources)]
    if not (any(each.cluster for each in asked) if settings.slurm is None else settings.slurm):
        return None
    flags = settings.model_dump() | {"wall_time": settings.wall_time and seconds_of(settings.wall_time)}
    sources = [*(each.model_dump() for each in reversed(asked)), flags]
    stated = {
        name: each[name] for each in sources for name in JobRequest.model_fields if each[name] is not None
    }
    try:
        return JobRequest(**stated)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise RefusedError(f"{stated[name]!r:.80} cannot be a job's {name.replace('_', ' ')}") from None


def ranks_for(job_request: JobRequest, cluster: Cluster, cells: int) -> int:
    nodes, per_node = job_request.nodes, job_request.tasks_per_node
    whole = (nodes or 1) * (per_node or 1)
    if job_request.cores:
        ranks = job_request.cores
    elif nodes and per_node:
        ranks = whole
    else:
        ranks = whole * max(min(round(cells / cluster.cells_per_core), cluster.max_cores) // whole, 1)
    if ranks < (nodes or 1) or (nodes and per_node and ranks != whole):
        each = f" of {per_node} tasks each" if per_node else ""
        raise RefusedError(f"{ranks} cores do not fit {nodes} nodes{each}. Leave one of these out.")
    if ranks > cluster.max_cores:
        raise RefusedError(f"{ranks} cores are more than the Slurm block's max_cores of {cluster.max_cores}")
    if job_request.wall_time and cluster.max_wall_time and job_request.wall_time > cluster.max_wall_time:
        raise RefusedError(
            f"A wall time of {job_request.wall_time:g} s is more than the Slurm block's max_wall_time "
            f"of {cluster.max_wall_time:g} s"
        )
    return ranks


def allocate(case: Case, job_request: JobRequest, cluster: Cluster, wall_time: float) -> Allocation:
    """The ranks are those of the case's decomposition. Where no nodes are stated, Slurm chooses how many."""
    ranks = ranks_for(job_request.model_copy(update={"cores": ranks_of(case)}), cluster, 0)
    per_node = job_request.tasks_per_node
    return Allocation(
        account=job_request.account or cluster.account,
        partition=job_request.partition or cluster.partition,
        ranks=ranks,
        nodes=job_request.nodes or (math.ceil(ranks / per_node) if per_node else None),
        tasks_per_node=per_node,
        wall_time=wall_time,
    )


def ranks_of(case: Case) -> int:
    if not any(step.parallel for step in (Script.of(case) or Script()).solve):
        return 1
    return int(case.number(DECOMPOSITION, "numberOfSubdomains") or 1)


def estimated_seconds(case: Case) -> float:
    start, end, step = (case.number(CONTROL_DICT, key) or 0 for key in ("startTime", "endTime", "deltaT"))
    steps = (end - start) / step if step else 1
    return max(cell_count(case) * steps * _SECONDS_PER_CELL_AND_STEP / ranks_of(case), _SHORTEST_ESTIMATE)
