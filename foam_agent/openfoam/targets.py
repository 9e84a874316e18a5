"""The field and the patches that a requirement is about."""

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.inputs import built_meshes
from foam_agent.openfoam.patches import patches_for
from foam_agent.problem.requirements import BoundaryCondition, BoundaryValue, InitialValue, Requirement


def field_of(stated: BoundaryValue | BoundaryCondition | InitialValue) -> str | None:
    """The field that a statement decides, whatever it measures."""
    measure = getattr(stated, "measure", "value")
    if measure != "value":
        return {"heat_flux": "T", "turbulence_intensity": "k"}.get(measure, "U")
    return stated.field and stated.field.removesuffix("_rgh")


def is_speed(stated: Requirement) -> bool:
    return isinstance(stated, BoundaryValue) and field_of(stated) == "U"


def patches_of(stated: Requirement, case: Case) -> set[str]:
    if not (boundary := getattr(stated, "boundary", None)):
        return set()
    meshes = built_meshes(case).items()
    return {
        patch.name for region, mesh in meshes for patch in patches_for(boundary, case, mesh.facts, region)
    }
