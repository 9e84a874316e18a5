"""Function objects, which fail quietly: a wrong patch gives zeros, and a wrong density a wrong force."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.regimes import WATER_VISCOSITY
from foam_agent.checks.stored import Start
from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dialect import (
    function_entries,
    functions_file,
    functions_path,
    named_patch,
    transport_file,
)
from foam_agent.openfoam.dictionary import Dictionary, matching_key
from foam_agent.openfoam.expansion import Tree, expand
from foam_agent.openfoam.materials import State, materials
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.syntax import without_comments

_LIST = r"\((?:[^()]|\([^()]*\))*\)"
_CALL = re.compile(rf'#includeFunc\s+"?((\w+)(?:\s*\((?:[^()]|{_LIST})*\))?)')
ARGUMENT = re.compile(rf"(\w+)\s*=\s*((?:[^,()]|{_LIST})+)")
_WRITE_FILES = (
    "forces", "forceCoeffs", "probes", "patchProbes", "sets", "surfaces", "surfaceFieldValue",
    "volFieldValue", "fieldMinMax", "yPlus", "wallHeatFlux", "wallShearStress",
)  # fmt: skip


@dataclass(frozen=True)
class Function:
    """A function object, whether it is written out or called by `#includeFunc`."""

    case: Case
    call: str
    """Its name, with the arguments of a call."""
    entries: Tree
    own_file: str | None = None

    @property
    def name(self) -> str:
        return self.call.partition("(")[0].strip()

    def number(self, key: str) -> float:
        return values.number(str(self.entries.get(key))) or 0.0

    def doubt(self, code: str, message: str, key: str, cure: str | None = None) -> Finding:
        """About one entry, at the place that decides its value."""
        file, path = functions_file(self.case), f"{functions_path(self.case)}{self.call}/"
        if self.own_file and key not in dict(ARGUMENT.findall(self.call)):
            file = self.own_file
            path = f"{self.name}/" if isinstance(self.case.tree(file).get(self.name), dict) else ""
        return doubt(code, message, file, entry=path + key, cure=cure)

    @property
    def patch_key(self) -> str:
        return named_patch(self.entries) or "patches"

    def patches(self, start: Start) -> list[Patch]:
        words = listed_names(self.entries.get(self.patch_key))
        return [
            patch
            for patch in start.patches
            if any(matching_key(words, label) for label in (patch.name, *patch.groups))
        ]


def function_objects(case: Case) -> dict[str, Tree]:
    """Those that are written out and switched on."""
    return {name: entries for name, entries in function_entries(case).items() if _is_enabled(entries)}


def functions_on(start: Start) -> list[Function]:
    """All that work on the region."""
    case, regions = start.case, (start.region, start.region or "region0")
    found = [Function(case, name, entries) for name, entries in function_entries(case).items()]
    calls = _CALL.findall(without_comments(case.text(functions_file(case))))
    found += [_called(case, call, name) for call, name in calls]
    return [each for each in found if _is_enabled(each.entries) and each.entries.get("region", "") in regions]


def _is_enabled(entries: Tree) -> bool:
    return values.is_on(str(entries.get("enabled", "on")))


def _called(case: Case, call: str, name: str) -> Function:
    """OpenFOAM reads the case's file of that name, or else its own template, and then the arguments."""
    own_file = f"system/{name}" if case.has(f"system/{name}") else None
    templates = (path for path in (case.installation.etc / "caseDicts").rglob(name) if path.is_file())
    path = case.path(own_file) if own_file else next(templates, None)
    tree = expand(Dictionary.read(path), path, case.find_include) if path else {}
    entries = inner if isinstance(inner := tree.get(name), dict) else tree
    arguments: Tree = {key: value.strip() for key, value in ARGUMENT.findall(call)}
    return Function(case, call, entries | arguments, own_file)


def listed_names(listing: str | Tree | None) -> list[str]:
    """The names and patterns of an entry. A macro, or a template's `<placeholder>`, has none to trust."""
    if not isinstance(listing, str) or re.search("[$#<]", listing):
        return []
    return listing[listing.find("(") + 1 :].removesuffix(")").split()


