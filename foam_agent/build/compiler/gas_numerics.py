"""Solver, schemes and time controls for a compressible gas."""

from foam_agent.build.compiler import numerics
from foam_agent.build.compiler.gas_state import GasFlow
from foam_agent.build.compiler.regime import Regime
from foam_agent.openfoam.writing import Entries

CENTRAL = "rhoCentralFoam"
_COURANT = 0.4
_CARRIED = "U|e|h|k|omega|epsilon|nuTilda"


def solver(regime: Regime, flow: GasFlow) -> str:
    """Shocks need a density-based solver, which is slow and inexact where the gas is slow."""
    return CENTRAL if flow.has_shocks else "rhoSimpleFoam" if regime.steady else "rhoPimpleFoam"


def schemes(regime: Regime, flow: GasFlow, skew: float) -> Entries:
    entries = numerics.schemes(regime, max(skew, 41))
    bounded = "bounded " * (regime.steady and not flow.has_shocks)
    divergence = {
        "default": "none",
        "div(phi,U)": f"{bounded}Gauss linearUpwind limited",
        '"div\\(phi,(e|h|K|Ekp)\\)"': f"{bounded}Gauss linearUpwind limited",
        '"div\\(phi,(k|omega|epsilon|nuTilda)\\)"': f"{bounded}Gauss limitedLinear 1",
        "div(((rho*nuEff)*dev2(T(grad(U)))))": "Gauss linear",
        "div(tauMC)": "Gauss linear",
    }
    entries["divSchemes"] = divergence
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
    pressure: Entries = {
        "solver": "GAMG",
        "smoother": "DICGaussSeidel",
        "tolerance": 1e-11,
        "relTol": 0.05,
        "maxIter": 30,
    }
    carried: Entries = {"solver": "PBiCGStab", "preconditioner": "DILU", "tolerance": 1e-12, "relTol": 0.05}
    diffused: Entries = {
        "solver": "smoothSolver",
        "smoother": "symGaussSeidel",
        "tolerance": 1e-12,
        "relTol": 0.01,
        "maxIter": 20,
    }
    solvers = {
        '"rho(U|E|Final)?"': {"solver": "diagonal"},
        "p": pressure,
        "pFinal": pressure | {"tolerance": 1e-9, "relTol": 0.01},
        f'"({_CARRIED})(Final)?"': diffused
        if flow.has_shocks
        else carried | ({} if regime.steady else {"relTol": 0.001}),
    }
    entries: Entries = {"solvers": solvers, "cache": {"grad(U)": "on"}}
    if flow.has_shocks:
        return entries
    highest = max(state.total_pressure for state in flow.inflows.values())
    loop: Entries = {
        "nNonOrthogonalCorrectors": int(skew > 60),
        "pMin": flow.back_pressure / 10,
        "pMax": 100 * highest,
    }
    if not regime.steady:
        return entries | {"PIMPLE": loop | {"nOuterCorrectors": 2, "nCorrectors": 2}}
    return entries | {
        "SIMPLE": loop | {"consistent": "yes", "residualControl": {'".*"': 1e-8}},
        "relaxationFactors": {
            "fields": {"p": 1, "rho": 0.1},
            "equations": {"U": 0.9, "h": 0.9, '"(k|omega|epsilon|nuTilda)"': 0.8},
        },
    }


def controls(regime: Regime, flow: GasFlow, factor: float) -> Entries:
    entries = numerics.controls(regime, solver(regime, flow), factor)
    if not flow.has_shocks:
        return entries
    if regime.steady:
        return entries | {
            "maxCo": _COURANT,
            "rDeltaTSmoothingCoeff": 1,
            "endTime": 5 * numerics.MOST_ITERATIONS,
            "writeInterval": 2000,
        }
    return entries | {"maxCo": _COURANT / 2, "deltaT": regime.wall_cell / factor / flow.fastest.speed / 1000}
