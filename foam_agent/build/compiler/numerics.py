"""Schemes, linear solvers and time controls. They follow the regime and the quality of the built mesh."""

from foam_agent.build.compiler.regime import Regime
from foam_agent.openfoam.mesh import SKEWED
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.materials import Bingham

MOST_ITERATIONS = 20_000
LONGEST_SETTLING = 1000
"""In times that the flow takes to pass its own length."""

_TURBULENCE = '"(k|omega|epsilon|nuTilda)'
_STEPS_PER_PASSAGE = 10
_LEAST_STEPS = 50
_FRAMES = 20
_LIMITS: Entries = {"tolerance": 1e-11, "maxIter": 30}


def schemes(regime: Regime, skew: float) -> Entries:
    """Second order in space and time. A limiter acts only on what is carried, and not on the stresses."""
    bounded = "bounded " if regime.steady else ""
    correction = "corrected" if skew < 60 else "limited corrected 0.5"
    is_rough = regime.turbulence is not None or skew > SKEWED
    # Explicit corrections drive the turbulence's fields below zero in skewed cells, and the solve diverges.
    held = regime.turbulence_fields[:-1] if skew > SKEWED else ()
    return {
        "ddtSchemes": {"default": "steadyState" if regime.steady else "backward"},
        "gradSchemes": {
            "default": "Gauss linear",
            **dict.fromkeys(["limited", *(f"grad({name})" for name in held)], "cellLimited Gauss linear 1"),
        },
        "divSchemes": {
            "default": "none",
            "div(phi,U)": f"{bounded}Gauss linearUpwind {'limited' if is_rough else 'grad(U)'}",
            **{
                f"div(phi,{name})": f"{bounded}Gauss limitedLinear 1"
                for name in regime.turbulence_fields[:-1]
            },
            "div((nuEff*dev2(T(grad(U)))))": "Gauss linear",
        },
        "laplacianSchemes": {
            "default": f"Gauss linear {correction}",
            **{f'"laplacian.*,{name}."': "Gauss linear limited corrected 0.33" for name in held},
        },
        "interpolationSchemes": {"default": "linear"},
        "snGradSchemes": {"default": correction},
        "wallDist": {"method": "meshWave"},
    }


def _pressure_solver(regime: Regime) -> Entries:
    if not regime.steady:
        return {"solver": "GAMG", "smoother": "DICGaussSeidel", "relTol": 0.05, **_LIMITS}
    # Multigrid alone stalls on long, thin cells. One light cycle of it inside conjugate gradients does not.
    cycle: Entries = {"preconditioner": "GAMG", "smoother": "DIC", "tolerance": 0, "relTol": 0}
    cycle |= {"nVcycles": 1, "nPostSweeps": 1, "nFinestSweeps": 1}
    return {"solver": "PCG", "preconditioner": cycle, "relTol": 0.1, **_LIMITS}


def _momentum_relaxation(regime: Regime, skew: float) -> float:
    """Slow flow converges by diffusion, which relaxation holds back. A yield stress's plug is the slowest.

    Across a duct diffusion has little way to go. There the pressure is slower, and relaxation speeds it up.
    """
    if regime.is_damped:
        return 0.7
    is_creeping = regime.reynolds < 50 and skew < 20
    if is_creeping and isinstance(regime.fluid.rheology, Bingham):
        return 0.99
    if regime.reynolds < 100 and (regime.drive.kind == "duct" or regime.drive.passage):
        return 0.88
    if is_creeping:
        return 0.97
    return 0.95 if regime.reynolds < 100 and skew < 45 else 0.9


def eddy_relaxation(regime: Regime) -> float:
    """With more, k and omega flip between two values beside a resolved wall, and the answers creep."""
    return 0.8 if regime.wall_functions else 0.7


def correctors(regime: Regime, skew: float) -> Entries:
    """A pressure that is neither relaxed nor looped over diverges on skewed cells unless it is corrected."""
    is_simplec = regime.physics == "incompressible" and regime.steady
    return {"nNonOrthogonalCorrectors": int(skew > (30 if regime.phases else SKEWED if is_simplec else 60))}


def solution(regime: Regime, skew: float, level: float) -> Entries:
    """`level` is the pressure in one cell, for a domain where no boundary sets it."""
    pressure = _pressure_solver(regime)
    carried: Entries = {"solver": "PBiCGStab", "preconditioner": "DILU", "tolerance": 1e-12, "relTol": 0.05}
    loop: Entries = correctors(regime, skew) | {"pRefCell": 0, "pRefValue": level}
    entries: Entries = {
        "solvers": {
            '"(p|Phi)"': pressure,
            "pFinal": pressure | {"tolerance": 1e-7, "relTol": 0.01},
            '"(U|k|omega|epsilon|nuTilda)(Final)?"': carried | ({} if regime.steady else {"relTol": 0.001}),
        },
        "potentialFlow": {"nNonOrthogonalCorrectors": 5, "PhiRefCell": 0, "PhiRefValue": 0},
        # conda-forge's v2412 gets the viscous stress along z wrong unless the velocity's gradient is kept.
        "cache": {f"grad({name})": "on" for name in ("U", *regime.turbulence_fields[:-1])},
    }
    if not regime.steady:
        return entries | {"PIMPLE": loop | {"nOuterCorrectors": 2, "nCorrectors": 2}}
    eddies = 0.5 if regime.is_damped or regime.turbulence == "SpalartAllmaras" else eddy_relaxation(regime)
    equations: Entries = {"U": _momentum_relaxation(regime, skew), f'{_TURBULENCE}"': eddies}
    return entries | {
        "SIMPLE": loop | {"consistent": "yes", "residualControl": {'".*"': 1e-7}},
        "relaxationFactors": {"equations": equations},
    }


def controls(regime: Regime, solver: str, factor: float) -> Entries:
    """The time step shrinks with the cells, so that one band covers both."""
    entries: Entries = {
        "application": solver,
        "startFrom": "startTime",
        "startTime": 0,
        "stopAt": "endTime",
        "writeFormat": "binary",
        "writePrecision": 12,
        "timePrecision": 10,
        "runTimeModifiable": "yes",
    }
    if regime.steady:
        return entries | {
            "endTime": MOST_ITERATIONS,
            "deltaT": 1,
            "writeControl": "timeStep",
            "writeInterval": 500,
            "purgeWrite": 2,
        }
    end = regime.end_time or float(f"{LONGEST_SETTLING * regime.time_scale:.1g}")
    step = min(regime.time_scale / _STEPS_PER_PASSAGE, end / _LEAST_STEPS) / factor
    return entries | {
        "endTime": end,
        "deltaT": step / 100,
        "adjustTimeStep": "yes",
        "maxCo": 3,
        "maxDeltaT": step,
        "writeControl": "adjustable",
        "writeInterval": end / (_FRAMES if regime.end_time else 10 * _FRAMES),
        "purgeWrite": 0 if regime.end_time else 4,
    }
