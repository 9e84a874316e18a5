"""Where a problem's answers lie, so that its pictures show them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from foam_agent.answers.quantity import Quantity
from foam_agent.build.compiler.setup import Setup
from foam_agent.geometry.faces import Vector
from foam_agent.openfoam.mesh import Box
from foam_agent.problem.answers import Reattachment, Statistic
from foam_agent.problem.model import Problem
from foam_agent.problem.values import in_space

_FIELDS = {"temperature": "T", "pressure": "p", "speed": "U", "velocity": "U", "density": "rho"}


@dataclass(frozen=True)
class Focus:
    density: float | None = None
    """Which a case of kinematic pressure does not hold."""
    body: Box | None = None
    stream: Vector | None = None
    bubble: Box | None = None
    """A separation, with room round it."""
    marks: Mapping[str, Vector] = field(default_factory=dict)
    extremes: Mapping[str, str] = field(default_factory=dict)
    """By field, whether its `maximum` or its `minimum` is asked for."""


def focus_of(setup: Setup, answers: Mapping[str, Quantity]) -> Focus:
    problem, geometry, drive = setup.problem, setup.geometry, setup.regime.drive
    body = geometry.whole if geometry.far_field else geometry.surface(*drive.body)
    marks, bubble = dict(answer_points(problem)), None
    for name, answer in problem.answers.items():
        length = answers[name].value if name in answers else None
        if isinstance(answer, Reattachment) and length and drive.stream:
            wall = geometry.surface(*geometry.patches_named(answer.boundary))
            way = np.array(drive.stream)
            start = wall.centre + ((wall.corners @ way).min() - wall.centre @ way) * way
            marks["reattachment"] = in_space(tuple(start + length * way))
            bubble = Box.around([start + 0.7 * length * way + side * length for side in (-1.1, 1.1)])
    return Focus(
        density=setup.regime.fluid.density,
        body=Box.around([body.low, body.high]) if body.faces else None,
        stream=drive.stream,
        bubble=bubble,
        marks=marks,
        extremes={
            _FIELDS[answer.field]: answer.type
            for answer in problem.answers.values()
            if isinstance(answer, Statistic) and answer.type != "mean" and answer.field in _FIELDS
        },
    )


def answer_points(problem: Problem) -> Iterator[tuple[str, Vector]]:
    """The probes and the pressure taps, by the names of their answers."""
    for name, answer in problem.answers.items():
        for key, suffix in (("at", ""), ("from_", ", from"), ("to", ", to")):
            if isinstance(point := getattr(answer, key, None), tuple):
                yield name + suffix, in_space(point)
