"""The models that a case's solver will really use. It ignores the files that it was not built to read."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.closures import CLOSURES, TURBULENCE_FILES, Closure, spelling
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.materials import materials

ALGORITHMS = ("PIMPLE", "SIMPLE", "PISO")
_TRACES = {
    "turbulence": rb"urbulenceModel|omentumTransport",
    "viscosity models": rb"ransportModel|iscosityModel",
    "adaptive step": rb"adjustTi",
}
"""What a solver's executable contains, as a symbol or a keyword, if it has that ability."""


@dataclass(frozen=True)
class Turbulence:
    family: str
    """laminar, RAS or LES."""
    name: str
    where: str
    remark: str = ""

    @property
    def closure(self) -> Closure | None:
        """None for laminar flow, and for a model that is not known here."""
        return CLOSURES.get(spelling(self.name))

    @property
    def dissipation(self) -> str:
        """The field that goes with k in a model of two equations."""
        return "omega" if "omega" in self.name.lower() else "epsilon"


def solver_has(case: Case, ability: str) -> bool:
    """True unless the executable shows otherwise. A modular solver loads its abilities at run time."""
    program = case.installation.which(case.solver or "")
    if program is None or case.get(CONTROL_DICT, "solver") or case.get(CONTROL_DICT, "regionSolvers"):
        return True
    return _contains(program, _TRACES[ability])


@cache
def _contains(program: Path, pattern: bytes) -> bool:
    content = program.read_bytes()
    return content.startswith(b"#!") or re.search(pattern, content) is not None


def turbulence_files(case: Case, region: str = "") -> list[str]:
    """The mixture's file, or else each phase's."""
    folder = case.root / "constant" / region
    stems = [file.removeprefix("constant/") for file in TURBULENCE_FILES]
    names = sorted(path.name.removesuffix(".gz") for stem in stems for path in folder.glob(f"{stem}*"))
    files = [in_region("constant", region, name) for name in names]
    return [file for file in files if case.get(file, "simulationType") not in (None, "twoPhaseTransport")]


def turbulence(case: Case, region: str = "") -> Turbulence:
    """Of several phases, the first that is turbulent."""
    if not solver_has(case, "turbulence"):
        remark = f"{case.solver} has no turbulence"
        return Turbulence("laminar", "laminar", f"{CONTROL_DICT}: application", remark)
    found = [_selected(case, file) for file in turbulence_files(case, region)]
    return min(
        found, key=lambda each: each.family == "laminar", default=Turbulence("laminar", "laminar", "constant")
    )


def _selected(case: Case, file: str) -> Turbulence:
    family = case.get(file, "simulationType") or "laminar"
    if family == "laminar":
        return Turbulence(family, family, f"{file}: simulationType")
    if not values.is_on(case.get(file, f"{family}/turbulence") or "on"):
        return Turbulence("laminar", "laminar", f"{file}: {family}/turbulence", "turbulence is switched off")
    entry = f"{family}/model" if case.get(file, f"{family}/model") else f"{family}/{family}Model"
    return Turbulence(family, case.get(file, entry) or family, f"{file}: {entry}")


def viscosity_models(case: Case, region: str = "") -> dict[str, str]:
    """Each model in force and its file. A laminar stress model wraps the material's Newtonian viscosity."""
    if not solver_has(case, "viscosity models"):
        return {"Newtonian": f"{CONTROL_DICT}: application"}
    found = {material.viscosity_model: material.file for material in materials(case, region)}
    for file in turbulence_files(case, region):
        stress = case.get(file, "laminar/model") or case.get(file, "laminar/laminarModel")
        if case.get(file, "simulationType") == "laminar" and stress not in (None, "Stokes"):
            inner = (case.get(file, f"laminar/{scope}viscosityModel") for scope in ("", f"{stress}Coeffs/"))
            found |= {name: file for name in (stress, *inner) if name}
    return found


def is_compressible(case: Case, region: str = "") -> bool:
    """Whether some material's density depends on its pressure."""
    fixed = ("rhoConst", "Boussinesq", "icoPolynomial", "incompressiblePerfectGas")
    barotropic = case.has(in_region("constant", region, "thermodynamicProperties"))
    return barotropic or any(
        material.is_thermo and material.model("equationOfState") not in fixed
        for material in materials(case, region)
    )


def is_adaptive(case: Case) -> bool:
    return values.is_on(case.get(CONTROL_DICT, "adjustTimeStep")) and solver_has(case, "adaptive step")


def fluid_regions(case: Case) -> list[str]:
    return [name for name, kind in case.region_kinds.items() if kind == "fluid"] or [""]
