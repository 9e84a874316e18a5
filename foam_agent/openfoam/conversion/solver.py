"""The solver, its properties and its numerics, as openfoam.com has them."""

import re
from collections.abc import Iterator

from foam_agent.openfoam.case import CONTROL_DICT, SCHEMES, SOLUTION, Case
from foam_agent.openfoam.changes import Change, Edit, NewFile, header
from foam_agent.openfoam.expansion import Tree, as_text, lookup, section, sections
from foam_agent.openfoam.inputs import is_steady
from foam_agent.openfoam.materials import PHASE_PROPERTIES, listed_phases
from foam_agent.openfoam.script import Script, Step

REASON = "Converted from the Foundation's OpenFOAM"
PHYSICAL_PROPERTIES = "constant/physicalProperties"
MOMENTUM_TRANSPORT = "constant/momentumTransport"
ALPHA_SCHEME = (SCHEMES, "divSchemes/div(phi,alpha)")
COMPRESSION = re.compile(r"Gauss\s+interfaceCompression\s+(.+?)\s+(\S+)")

# The steady and the transient solver, for each of the Foundation's modules and renamed solvers.
_COUNTERPARTS = {
    "incompressibleFluid": ("simpleFoam", "pimpleFoam"),
    "incompressibleVoF": ("interFoam", "interFoam"),
    "incompressibleMultiphaseVoF": ("multiphaseInterFoam", "multiphaseInterFoam"),
    "incompressibleDriftFlux": ("driftFluxFoam", "driftFluxFoam"),
    "compressibleVoF": ("compressibleInterFoam", "compressibleInterFoam"),
    "fluid": ("rhoSimpleFoam", "rhoPimpleFoam"),
    "buoyantFoam": ("buoyantSimpleFoam", "buoyantPimpleFoam"),
    "shockFluid": ("rhoCentralFoam", "rhoCentralFoam"),
    "multicomponentFluid": ("reactingFoam", "reactingFoam"),
    "multiphaseEuler": ("reactingMultiphaseEulerFoam", "reactingMultiphaseEulerFoam"),
    "XiFluid": ("XiFoam", "XiFoam"),
    "solidDisplacement": ("solidDisplacementFoam", "solidDisplacementFoam"),
    "foamMultiRun": ("chtMultiRegionSimpleFoam", "chtMultiRegionFoam"),
}


def own_solver(case: Case) -> str:
    """The module that `foamRun` loads, or else the program. Its command line overrules `controlDict`."""
    first = next(iter((Script.of(case) or Script()).solve), None)
    program = first.application if first and not first.is_verbatim else case.solver or ""
    if program != "foamRun":
        return program
    flag = re.search(r"-solver (\w+)", " ".join(first.arguments)) if first else None
    return flag[1] if flag else case.get(CONTROL_DICT, "solver") or program


def counterpart(case: Case) -> str | None:
    """openfoam.com's solver for the same equations."""
    own = own_solver(case)
    own = "buoyantFoam" if own == "fluid" and case.has("0/p_rgh") else own
    if own in _COUNTERPARTS:
        return _COUNTERPARTS[own][not _has_no_time(case)]
    return own if own.endswith("Foam") and case.installation.which(own) else None


def convert_solver(case: Case) -> Iterator[Change]:
    solver, script = counterpart(case) or "", Script.of(case) or Script()
    yield script.model_copy(update={"solve": (Step(application=solver),)}).as_change(REASON)
    yield _edit(CONTROL_DICT, "application", solver)
    yield _edit(CONTROL_DICT, "solver", None)
    yield from _properties(case)
    yield from _turbulence(case)
    if solver in ("simpleFoam", "pimpleFoam", "interFoam"):
        yield from _algorithm(case, "SIMPLE" if solver == "simpleFoam" else "PIMPLE")
    if solver == "interFoam":
        yield from _interface(case)


def _has_no_time(case: Case) -> bool:
    """Local time stepping counts iterations too, but takes a transient solver."""
    return is_steady(case) and case.get(SCHEMES, "ddtSchemes/default") != "localEuler"


