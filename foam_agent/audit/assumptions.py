"""What shapes the result although the request left it open."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from foam_agent.checks.subject import CannotTellError, Subject, shown
from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.case import CONTROL_DICT, SET_FIELDS_DICT
from foam_agent.openfoam.changes import Change, Edit
from foam_agent.openfoam.closures import TRANSPORTED
from foam_agent.openfoam.conditions import imposed, imposing_entry
from foam_agent.openfoam.inputs import gravity, in_region, is_steady
from foam_agent.openfoam.materials import all_materials
from foam_agent.openfoam.physics import fluid_regions, is_adaptive, turbulence, turbulence_files
from foam_agent.openfoam.syntax import without_comments
from foam_agent.problem.ledger import Assumption, LedgerEntry
from foam_agent.problem.requirements import Requirement

Open = Iterator[tuple[str, str]]
"""Subjects and their values."""

_PROPERTIES = ("nu", "mu", "rho", "Cp", "Pr", "molWeight", "beta", "E", "poisson")
_IMPLIED = {"nu": {"mu", "Re", "Ra"}, "mu": {"nu", "Re"}, "molWeight": {"R"}, "Cp": {"gamma"}}
_FIELDS = ("U", "p", "p_rgh", "T")
_CONVECTION = ("div(phi,U)", "div(rhoPhi,U)")
_MOST_PATCHES = 4


def assumptions(subject: Subject, entries: Sequence[LedgerEntry]) -> list[Assumption]:
    """A user's own case assumes only what a repair chose. A part that cannot be read is left out."""
    found = [
        Assumption(subject=entry.requirement.quote, value=entry.found, source="not in the request")
        for entry in entries
        if entry.requirement.assumed
    ]
    if subject.tutorial:
        for part in (_models, _mesh, _properties, _fields, _times, _schemes):
            with suppress(CannotTellError, FoamAgentError):
                source = (part is _mesh and _mesh_maker(subject)) or f"tutorial {subject.tutorial.path}"
                found += [
                    Assumption(subject=name, value=value, source=source)
                    for name, value in part(subject, entries)
                ]
    with suppress(CannotTellError, FoamAgentError):
        found += _conventions(subject)
    unread = set()
    with suppress(CannotTellError, FoamAgentError):
        if not subject.case.regions and turbulence(subject.case).family == "laminar":
            unread = {f"0/{name}" for name in (*TRANSPORTED, "nut")}
    return found + _chosen([change for change in subject.changes if change.file not in unread])


def _stated(requirements: Sequence[Requirement]) -> set[str]:
    """The kinds, aspects, settings and names that the request speaks of."""
    return {
        getattr(each, key, "") or "" for each in requirements for key in ("kind", "aspect", "setting", "name")
    }


def _models(subject: Subject, _entries: Sequence[LedgerEntry]) -> Open:
    case, stated = subject.case, _stated(subject.requirements)
    region = fluid_regions(case)[0]
    if "solver" not in stated:
        yield "Solver", f"{case.solver}, {'steady' if is_steady(case) else 'transient'}"
    if (model := turbulence(case, region)).name not in stated and (
        turbulence_files(case, region) or subject.field("U")
    ):
        yield "Turbulence", model.name
    if "g" not in stated and gravity(case, region).any():
        yield "Gravity", shown(gravity(case, region), "m/s^2")


def _mesh_maker(subject: Subject) -> str:
    """Empty for the tutorial's own mesh."""
    if subject.has_users_mesh:
        return "your mesh file"
    return "the mesh made for this request" * subject.has_new_mesh


def _mesh(subject: Subject, _entries: Sequence[LedgerEntry]) -> Open:
    stated = _stated(subject.requirements)
    meshes = [mesh.facts for mesh in subject.meshes.values()]
    sizes = [
        max(mesh.box.high[axis] for mesh in meshes) - min(mesh.box.low[axis] for mesh in meshes)
        for axis in meshes[0].solved_axes
    ]
    if not stated & {"domain", "free_shape", "mesh_file"}:
        shape = "a domain of" if _mesh_maker(subject) else "the tutorial's shape,"
        yield "Geometry", f"{shape} {' x '.join(f'{size:.4g}' for size in sizes)} m"
    if "cells" not in stated:
        yield "Mesh", f"{sum(mesh.cells for mesh in meshes)} cells"


def _properties(subject: Subject, entries: Sequence[LedgerEntry]) -> Open:
    case, stated = subject.case, _stated(subject.requirements)
    placed = {where for entry in entries for where in entry.where.split("; ")}
    every = all_materials(case)
    if "fluid" in stated and len(every) == 1:
        return
    for material in every:
        left = [
            f"{name} {shown(found.value)}"
            for name in _PROPERTIES
            if (found := material.written(name)) and found.where not in placed
            if len(every) > 1 or not _IMPLIED.get(name, set()) & stated
        ]
        if material.viscosity_model not in ("Newtonian", *stated):
            left.append(f"{material.viscosity_model} viscosity")
        if left:
            yield f"Properties of {material.name}" if material.name else "Properties", ", ".join(left)


