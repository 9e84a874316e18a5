"""Which earlier statement a newer one overrules: one on the same thing, or one that cannot hold beside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from foam_agent.meshing.specification import definite_bodies, of_kind
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.closures import COMPUTED, TRANSPORTED
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.inputs import built_mesh, source_field
from foam_agent.openfoam.scales import case_scales
from foam_agent.openfoam.targets import field_of, is_speed, patches_of
from foam_agent.problem.ledger import Ledger
from foam_agent.problem.requirements import (
    Body,
    BoundaryCondition,
    BoundaryRole,
    BoundaryValue,
    Cells,
    Domain,
    Extent,
    FlowNumber,
    Fluid,
    InitialValue,
    MaterialProperty,
    Model,
    NamedEntry,
    Output,
    Refinement,
    Requirement,
    TimeControl,
)
from foam_agent.runs.follow_up import Superseded

OnBoundary = BoundaryValue | BoundaryCondition

_PHYSICAL = (
    "boundary_value", "initial_value", "material_property", "fluid", "flow_number", "extent", "domain",
    "body", "mesh_file", "named_entry",
)  # fmt: skip
"""The kinds that can alter what a flow number is made of."""
_VISCOSITIES = ("nu", "mu")
_ONE_PROPERTY = ({"nu", "mu"}, {"R", "molWeight"}, {"Cp", "Cv", "gamma"}, {"Pr", "kappa"})
_OF_THE_SOLVER = ("solver", "algorithm", "time", "compressibility")
_EDDY_FIELDS = (*TRANSPORTED, *COMPUTED)
_WRITING = {"write_interval", "write_every_steps"}


def is_cell_size(stated: Requirement) -> bool:
    return isinstance(stated, Refinement) and not (stated.boundary or stated.region)


@dataclass(frozen=True)
class Conflicts:
    case: Case
    older: Sequence[Requirement]
    newer: Sequence[Requirement]
    ledger: Ledger
    """The earlier run's."""
    adds_body: bool

    def overruled(self, old: Requirement) -> Superseded | None:
        """None for a statement that stands."""
        if winner := next((new for new in self.newer if self.replaces(new, old)), None):
            return Superseded(requirement=old, rule=f'is replaced by "{" ".join(winner.quote.split())}"')
        if rule := self._freed_for_number(old) or self._left_behind(old):
            return Superseded(requirement=old, rule=rule)
        if rule := self._outcome_only(old):
            return Superseded(requirement=old, rule=rule, may_hold=True)
        return None

    def replaces(self, new: Requirement, old: Requirement) -> bool:
        if isinstance(new, OnBoundary) and isinstance(old, OnBoundary) and self._same_on_boundary(new, old):
            return True
        match new, old:
            case InitialValue(), InitialValue():
                return (new.field, new.region) == (old.field, old.region)
            case Fluid() | MaterialProperty(), Fluid() | MaterialProperty():
                return _same_of_material(new, old)
            case FlowNumber(), FlowNumber():
                return new.name == old.name
            case Model(), Model():
                return new.aspect == old.aspect and (new.aspect != "species" or new.name == old.name)
            case TimeControl(), TimeControl():
                return _same_of_time(new, old)
            case NamedEntry(), _:
                return self._lands_in(old, new)
            case Output(), Output():
                return new.model_dump(exclude={"quote"}) == old.model_dump(exclude={"quote"})
            case Body(), Body():
                is_meant = new.shape == old.shape or len(definite_bodies(self.older)) == 1
                return is_meant and not self.adds_body
        return _same_of_mesh(new, old) or (new.kind == old.kind and new.kind in ("resources", "mesh_file"))

    def _same_on_boundary(self, new: OnBoundary, old: OnBoundary) -> bool:
        shared = patches_of(new, self.case) & patches_of(old, self.case)
        if not shared and new.boundary != old.boundary:
            return False
        fields = (field_of(new), field_of(old))
        if fields[0] == fields[1]:
            # "Fixed value" and the value itself are one statement in two halves.
            return new.kind == old.kind or "fixedValue" not in map(_condition, (new, old))
        if fields[0] is None:
            return _condition(new) not in ("wall", "wallFunction")
        drives = set(fields) == {"U", "p"} and new.kind == old.kind == "boundary_value"
        return drives and not self._is_imposed(fields[0], shared)

    def _is_imposed(self, name: str, patches: set[str]) -> bool:
        """A supersonic inlet holds both speed and pressure. At any other, one takes the other's place."""
        mesh, field = built_mesh(self.case), source_field(self.case, name)
        if not (mesh and field):
            return True
        return all(imposed(field, each) is not None for each in mesh.facts.patches if each.name in patches)

    def _lands_in(self, old: Requirement, new: NamedEntry) -> bool:
        if isinstance(old, NamedEntry):
            return (old.file, old.entry) == (new.file, new.entry)
        places = (entry.where.split("; ") for entry in self.ledger.entries if entry.requirement == old)
        return any(f"{new.file}: {new.entry}" in where for where in places)

    def _freed_for_number(self, old: Requirement) -> str:
        """A new Re, Ma or Ra needs one of the things that it is made of to be free."""
        for number in of_kind(FlowNumber, self.newer):
            new_speed = any(map(is_speed, self.newer))
            keeps_fluid = any(map(_sets_viscosity, self.newer)) or (
                bool(of_kind(Fluid, self.older)) and not (new_speed and number.name == "Re")
            )
            by_speed = number.name == "Ma" or (number.name == "Re" and keeps_fluid)
            if by_speed and isinstance(old, BoundaryValue) and any(old.value):
                if field_of(old) == ("T" if new_speed and number.name == "Ma" else "U"):
                    return f"gives way to the new {number.name}: the fluid stays as it is"
            elif not by_speed and not keeps_fluid and _sets_viscosity(old) and self._is_pinned(number):
                return f"gives way to the new {number.name}: the viscosity changes"
        return ""

    def _is_pinned(self, number: FlowNumber) -> bool:
        """With only a viscosity stated, Re is reached by the speed, as in a first request."""
        return number.name != "Re" or any(map(is_speed, (*self.older, *self.newer)))

    def _left_behind(self, old: Requirement) -> str:
        if any(each.aspect == "turbulence" and each.name == "laminar" for each in of_kind(Model, self.newer)):
            of_eddies = isinstance(old, OnBoundary | InitialValue) and field_of(old) in _EDDY_FIELDS
            if of_eddies or "wallfunction" in _condition(old).lower():
                return "has no meaning in laminar flow"
        if isinstance(old, InitialValue) and old.field == "U" and not old.region and any(old.value):
            scales = case_scales(self.case) if any(map(is_speed, self.newer)) else None
            if scales and math.isclose(math.hypot(*old.value), scales.speed or 0, rel_tol=1e-3):
                return "was the inflow's velocity, and follows it"
        return ""

    def _outcome_only(self, old: Requirement) -> str:
        """For a statement that stays only if the changed case meets it. An unconfirmed one stays open."""
        kinds = {new.kind for new in self.newer}
        is_physical = not kinds.isdisjoint(_PHYSICAL)
        if isinstance(old, FlowNumber) and is_physical:
            return f"gives way: {old.name} follows from the new values, and the rest stay"
        if any(entry.requirement == old for entry in self.ledger.open_entries):
            return ""
        match old:
            case Model() if old.aspect in _OF_THE_SOLVER and "model" in kinds:
                return "gives way to the new model"
            case InitialValue() if old.region and "initial_value" in kinds:
                return "gives way to the new initial values"
            case NamedEntry() if (
                "time_control" in kinds
                if old.file == CONTROL_DICT
                else is_physical and not old.file.startswith("system/")
            ):
                return "gives way to the new values"
            case Cells() if old.bound == "at_most" and kinds & {"cells", "refinement"}:
                return "gives way to the new mesh"
        return ""


