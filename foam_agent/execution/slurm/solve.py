"""One solve as a chain of jobs, each going on from the state that the last one wrote."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from foam_agent.errors import InstallationError
from foam_agent.execution.local import OUTPUT_CHARACTERS, StepFollower, Watch
from foam_agent.execution.outcome import Execution, JobFacts, StepResult
from foam_agent.execution.restart import drop_unfinished_time, latest_time
from foam_agent.execution.slurm import scheduler
from foam_agent.execution.slurm.allocation import JobRequest, allocate, estimated_seconds
from foam_agent.execution.slurm.following import JobMonitor, Observer
from foam_agent.execution.slurm.job import JobEnding, JobFolder, Ticket
from foam_agent.execution.slurm.submission import submit
from foam_agent.files import write_atomically
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.script import Script, Stage
from foam_agent.settings.cluster import Cluster
from foam_agent.settings.durations import slurm_seconds

_STAGES: tuple[Stage, ...] = ("solve", "post")


@dataclass(frozen=True)
class ClusterSolve:
    case: Case
    folder: Path
    """This solve's own. Given the same one again, it finds its job there and does not submit another."""
    job_request: JobRequest
    cluster: Cluster
    time_limit: float
    """For the time that the jobs run. Time in the queue does not count."""
    observer: Observer
    watch: Watch | None = None

    def execute(self) -> Execution:
        """An interruption cancels the job. A fault on this side leaves it running, to be found again."""
        try:
            job = self._earlier_job() or self._submit(continuation=0, spent=0)
            while True:
                steps = self._steps(self.watch, restart=job.ticket.restart)
                ending = JobMonitor(job, self.observer).wait(steps)
                facts = self._close(job, ending)
                if ending not in ("paused", "timed_out") or self._obstacle(job, facts):
                    return self._execution(job, steps, ending)
                self.observer.announce(f"Job {job.id} had to end at time {latest_time(self.case) or 0:g}")
                job = self._submit(job.ticket.continuation + 1, job.ticket.spent + facts.seconds)
        except Exception:
            raise
        except BaseException:
            for live in JobFolder.all_in(self.folder)[-1:]:
                JobMonitor(live, self.observer).cancel()
                self._restore_controls(live)
            raise

    def _steps(self, watch: Watch | None, *, restart: bool) -> StepFollower:
        return StepFollower(self.case, _STAGES, watch, self.time_limit, restart=restart)

    def _earlier_job(self) -> JobFolder | None:
        """The job that is still going, or that got to its end while nobody followed it."""
        if not (jobs := JobFolder.all_in(self.folder)):
            return None
        job, monitor = jobs[-1], JobMonitor(jobs[-1], self.observer)
        if (listing := monitor.poll()) and listing.state == "COMPLETING" and not job.exit_status:
            monitor.wait(self._steps(None, restart=True))
            listing = monitor.poll()
        ending = job.ending(listing.state if listing else None)
        # A failure that has been reported is tried again, since its cause may have been mended.
        is_reported = (job.root / "facts.json").exists()
        has_result = ending == "finished" and (
            job.exit_status == "0" or (job.exit_status and not is_reported)
        )
        if (listing and not listing.ended) or has_result:
            self.observer.announce(f"Found job {listing.id if listing else job.id} again")
            return job
        if not is_reported:
            self._keep_facts(job, ending)
            self._restore_controls(job)
        return None

    def _submit(self, continuation: int, spent: float) -> JobFolder:
        earlier = JobFolder.all_in(self.folder)
        if restart := any(job.started_at for job in earlier):
            drop_unfinished_time(self.case)
        left = self.time_limit - spent
        ticket = Ticket(
            name=f"foam-agent-{uuid4().hex[:12]}",
            allocation=allocate(self.case, self.job_request, self.cluster, self._wall_time(left, restart)),
            restart=restart,
            continuation=continuation,
            spent=spent,
            latest_time=latest_time(self.case),
        )
        job = JobFolder(self.folder.resolve() / str(len(earlier) + 1))
        submit(self.case, job, ticket, self.cluster, min(ticket.allocation.solving_time, left))
        return job

    def _wall_time(self, left: float, restart: bool) -> float:
        """An estimate that has proved too short gives way to all the time that is left."""
        if stated := self.job_request.wall_time or slurm_seconds(os.environ.get("SBATCH_TIMELIMIT", "")):
            return min(stated, self.cluster.max_wall_time or stated)
        partition = self.job_request.partition or self.cluster.partition or os.environ.get("SBATCH_PARTITION")
        limits = (
            left + max(left / 3, 60),
            None if restart else estimated_seconds(self.case),
            self.cluster.max_wall_time,
            scheduler.longest_wall_time(partition),
        )
        return min(limit for limit in limits if limit)

    def _close(self, job: JobFolder, ending: JobEnding) -> JobFacts:
        self._restore_controls(job)
        facts = self._keep_facts(job, ending)
        if ending == "finished" and job.started_at is None:
            said = " ".join(job.stderr.strip().splitlines()[-3:])[-400:] or "It left no log."
            raise InstallationError(
                f"Job {job.id} failed before it reached the case: {said} Check the Slurm block's python, "
                f"modules and setup, and that the nodes can see {self.folder}"
            )
        return facts

    def _keep_facts(self, job: JobFolder, ending: JobEnding) -> JobFacts:
        """The time that a job ran is read from its files, since nobody may have been following it."""
        seconds = 0.0
        if started := job.started_at:
            written = [*job.root.glob("ended"), *self.case.root.glob("log.*")]
            seconds = max([started, *(path.stat().st_mtime for path in written)]) - started
        facts = job.facts(ending, seconds)
        write_atomically(job.root / "facts.json", facts.model_dump_json(indent=1).encode())
        return facts

    def _restore_controls(self, job: JobFolder) -> None:
        if job.started_at and not job.exit_status:
            write_atomically(self.case.path(CONTROL_DICT), job.controls.read_bytes())

    def _obstacle(self, job: JobFolder, facts: JobFacts) -> str:
        """Why no job follows one that ran out of time."""
        ticket = job.ticket
        if ticket.spent + facts.seconds >= self.time_limit - 1:
            return f"the time limit is {self.time_limit:g} s"
        reached = f"the job reached its wall time of {ticket.allocation.wall_time:g} s"
        if any(step.is_verbatim for step in (Script.of(self.case) or Script()).solve):
            return f"{reached}, and a script of the case's own cannot be continued"
        if facts.ending == "timed_out" and latest_time(self.case) == ticket.latest_time:
            return f"{reached} without writing a state to go on from"
        if ticket.continuation >= self.cluster.continuations:
            return f"{reached}, after {ticket.continuation} continuations"
        return ""

    def _execution(self, job: JobFolder, steps: StepFollower, ending: JobEnding) -> Execution:
        kept = (each.root / "facts.json" for each in JobFolder.all_in(self.folder))
        jobs = tuple(JobFacts.model_validate_json(path.read_bytes()) for path in kept if path.exists())
        reason = ""
        if ending == "stopped":
            ending, reason = steps.stop_ending, steps.stop_reason
        elif ending in ("paused", "timed_out"):
            reason = self._obstacle(job, jobs[-1])
        stderr = job.stderr if job.exit_status not in ("0", "paused") else ""
        said = [line for line in stderr.splitlines() if line.startswith(("slurm", "srun"))]
        return Execution(
            stages=_STAGES,
            steps=self._timed(steps.results(), job.started_at or 0),
            ending="timed_out" if ending == "paused" else ending,
            exit_code=int(job.exit_status or 128 + signal.SIGKILL) if ending == "finished" else None,
            seconds=sum(each.seconds for each in jobs),
            output="\n".join([steps.output, *said])[-OUTPUT_CHARACTERS:],
            stop_reason=reason,
            jobs=tuple(each for each in jobs if each.id),
        )

    def _timed(self, steps: tuple[StepResult, ...], began: float) -> tuple[StepResult, ...]:
        """Each is timed by when its log was last written."""
        timed = []
        for step in steps:
            log = self.case.root / step.log
            ended = max(log.stat().st_mtime, began) if log.exists() else began
            timed.append(step.model_copy(update={"seconds": ended - began}))
            began = ended
        return tuple(timed)
