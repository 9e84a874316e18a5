"""The patches that an output means, and what turns the mesh's and the solver's numbers into real ones."""

from dataclasses import dataclass

from foam_agent.checks.places import Place, places
from foam_agent.checks.subject import CannotTellError, Subject
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import MeshFacts
from foam_agent.openfoam.patches import WALL_ROLES, roles
from foam_agent.openfoam.values import KINEMATIC_PRESSURE
from foam_agent.problem.requirements import Boundary, Role
from foam_agent.problem.unit_names import si_name

KINEMATIC = "kinematic, that is divided by the density, which is not known"
_PRESSURES = ("p", "p_rgh")
_EXTREMES = {"hot": max, "cold": min}


@dataclass(frozen=True)
class Conversion:
    factor: float = 1.0
    unit: str = ""
    note: str = ""


def fluid_places(subject: Subject, boundary: Boundary | None, *usual: tuple[Role, ...]) -> list[Place]:
    """The stated patches, or else those of the first group of roles that the mesh has."""
    if boundary and boundary.name in _EXTREMES and (walls := _extreme_walls(subject, boundary.name)):
        return walls
    if boundary:
        choices = [places(boundary, subject)]
    else:
        every = [
            Place(region, mesh, patch, by_name[patch.name], whole=True)
            for region, mesh in subject.meshes.items()
            for by_name in [roles(subject.case, mesh.facts, region)]
            for patch in mesh.facts.patches
            if patch.faces
        ]
        choices = [[place for place in every if place.role in group] for group in usual]
    for choice in choices:
        if found := [place for place in choice if not place.region or subject.field("U", place.region)]:
            if partial := next((place for place in found if not place.whole), None):
                raise CannotTellError(f"the patch '{partial.patch.name}' covers other sides too")
            return found
    raise CannotTellError(f"the flow has no {usual[0][0].replace('_', ' ') if usual else 'such patch'}")


def wall_temperatures(subject: Subject) -> dict[Place, float]:
    """Of the walls that are held at one."""
    walls = fluid_places(subject, None, WALL_ROLES)
    fields = ((wall, subject.field("T", wall.region)) for wall in walls)
    held = ((wall, imposed(field, wall.patch)) for wall, field in fields if field)
    return {wall: float(value.mean()) for wall, value in held if value is not None}


def _extreme_walls(subject: Subject, word: str) -> list[Place]:
    held = wall_temperatures(subject)
    return [wall for wall in held if held[wall] == _EXTREMES[word](held.values())]


def one_region(found: list[Place]) -> str:
    if len(regions := {place.region for place in found}) > 1:
        raise CannotTellError(f"these patches lie in several regions: {', '.join(sorted(regions))}")
    return found[0].region


def solved_field(subject: Subject, name: str, region: str) -> Field | None:
    """A solver that starts from p_rgh alone works out p, in the same unit."""
    return subject.field(name, region) or (subject.field("p_rgh", region) if name == "p" else None)


def is_kinematic(subject: Subject, region: str) -> bool:
    if (pressure := solved_field(subject, "p", region)) is None:
        raise CannotTellError("this case has no pressure")
    return (pressure.dimensions or ())[:5] == KINEMATIC_PRESSURE


def field_conversion(subject: Subject, name: str, region: str) -> Conversion:
    if (field := solved_field(subject, name, region)) is None:
        raise CannotTellError(f"this case has no field {name}")
    if name in _PRESSURES and is_kinematic(subject, region):
        if subject.density:
            return Conversion(subject.density, "Pa", f"density {subject.density:.5g} kg/m^3")
        return Conversion(1.0, "m^2/s^2", KINEMATIC)
    if field.dimensions is None:
        return Conversion(note="in the field's own unit")
    kg, m, s, kelvin, mol = map(round, field.dimensions[:5])
    return Conversion(1.0, si_name((kg, m, s, kelvin, mol)) if any(field.dimensions) else "")


def field_size(subject: Subject, name: str, region: str) -> float:
    """How much a field varies in this flow, in the solver's unit. Zero where nothing tells."""
    speed = subject.scales.speed or 0.0
    if name in _PRESSURES:
        return speed**2 / 2 * (1.0 if is_kinematic(subject, region) else subject.density or 0.0)
    return speed if name == "U" else 1.0 if name.startswith("alpha.") else 0.0


def depth(mesh: MeshFacts) -> float | None:
    """The thickness of a plane 2D mesh."""
    return mesh.depth if mesh.sectors == 1 else None


def whole(mesh: MeshFacts) -> Conversion:
    """For a sum over patches, since neither a 2D mesh's depth nor a wedge's angle is the user's."""
    if (count := mesh.sectors) != 1:
        return Conversion(count, "", "for the full circle")
    if thickness := depth(mesh):
        return Conversion(1 / thickness, "/m", "per metre of depth")
    is_cut = any(patch.type.startswith("symmetry") and patch.faces for patch in mesh.patches)
    return Conversion(note="for the meshed part, without its mirror image" if is_cut else "")
