"""Two fluids that do not mix, by their shares of each cell: the solver, its numerics and its fields."""

import math
from collections.abc import Container

import numpy as np

from foam_agent.build.compiler import numerics
from foam_agent.build.compiler.conditions import (
    ZERO_GRADIENT,
    Conditions,
    MeshPatch,
    conditions_on,
    fixed,
    inlet_outlet,
)
from foam_agent.build.compiler.drive import reference_pressure
from foam_agent.build.compiler.files import dictionaries, field_files, gravity_file, gravity_of, script_of
from foam_agent.build.compiler.free_surface.regime import regime_for
from foam_agent.build.compiler.free_surface.state import AROUND, FILL, FRACTION, Phases
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.turbulence import turbulence_properties
from foam_agent.geometry.fractions import cell_fractions
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Script
from foam_agent.openfoam.writing import AT_REST, Entries, nonuniform, uniform
from foam_agent.problem.boundaries import Inlet, Periodic, Wall

__all__ = ["input_files", "regime_for", "script_for"]

_SOLVER = "interFoam"
_EXITS = ("outlet", "opening")


def script_for(setup: Setup) -> Script:
    return script_of(_SOLVER)


def input_files(setup: Setup, case: Case, mesh: PolyMesh, factor: float) -> list[Change]:
    regime, phases, skew = setup.regime, setup.regime.phases, mesh.non_orthogonality
    assert phases
    fractions = cell_fractions(setup.geometry, mesh)
    patches = {
        patch.name: _conditions(MeshPatch(setup, mesh, patch), phases, fractions)
        for patch in mesh.facts.patches
    }
    # OpenFOAM weighs the round-off in a moving wall's flux against the flux inside, so that cannot be zero.
    is_stirred = any(wall.velocity or wall.rotation for wall in setup.problem.boundaries_of(Wall).values())
    velocity = uniform((1e-6 * regime.drive.speed * is_stirred, 0, 0))
    start = {"U": velocity, "p_rgh": uniform(0), FRACTION: nonuniform(fractions[:, None])}
    return [
        *dictionaries(
            controlDict=_controls(setup, phases, mesh, factor),
            fvSchemes=_schemes(setup, skew),
            fvSolution=_solution(setup, mesh, fractions, skew),
            transportProperties=_fluids(phases),
            turbulenceProperties=turbulence_properties(regime),
        ),
        gravity_file(setup.problem),
        *field_files(regime, start, patches),
    ]


def _fluids(phases: Phases) -> Entries:
    entries: Entries = {"phases": f"({FILL} {AROUND})", "sigma": phases.surface_tension}
    for name, fluid in ((FILL, phases.fill), (AROUND, phases.around)):
        entries[name] = {
            "transportModel": "Newtonian",
            "nu": fluid.kinematic_viscosity,
            "rho": fluid.density or 0,
        }
    return entries


def _conditions(place: MeshPatch, phases: Phases, fractions: Floats) -> Conditions:
    """The fluid that lies on an inlet at the start enters by it."""
    conditions, patch, setup = conditions_on(place), place.patch, place.setup
    if patch.type not in ("patch", "wall"):
        return conditions | {"p_rgh": conditions["p"], FRACTION: conditions["p"]}
    boundary, balanced = setup.boundaries[patch.name], {"type": "fixedFluxPressure", "value": uniform(0)}
    if isinstance(boundary, Wall):
        return conditions | {"p_rgh": dict(balanced), FRACTION: ZERO_GRADIENT}
    beside, (fill, around) = fractions[place.mesh.owner[patch.span], None], phases.densities
    stated = getattr(boundary, "pressure", None) or getattr(boundary, "total_pressure", None)
    if isinstance(boundary, Inlet) and not stated:
        return conditions | {"p_rgh": dict(balanced), FRACTION: fixed(nonuniform(beside))}
    is_inlet = isinstance(boundary, Inlet)
    if is_inlet:
        is_heavy = _is_covered(place, phases, fractions, [patch.name])
    else:
        is_heavy = _is_submerged(place, phases, fractions)
    is_fill = is_heavy == (fill > around)
    datum = setup.geometry.surface(patch.name if stated else reference_pressure(setup.problem)[0] or "")
    depths = (place.mesh.face_centres[patch.span] - datum.centre) @ gravity_of(setup.problem)
    weights = depths * (fill if is_fill else around)
    outside = nonuniform((stated.gauge if stated else 0) + weights[:, None])
    is_static = isinstance(boundary, Inlet) and boundary.pressure
    pressure: Entries = (
        {"type": "prghPressure", "p": outside} if is_static else {"type": "prghTotalPressure", "p0": outside}
    )
    return conditions | {
        "U": {"type": "pressureInletOutletVelocity", "value": AT_REST},
        "p_rgh": pressure | {"value": uniform(0)},
        FRACTION: inlet_outlet(nonuniform(beside) if is_inlet else uniform(int(is_fill))),
    }


