"""What is said of one boundary holds there, against what is said of all that share its role."""

from collections.abc import Sequence

from foam_agent.problem.requirements import Boundary, BoundaryCondition, BoundaryValue, Requirement


def singled_out(
    stated: BoundaryValue | BoundaryCondition, requirements: Sequence[Requirement]
) -> list[Boundary]:
    """The boundaries, given by name or side, that a statement about a whole role leaves alone."""
    if _is_particular(stated.boundary) or not _settles_the_field(stated):
        return []
    return [
        other.boundary
        for other in requirements
        if isinstance(other, BoundaryValue | BoundaryCondition) and other.field == stated.field
        if _is_particular(other.boundary) and _settles_the_field(other)
    ]


def _is_particular(boundary: Boundary) -> bool:
    return bool(boundary.name or boundary.side)


def _settles_the_field(stated: BoundaryValue | BoundaryCondition) -> bool:
    """A wall function or a plain fixedValue goes together with a value, so neither gives way to one."""
    if isinstance(stated, BoundaryCondition):
        return stated.condition == "zeroGradient"
    return stated.measure in ("value", "heat_flux")
