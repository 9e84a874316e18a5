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


class Execution(BaseModel, frozen=True):
    stages: tuple[Stage, ...]
    steps: tuple[StepResult, ...]
    ending: Ending
    exit_code: int | None
    seconds: float
    output: str = ""
    """The tail of what the script itself printed, where a missing command or a signal shows."""
    stop_reason: str = ""
