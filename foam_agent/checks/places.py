"""The patches that a requirement lands on, across all regions."""

from collections.abc import Callable
from dataclasses import dataclass

from foam_agent.checks.subject import CannotTellError, Check, Subject
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.conditions import condition_type
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.patches import patches_covering, patches_for, roles
from foam_agent.openfoam.precedence import singled_out
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import Boundary, BoundaryCondition, BoundaryValue, Role

_STAND_INS = {"p": ("p_rgh", "p"), "p_rgh": ("p_rgh", "p")}
"""Where a solver has p_rgh, the conditions of p are only calculated from it."""


@dataclass(frozen=True)
class Place:
    region: str
    mesh: PolyMesh
    patch: Patch
    role: Role | None
    whole: bool
    """False if the patch also runs along sides that the request does not mean."""

    @property
    def areas(self) -> Floats:
        return self.mesh.face_areas[self.patch.span]

    def where(self, field: Field) -> str:
        return f"{in_region('0', self.region, field.name)}: boundaryField/{self.patch.name}"

    def kind(self, field: Field) -> str:
        return condition_type(field, self.patch)


def described(boundary: Boundary) -> str:
    parts = (boundary.side, boundary.role, boundary.name and f"'{boundary.name}'")
    return " ".join(part.replace("_", " ") for part in parts if part) or "a boundary"


def places(boundary: Boundary, subject: Subject) -> list[Place]:
    case = subject.case
    for find in (patches_for, patches_covering):
        found = [
            Place(region, mesh, patch, by_name[patch.name], find is patches_for)
            for region, mesh in subject.meshes.items()
            for by_name in [roles(case, mesh.facts, region)]
            for patch in find(boundary, case, mesh.facts, region)
        ]
        if found:
            return found
    names = dict.fromkeys(patch.name for mesh in subject.meshes.values() for patch in mesh.facts.patches)
    raise CannotTellError(f"no patch is the {described(boundary)}; the mesh has {', '.join(names)}")


def places_meant(stated: BoundaryValue | BoundaryCondition, subject: Subject) -> list[Place]:
    """Its boundary's places, less those for which the request says something else."""
    found = places(stated.boundary, subject)
    taken = {
        (region, patch.name)
        for boundary in singled_out(stated, subject.requirements)
        for region, mesh in subject.meshes.items()
        for patch in patches_for(boundary, subject.case, mesh.facts, region)
    }
    return [place for place in found if (place.region, place.patch.name) not in taken] or found


def with_field(found: list[Place], name: str, subject: Subject) -> list[tuple[Place, Field]]:
    """The places whose region solves for the field. A solid has a pressure file, but no flow."""
    pairs = []
    for place in found:
        solid = bool(place.region) and not subject.field("U", place.region)
        choices = (subject.fields(each, place.region) for each in _STAND_INS.get(name, (name,)))
        if not (solid and name in _STAND_INS):
            pairs += [(place, field) for field in next(filter(None, choices), list[Field]())]
    if not pairs:
        raise CannotTellError(f"this case has no field {name} there")
    return pairs


def on_each(
    check: Check, pairs: list[tuple[Place, Field]], judge: Callable[[Place, Field], LedgerEntry]
) -> LedgerEntry:
    """A patch that runs along other sides too can confirm a requirement, but no edit can make it do so."""
    answers = []
    for place, field in pairs:
        answer = judge(place, field)
        if not place.whole and answer.status == "unmet":
            why = f"the patch '{place.patch.name}' covers other sides too, and has {answer.found}"
            answer = check.unconfirmed(why, answer.where)
        answers.append(answer)
    return check.all_of(answers)
