"""Isothermal, incompressible flow: its solver, its material and its fields."""

from collections.abc import Mapping

import numpy as np

from foam_agent.build.compiler import numerics
from foam_agent.build.compiler.conditions import Conditions
from foam_agent.build.compiler.drive import reference_pressure
from foam_agent.build.compiler.porous import porous_sources
from foam_agent.build.compiler.regime import Regime
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.turbulence import inflow_turbulence, turbulence_properties
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.openfoam.changes import Change, NewFile
from foam_agent.openfoam.closures import DIMENSIONS
from foam_agent.openfoam.writing import Entries, new_file, uniform
from foam_agent.problem.materials import Bingham, PowerLaw

_DIMENSIONS = DIMENSIONS | {"U": "[0 1 -1 0 0 0 0]", "p": "[0 2 -2 0 0 0 0]"}
STIFFEST = 1000
"""The largest viscosity of a rheology, over that at the flow's own shear rate. A plug is that stiff."""
_NUDGE = 0.1
"""The cross-flow with which a wake starts, so that it need not wait for round-off to break its symmetry."""


def solver_of(regime: Regime) -> str:
    return "simpleFoam" if regime.steady else "pimpleFoam"


def transport_properties(regime: Regime) -> Entries:
    fluid, law = regime.fluid, regime.fluid.rheology
    usual = fluid.viscosity_at(8 / regime.time_scale)
    density = fluid.density or 1.0
    if isinstance(law, PowerLaw):
        limits = {"nuMin": usual / STIFFEST, "nuMax": usual * STIFFEST}
        return {
            "transportModel": "powerLaw",
            "powerLawCoeffs": {"k": law.consistency / density, "n": law.index} | limits,
        }
    if isinstance(law, Bingham):
        plastic = {"tau0": law.yield_stress / density, "k": law.plastic_viscosity / density, "n": 1}
        return {
            "transportModel": "HerschelBulkley",
            "HerschelBulkleyCoeffs": plastic | {"nu0": usual * STIFFEST},
        }
    return {"transportModel": "Newtonian", "nu": usual}


def field_files(
    regime: Regime, patches: Mapping[str, Conditions], velocity: tuple[float, ...], pressure: float
) -> list[NewFile]:
    start = {"U": uniform(velocity), "p": uniform(pressure)}
    start |= {name: uniform(value) for name, value in inflow_turbulence(regime, regime.drive.speed).items()}
    return [
        new_file(
            f"0/{name}",
            {
                "dimensions": _DIMENSIONS[name],
                "internalField": start[name],
                "boundaryField": {patch: conditions[name] for patch, conditions in patches.items()},
            },
            f"The starting values and the boundaries of {name}",
            "volVectorField" if name == "U" else "volScalarField",
        )
        for name in ("U", "p", *regime.turbulence_fields)
    ]


def material_files(regime: Regime) -> list[NewFile]:
    return [
        new_file("constant/transportProperties", transport_properties(regime), "The fluid"),
        new_file("constant/turbulenceProperties", turbulence_properties(regime), "The turbulence"),
    ]


def case_files(setup: Setup, patches: Mapping[str, Conditions], skew: float, factor: float) -> list[Change]:
    regime = setup.regime
    level = reference_pressure(setup.problem)[1] / (regime.fluid.density or 1.0)
    controls = numerics.controls(regime, solver_of(regime), factor)
    if any(getattr(boundary, "wind", None) for boundary in setup.problem.boundaries.values()):
        controls["libs"] = "(atmosphericModels)"
    sources = porous_sources(setup.problem)
    return [
        new_file(CONTROL_DICT, controls, "The solver and its time controls"),
        new_file("system/fvSchemes", numerics.schemes(regime, skew), "The schemes"),
        new_file("system/fvSolution", numerics.solution(regime, skew, level), "The linear solvers"),
        *material_files(regime),
        *([new_file("constant/fvOptions", sources, "The porous zones")] if sources else []),
        *field_files(regime, patches, _starting_velocity(setup), level),
    ]


def _starting_velocity(setup: Setup) -> tuple[float, ...]:
    regime, drive = setup.regime, setup.regime.drive
    if not (drive.body and drive.stream):
        return 0, 0, 0
    stream = np.array(drive.stream)
    is_nudged = (
        not (regime.steady or regime.end_time or setup.geometry.ground) and setup.problem.dimensions == "2d"
    )
    return tuple((drive.speed * (stream + is_nudged * _NUDGE * np.cross((0, 0, 1), stream))).tolist())