def _fields(subject: Subject, entries: Sequence[LedgerEntry]) -> Open:
    placed = [entry.where for entry in entries if entry.requirement.kind == "boundary_value"]
    for region, mesh in subject.meshes.items():
        for field in filter(None, (subject.field(name, region) for name in _FIELDS)):
            file = in_region("0", region, field.name)
            left = [
                f"{patch.name} {shown(held)}"
                + " on backflow" * (imposing_entry(field, patch) == "inletValue")
                for patch in mesh.facts.patches
                if (held := imposed(field, patch)) is not None and (held.any() or field.name != "U")
                if not any(f"{file}: boundaryField/{patch.name}" in where for where in placed)
                if not _was_edited(subject, file, f"boundaryField/{patch.name}")
            ]
            if left:
                more = f" and {len(left) - _MOST_PATCHES} more" if left[_MOST_PATCHES:] else ""
                yield f"Boundary values of {file.removeprefix('0/')}", ", ".join(left[:_MOST_PATCHES]) + more
    regional = any(
        getattr(each, "region", None) for each in subject.requirements if each.kind == "initial_value"
    )
    if subject.case.has(SET_FIELDS_DICT) and not regional:
        yield "Initial regions", "as in system/setFieldsDict"


def _times(subject: Subject, _entries: Sequence[LedgerEntry]) -> Open:
    case, stated = subject.case, _stated(subject.requirements)
    edited = {
        change.entry for change in subject.changes if isinstance(change, Edit) and change.reason.is_assumed
    }
    if "end" not in stated and "endTime" not in edited:
        end = case.get(CONTROL_DICT, "endTime")
        yield ("Iterations", f"at most {end}") if is_steady(case) else ("End time", f"{end} s")
    if "step" not in stated and "deltaT" not in edited and not is_steady(case):
        yield "Time step", "adaptive" if is_adaptive(case) else f"{case.get(CONTROL_DICT, 'deltaT')} s"


def _schemes(subject: Subject, entries: Sequence[LedgerEntry]) -> Open:
    """On a coarse mesh this one can change the answer more than the turbulence model does."""
    file = in_region("system", fluid_regions(subject.case)[0], "fvSchemes")
    for term in _CONVECTION:
        scheme = subject.case.get(file, f"divSchemes/{term}")
        if scheme and scheme != "none":
            is_stated = any(term in entry.where for entry in entries)
            if not (is_stated or _was_edited(subject, file, f"divSchemes/{term}")):
                yield "Convection of momentum", " ".join(without_comments(scheme).split())
            return


def _was_edited(subject: Subject, file: str, entry: str) -> bool:
    """The value is then no longer the tutorial's, and the edit's own reason accounts for it."""
    edits = (change for change in subject.changes if isinstance(change, Edit) and change.file == file)
    return any(f"{edit.entry}/".startswith(f"{entry}/") for edit in edits)


def _conventions(subject: Subject) -> Iterator[Assumption]:
    """How we read what the request did state."""
    case, stated = subject.case, _stated(subject.requirements)
    if "step" in stated and "adaptive" not in stated and is_adaptive(case):
        value = f"the stated step is the first; the rest follow Courant {case.get(CONTROL_DICT, 'maxCo')}"
        yield Assumption(subject="Time step", value=value, source=f"{CONTROL_DICT}: adjustTimeStep")
    speeds = [each for each in subject.requirements if each.kind == "boundary_value" and each.field == "U"]
    is_plug = any(each.boundary.role == "inlet" and each.is_uniform for each in speeds)
    if is_plug and stated & {"domain", "free_shape", "mesh_file"}:
        yield Assumption(subject="Inlet profile", value="uniform, not developed", source="Foam-Agent")
    if any(
        each.kind == "flow_number" and each.name == "Re" and not each.length for each in subject.requirements
    ):
        value = f"{shown(subject.scales.length, 'm')}, {subject.scales.length_basis}"
        yield Assumption(subject="Reference length for Re", value=value, source="the mesh")


def _chosen(changes: Sequence[Change]) -> list[Assumption]:
    """One line for each reason, however many entries it took. An entry that was set again counts once."""
    latest = {(change.file, change.entry if isinstance(change, Edit) else ""): change for change in changes}
    files: dict[str, dict[str, None]] = {}
    for (file, entry), change in latest.items():
        if change.reason.is_assumed:
            name = f"{file}: {entry}" if entry and not file.startswith("0/") and "/" not in entry else file
            files.setdefault(change.reason.text + " (a guess)" * (change.basis == "guessed"), {})[name] = None
    return [
        Assumption(subject=", ".join(names), value=reason, source="Foam-Agent")
        for reason, names in files.items()
    ]
