"""What the energy equation and a varying density add to a region's schemes and linear solvers."""

from foam_agent.build.compiler import numerics
from foam_agent.build.compiler.files import pseudo_time
from foam_agent.build.compiler.regime import Regime
from foam_agent.openfoam.writing import Entries, Value

_DAMPING = (3.0, 60.0)
"""In buoyancy frequencies. It grows with the Rayleigh number, as the flow's own damping falls."""
_FORCED, _BUOYANT = (0.9, 0.12, 1.0), (0.85, 0.22, 0.95)
"""The relaxation of momentum, pressure and energy."""
_ENERGY_TOLERANCE = 0.05
_WEAK_BUOYANCY = 1e-3


def _feels_buoyancy(regime: Regime) -> bool:
    """Round a body, even weak buoyancy upsets the large cells of its long wake."""
    assert regime.heat
    return regime.heat.is_buoyant or (bool(regime.drive.body) and regime.heat.richardson > _WEAK_BUOYANCY)


def schemes(regime: Regime, skew: float) -> Entries:
    entries = numerics.schemes(regime, skew)
    bounded = "bounded " if regime.steady else ""
    carried = {
        "div(phi,h)": f"{bounded}Gauss linearUpwind limited",
        "div(phi,K)": f"{bounded}Gauss linear",
        "div(((rho*nuEff)*dev2(T(grad(U)))))": "Gauss linear",
    }
    return entries | {"divSchemes": _part(entries["divSchemes"]) | carried}


def energy_solver(regime: Regime) -> Entries:
    """Among solids alone the matrix is symmetric, and one solve is all that a steady problem needs."""
    assert regime.heat
    if regime.heat.material.is_fluid:
        share = _ENERGY_TOLERANCE if regime.steady else 1e-4
        solver: Entries = {"solver": "PBiCGStab", "preconditioner": "DILU", "relTol": share}
    else:
        solver = {"solver": "PCG", "preconditioner": "DIC", "relTol": 1e-3 if regime.steady else 1e-6}
    return {'"h(Final)?"': solver | {"tolerance": 1e-11}}


def solution(regime: Regime, skew: float, level: float) -> Entries:
    assert regime.heat
    usual = numerics.solution(regime, skew, level)
    solvers = _part(usual["solvers"])
    pressure = _part(next(iter(solvers.values())))
    if _feels_buoyancy(regime):
        # The pressure balances most of the buoyant force, and what a loose solve leaves drives a false flow.
        pressure = pressure | {"relTol": 0.001}
    own: Entries = {
        "p_rgh": pressure,
        "p_rghFinal": pressure | {"relTol": 0.001},
        '"rho.*"': {"solver": "diagonal"},
    }
    entries: Entries = {"solvers": {**solvers, **energy_solver(regime), **own}}
    entries |= {key: usual[key] for key in ("potentialFlow", "cache")}
    loop: Entries = numerics.correctors(regime, skew) | {"pRefCell": 0, "pRefValue": level}
    if not regime.steady:
        return entries | {"PIMPLE": loop | {"nOuterCorrectors": 2, "nCorrectors": 2}}
    if not regime.heat.material.is_fluid:
        return entries | {"SIMPLE": loop}
    momentum, share, energy = _BUOYANT if _feels_buoyancy(regime) else _FORCED
    # With more, nuTilda flips between two values in the buffer layer.
    equations: Entries = {
        "U": momentum,
        '"(k|omega|epsilon)"': numerics.eddy_relaxation(regime),
        "nuTilda": 0.4,
    }
    equations |= {"h": energy} if energy < 1 else {}
    return entries | {
        "SIMPLE": loop,
        "relaxationFactors": {"fields": {"p_rgh": share}, "equations": equations},
    }


def damping(regime: Regime) -> Entries:
    """Relaxation alone takes long steps in large, slow cells, where buoyancy overshoots and diverges."""
    assert regime.heat
    if not (regime.steady and _feels_buoyancy(regime)):
        return {}
    strength = min(max(regime.heat.rayleigh**0.25 / 2, _DAMPING[0]), _DAMPING[1])
    return pseudo_time(regime, strength * regime.heat.frequency)


def _part(entries: Value) -> Entries:
    assert isinstance(entries, dict)
    return entries
