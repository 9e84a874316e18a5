"""Mending dictionaries: entries and files that are missing."""

import re
from collections.abc import Iterator

from foam_agent.checks.findings import Finding
from foam_agent.checks.keywords import is_near
from foam_agent.openfoam.changes import Edit, NewFile, assumed, guessed
from foam_agent.openfoam.closures import TRANSPORTED
from foam_agent.openfoam.dialect import TWIN_FILES
from foam_agent.openfoam.dictionary import split_path
from foam_agent.openfoam.expansion import as_text, lookup
from foam_agent.repair.precedents import similar_tutorials, usual_values
from foam_agent.repair.situation import Fixes, Situation, nearest
from foam_agent.repair.spelling import renamed

_TWIN_KEYWORDS = {"transportModel": "viscosityModel", "RASModel": "model", "LESModel": "model"}
_NUMERICS = ("fvSchemes", "fvSolution", "controlDict", "decomposeParDict")
_FORMALITIES = ("transportModel", "turbulence", "delta", "dimensions")


def supply_entry(situation: Situation, finding: Finding) -> Fixes:
    file, parent, key = finding.file, finding.entry or "", finding.subject
    if not file or not key or not situation.case.has(file):
        return
    siblings = lookup(situation.case.tree(file), parent)
    if not isinstance(siblings, dict):
        return
    entry = f"{parent}/{key}".lstrip("/")
    slips = (other for other in siblings if other == _TWIN_KEYWORDS.get(key) or is_near(other, key))
    # Under these the keys are names of fields, and the one nearby may be another field's.
    if parent != "solvers" and "(" not in key and (slip := next(slips, None)):
        yield from renamed(situation, file, f"{parent}/{slip}".lstrip("/"), key)
    # Coefficients show that the fluid may not have been the usual Newtonian one.
    is_guess = key == "transportModel" and any(other.endswith("Coeffs") for other in siblings)
    for value, reason in (*_derived(situation, file, parent, key), *_borrowed(situation, file, parent, key)):
        yield [Edit(file=file, entry=entry, value=value, reason=(guessed if is_guess else assumed)(reason))]
    if key == "value" and parent.startswith("boundaryField") and siblings.get("type") != "fixedValue":
        yield [
            Edit(file=file, entry=entry, value="$internalField", reason=f"{entry} only needs a first value")
        ]


def _derived(situation: Situation, file: str, parent: str, key: str) -> Iterator[tuple[str, str]]:
    """The case's own choice for a like quantity suits it better than a tutorial's."""
    tree = situation.case.tree(file)
    siblings = lookup(tree, parent)
    if (parent == "solvers" or "(" in key) and isinstance(siblings, dict):
        for other in (other for other in siblings if other.lower() == key.lower()):
            yield as_text(siblings[other]), f"{key} is treated like {other}"
    if key == "simulationType" and len(families := {"RAS", "LES"} & tree.keys()) == 1:
        yield families.pop(), f"{file} describes a model of that kind"
    if parent == "solvers" and key.endswith("Final"):
        base = lookup(tree, f"solvers/{key.removesuffix('Final')}")
        if isinstance(base, dict):
            yield (
                as_text(base | {"relTol": "0"}),
                f"{key} is solved like {key.removesuffix('Final')}, to full tolerance",
            )
    if found := re.search(rf"\b({'|'.join(TRANSPORTED)})(?=\)|Final|$)", key):
        for other in TRANSPORTED if parent in ("solvers", "divSchemes") else ():
            like = key[: found.start()] + other + key[found.end() :]
            if (value := lookup(tree, f"{parent}/{like}")) is not None:
                yield as_text(value), f"{key} is treated like {like}"
                break


def _borrowed(situation: Situation, file: str, parent: str, key: str) -> Iterator[tuple[str, str]]:
    """A boundary's or a function object's values belong to one case. So does all of a user's physics."""
    if (file.startswith("0/") and key != "dimensions") or parent.startswith("functions") or key == "endTime":
        return
    if situation.context.tutorial is None and not (file.endswith(_NUMERICS) or key in _FORMALITIES):
        return
    region = situation.start_of(file).region
    source = file.replace(f"/{region}/", "/") if region else file
    model = next((name.removesuffix("Coeffs") for name in split_path(parent) if name.endswith("Coeffs")), "")
    if (
        not model
        and not parent
        and (named := situation.case.get(file, "transportModel")) not in (None, "Newtonian")
    ):
        model = named or ""
    entry = f"{parent}/{key}".lstrip("/")
    for place in dict.fromkeys([entry, *([f"{model}Coeffs/{key}", key] if model else [])]):
        for value, tutorial in usual_values(situation, source, place, model):
            yield value, f"{entry} in {file} is as in the tutorial {tutorial}"


def supply_file(situation: Situation, finding: Finding) -> Fixes:
    case, file = situation.case, finding.file or ""
    folder, _, name = file.rpartition("/")
    if folder.partition("/")[0] not in ("system", "constant", "0") or ".." in file or case.has(file):
        return
    present = [other.rpartition("/")[2] for other in case.files(folder) if other.rpartition("/")[0] == folder]
    twins = [other for pair in TWIN_FILES if name in pair for other in pair if other in present]
    slips = [other for other in present if other.lower() in (name.lower(), f"{name.lower()}.txt")]
    slips += filter(None, [nearest(name, present)] if len(name) > 8 else [])
    for other in (*twins, *slips)[:1]:
        text = re.sub(rf"(object\s+){re.escape(other)}", rf"\g<1>{name}", case.text(f"{folder}/{other}"))
        reason = f"OpenFOAM {case.installation.version} reads {other} as {name}"
        yield [
            NewFile(file=file, text=text, reason=reason),
            NewFile(file=f"{folder}/{other}", text=None, reason=reason),
        ]
    # Fields, properties and geometry are the physics of one case, and no other's can stand in for them.
    for tutorial, source in similar_tutorials(situation, file)[:1]:
        own = tutorial == situation.context.tutorial and not file.startswith("0/")
        if own or (name in ("fvSchemes", "fvSolution") and tutorial.solver == case.solver):
            yield [
                NewFile(
                    file=file, text=source.text(file), reason=assumed(f"{file} is that of {tutorial.path}")
                )
            ]
