"""Mending dictionaries: entries and files that are missing, misspelt or mistyped."""

import re
from collections.abc import Iterator

from foam_agent.checks.findings import Finding
from foam_agent.checks.keywords import is_slip
from foam_agent.checks.punctuation import mended
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import ASSUMED, Edit, NewFile
from foam_agent.openfoam.dictionary import split_path
from foam_agent.openfoam.expansion import as_text, lookup
from foam_agent.repair.precedents import relatives, usual_values
from foam_agent.repair.situation import Fixes, Situation, nearest

# The same dictionaries, as the two forks name them.
_TWINS = (
    ("transportProperties", "physicalProperties"),
    ("thermophysicalProperties", "physicalProperties"),
    ("turbulenceProperties", "momentumTransport"),
)
_TWIN_KEYWORDS = {"transportModel": "viscosityModel", "RASModel": "model", "LESModel": "model"}
_TURBULENCE = ("k", "epsilon", "omega", "nuTilda")


def punctuate(situation: Situation, finding: Finding) -> Fixes:
    if finding.file and situation.case.has(finding.file):
        text = mended(situation.case.text(finding.file))
        yield [NewFile(file=finding.file, text=text, reason=f"Mend the punctuation of {finding.file}")]


def respell_keyword(situation: Situation, finding: Finding) -> Fixes:
    if finding.file and finding.entry and finding.choices:
        yield from _renamed(situation, finding.file, finding.entry, finding.choices[0])


def _renamed(situation: Situation, file: str, entry: str, key: str) -> Fixes:
    if (dictionary := situation.case.dictionary(file)).find(entry):
        reason = f"'{split_path(entry)[-1]}' in {file} is read only as '{key}'"
        yield [NewFile(file=file, text=dictionary.rename(entry, key).text, reason=reason)]


def nearest_valid_name(situation: Situation, finding: Finding) -> Fixes:
    wrong, case = finding.subject or "", situation.case
    if not (right := nearest(wrong, finding.choices)):
        return
    word = re.compile(rf"(?<![\w.]){re.escape(wrong)}(?![\w.])")
    files = [finding.file] if finding.file else case.files("system", "constant")
    yield [
        Edit(file=file, entry=key, value=word.sub(right, value), reason=f"'{wrong}' is spelt '{right}'")
        for file in files
        if case.has(file) and word.search(case.text(file))
        for key, value, kind in case.dictionary(file).triples()
        if kind not in ("directive", "macro") and word.search(value)
    ]


def supply_entry(situation: Situation, finding: Finding) -> Fixes:
    file, parent, key = finding.file, finding.entry or "", finding.subject
    if not file or not key or not situation.case.has(file):
        return
    siblings = lookup(situation.case.tree(file), parent)
    if not isinstance(siblings, dict):
        return
    entry = f"{parent}/{key}".lstrip("/")
    slips = (other for other in siblings if other == _TWIN_KEYWORDS.get(key) or is_slip(other, key))
    slip = None if "(" in key else next(slips, None)
    if slip and not key.startswith(slip) and not file.endswith("fvSolution"):
        yield from _renamed(situation, file, f"{parent}/{slip}".lstrip("/"), key)
    for value, reason in (*_derived(situation, file, parent, key), *_borrowed(situation, file, parent, key)):
        yield [Edit(file=file, entry=entry, value=value, reason=ASSUMED + reason)]
    if key == "value" and parent.startswith("boundaryField") and siblings.get("type") != "fixedValue":
        yield [
            Edit(file=file, entry=entry, value="$internalField", reason=f"{entry} only needs a first value")
        ]


def _derived(situation: Situation, file: str, parent: str, key: str) -> Iterator[tuple[str, str]]:
    """The case's own choice for a like quantity suits it better than a tutorial's."""
    tree = situation.case.tree(file)
    if parent == "solvers" and key.endswith("Final"):
        base = lookup(tree, f"solvers/{key.removesuffix('Final')}")
        if isinstance(base, dict):
            yield (
                as_text(base | {"relTol": "0"}),
                f"{key} is solved like {key.removesuffix('Final')}, to full tolerance",
            )
    if found := re.search(rf"\b({'|'.join(_TURBULENCE)})(?=\)|Final|$)", key):
        for other in _TURBULENCE if parent in ("solvers", "divSchemes") else ():
            like = key[: found.start()] + other + key[found.end() :]
            if (value := lookup(tree, f"{parent}/{like}")) is not None:
                yield as_text(value), f"{key} is treated like {like}"
                break


def _borrowed(situation: Situation, file: str, parent: str, key: str) -> Iterator[tuple[str, str]]:
    """A boundary's or a function object's values belong to one case, so none is borrowed."""
    if file.startswith("0/") or parent.startswith("functions") or key == "endTime":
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
    twins = [other for pair in _TWINS if name in pair for other in pair if other in present]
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
    for tutorial, source in relatives(situation, file)[:1]:
        own = tutorial == situation.context.tutorial and not file.startswith("0/")
        if own or (name in ("fvSchemes", "fvSolution") and tutorial.solver == case.solver):
            yield [
                NewFile(
                    file=file, text=source.text(file), reason=f"{ASSUMED}{file} is that of {tutorial.path}"
                )
            ]


def correct_dimensions(situation: Situation, finding: Finding) -> Fixes:
    """Pa in a kinematic solver: the values are divided by the density too, or the flow would change."""
    file, wanted = finding.file or "", finding.subject
    if finding.entry != "dimensions" or not situation.case.has(file):
        return
    dictionary = situation.case.dictionary(file)
    changes = [
        Edit(file=file, entry="dimensions", value=wanted, reason=f"{file} needs the dimensions {wanted}")
    ]
    old, new = values.dimensions(dictionary.get("dimensions")), values.dimensions(wanted)
    power = old[0] - new[0] if old and new else 0
    scaled = [
        (key, value)
        for key, value, _ in dictionary.triples()
        if split_path(key)[-1]
        in ("internalField", "value", "p0", "inletValue", "outletValue", "freestreamValue")
        and power
        and any(values.numbers(value))
    ]
    if not scaled:
        yield changes
    elif (density := known_density(situation)) and all(
        len(values.numbers(value)) == 1 for _, value in scaled
    ):
        for key, value in scaled:
            number = values.to_text(values.numbers(value)[0] / density[0] ** power)
            reason = f"{density[1]}{key} is converted with a density of {density[0]:g} kg/m³"
            changes.append(Edit(file=file, entry=key, value=f"uniform {number}", reason=reason))
        yield changes


def known_density(situation: Situation) -> tuple[float, str] | None:
    """The density and the start of a reason: the case's own, or else that of the fluid with its viscosity."""
    density, viscosity = (situation.case.number("constant/transportProperties", key) for key in ("rho", "nu"))
    if density:
        return density, ""
    if viscosity and 2.9e-7 <= viscosity <= 1.8e-6:
        return 998.0, f"{ASSUMED}the fluid is water, by its viscosity, so "
    return (
        (1.2, f"{ASSUMED}the fluid is air, by its viscosity, so ")
        if viscosity and 1e-5 <= viscosity <= 2e-5
        else None
    )


def real_density(situation: Situation, finding: Finding) -> Fixes:
    if (density := known_density(situation)) and finding.file and finding.entry:
        reason = f"{density[1]}forces use a density of {density[0]:g} kg/m³"
        yield [Edit(file=finding.file, entry=finding.entry, value=values.to_text(density[0]), reason=reason)]
