"""Isothermal, incompressible flow: its solver, its material and its fields."""

import numpy as np

from foam_agent.build.compiler import numerics
from foam_agent.build.compiler.conditions import MeshPatch, conditions_on
from foam_agent.build.compiler.coverage import refuse_beyond_gas
from foam_agent.build.compiler.developed import with_profile
from foam_agent.build.compiler.drive import periodic_pull, reference_pressure
from foam_agent.build.compiler.files import (
    body_force,
    dictionaries,
    field_files,
    libraries,
    pseudo_time,
    script_of,
)
from foam_agent.build.compiler.flow_files import bulk_shear_rate, material_files
from foam_agent.build.compiler.gas.regime import gas_regime, refuse_unclear_datum, why_compressible
from foam_agent.build.compiler.porous import porous_sources, shared_pressure
from foam_agent.build.compiler.regime import Observed, Regime, regime_of
from foam_agent.build.compiler.rotor import refuse_inviscid_rotor, rotor_damping, rotor_files
from foam_agent.build.compiler.setup import Setup
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Script
from foam_agent.openfoam.writing import Entries, nonuniform, uniform
from foam_agent.problem.boundaries import Inlet, Opening, Outlet
from foam_agent.problem.model import Problem

_NUDGE = 0.1
"""The cross-flow with which a wake starts, so that it need not wait for round-off to break its symmetry."""


def regime_for(problem: Problem, geometry: Geometry, observed: Observed) -> Regime:
    regime = regime_of(problem, geometry, observed)
    refuse_inviscid_rotor(geometry, regime.fluid)
    if why := why_compressible(problem, geometry, regime, observed):
        refuse_beyond_gas(problem, why)
        refuse_unclear_datum(problem, why)
        return gas_regime(problem, geometry, observed, why)
    return regime


def script_for(setup: Setup) -> Script:
    return script_of(_solver(setup.regime), from_potential=starts_from_potential(setup))


def input_files(setup: Setup, case: Case, mesh: PolyMesh, factor: float) -> list[Change]:
    regime, skew = setup.regime, mesh.non_orthogonality
    patches = {
        patch.name: conditions_on(with_profile(MeshPatch(setup, mesh, patch), case))
        for patch in mesh.facts.patches
    }
    level = reference_pressure(setup.problem)[1] / (regime.fluid.density or 1.0)
    weight = body_force(periodic_pull(setup.problem, setup.geometry))
    start = {"U": uniform(starting_velocity(setup)), "p": _starting_pressure(setup, mesh, level)}
    return [
        *dictionaries(
            controlDict=numerics.controls(regime, _solver(regime), factor) | libraries(setup.problem),
            fvSchemes=numerics.schemes(regime, skew),
            fvSolution=numerics.solution(regime, skew, level),
            fvOptions=porous_sources(setup.problem) | _damping(setup) | weight,
        ),
        *material_files(regime, bulk_shear_rate(regime, setup.geometry)),
        *rotor_files(setup.problem, setup.geometry, mesh),
        *field_files(regime, start, patches),
    ]


def _starting_pressure(setup: Setup, mesh: PolyMesh, level: float) -> str:
    if not setup.presses_on_bed:
        return uniform(level)
    held = {}
    for patch in mesh.facts.patches:
        boundary, place = setup.boundaries.get(patch.name), MeshPatch(setup, mesh, patch)
        if isinstance(boundary, Inlet) and boundary.stated_pressure:
            held[patch.name] = place.level(boundary.stated_pressure)
        elif isinstance(boundary, Outlet | Opening):
            held[patch.name] = place.level(getattr(boundary, "pressure", None))
    drive, viscosity = setup.regime.drive, setup.regime.fluid.kinematic_viscosity
    return nonuniform(
        shared_pressure(setup.problem, mesh, held, viscosity, drive.speed, drive.length)[:, None]
    )


def _damping(setup: Setup) -> Entries:
    """With no viscosity, a cell through which nothing flows has no equation for its velocity."""
    regime = setup.regime
    if regime.fluid.is_inviscid and regime.steady:
        return pseudo_time(regime, regime.drive.speed / setup.geometry.whole.size)
    return rotor_damping(setup.problem, regime)


def starting_velocity(setup: Setup) -> tuple[float, ...]:
    regime, drive = setup.regime, setup.regime.drive
    # With no inlet to bring it, a turbulent stream would lose its eddies before it had gathered speed.
    # Through a bed it would gather its speed in one iteration, which the eddies do not survive either.
    is_moving = regime.turbulence and regime.steady and (not drive.speeds or setup.presses_on_bed)
    if not ((drive.body or is_moving) and drive.stream):
        return 0, 0, 0
    stream = np.array(drive.stream)
    is_nudged = (
        not (regime.steady or regime.end_time or setup.geometry.ground) and setup.problem.dimensions == "2d"
    )
    return tuple((drive.speed * (stream + is_nudged * _NUDGE * np.cross((0, 0, 1), stream))).tolist())


def _solver(regime: Regime) -> str:
    return "simpleFoam" if regime.steady else "pimpleFoam"


def starts_from_potential(setup: Setup) -> bool:
    regime, inlets = setup.regime, setup.problem.boundaries_of(Inlet).values()
    is_fast = regime.turbulence or regime.fluid.is_inviscid
    if setup.geometry.far_field and regime.drive.speeds and is_fast and regime.steady:
        # A stream that starts by running into a body's thin layers leaves them at many times its speed.
        return True
    is_nudged = regime.drive.body and not regime.steady
    return bool(inlets) and not is_nudged and not any(one.stated_pressure for one in inlets)
