"""A compressible perfect gas between adiabatic walls: its material, its fields and the state from which it starts."""

import numpy as np
from scipy.constants import R as MOLAR_GAS_CONSTANT

from foam_agent.build.compiler import gas_numerics, numerics
from foam_agent.build.compiler.conditions import MeshPatch
from foam_agent.build.compiler.gas_conditions import gas_conditions
from foam_agent.build.compiler.gas_regime import gas_regime
from foam_agent.build.compiler.gas_state import GasFlow, PerfectGas, State
from foam_agent.build.compiler.passage import passage_of
from foam_agent.build.compiler.regime import Observed, Regime
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.turbulence import inflow_turbulence, turbulence_properties
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.closures import DIMENSIONS
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import RESTORE_FIELDS, Script, Step
from foam_agent.openfoam.writing import Entries, new_file, nonuniform, uniform
from foam_agent.problem.model import Problem

_DIMENSIONS = DIMENSIONS | {
    "U": "[0 1 -1 0 0 0 0]",
    "p": "[1 -1 -2 0 0 0 0]",
    "T": "[0 0 0 1 0 0 0]",
    "alphat": "[1 -1 -1 0 0 0 0]",
}


def regime_for(problem: Problem, geometry: Geometry, observed: Observed) -> Regime:
    return gas_regime(
        problem, geometry, observed, "the problem speaks of a Mach number, an ideal gas or a gas's state"
    )


def script_for(setup: Setup) -> Script:
    solver = gas_numerics.solver(setup.regime, _flow(setup))
    return Script(initialise=(Step(application=RESTORE_FIELDS),), solve=(Step(application=solver),))


def input_files(setup: Setup, case: Case, mesh: PolyMesh, factor: float) -> list[Change]:
    regime, flow, skew = setup.regime, _flow(setup), numerics.non_orthogonality(mesh)
    patches = {
        patch.name: gas_conditions(MeshPatch(setup, mesh, patch), flow) for patch in mesh.facts.patches
    }
    start = {name: uniform(value) for name, value in inflow_turbulence(regime, regime.drive.speed).items()}
    start |= _starting_fields(setup, mesh) | {"alphat": uniform(0)}
    fields = [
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
        for name in ("U", "p", "T", *regime.turbulence_fields, *(["alphat"] if regime.turbulence else []))
    ]
    return [
        new_file(
            CONTROL_DICT, gas_numerics.controls(regime, flow, factor), "The solver and its time controls"
        ),
        new_file("system/fvSchemes", gas_numerics.schemes(regime, flow, skew), "The schemes"),
        new_file("system/fvSolution", gas_numerics.solution(regime, flow, skew), "The linear solvers"),
        new_file(
            "constant/thermophysicalProperties",
            _thermo(flow.gas, gas_numerics.solver(regime, flow)),
            "The gas",
        ),
        new_file("constant/turbulenceProperties", turbulence_properties(regime), "The turbulence"),
        *fields,
    ]


def _flow(setup: Setup) -> GasFlow:
    assert setup.regime.gas
    return setup.regime.gas


def _thermo(gas: PerfectGas, solver: gas_numerics.Solver) -> Entries:
    is_constant = gas.sutherland_temperature is None
    return {
        "thermoType": {
            "type": "hePsiThermo",
            "mixture": "pureMixture",
            "transport": "const" if is_constant else "sutherland",
            "thermo": "hConst",
            "equationOfState": "perfectGas",
            "specie": "specie",
            "energy": "sensibleInternalEnergy" if solver == "rhoCentralFoam" else "sensibleEnthalpy",
        },
        "mixture": {
            "specie": {"molWeight": 1000 * MOLAR_GAS_CONSTANT / gas.gas_constant},
            "thermodynamics": {"Cp": gas.heat_capacity, "Hf": 0},
            "transport": {"mu": gas.viscosity, "Pr": gas.prandtl}
            if is_constant
            else {"As": gas.viscosity, "Ts": gas.sutherland_temperature or 0},
        },
    }


def _starting_fields(setup: Setup, mesh: PolyMesh) -> dict[str, str]:
    """The stream, or the one-dimensional flow of a straight duct, or else a gas at rest."""
    flow, drive = _flow(setup), setup.regime.drive
    gas, inflow, passage = flow.gas, flow.inflow, passage_of(setup.problem, setup.geometry)
    if inflow.mach >= 1 or not passage:
        return _uniform(inflow, np.array(drive.stream))
    if setup.regime.end_time or passage.places is None or passage.sections is None or passage.way is None:
        return _uniform(gas.static(flow.back_pressure, inflow.total_temperature, 0), np.zeros(3))
    throat, highest = passage.sections.argmin(), gas.mach_after(inflow.total_pressure / flow.back_pressure)
    shares = gas.flux_share(flow.fastest.mach) * passage.throat / passage.sections
    is_choked = flow.has_shocks and highest > 1
    machs = [
        gas.mach_at(share, is_supersonic=is_choked and index > throat) for index, share in enumerate(shares)
    ]
    states = [
        gas.state(inflow.total_pressure, inflow.total_temperature, min(mach, max(highest, flow.fastest.mach)))
        for mach in machs
    ]
    along = mesh.cell_centres @ passage.way
    pressure, temperature, speed = (
        np.interp(along, passage.places, [getattr(state, key) for state in states])[:, None]
        for key in ("pressure", "temperature", "speed")
    )
    return {"p": nonuniform(pressure), "T": nonuniform(temperature), "U": nonuniform(speed * passage.way)}


def _uniform(state: State, way: np.ndarray) -> dict[str, str]:
    return {
        "p": uniform(state.pressure),
        "T": uniform(state.temperature),
        "U": uniform((state.speed * way).tolist()),
    }
