"""The files that every physics writes in the same way, each from its own entries."""

from collections.abc import Mapping

from foam_agent.build.compiler.conditions import Conditions
from foam_agent.build.compiler.free_surface.state import FRACTION
from foam_agent.build.compiler.regime import Regime
from foam_agent.build.compiler.turbulence import inflow_turbulence
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.changes import NewFile
from foam_agent.openfoam.closures import DIMENSIONS
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.script import RESTORE_FIELDS, Script, Step
from foam_agent.openfoam.values import to_text
from foam_agent.openfoam.writing import Entries, new_file, uniform
from foam_agent.problem.model import Problem
from foam_agent.problem.values import in_space

_DIMENSIONS = DIMENSIONS | {
    "U": "[0 1 -1 0 0 0 0]",
    "T": "[0 0 0 1 0 0 0]",
    "p": "[1 -1 -2 0 0 0 0]",
    "p_rgh": "[1 -1 -2 0 0 0 0]",
    FRACTION: "[0 0 0 0 0 0 0]",
}
_KINEMATIC = _DIMENSIONS | {"p": "[0 2 -2 0 0 0 0]"}
_DICTIONARIES = {
    "controlDict": ("system", "The solver and its time controls"),
    "fvSchemes": ("system", "The schemes"),
    "fvSolution": ("system", "The linear solvers"),
    "fvOptions": ("constant", "The sources and bounds"),
    "transportProperties": ("constant", "The fluid"),
    "thermophysicalProperties": ("constant", "The material"),
    "turbulenceProperties": ("constant", "The turbulence"),
}


def dictionaries(region: str = "", **files: Entries) -> list[NewFile]:
    """By their names. One with no entries is not written."""
    return [
        new_file(in_region(_DICTIONARIES[name][0], region, name), entries, _DICTIONARIES[name][1])
        for name, entries in files.items()
        if entries
    ]


def libraries(problem: Problem) -> Entries:
    """Those that the boundaries need, as entries of the controlDict."""
    return {"libs": "(atmosphericModels)"} if problem.has_wind else {}


def pseudo_time(regime: Regime, frequency: float, zone: str = "") -> Entries:
    """A step of 1 / frequency for the momentum, as a pull toward the last iteration, which fades out."""
    length = regime.drive.length
    cells: Entries = {"selectionMode": "cellZone", "cellZone": zone} if zone else {"selectionMode": "all"}
    everywhere: Entries = {"centre": (1e6 * length, 0, 0), "radius1": length, "radius2": 2 * length}
    pull: Entries = {"URef": "U", "w": 1, "frequency": frequency}
    return {f"_steps{zone}": {"type": "acousticDampingSource", **cells, **everywhere, **pull}}


def body_force(acceleration: Floats) -> Entries:
    source: Entries = {"type": "vectorSemiImplicitSource", "selectionMode": "all", "volumeMode": "specific"}
    pull: Entries = {"U": f"({to_text(acceleration.tolist())} 0)"}
    return {"_force": source | {"sources": pull}} if acceleration.any() else {}


def script_of(solver: str, *, from_potential: bool = False) -> Script:
    starts = (RESTORE_FIELDS, "potentialFoam") if from_potential else (RESTORE_FIELDS,)
    return Script(
        initialise=tuple(Step(application=each) for each in starts), solve=(Step(application=solver),)
    )


def field_files(
    regime: Regime, own: Mapping[str, str], patches: Mapping[str, Conditions], region: str = ""
) -> list[NewFile]:
    """`own` are the starting values of a physics' own fields. Those of the turbulence are added."""
    inflow = inflow_turbulence(regime, regime.drive.speed) | {"alphat": 0}
    of_heat = ["alphat"] if regime.turbulence and "T" in own else []
    start = {**own, **{name: uniform(inflow[name]) for name in (*regime.turbulence_fields, *of_heat)}}
    is_kinematic = not own.keys() & {"T", "p_rgh"}
    return [
        new_file(
            in_region("0", region, name),
            {
                "dimensions": (_KINEMATIC if is_kinematic else _DIMENSIONS)[name],
                "internalField": value,
                "boundaryField": {patch: conditions[name] for patch, conditions in patches.items()},
            },
            f"The starting values and the boundaries of {name}",
            "volVectorField" if name == "U" else "volScalarField",
        )
        for name, value in start.items()
    ]


def gravity_of(problem: Problem) -> tuple[float, float, float]:
    return in_space(problem.physics.gravity or (0, 0))


def gravity_file(problem: Problem) -> NewFile:
    entries: Entries = {"dimensions": "[0 1 -2 0 0 0 0]", "value": gravity_of(problem)}
    return new_file("constant/g", entries, "Gravity", "uniformDimensionedVectorField")
