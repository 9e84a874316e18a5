"""Which fork of OpenFOAM a case is written for, and where each fork keeps the same thing."""

import re
from dataclasses import dataclass
from pathlib import Path

from foam_agent.openfoam.case import CONTROL_DICT, Case, existing
from foam_agent.openfoam.dictionary import read_text
from foam_agent.openfoam.expansion import Tree, section, sections
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.installation import Fork, Installation
from foam_agent.openfoam.syntax import without_comments

FIRST_MODULAR = 11
"""From this release on, the Foundation's solvers are modules that `foamRun` loads."""
FUNCTIONS_FILE = "system/functions"

_APPLICATION = re.compile(r"(?:^|;)\s*application\s+(\w+)", re.MULTILINE)
_MODULE = re.compile(r"^(?:solver\s+\w+\s*;|regionSolvers\b)", re.MULTILINE)
_RUNS_MODULE = re.compile(r"^[^#\n]*\b(foam(?:Multi)?Run)\b", re.MULTILINE)
# The Foundation's name for a file, the release that brought it, and openfoam.com's names.
RENAMED_FILES = (
    ("physicalProperties", 10, ("transportProperties", "thermophysicalProperties")),
    ("fvModels", 9, ("fvOptions",)),
    ("fvConstraints", 9, ("fvOptions",)),
    ("momentumTransport", 8, ("turbulenceProperties",)),
)
TWIN_FILES = [(own, twin) for own, _, twins in RENAMED_FILES for twin in twins if twin != "fvOptions"]
"""The two forks' names for one dictionary. Sources are split between two files, so they have no twin."""


@dataclass(frozen=True)
class Dialect:
    fork: Fork
    evidence: str
    oldest: int = 0
    """The first release of the fork that reads the case."""

    @property
    def name(self) -> str:
        if self.fork == "com":
            return "openfoam.com's OpenFOAM"
        return f"OpenFOAM Foundation {self.oldest} or later (openfoam.org)"

    def is_read_by(self, installation: Installation) -> bool:
        return installation.fork == self.fork and installation.release >= self.oldest


def dialect_of(folder: Path) -> Dialect | None:
    """None if the case could be either fork's. Goes by patterns, since the case may have syntax errors."""
    control = _text(folder / CONTROL_DICT)
    if modular := _modular_evidence(without_comments(control), _text(folder / "Allrun")):
        return Dialect("foundation", modular, FIRST_MODULAR)
    places = ("constant/*", "constant/*/*", "system/*", "system/*/*")
    names = {path.name.partition(".")[0] for place in places for path in folder.glob(place)}
    marks = [
        (name, since) for name, since, twins in RENAMED_FILES if name in names and not names & set(twins)
    ]
    # Under openfoam.com's banner, a lone file of the other fork's is a slip: the solver misses its twin.
    # It would not miss a source term, which it would silently leave out.
    if "openfoam.com" in control.lower() and not any(name.startswith("fv") for name, _ in marks):
        return Dialect("com", f"the banner of its {CONTROL_DICT} says so")
    if marks:
        return Dialect("foundation", f"it has {' and '.join(name for name, _ in marks)}", marks[0][1])
    own = sorted(names & {twin for _, _, twins in RENAMED_FILES for twin in twins})
    return Dialect("com", f"it has {' and '.join(own)}") if own and "openfoam.org" not in control else None


def foreign_dialect(case: Case) -> Dialect | None:
    """The case's dialect, if it is the Foundation's and the installation does not read it."""
    dialect = dialect_of(case.root)
    is_foreign = dialect and dialect.fork == "foundation" and not dialect.is_read_by(case.installation)
    return dialect if is_foreign else None


def thermo_file(case: Case, region: str = "") -> str:
    """Where the thermophysical model is, if the case has one."""
    file = in_region("constant", region, "physicalProperties")
    return file if case.get(file, "thermoType") else in_region("constant", region, "thermophysicalProperties")


def transport_file(case: Case, region: str = "") -> str:
    """Where an incompressible case has its viscosity or, with two phases, their names and surface tension."""
    usual, single, phases = (
        in_region("constant", region, name)
        for name in ("transportProperties", "physicalProperties", "phaseProperties")
    )
    if case.has(usual):
        return usual
    if case.has(single):
        return usual if case.get(single, "thermoType") else single
    own = [file for file in case.files("constant") if file.startswith(f"{single}.")]
    return phases if own and not any(case.get(file, "thermoType") for file in own) else usual


def functions_file(case: Case) -> str:
    """Where the function objects are listed. Since its version 12, the Foundation gives them a file."""
    has_own = case.has(FUNCTIONS_FILE) and "functions" not in case.tree(CONTROL_DICT)
    return FUNCTIONS_FILE if has_own else CONTROL_DICT


def functions_path(case: Case) -> str:
    """What comes before a function object's name in the path of an entry of that file."""
    return "functions/" if functions_file(case) == CONTROL_DICT else ""


def function_entries(case: Case) -> dict[str, Tree]:
    """The function objects that are written out, as against included by `#includeFunc`."""
    listed = sections(section(case.tree(functions_file(case)), functions_path(case)))
    return {name: inner for name, inner in listed.items() if name != "FoamFile"}


def named_patch(entries: Tree) -> str | None:
    """The key under which a function object names its one patch."""
    if "patch" in entries and entries.get("select", "patch") == "patch":
        return "patch"
    is_on_patch = "patch" in (entries.get("regionType"), entries.get("select"))
    return "name" if is_on_patch and "name" in entries else None


def _modular_evidence(control: str, script: str) -> str:
    named = _APPLICATION.findall(control)
    if program := _RUNS_MODULE.search("".join(named[-1:]) or script):
        return f"it runs {program[1]}"
    return f"its {CONTROL_DICT} names a solver module" if not named and _MODULE.search(control) else ""


def _text(path: Path) -> str:
    return read_text(found) if (found := existing(path)) else ""
