"""Shares that must add up to one: what the request does not give makes up the rest."""

from foam_agent.build.tutorial.editor import Editor
from foam_agent.build.tutorial.field_files import FieldFile
from foam_agent.openfoam.changes import assumed
from foam_agent.openfoam.dialect import thermo_file
from foam_agent.openfoam.writing import uniform
from foam_agent.problem.requirements import BoundaryValue

_ROUNDING = 1e-9


def balance_shares(editor: Editor) -> None:
    """A solver does this in the cells, but leaves a fixed value on a boundary as it is."""
    for stated in editor.stated(BoundaryValue):
        fields = {field.name: field for field in _shares_beside(editor, stated.field)}
        others = [name for name in fields if name != stated.field]
        name = others[0] if len(others) == 1 else editor.get(thermo_file(editor.case), "inertSpecie")
        if stated.field in fields and name in others:
            _make_up(fields.pop(name), list(fields.values()), stated)


def _shares_beside(editor: Editor, name: str) -> list[FieldFile]:
    """The phases' volume fractions, or the species' mass fractions."""
    if name.startswith("alpha."):
        return FieldFile.called(editor, "alpha")
    if not editor.get(thermo_file(editor.case), "inertSpecie"):
        return []
    fields = (FieldFile.of(editor, each) for each in FieldFile.names(editor) if each[0].isupper())
    return [field for field in fields if field and not any(field.dimensions or (1,))]


def _make_up(field: FieldFile, others: list[FieldFile], stated: BoundaryValue) -> None:
    for patch in field.patches_at(stated.boundary):
        rest = 1 - sum(sum(other.imposed(patch)) for other in others)
        if field.condition(patch).get("type") == "fixedValue" and rest > -_ROUNDING:
            reason = assumed(f"{field.name} makes up the rest")
            field.update(patch, {"value": uniform(round(abs(rest), 9))}, reason)
