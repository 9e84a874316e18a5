"""What happened when stages of a case's Allrun were executed. Whether that is good is for `checks` to say."""

from typing import Literal

from pydantic import BaseModel

from foam_agent.openfoam.script import Stage

Ending = Literal["finished", "timed_out", "stopped", "cancelled", "out_of_memory", "node_failure", "lost"]
"""`finished` means that the script exited by itself, with any code; `stopped` that its watcher ended it."""


class StepResult(BaseModel, frozen=True):
    stage: Stage
    application: str
    log: str
    exit_code: int | None
    """None if the step was still running when the script was ended."""
    seconds: float


class JobFacts(BaseModel, frozen=True):
    """A Slurm job that has ended, and what it was given."""

    id: str
    ending: Ending | Literal["paused"]
    seconds: float
    account: str | None
    partition: str | None
    nodes: int | None
    tasks_per_node: int | None
    wall_time: float


class Execution(BaseModel, frozen=True):
    stages: tuple[Stage, ...]
    steps: tuple[StepResult, ...]
    ending: Ending
    exit_code: int | None
    seconds: float
    output: str = ""
    """The tail of what the script itself printed, where a missing command or a signal shows."""
    stop_reason: str = ""
    jobs: tuple[JobFacts, ...] = ()
    """In order, if it ran on Slurm."""
