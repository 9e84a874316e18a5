"""What in a Foundation case would be lost or changed by converting it."""

import re
from collections.abc import Iterator

from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.conversion.outputs import function_types
from foam_agent.openfoam.conversion.preparation import preparation_obstacles
from foam_agent.openfoam.conversion.solver import (
    ALPHA_SCHEME,
    MOMENTUM_TRANSPORT,
    PHYSICAL_PROPERTIES,
    counterpart,
    own_solver,
)
from foam_agent.openfoam.materials import PHASE_PROPERTIES
from foam_agent.openfoam.script import Script

_CONVERTED_SOLVERS = (
    "icoFoam", "simpleFoam", "pisoFoam", "pimpleFoam", "interFoam", "laplacianFoam", "scalarTransportFoam",
)  # fmt: skip
_MODEL_FILE = re.compile(
    r"(constant|system)/(fv(Models|Constraints|Options)|dynamicMeshDict|Lagrangian\w+|momentumTransport\.(?!orig)\w+"
    r"|(?!physical|phaseProp|transport|turbulence)\w+Properties)"
)
_ACTS_ON_THE_SOLVE = re.compile(
    r"Transport|coded|^set[A-Z]|^adjust|^stopAt|FileUpdate|[cC]loud|particles|fvModel"
)


def obstacles(case: Case) -> list[str]:
    """Of an adopted copy. Each completes the sentence "It cannot be converted: ..."."""
    script = Script.of(case) or Script()
    if counterpart(case) not in _CONVERTED_SOLVERS:
        return [f"it runs {own_solver(case) or 'no solver'}, and only plain incompressible flow is converted"]
    if len(script.solve) != 1 or script.solve[0].is_verbatim:
        advice = "with a mesh and no Allrun, it would be taken as it stands"
        return [*_models(case), f"its Allrun needs its own OpenFOAM, or solves more than once ({advice})"]
    return [*_models(case), *preparation_obstacles(case)]


def _models(case: Case) -> Iterator[str]:
    for file in case.files("constant", "system"):
        viscosity = case.get(file, "viscosityModel") if file.startswith(PHYSICAL_PROPERTIES) else None
        if _MODEL_FILE.fullmatch(file) and case.dictionary(file).remove("FoamFile").root.children:
            yield f"openfoam.com would ignore or misread {file}"
        elif viscosity not in (None, "constant"):
            yield f"{file} has the viscosity model {viscosity}"
    family = case.get(MOMENTUM_TRANSPORT, "simulationType")
    stress = case.get(
        MOMENTUM_TRANSPORT, "laminar/model" if family == "laminar" else f"{family}/viscosityModel"
    )
    if stress not in (None, "Stokes", "Newtonian"):
        yield f"{MOMENTUM_TRANSPORT} has the stress model {stress}"
    if unknown := sorted(case.tree(PHASE_PROPERTIES).keys() - {"FoamFile", "phases", "sigma"}):
        yield f"{PHASE_PROPERTIES} has {', '.join(unknown)}"
    if "PLIC" in (scheme := case.get(*ALPHA_SCHEME) or ""):
        yield f"interFoam has no scheme like `{scheme}` there"
    if case.get(CONTROL_DICT, "userTime"):
        yield f"{CONTROL_DICT} does not count time in seconds"
    for name, kind in function_types(case).items():
        if _ACTS_ON_THE_SOLVE.search(kind):
            yield f"the function object '{name}' may take part in the solve"
