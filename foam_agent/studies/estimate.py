"""How long a solve will take, from a timed trial of its first steps."""

import math
import re
from dataclasses import dataclass

from foam_agent.checks.controls import Controls
from foam_agent.checks.trial import TRIAL_SECONDS, trial_copy
from foam_agent.execution.local import execute
from foam_agent.execution.slurm.allocation import ranks_of
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.values import significant

_FEWEST_STEPS = 3
_LARGEST_SHARE = 0.1
_ENOUGH_SECONDS = 2
"""The solver's clock ticks in hundredths of a second, and its first step also reads the case."""
_STAMP = re.compile(r"^(?:Time = ([-+.\de]+)|ExecutionTime = ([-+.\de]+) s)", re.MULTILINE)


@dataclass(frozen=True)
class Estimate:
    seconds: float
    steps: int
    timed_steps: int
    ranks: int
    controls: Controls

    def __str__(self) -> str:
        if self.controls.steady:
            count = f"at most {self.steps:,} iterations, and less if it converges sooner"
        else:
            count = f"{self.steps:,} steps" + (", if the step stays as it is" * self.controls.adaptive)
        shared = f", shared between {self.ranks} cores" if self.ranks > 1 else ""
        return (
            f"{_spoken(self.seconds)} for {count}. This is an estimate, from {self.timed_steps} trial steps "
            f"on this machine{shared}."
        )


def estimate_solve(case: Case) -> Estimate | None:
    """For a prepared case. None where no trial can be timed."""
    controls = Controls.of(case)
    if not (controls.marches and controls.duration and controls.step):
        return None
    span = max(_FEWEST_STEPS * controls.step, _LARGEST_SHARE * controls.duration)
    if len(stamps := _timed_trial(case, controls.start + span)) < 2:
        return None
    # Early steps take more inner iterations than the rest, so only the later half sets the pace.
    later = stamps[(len(stamps) - 1) // 2 :]
    pace = (later[-1][1] - later[0][1]) / (len(later) - 1)
    step = stamps[-1][0] - stamps[-2][0] if controls.adaptive else controls.step
    if step <= 0:
        return None
    left = max(0, math.ceil((controls.start + controls.duration - stamps[-1][0]) / step - 1e-6))
    ranks = ranks_of(case)
    return Estimate((stamps[-1][1] + left * pace) / ranks, len(stamps) + left, len(stamps), ranks, controls)


def _timed_trial(case: Case, end: float) -> list[tuple[float, float]]:
    """The simulated time and the solver's own clock, after each step."""
    clocks: dict[float, float] = {}
    time = 0.0

    def watch(_log: str, text: str) -> str | None:
        nonlocal time
        for simulated, clock in _STAMP.findall(text):
            if simulated:
                time = float(simulated)
            else:
                clocks[time] = float(clock)
        return "Timed" if len(clocks) >= _FEWEST_STEPS and max(clocks.values()) >= _ENOUGH_SECONDS else None

    with trial_copy(case) as copy:
        if copy:
            entries = {"stopAt": "endTime", "endTime": repr(end)}
            edits = (
                Edit(file=CONTROL_DICT, entry=key, value=new, reason="Trial") for key, new in entries.items()
            )
            apply_changes(copy, edits)
            execute(copy, ("solve",), time_limit=TRIAL_SECONDS, watch=watch)
    return list(clocks.items())


def _spoken(seconds: float) -> str:
    if seconds < 1:
        return "Under a second"
    size, unit = (3600, "h") if seconds >= 7200 else (60, "min") if seconds >= 120 else (1, "s")
    return f"About {significant(seconds / size, 2):,g} {unit}"