def _properties(case: Case) -> Iterator[Change]:
    phases = listed_phases(case.get(PHASE_PROPERTIES, "phases") or "")
    files = [f"{PHYSICAL_PROPERTIES}.{phase}" for phase in phases]
    if phases:
        entries = _entries(case, PHASE_PROPERTIES)
        entries |= {phase: _newtonian(case, file) for phase, file in zip(phases, files, strict=True)}
        yield from _replacing([PHASE_PROPERTIES, *files], "constant/transportProperties", entries)
    elif case.has(PHYSICAL_PROPERTIES):
        entries = _newtonian(case, PHYSICAL_PROPERTIES)
        yield from _replacing([PHYSICAL_PROPERTIES], "constant/transportProperties", entries)


def _newtonian(case: Case, file: str) -> Tree:
    entries = _entries(case, file)
    entries.pop("viscosityModel", None)
    return {"transportModel": "Newtonian", **entries} if "nu" in entries else entries


def _turbulence(case: Case) -> Iterator[Change]:
    if not case.has(MOMENTUM_TRANSPORT):
        return
    entries = _entries(case, MOMENTUM_TRANSPORT)
    for family in ("RAS", "LES", "laminar"):
        if isinstance(model := entries.get(family), dict) and "model" in model:
            model.pop("viscosityModel", None)
            entries[family] = {f"{family}Model": model.pop("model"), **model}
    yield from _replacing([MOMENTUM_TRANSPORT], "constant/turbulenceProperties", entries)


def _algorithm(case: Case, name: str) -> Iterator[Change]:
    """`foamRun` reads PIMPLE, or else SIMPLE. In PIMPLE, each fork has its own use for `residualControl`."""
    solution = case.tree(SOLUTION)
    written = next((key for key in (name, "PIMPLE", "SIMPLE") if key in solution), name)
    if own_solver(case) in _COUNTERPARTS and "PIMPLE" in solution:
        written = "PIMPLE"
    if not isinstance(controls := solution.get(written), dict):
        return
    if written != name:
        yield _edit(SOLUTION, written, None)
        yield _edit(SOLUTION, name, as_text(controls))
    if name == "PIMPLE":
        outer = controls.get("outerCorrectorResidualControl")
        yield _edit(SOLUTION, "PIMPLE/outerCorrectorResidualControl", None)
        yield _edit(SOLUTION, "PIMPLE/residualControl", as_text(outer) if outer else None)


def _interface(case: Case) -> Iterator[Change]:
    """The Foundation gives the interface's compression in the scheme, and openfoam.com beside the solver."""
    compression = COMPRESSION.fullmatch(case.get(*ALPHA_SCHEME) or "")
    if compression:
        yield _edit(*ALPHA_SCHEME, f"Gauss {compression[1]}")
        yield _edit(ALPHA_SCHEME[0], "divSchemes/div(phirb,alpha)", "Gauss linear")
    for key, controls in sections(section(case.tree(SOLUTION), "solvers")).items():
        if "alpha" in key:
            entries = {
                "nAlphaCorr": controls.get("nCorrectors", "1"),
                "nAlphaSubCycles": controls.get("nSubCycles", "1"),
                "nLimiterIter": lookup(controls, "MULES/nIter") or "3",
                "cAlpha": compression[2] if compression else "0",
            }
            for entry in (entry for entry in entries if entry not in controls):
                yield _edit(SOLUTION, f"solvers/{key}/{entry}", as_text(entries[entry]))


def _entries(case: Case, file: str) -> Tree:
    return {key: value for key, value in case.tree(file).items() if key != "FoamFile"}


def _replacing(old: list[str], new: str, entries: Tree) -> Iterator[Change]:
    yield from (NewFile(file=file, text=None, reason=REASON) for file in old)
    yield NewFile(file=new, text=header(new), reason=REASON)
    yield from (_edit(new, key, as_text(value)) for key, value in entries.items())


def _edit(file: str, entry: str, value: str | None) -> Edit:
    return Edit(file=file, entry=entry, value=value, reason=REASON)
