"""Following a job to its end, by its files and by the queue."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.execution.local import StepFollower
from foam_agent.execution.slurm import scheduler
from foam_agent.execution.slurm.job import JobEnding, JobFolder
from foam_agent.execution.slurm.scheduler import Listing, NoAnswerError

_TICK_SECONDS = 0.25
_LONGEST_PAUSE = 30
"""Between two questions to Slurm, whose controller serves everybody."""
_SILENCE_SECONDS = 1800
_FILE_LAG_SECONDS = 60
_LEAVING_SECONDS = 120
_STARVED_SECONDS = 600
"""A pending job keeps its old reason until the scheduler next gets to it."""


@dataclass(frozen=True)
class Observer:
    announce: Callable[[str], None]
    """Is told each change of a job's state or pending reason."""
    tick: Callable[[], None]
    """Is called several times a second, and may raise an interruption."""


class JobMonitor:
    def __init__(self, job: JobFolder, observer: Observer) -> None:
        self.job, self.observer, self.name = job, observer, job.ticket.name
        self.announced = ""
        self.bytes_read = 0
        self.last_eligible = time.monotonic()

    def poll(self) -> Listing | None:
        """Slurm's word on the job. A controller that is restarting is waited for."""
        began = time.monotonic()
        while True:
            try:
                listing = scheduler.queued(self.name)
            except NoAnswerError as error:
                self._announce(f"Slurm does not answer: {error}")
                if time.monotonic() - began > _SILENCE_SECONDS:
                    raise FoamAgentError(
                        f"Slurm has not answered for {_SILENCE_SECONDS // 60} minutes ({error}). The job may "
                        "still be running: `foam-agent resume` finds it again."
                    ) from error
                self._pause(_interval(began))
            else:
                if listing:
                    return listing
                return scheduler.accounted(self.name, self.job.id) if self.job.id else None

    def wait(self, steps: StepFollower) -> JobEnding:
        began = time.monotonic()
        while (listing := self.poll()) and not listing.ended:
            self._announce(str(listing))
            if not listing.starved:
                self.last_eligible = time.monotonic()
            if listing.hopeless or time.monotonic() - self.last_eligible > _STARVED_SECONDS:
                self.cancel()
                raise RefusedError(
                    f"Slurm would never start the job: {listing.reason}. "
                    "Check its account, size, memory and wall time against the partition's and QOS's limits."
                )
            if steps.stop_reason:
                self.cancel()
                self._pause(_interval(began))
            elif self._read_until_news(steps, _interval(began)):
                began = time.monotonic()
        if listing:
            self._announce(str(listing))
        if steps.stop_reason:
            return "stopped"
        if listing and listing.state in ("COMPLETED", "FAILED"):
            self._await_files(listing)
        self._read(steps)
        return self.job.ending(listing.state if listing else None)

    def cancel(self) -> None:
        """Cancel the job, and wait until it has let go of the case. If Slurm is silent, `resume` finds it."""
        deadline = time.monotonic() + _LEAVING_SECONDS
        with contextlib.suppress(NoAnswerError):
            scheduler.cancel(self.name)
            while (
                (listing := scheduler.queued(self.name)) and not listing.ended and time.monotonic() < deadline
            ):
                time.sleep(1)

    def _read_until_news(self, steps: StepFollower, seconds: float) -> bool:
        """Whether the job started or ended within that time."""
        deadline, before = time.monotonic() + seconds, (self.job.started_at, self.job.exit_status)
        while time.monotonic() < deadline:
            self._pause(_TICK_SECONDS)
            self._read(steps)
            if steps.stop_reason or (self.job.started_at, self.job.exit_status) != before:
                return True
        return False

    def _read(self, steps: StepFollower) -> None:
        printed = self.job.output.read_bytes()[self.bytes_read :] if self.job.output.exists() else b""
        self.bytes_read += len(printed)
        steps.feed_output(printed)
        steps.feed_watch(chunks=4)

    def _await_files(self, listing: Listing) -> None:
        """A shared file system may show a job's last files later than Slurm shows its end."""
        deadline = time.monotonic() + _FILE_LAG_SECONDS
        while time.monotonic() < deadline and not self.job.exit_status:
            if listing.state == "FAILED" and self.job.stderr:
                return
            self._pause(_TICK_SECONDS)

    def _pause(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.observer.tick()
            time.sleep(_TICK_SECONDS)

    def _announce(self, news: str) -> None:
        if news != self.announced:
            self.announced = news
            self.observer.announce(news)


def _interval(since: float) -> float:
    return min(0.5 + (time.monotonic() - since) / 10, _LONGEST_PAUSE)
