"""Isothermal, incompressible flow: its solver, its material and its fields."""

import numpy as np

from foam_agent.build.compiler import numerics
from foam_agent.build.compiler.conditions import MeshPatch, conditions_on
from foam_agent.build.compiler.coverage import refuse_beyond_gas
from foam_agent.build.compiler.developed import with_profile
from foam_agent.build.compiler.drive import reference_pressure
from foam_agent.build.compiler.files import dictionaries, field_files, libraries, script_of
from foam_agent.build.compiler.flow_files import material_files
from foam_agent.build.compiler.gas.regime import gas_regime, refuse_unclear_datum, why_compressible
from foam_agent.build.compiler.porous import porous_sources
from foam_agent.build.compiler.regime import Observed, Regime, regime_of
from foam_agent.build.compiler.rotor import refuse_inviscid_rotor, rotor_damping, rotor_files
from foam_agent.build.compiler.setup import Setup
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Script
from foam_agent.openfoam.writing import uniform
from foam_agent.problem.boundaries import Inlet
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
    regime = setup.regime
    # A stream that starts by running into a body's thin layers leaves them at many times its speed.
    has_fast_stream = bool(setup.geometry.far_field and regime.turbulence and regime.steady)
    return script_of(_solver(regime), from_potential=has_fast_stream or starts_from_potential(setup))


def input_files(setup: Setup, case: Case, mesh: PolyMesh, factor: float) -> list[Change]:
    regime, skew = setup.regime, mesh.non_orthogonality
    patches = {
        patch.name: conditions_on(with_profile(MeshPatch(setup, mesh, patch), case))
        for patch in mesh.facts.patches
    }
    level = reference_pressure(setup.problem)[1] / (regime.fluid.density or 1.0)
    return [
        *dictionaries(
            controlDict=numerics.controls(regime, _solver(regime), factor) | libraries(setup.problem),
            fvSchemes=numerics.schemes(regime, skew),
            fvSolution=numerics.solution(regime, skew, level),
            fvOptions=porous_sources(setup.problem) | rotor_damping(setup.problem, regime),
        ),
        *material_files(regime),
        *rotor_files(setup.problem, setup.geometry, mesh),
        *field_files(regime, {"U": uniform(starting_velocity(setup)), "p": uniform(level)}, patches),
    ]


def starting_velocity(setup: Setup) -> tuple[float, ...]:
    regime, drive = setup.regime, setup.regime.drive
    if not (drive.body and drive.stream):
        return 0, 0, 0
    stream = np.array(drive.stream)
    is_nudged = (
        not (regime.steady or regime.end_time or setup.geometry.ground) and setup.problem.dimensions == "2d"
    )
    return tuple((drive.speed * (stream + is_nudged * _NUDGE * np.cross((0, 0, 1), stream))).tolist())


def _solver(regime: Regime) -> str:
    return "simpleFoam" if regime.steady else "pimpleFoam"


def starts_from_potential(setup: Setup) -> bool:
    inlets = setup.problem.boundaries_of(Inlet).values()
    is_nudged = setup.regime.drive.body and not setup.regime.steady
    return bool(inlets) and not is_nudged and not any(one.stated_pressure for one in inlets)
