"""The inert species makes up the rest of a mixture whose other shares the request has changed."""

from foam_agent.ledger.appliers.editor import Editor
from foam_agent.ledger.appliers.field_files import FieldFile, uniform
from foam_agent.ledger.requirements import BoundaryValue
from foam_agent.openfoam.changes import ASSUMED

_THERMO = "constant/thermophysicalProperties"
_REASON = f"{ASSUMED}the inert species makes up the rest"


def balance_species(editor: Editor) -> None:
    """The solver does this in the cells, but leaves a fixed value on a boundary as it is."""
    name = editor.get(_THERMO, "inertSpecie")
    if not name or not (inert := FieldFile.of(editor, name)):
        return
    fields = (
        FieldFile.of(editor, each) for each in FieldFile.names(editor) if each[0].isupper() and each != name
    )
    others = {field.name: field for field in fields if field and not any(field.dimensions or (1,))}
    for stated in (each for each in editor.stated(BoundaryValue) if each.field in others):
        for patch in inert.patches_at(stated.boundary):
            rest = 1 - sum(sum(field.imposed(patch)) for field in others.values())
            if inert.condition(patch).get("type") == "fixedValue" and rest > -1e-9:
                inert.update(patch, {"value": uniform(round(abs(rest), 9))}, _REASON)
