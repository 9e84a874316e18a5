"""Answers that tell two fluids apart: where a fill has gone, and how much of each crosses a boundary."""

from dataclasses import replace

import numpy as np

from foam_agent.answers.compiled import samples
from foam_agent.answers.compiled.meter import (
    MeshedProblem,
    Meter,
    function,
    over_cells,
    over_patches,
)
from foam_agent.build.compiler.free_surface.caveats import capillary_share
from foam_agent.build.compiler.free_surface.state import FRACTION
from foam_agent.build.compiler.setup import Setup
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.values import to_text
from foam_agent.problem.answers import Centroid, Flow
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.regions import Fill
from foam_agent.problem.values import unit_vector

_POSITION = "_position"
_LIQUID_OVER_GAS = 50
_CURVATURE = 0.04
"""The share by which a curvature that is taken from cell fractions is off, on any mesh."""


def centroid(name: str, answer: Centroid, on: MeshedProblem) -> Meter:
    problem = on.setup.problem
    if list(problem.zones_of(Fill)) != [answer.zone]:
        raise ProblemRefusedError("a centroid is that of the problem's one fill.", "answers", name, "zone")
    way = np.array(unit_vector(answer.along))
    # Round the full circle, all but the axial part cancels.
    solved = way * {"2d": (1, 1, 0), "axisymmetric": (1, 0, 0), "3d": (1, 1, 1)}[problem.dimensions]

    position = {
        "field": _POSITION,
        "expression": '"pos()"',
        "dimensions": "[0 1 0 0 0 0 0]",
        "writeControl": "none",
    }
    return Meter(
        label=f"Centroid of {answer.zone} along {to_text(way.round(4).tolist())}",
        unit="m",
        functions={
            _POSITION: function("exprField", position),
            name: over_cells("weightedVolAverage", _POSITION) | {"weightField": FRACTION},
        },
        history=on.history(name, lambda rows: rows @ solved),
        size=lambda: on.setup.regime.drive.length,
        offset=None,
        is_at_end=True,
        note="at the end; its accuracy is a share of the flow's length",
    )


def curvature_bias(meter: Meter, setup: Setup, value: float) -> float:
    """A pressure goes with the curvature. A period or a speed goes with its root."""
    if meter.offset is None:
        return 0.0
    power = 1 if meter.unit.startswith(("Pa", "N")) else 0.5
    return (
        _CURVATURE * power * capillary_share(setup) * abs(value - (0 if meter.from_period else meter.offset))
    )


def flow(name: str, answer: Flow, on: MeshedProblem) -> Meter:
    """Where a liquid leaves among gas, the gas that comes and goes with it is not what is asked."""
    meter, phases = samples.flow(name, answer, on), on.setup.regime.phases
    if not phases:
        return meter
    patches, (light, heavy) = on.setup.geometry.patches_named(answer.through), sorted(phases.densities)
    is_inlet = all(on.setup.boundaries[patch].type == "inlet" for patch in patches)
    of_liquid = heavy > _LIQUID_OVER_GAS * light and not is_inlet

    def rate(rows: Floats) -> Floats:
        volume, mass = rows.T * (-1 if is_inlet else 1) / on.share
        if of_liquid:
            volume = (mass - light * volume) / (heavy - light)
            mass = heavy * volume
        return np.asarray(mass if answer.type == "mass_flow_rate" else volume)

    note = f"{'of the liquid alone' if of_liquid else 'of both fluids'}; {meter.note}"
    return replace(
        meter,
        functions={name: over_patches(patches, "sum", "phi rhoPhi")},
        history=on.history(name, rate),
        note=note,
        found=str,
    )
