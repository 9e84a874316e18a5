"""Where a run solves, and on how many cores: on this machine, or as a Slurm job."""

import os
from pathlib import Path

from foam_agent.blocks.configuration import resolve_cluster
from foam_agent.errors import RefusedError
from foam_agent.execution.local import Watch, execute
from foam_agent.execution.outcome import Execution
from foam_agent.execution.preparation import cell_count
from foam_agent.execution.slurm.allocation import JobRequest, job_request_of, ranks_for, ranks_of
from foam_agent.execution.slurm.scheduler import is_installed, require_slurm
from foam_agent.problem.requirements import Resources
from foam_agent.runs.live import LiveFile
from foam_agent.runs.values import Specification
from foam_agent.settings import Settings
from foam_agent.settings.cluster import Cluster
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.limits import holding_cores
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run


def cores_for(run: Run, specification: Specification) -> int | None:
    """None if nothing is said about it."""
    if (job_request := job_request_of(run.settings, specification.requirements)) is not None:
        if not specification.dry_run:
            _refuse_untrusted(run)
            require_slurm()
        return ranks_for(job_request, resolve_cluster(run.settings), cell_count(run.case))
    stated = (each.cores for each in specification.requirements if isinstance(each, Resources) and each.cores)
    return run.settings.cores or next(stated, None)


def solve_where_asked(
    run: Run, specification: Specification, job_folder: Path, watch: Watch, live: LiveFile, *, restart: bool
) -> Execution:
    if (job_request := job_request_of(run.settings, specification.requirements)) is None:
        ranks = ranks_of(run.case)
        warn_of_shared_cores(ranks)
        with holding_cores(ranks):
            limit = run.settings.time_limit
            return execute(run.case, ("solve", "post"), time_limit=limit, watch=watch, restart=restart)

    from foam_agent.execution.slurm.following import Observer
    from foam_agent.execution.slurm.solve import ClusterSolve

    _refuse_untrusted(run)
    # A job that may be live is waited for, even while Slurm is silent.
    if not (run.folder.jobs.exists() and is_installed()):
        require_slurm()

    def tell(news: str) -> None:
        announce("Slurm", news)
        live.update(news)

    cluster = resolve_cluster(run.settings)
    return ClusterSolve(
        case=run.case,
        folder=job_folder,
        job_request=job_request,
        cluster=cluster,
        time_limit=_time_limit(run.settings, job_request, cluster),
        observer=Observer(announce=tell, tick=stop_if_interrupted),
        watch=watch,
    ).execute()


def warn_of_shared_cores(ranks: int) -> None:
    """MPICH starts any number of ranks, and each spins on its core while it waits for the others."""
    if ranks > (cores := len(os.sched_getaffinity(0))):
        announce(
            "Solve",
            f"Warning: {ranks} ranks share this machine's {cores} cores, which can be a hundred times slower "
            f"than one core. Stop the run, and ask for at most {cores}.",
        )


def _refuse_untrusted(run: Run) -> None:
    if code := run.untrusted_code:
        raise RefusedError(
            f"A Slurm job has no sandbox, so the case's own code ({code}) would run with your rights. "
            "If you trust it, set FOAM_AGENT_ALLOW_UNCONFINED=true."
        )


def _time_limit(settings: Settings, job_request: JobRequest, cluster: Cluster) -> float:
    """Whoever asks for a day's wall time does not mean the default limit to end the job after four hours."""
    if job_request.wall_time and settings.time_limit == Settings.model_fields["time_limit"].default:
        return max(settings.time_limit, job_request.wall_time * (cluster.continuations + 1))
    return settings.time_limit