def unknown_patches(start: Start, listing: str | Tree | None) -> list[str]:
    """A pattern may match nothing, as long as another name of the list does."""
    words = listed_names(listing)
    known = [label for patch in start.patches for label in (patch.name, *patch.groups)]
    unknown = [word for word in words if not any(matching_key([word], label) for label in known)]
    return [word for word in unknown if not word.startswith('"') or unknown == words]


def function_faults(start: Start) -> Iterator[Finding]:
    for function in functions_on(start) if start.mesh else ():
        for check in (_unknown_patches, _wrong_density, _drag_against_flow):
            yield from check(start, function)


def _unknown_patches(start: Start, function: Function) -> Iterator[Finding]:
    names = tuple(patch.name for patch in start.patches)
    for word in unknown_patches(start, function.entries.get(function.patch_key)):
        message = (
            f"The function object '{function.name}' names the patch {word}, which the mesh does not have."
        )
        details = {"symptom": "patch_name", "severity": "error", "subject": word, "choices": names}
        yield function.doubt("function_patch", message, function.patch_key).model_copy(update=details)


def _wrong_density(start: Start, function: Function) -> Iterator[Finding]:
    """Coefficients are left alone, since the density cancels in them."""
    given, entries = function.number("rhoInf"), function.entries
    if entries.get("type") != "forces" or entries.get("rho") != "rhoInf" or not given:
        return
    if "perUnitDensity" in entries:
        return
    properties = transport_file(start.case, start.region)
    density, viscosity = (start.case.number(properties, key) for key in ("rho", "nu"))
    phases = [each.read("rho", State()) for each in materials(start.case, start.region) if each.scope]
    scaled = f"forces of '{function.name}' are scaled by a density of {given:g} kg/m³, but"
    if (heaviest := max((each.value for each in phases if each), default=0)) > 2 * given:
        message = f"The viscous {scaled} one phase has {heaviest:g}: set rho to rho, the mixture's own."
        yield function.doubt("wrong_reference_value", message, "rho", "rho")
    elif density and not 0.8 < given / density < 1.25:
        yield function.doubt(
            "wrong_reference_density", f"The {scaled} {properties} gives {density:g}.", "rhoInf"
        )
    elif not density and given < 10 and WATER_VISCOSITY[0] <= (viscosity or 0) <= WATER_VISCOSITY[1]:
        message = f"The {scaled} the viscosity of {viscosity:g} m²/s is that of water."
        yield function.doubt("wrong_reference_density", message, "rhoInf")


def _drag_against_flow(start: Start, function: Function) -> Iterator[Finding]:
    """A body does not say which end is its front, but the direction given for its drag does."""
    drag = values.numbers(str(function.entries.get("dragDir")))
    given = (start.fixed_value("U", patch) for patch in start.inflows()) if len(drag) == 3 else ()
    along = [float(velocity.mean(axis=0) @ drag) for velocity in given if velocity is not None]
    if along and max(along) < 0:
        message = (
            f"The flow enters against the dragDir {values.to_text(drag)} of '{function.name}': "
            "move the inlet if it lies behind the body, or else reverse dragDir."
        )
        yield function.doubt("drag_against_flow", message, "dragDir")


def missing_outputs(case: Case, final_time: float) -> Iterator[Finding]:
    folder = case.root / "postProcessing"
    for name, entries in function_objects(case).items():
        started = (
            values.number(str(entries.get("timeStart"))) or 0
        ) < final_time and "triggerStart" not in entries
        writes = values.is_on(str(entries.get("writeToFile", "on"))) and entries.get("writeControl") != "none"
        if entries.get("type") not in _WRITE_FILES or not started or not writes:
            continue
        paths = (
            path for pattern in (name, f"*/{name}") for top in folder.glob(pattern) for path in top.rglob("*")
        )
        if not any(path.is_file() and path.stat().st_size for path in paths):
            message = f"The function object '{name}' wrote nothing to postProcessing."
            entry = functions_path(case) + name
            yield doubt("missing_output", message, functions_file(case), symptom="incomplete", entry=entry)
