"""Misspelt optional keywords. OpenFOAM ignores them and takes its default, so the run ends well and wrong."""

import re
from collections.abc import Iterable, Iterator

from rapidfuzz.distance import OSA

from foam_agent.checks.findings import Finding
from foam_agent.checks.messages import split_place
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT
from foam_agent.openfoam.case import CONTROL_DICT, SOLUTION, Case
from foam_agent.openfoam.expansion import lookup
from foam_agent.openfoam.inputs import in_region

_LOOP = ("residualControl", "nNonOrthogonalCorrectors", "momentumPredictor", "consistent", "nOuterCorrectors")
# OpenFOAM lists most of the defaults that it takes. It does not list these, and the Foundation's lists none.
_UNLISTED = {
    (CONTROL_DICT, ""): ("adjustTimeStep", "maxDeltaT", "maxCo", "functions", "purgeWrite", "writeControl"),
    (BLOCK_MESH_DICT, ""): ("scale", "convertToMeters", "edges", "boundary", "defaultPatch"),
    (SOLUTION, ""): ("relaxationFactors",),
    (SOLUTION, "relaxationFactors"): ("fields", "equations"),
    (SOLUTION, "SIMPLE"): _LOOP,
    (SOLUTION, "PIMPLE"): (*_LOOP, "nCorrectors"),
    (SOLUTION, "PISO"): (*_LOOP, "nCorrectors"),
}


def near_misses(case: Case, defaults: Iterable[tuple[str, str]] = ()) -> Iterator[Finding]:
    """`defaults` are the (dictionary, keyword) pairs that a solver's log says took their default."""
    optional: dict[tuple[str, str], set[str]] = {}
    for (file, entry), keywords in _UNLISTED.items():
        for region in ("", *case.mesh_regions):
            optional[in_region("system", region, file.removeprefix("system/")), entry] = set(keywords)
    for place, keyword in defaults:
        found, inner = split_place(case, place)
        if found:
            optional.setdefault((found, inner or ""), set()).add(keyword)
    for (file, entry), known in optional.items():
        if case.has(file):
            yield from _in_dictionary(case, file, entry, known)


def _in_dictionary(case: Case, file: str, entry: str, keywords: set[str]) -> Iterator[Finding]:
    entries = lookup(case.tree(file), entry)
    if not isinstance(entries, dict):
        return
    for written in sorted(entries.keys() - keywords):
        meant = [keyword for keyword in sorted(keywords - entries.keys()) if is_slip(written, keyword)]
        # A name that a macro uses is the user's own variable.
        if meant and not re.search(rf"\$[{{:/.]*{re.escape(written)}\b", case.text(file)):
            yield Finding(
                code="misspelt_keyword",
                symptom="syntax",
                message=f"{file} has '{written}', which OpenFOAM ignores: it reads '{meant[0]}'.",
                file=file,
                entry=f"{entry}/{written}".lstrip("/"),
                subject=written,
                choices=(meant[0],),
            )


def is_slip(written: str, keyword: str) -> bool:
    """Short names, and those that differ as a pair does (pMin, pMax; cAlpha, icAlpha), are no slips."""
    first, second = written.lower(), keyword.lower()
    if first == second and len(first) > 3:
        return True
    if min(len(first), len(second)) < 5 or _stem(first) == _stem(second):
        return False
    if len(second) < 10 and first[0] != second[0] and sorted(first) != sorted(second):
        return False
    if len(first) == len(second) and first[:-1] == second[:-1] and len(first) < 10:
        return False
    return OSA.distance(first, second) <= (2 if len(second) >= 14 else 1)


def is_near(written: str, name: str) -> bool:
    """Looser, for a name that is known to be missing. `mu` is still no slip for `nu`, nor `Prt` for `Pr`."""
    first, second = written.lower(), name.lower()
    if first == second or is_slip(written, name):
        return written != name
    no_letter_replaced = len(first) != len(second) or sorted(first) == sorted(second)
    is_close = len(second) > 3 and no_letter_replaced and OSA.distance(first, second) == 1
    return is_close and _stem(first) != _stem(second)


def _stem(name: str) -> str:
    return re.sub(r"min|max|\d", "", name)
