"""Solver, schemes and time controls for a compressible gas."""

from typing import Literal

from foam_agent.build.compiler import numerics
from foam_agent.build.compiler.gas.state import GasFlow
from foam_agent.build.compiler.regime import Regime
from foam_agent.openfoam.writing import Entries

Solver = Literal["rhoSimpleFoam", "rhoPimpleFoam", "rhoCentralFoam"]

_EXPLICIT_COURANT = 0.25
_TURBULENCE = "k|omega|epsilon|nuTilda"


def solver(regime: Regime, flow: GasFlow) -> Solver:
    """SIMPLE does not survive shocks. The explicit solver rings for thousands of steps where gas is slow."""
    if flow.has_shocks and (flow.inflow.mach >= 1 or not regime.steady):
        return "rhoCentralFoam"
    return "rhoSimpleFoam" if regime.steady and not flow.has_shocks else "rhoPimpleFoam"


def schemes(regime: Regime, flow: GasFlow, skew: float) -> Entries:
    entries = numerics.schemes(regime, skew)
    bounded = "bounded " * (solver(regime, flow) == "rhoSimpleFoam")
    # Sharper limiters overshoot at a shock, which then never comes to rest.
    carried = "Gauss Minmod" if flow.has_shocks else f"{bounded}Gauss linearUpwind limited"
    entries["divSchemes"] = {
        "default": "none",
        **{f"div(phi,{name})": carried for name in ("U", "h", "K")},
        **{f"div(phi,{name})": f"{bounded}Gauss limitedLinear 1" for name in regime.turbulence_fields[:-1]},
        "div(phid,p)": "Gauss Minmod",
        "div(((rho*nuEff)*dev2(T(grad(U)))))": "Gauss linear",
        "div(tauMC)": "Gauss linear",
    }
    if not flow.has_shocks:
        return entries
    limiters = {"reconstruct(rho)": "Minmod", "reconstruct(U)": "MinmodV", "reconstruct(T)": "Minmod"}
    return entries | {
        "fluxScheme": "Kurganov",
        # Toward a steady state, each cell takes the longest step that it can.
        "ddtSchemes": {"default": "localEuler" if regime.steady else "Euler"},
        "interpolationSchemes": {"default": "linear", **limiters},
    }


def solution(regime: Regime, flow: GasFlow, skew: float) -> Entries:
    tolerances: Entries = {"tolerance": 1e-12, "relTol": 0.05 if regime.steady else 0.001, "maxIter": 50}
    carried: Entries = {"solver": "PBiCGStab", "preconditioner": "DILU", **tolerances}
    pressure: Entries = {"solver": "GAMG", "smoother": "DICGaussSeidel", **tolerances}
    entries: Entries = {
        "solvers": {
            '"rho(U|E|Final)?"': {"solver": "diagonal"},
            "Phi": pressure,
            '"p(Final)?"': carried if flow.has_shocks else pressure,
            f'"(U|e|h|{_TURBULENCE})(Final)?"': carried,
        },
        "potentialFlow": {"nNonOrthogonalCorrectors": 5, "PhiRefCell": 0, "PhiRefValue": 0},
        "cache": {"grad(U)": "on"},
    }
    if (name := solver(regime, flow)) == "rhoCentralFoam":
        return entries
    highest = max(state.total_pressure for state in flow.inflows.values())
    loop: Entries = numerics.correctors(regime, skew) | {
        "pMin": flow.back_pressure / 1000,
        "pMax": 100 * highest,
    }
    if name == "rhoSimpleFoam":
        # In a duct, the density lags behind the pressure, and the two ring unless the pressure is held back.
        pressure_step = 1 if regime.drive.body else 0.2
        relaxed = {"U": 0.9, "h": 0.9, f'"({_TURBULENCE})"': 0.8}
        return entries | {
            "SIMPLE": loop | {"consistent": "yes", "pMin": flow.back_pressure / 10},
            "relaxationFactors": {"fields": {"p": pressure_step, "rho": 0.1}, "equations": relaxed},
        }
    if not regime.steady:
        return entries | {"PIMPLE": loop | {"nOuterCorrectors": 2, "nCorrectors": 2}}
    local: Entries = {
        "maxCo": 1,
        "maxDeltaT": regime.time_scale / 2,
        "rDeltaTSmoothingCoeff": 0.3,
        "rDeltaTDampingCoeff": 0.2,
    }
    return entries | {
        "PIMPLE": loop | local | {"transonic": "yes", "nOuterCorrectors": 1, "nCorrectors": 2},
        "relaxationFactors": {"equations": {'".*"': 1}},
    }


def temperature_bounds(flow: GasFlow) -> tuple[float, float]:
    """Well outside what a flow between adiabatic walls can reach."""
    return min(flow.temperatures) / flow.gas.temperature_ratio(2 * flow.peak_mach + 1), 1.5 * max(
        flow.temperatures
    )


def limits(regime: Regime, flow: GasFlow) -> Entries:
    """Before pressure and velocity agree, the kinetic energy can take the temperature below zero."""
    if solver(regime, flow) == "rhoCentralFoam":
        return {}
    least, most = temperature_bounds(flow)
    return {"bounds": {"type": "limitTemperature", "selectionMode": "all", "min": least, "max": most}}


def controls(regime: Regime, flow: GasFlow, factor: float) -> Entries:
    entries = numerics.controls(regime, name := solver(regime, flow), factor)
    if name != "rhoCentralFoam":
        return entries
    entries["maxCo"] = _EXPLICIT_COURANT
    if regime.steady:
        return entries | {
            "rDeltaTSmoothingCoeff": 1,
            "endTime": 5 * numerics.MOST_ITERATIONS,
            "writeInterval": 2000,
        }
    return entries | {
        "deltaT": regime.wall_cell / factor / flow.gas.sound_speed(flow.inflow.total_temperature) / 1000
    }
