"""Puts requirements into a meshed case: one applier for each kind, then the values that depend on them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from foam_agent.build.tutorial import properties, time_controls
from foam_agent.build.tutorial.baseline import Baseline, measure
from foam_agent.build.tutorial.boundary_conditions import apply_boundary_condition
from foam_agent.build.tutorial.boundary_values import apply_boundary_value
from foam_agent.build.tutorial.dependent_values import fields_before, follow_fields
from foam_agent.build.tutorial.editor import Editor
from foam_agent.build.tutorial.flow_numbers import apply_flow_number
from foam_agent.build.tutorial.initial_values import apply_initial_value
from foam_agent.build.tutorial.named_entries import apply_named_entry
from foam_agent.build.tutorial.named_fluids import apply_fluid
from foam_agent.build.tutorial.open_times import follow_time
from foam_agent.build.tutorial.species import balance_shares
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.dictionary import EntryError
from foam_agent.openfoam.syntax import DictionaryError
from foam_agent.problem.requirements import (
    Boundary,
    BoundaryCondition,
    BoundaryValue,
    FlowNumber,
    Fluid,
    InitialValue,
    MaterialProperty,
    NamedEntry,
    Requirement,
    TimeControl,
)

__all__ = ["Baseline", "apply_requirements"]

_Kind = TypeVar("_Kind")
# These need the fluid's state or the inflow's speed, which plain values give.
_DERIVED_MEASURES = ("mass_flow_rate", "heat_flux")


def apply_requirements(
    case: Case, requirements: Sequence[Requirement], *, before: Baseline | None = None
) -> list[Change]:
    """Apply what can be placed and return the changes. The rest is left for the checkers to report.

    `before` is `Baseline.of(case)` from before meshing. With it, the time step and the end time follow a
    resized or refined mesh too. A value that we chose has the basis `assumed`.
    """
    editor = Editor(case, requirements)
    now, old_fields = measure(editor), fields_before(editor)
    old = before or now
    old = old.model_copy(update={"speed": now.speed}) if old.speed is None else old
    on_boundaries = sorted(editor.stated(BoundaryValue), key=lambda stated: _precision(stated.boundary))
    conditions = sorted(editor.stated(BoundaryCondition), key=lambda stated: _precision(stated.boundary))
    initial = sorted(editor.stated(InitialValue), key=lambda stated: stated.region is None)

    def measured(*measures: str) -> list[BoundaryValue]:
        return [stated for stated in on_boundaries if stated.measure in measures]

    _each(editor, apply_named_entry, editor.stated(NamedEntry))
    _each(editor, apply_fluid, editor.stated(Fluid))
    _apply_properties(editor)
    _each(editor, apply_boundary_condition, conditions)
    _each(editor, apply_boundary_value, measured("value", "volume_flow_rate", "angular_speed"))
    _each(editor, apply_initial_value, initial)
    # A gas's density has changed with its pressure and temperature, and its viscosities with that.
    _apply_properties(editor)
    _each(editor, apply_boundary_value, measured(*_DERIVED_MEASURES))
    _each(
        editor, apply_flow_number, sorted(editor.stated(FlowNumber), key=lambda stated: stated.name != "Ma")
    )
    _each(editor, apply_boundary_value, measured("turbulence_intensity"))
    follow_fields(old_fields)
    balance_shares(editor)
    # The starting temperature has followed the walls', and a gas's density with it.
    _each(editor, apply_flow_number, [stated for stated in editor.stated(FlowNumber) if stated.name == "Ra"])
    controls = sorted(
        editor.stated(TimeControl), key=lambda stated: time_controls.ORDER.index(stated.setting)
    )
    _each(editor, time_controls.apply_time_control, controls)
    follow_time(editor, old)
    # A stated interval that is written as a count of steps has to follow the step.
    _each(editor, time_controls.apply_time_control, controls)
    return editor.changes


def _each(editor: Editor, applier: Callable[[Editor, _Kind], None], requirements: Iterable[_Kind]) -> None:
    for requirement in requirements:
        with suppress(EntryError, DictionaryError):
            applier(editor, requirement)


def _apply_properties(editor: Editor) -> None:
    ranks = {name: rank for rank, name in enumerate(properties.ORDER)}
    ordered = sorted(editor.stated(MaterialProperty), key=lambda stated: ranks.get(stated.name, -1))
    _each(editor, properties.apply_property, ordered)


def _precision(boundary: Boundary) -> int:
    """What is said of one wall comes after, and so overrides, what is said of all."""
    return 2 * bool(boundary.name) + bool(boundary.side)