def _condition(stated: Requirement) -> str:
    return stated.condition if isinstance(stated, BoundaryCondition) else ""


def _sets_viscosity(stated: Requirement) -> bool:
    return isinstance(stated, Fluid) or (isinstance(stated, MaterialProperty) and stated.name in _VISCOSITIES)


def _same_of_material(new: Fluid | MaterialProperty, old: Fluid | MaterialProperty) -> bool:
    if new.phase and old.phase and new.phase.lower() != old.phase.lower():
        return False
    if isinstance(new, Fluid):
        return old.name != "g"
    return isinstance(old, MaterialProperty) and (
        new.name == old.name or any({new.name, old.name} <= forms for forms in _ONE_PROPERTY)
    )


def _same_of_time(new: TimeControl, old: TimeControl) -> bool:
    if new.setting == old.setting or {new.setting, old.setting} == _WRITING:
        return True
    adapts = [
        each.setting == "max_courant" or (each.setting == "adaptive" and bool(each.value))
        for each in (new, old)
    ]
    is_fixed = [each.setting in ("step", "adaptive") for each in (new, old)]
    return adapts[0] != adapts[1] and (is_fixed[1] if adapts[0] else new.setting == "adaptive")


def _same_of_mesh(new: Requirement, old: Requirement) -> bool:
    match new, old:
        case Cells(), Cells():
            is_budget = old.bound == "at_most" and new.bound != "at_most"
            return not is_budget and (new.axis == old.axis or None in (new.axis, old.axis))
        case Refinement(), Refinement():
            return (new.boundary, new.region) == (old.boundary, old.region)
        case (Cells(), Refinement()) | (Refinement(), Cells()):
            return is_cell_size(new) or is_cell_size(old)
        case Extent(), Extent():
            return new.axis == old.axis
        case Domain(), Extent():
            return new.shape == "pipe" and bool(new.size) and old.axis != "x"
        case BoundaryRole(), BoundaryRole():
            return bool(new.boundary.side) and new.boundary.side == old.boundary.side
    return {new.kind, old.kind} <= {"domain", "free_shape"}
