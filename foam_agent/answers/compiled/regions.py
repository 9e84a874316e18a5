"""In a problem with heat, finds the region that an answer is about, and measures it there."""

from collections.abc import Callable
from typing import Any

from foam_agent.answers.compiled import heat
from foam_agent.answers.compiled.meter import MeshedProblem, Meter
from foam_agent.answers.compiled.nusselt import nusselt
from foam_agent.problem.answers import AnyAnswer, HeatAnswer, Probe, Statistic, faces_named, points_named
from foam_agent.problem.file import ProblemRefusedError

Measure = Callable[[str, Any, MeshedProblem], Meter]


def thermal_meter(name: str, answer: AnyAnswer, on: MeshedProblem, of_flow: Measure | None) -> Meter:
    """`of_flow` measures this type of answer in a single fluid."""
    if isinstance(answer, HeatAnswer):
        return (heat.heat_flow if answer.type == "heat_flow" else nusselt)(name, answer, on)
    if isinstance(answer, Probe | Statistic) and answer.field == "temperature":
        return heat.temperature(name, answer, on)
    points = points_named(answer).values()
    fluids = [
        part
        for part in on.parts
        if part.setup.is_fluid
        and all(part.setup.geometry.patches_named(faces) for faces in faces_named(answer).values())
        and getattr(answer, "region", None) in (None, *part.setup.problem.regions)
    ]
    # A point on a wall belongs to the fluid.
    fluids = [part for part in fluids if all(heat.holding(at, [part, *on.parts]) is part for at in points)]
    if len(fluids) != 1 or not of_flow:
        raise ProblemRefusedError("this answer needs a place that lies in one fluid.", "answers", name)
    return of_flow(name, answer, fluids[0]).within(fluids[0])
