"""A compressible perfect gas between adiabatic walls: its material and its fields."""

from scipy.constants import R as MOLAR_GAS_CONSTANT

from foam_agent.build.compiler.conditions import MeshPatch
from foam_agent.build.compiler.coverage import beyond_gas
from foam_agent.build.compiler.files import dictionaries, field_files, script_of
from foam_agent.build.compiler.gas import numerics as gas_numerics
from foam_agent.build.compiler.gas.conditions import gas_conditions
from foam_agent.build.compiler.gas.regime import gas_regime, why_compressible
from foam_agent.build.compiler.gas.start import starting_fields
from foam_agent.build.compiler.gas.state import GasFlow, PerfectGas
from foam_agent.build.compiler.regime import Observed, Regime, regime_of
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.turbulence import turbulence_properties
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Script
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.model import Problem


def is_fast_and_unheated(problem: Problem, geometry: Geometry) -> bool:
    """Whether a problem that states temperatures is one of gas dynamics, and not of heat transfer."""
    is_named = all(region.fluid and region.fluid.name for region in problem.regions.values())
    is_driven = any(one.type in ("inlet", "free_stream") for one in problem.boundaries.values())
    if not (is_named and is_driven) or any(beyond_gas(problem)):
        return False
    return bool(why_compressible(problem, geometry, regime_of(problem, geometry, Observed()), Observed()))


def regime_for(problem: Problem, geometry: Geometry, observed: Observed) -> Regime:
    return gas_regime(
        problem, geometry, observed, "the problem speaks of a Mach number, an ideal gas or a gas's state"
    )


def script_for(setup: Setup) -> Script:
    solver = gas_numerics.solver(setup.regime, _flow(setup))
    return script_of(solver, from_potential=solver == "rhoSimpleFoam" and bool(setup.geometry.far_field))


def input_files(setup: Setup, case: Case, mesh: PolyMesh, factor: float) -> list[Change]:
    regime, flow, skew = setup.regime, _flow(setup), mesh.non_orthogonality
    patches = {
        patch.name: gas_conditions(MeshPatch(setup, mesh, patch), flow) for patch in mesh.facts.patches
    }
    return [
        *dictionaries(
            controlDict=gas_numerics.controls(regime, flow, factor),
            fvSchemes=gas_numerics.schemes(regime, flow, skew),
            fvSolution=gas_numerics.solution(regime, flow, skew),
            fvOptions=gas_numerics.limits(regime, flow),
            thermophysicalProperties=_thermo(flow.gas, gas_numerics.solver(regime, flow)),
            turbulenceProperties=turbulence_properties(regime),
        ),
        *field_files(regime, starting_fields(setup, flow, mesh), patches),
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