def _is_submerged(place: MeshPatch, phases: Phases, fractions: Floats) -> bool:
    """Whether the heavier fluid stands outside the domain. One fluid does so at every outlet and opening.

    A bubble in a pipe of liquid is submerged. A tank that is open at its top drains into the air.
    """
    exits = {name: one.type for name, one in place.setup.boundaries.items() if one.type in _EXITS}
    fill, around = phases.densities
    is_poured_out = fill > around and "outlet" in exits.values()
    return not is_poured_out and _is_covered(place, phases, fractions, exits)


def _is_covered(place: MeshPatch, phases: Phases, fractions: Floats, names: Container[str]) -> bool:
    """Whether the heavier fluid lies on all of those patches at the start."""
    fill, around = phases.densities
    heavy = fractions if fill > around else 1 - fractions
    patches = [patch for patch in place.mesh.facts.patches if patch.name in names]
    return all((heavy[place.mesh.owner[patch.span]] > 0.5).all() for patch in patches)


def _controls(setup: Setup, phases: Phases, mesh: PolyMesh, factor: float) -> Entries:
    """The step must also follow the shortest wave that the mesh can hold, which no Courant number shows."""
    entries = numerics.controls(setup.regime, _SOLVER, factor)
    links = mesh.cell_centres[mesh.neighbour] - mesh.cell_centres[mesh.owner[: len(mesh.neighbour)]]
    cell = float(np.percentile(np.linalg.norm(links, axis=1), 10))
    steps = [(setup.regime.end_time or 0) / 100 / factor]
    if phases.surface_tension:
        steps.append(math.sqrt(sum(phases.densities) * cell**3 / (4 * math.pi * phases.surface_tension)))
    if pull := float(np.linalg.norm(gravity_of(setup.problem))):
        steps.append(0.3 * math.sqrt(cell / factor / pull))
    return entries | {"deltaT": min(steps) / 100, "maxDeltaT": min(steps), "maxCo": 0.8, "maxAlphaCo": 0.4}


def _schemes(setup: Setup, skew: float) -> Entries:
    regime = setup.regime
    # A wider stencil for the surface's normal halves the error of its curvature, but cannot cross a cyclic.
    normal = "Gauss linear" if setup.problem.boundaries_of(Periodic) else "pointCellsLeastSquares"
    return numerics.schemes(regime, skew) | {
        "ddtSchemes": {"default": "Euler"},
        "gradSchemes": {"default": "Gauss linear", "nHat": normal},
        "divSchemes": {
            "default": "none",
            "div(rhoPhi,U)": "Gauss vanLeerV",
            "div(phi,alpha)": "Gauss vanLeer",
            "div(phirb,alpha)": "Gauss linear",
            **{f"div(phi,{name})": "Gauss limitedLinear 1" for name in regime.turbulence_fields[:-1]},
            "div(((rho*nuEff)*dev2(T(grad(U)))))": "Gauss linear",
        },
    }


def _solution(setup: Setup, mesh: PolyMesh, fractions: Floats, skew: float) -> Entries:
    pressure: Entries = {"solver": "PCG", "preconditioner": "DIC", "tolerance": 1e-8, "relTol": 0.02}
    # In a closed vessel the pressure counts from the highest cell of the region's own fluid.
    highest = np.lexsort((mesh.cell_centres @ gravity_of(setup.problem), fractions > 0))[0]
    return {
        "solvers": {
            f'"{FRACTION}.*"': {
                "nAlphaCorr": 1,
                "nAlphaSubCycles": 2,
                "cAlpha": 1,
                "nAlphaSmoothCurvature": 4,
            },
            '"(pcorr.*|p_rghFinal)"': pressure | {"relTol": 0},
            "p_rgh": pressure,
            '"(U|k|omega|epsilon|nuTilda)(Final)?"': {
                "solver": "PBiCGStab",
                "preconditioner": "DILU",
                "tolerance": 1e-9,
                "relTol": 0,
            },
        },
        "PIMPLE": {
            "momentumPredictor": "yes",
            "nOuterCorrectors": 1,
            "nCorrectors": 3,
            **numerics.correctors(setup.regime, skew),
            "pRefPoint": mesh.cell_centres[highest].tolist(),
            "pRefValue": 0,
        },
        "cache": {"grad(U)": "on"},
    }
