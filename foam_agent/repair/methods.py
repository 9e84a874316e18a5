"""Mending a scheme or a linear solver that OpenFOAM refuses. Neither is the physics of the case."""

import re

from foam_agent.checks.findings import Finding
from foam_agent.openfoam.case import SCHEMES
from foam_agent.openfoam.changes import Edit, assumed
from foam_agent.openfoam.inputs import in_region
from foam_agent.repair.precedents import usual_values
from foam_agent.repair.situation import Fixes, Situation

_COUNTERPARTS = {
    "symmetric": {"PBiCG": "PCG", "DILU": "DIC", "DILUGaussSeidel": "DICGaussSeidel"},
    "asymmetric": {"PCG": "PBiCGStab", "DIC": "DILU", "FDIC": "DILU", "DICGaussSeidel": "DILUGaussSeidel"},
}
_SYMMETRIC_EQUATION = re.compile(r"solvers/\W*(p|Phi|rho|cell[DM])")


def suit_matrix(situation: Situation, finding: Finding) -> Fixes:
    """OpenFOAM may not say whose matrix it was. A pressure's is symmetric, a convected field's not."""
    kind = re.search(r"(a?symmetric) matrix", finding.message)
    if not kind or finding.subject not in (counterparts := _COUNTERPARTS[kind[1]]):
        return
    edits = [
        Edit(file=file, entry=key, value=counterparts[value], reason=f"{value} does not suit the {kind[0]}")
        for file in (in_region("system", start.region, "fvSolution") for start in situation.starts)
        if situation.case.has(file)
        for key, value, _ in situation.case.dictionary(file).triples()
        if value in counterparts
    ]
    yield [edit for edit in edits if bool(_SYMMETRIC_EQUATION.match(edit.entry)) == (kind[1] == "symmetric")]
    yield [edit for edit in edits if situation.case.get(edit.file, edit.entry) == finding.subject]


def usual_scheme(situation: Situation, finding: Finding) -> Fixes:
    """The scheme that was begun, completed. Failing that, the one that this solver's tutorials use."""
    file, entry = finding.file or "", finding.entry or ""
    written = situation.case.get(file, entry) if file.endswith("fvSchemes") and "/" in entry else None
    if written is None:
        return
    for value in _completions(entry, written, finding):
        yield [situation.numerical(file, entry, value, f"'{written}' in {file} is incomplete")]
    for value, tutorial in usual_values(situation, SCHEMES, entry):
        reason = assumed(f"'{written}' is no valid scheme, so {entry} is as in the tutorial {tutorial}")
        yield [situation.numerical(file, entry, value, reason)]


def _completions(entry: str, written: str, finding: Finding) -> list[str]:
    if "Gauss" in finding.choices and "Gauss" not in written and finding.subject:
        return [written.replace(finding.subject, f"Gauss {finding.subject}")]
    if re.search(r"(linearUpwindV?|LUST)$", written) and (field := re.search(r",([\w.]+)\)$", entry)):
        return [f"{written} grad({field[1]})"]
    if re.search(r"limited(Linear|Cubic)V?$", written):
        return [f"{written} 1"]
    return [f"{written} corrected"] if entry.startswith("laplacian") and written == "Gauss linear" else []
