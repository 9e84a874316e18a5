"""How a case is meant to march in time, read from its dictionaries."""

from dataclasses import dataclass

from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.expansion import as_text
from foam_agent.openfoam.inputs import in_region, is_steady
from foam_agent.openfoam.physics import is_adaptive

EARLY_STOPS = ("writeNow", "noWriteNow", "nextWrite")
"""The values of `stopAt` that end a run before its end time."""
# These solve once, with no time loop.
_ONE_SHOT = ("potentialFoam", "overPotentialFoam", "magneticFoam")


def algorithm_of(case: Case, region: str = "") -> str | None:
    """The sub-dictionary of fvSolution that steers the pressure-velocity loop."""
    solution = case.tree(in_region("system", region, "fvSolution"))
    order = ("SIMPLE", "PIMPLE", "PISO") if is_steady(case) else ("PIMPLE", "PISO", "SIMPLE")
    return next((name for name in order if name in solution), None)


@dataclass(frozen=True)
class Controls:
    start: float
    end: float | None
    step: float | None
    adaptive: bool
    steady: bool
    marches: bool
    write_control: str
    write_interval: float | None

    @classmethod
    def of(cls, case: Case) -> "Controls":
        entries = {key: as_text(value) for key, value in case.tree(CONTROL_DICT).items()}
        solver = entries.get("application", "")
        return cls(
            start=values.number(entries.get("startTime")) or 0.0,
            end=values.number(entries.get("endTime")),
            step=values.number(entries.get("deltaT")),
            adaptive=is_adaptive(case),
            steady=is_steady(case),
            marches=solver not in _ONE_SHOT and not solver.endswith("Mesh"),
            write_control=entries.get("writeControl", "timeStep"),
            write_interval=values.number(entries.get("writeInterval")),
        )

    @property
    def duration(self) -> float | None:
        return None if self.end is None else self.end - self.start

    @property
    def time_between_writes(self) -> float | None:
        if self.write_control == "timeStep" and self.step and self.write_interval and not self.adaptive:
            return self.write_interval * self.step
        return self.write_interval if self.write_control.startswith(("runTime", "adjustable")) else None
