"""The density and the thermodynamic state on which conversions rest. Nothing here is guessed."""

import math

from foam_agent.build.tutorial.editor import Editor
from foam_agent.build.tutorial.field_files import FieldFile
from foam_agent.build.tutorial.materials import Material, materials_for, materials_of
from foam_agent.openfoam.materials import BAROTROPIC_LAW, KEYWORDS
from foam_agent.openfoam.values import KINEMATIC_PRESSURE, PASCAL
from foam_agent.problem.fluids import expected_phase, fluid_properties
from foam_agent.problem.requirements import Fluid, MaterialProperty
from foam_agent.problem.unit_names import dimensions_of


def stated_property(material: Material, *names: str) -> MaterialProperty | None:
    for stated in material.editor.stated(MaterialProperty):
        meant = materials_for(material.editor, stated.phase) if stated.name in names else []
        if stated.value and material.name in [other.name for other in meant]:
            return stated
    return None


def named_fluid(material: Material) -> Fluid | None:
    for fluid in material.editor.stated(Fluid):
        if material.name in [other.name for other in materials_named_by(material.editor, fluid)]:
            return fluid
    return None


def materials_named_by(editor: Editor, fluid: Fluid) -> list[Material]:
    word = (fluid.phase or fluid.name).lower()
    names = [material.name.lower() for material in materials_of(editor)]
    if not fluid.phase and len(names) > 1 and not any(word in name for name in names):
        word = expected_phase(fluid.name) or word
    return [material for material in materials_for(editor, word) if not material.is_solid]


def _inflow_value(editor: Editor, name: str, material: Material) -> float | None:
    """A scalar field's value where the flow comes in, or else at the start."""
    fields = FieldFile.called(editor, name)
    own = [field for field in fields if material.name in (field.region, field.name.partition(".")[2])]
    for field in own or fields:
        velocity = FieldFile.of(editor, "U", field.region)
        inlets = [p for p in field.patches if velocity and p.type != "wall" and any(velocity.imposed(p))]
        for found in (*map(field.imposed, inlets), field.internal):
            if found and found[0] > 0:
                return found[0]
    return None


def density_of(material: Material) -> float | None:
    if stated := stated_property(material, "rho"):
        return stated.value[0]
    if gas_constant := material.gas_constant:
        pressure = material.number("pRef") or _inflow_value(material.editor, "p", material)
        temperature = _inflow_value(material.editor, "T", material)
        return pressure / (gas_constant * temperature) if pressure and temperature else None
    barotropic = material.editor.number(BAROTROPIC_LAW, "rho0")
    if density := barotropic or material.number(*KEYWORDS["rho"]):
        return density
    dynamic, kinematic = stated_property(material, "mu"), stated_property(material, "nu")
    if dynamic and kinematic and kinematic.value[0]:
        return dynamic.value[0] / kinematic.value[0]
    fluid = named_fluid(material)
    properties = fluid and fluid_properties(fluid.name, fluid.temperature, fluid.absolute_pressure)
    return properties.density if properties else None


def main_density(editor: Editor) -> float | None:
    materials = materials_for(editor, None)
    return density_of(materials[0]) if materials else None


def in_units_of(field: FieldFile, value: list[float], unit: str) -> list[float] | None:
    """A stated value as the field's file holds it, or None if that takes a density which nobody gave."""
    if field.name not in ("p", "p_rgh"):
        return value
    given, held = dimensions_of(unit) if unit else None, (field.dimensions or ())[:5]
    if (given, held) in ((PASCAL, KINEMATIC_PRESSURE), (KINEMATIC_PRESSURE, PASCAL)) and any(value):
        density = main_density(field.editor)
        return [value[0] / density if given == PASCAL else value[0] * density] if density else None
    if field.name == "p_rgh" and (offset := field.editor.number("constant/pRef", "value")):
        return [value[0] - offset]
    # A gas law needs an absolute pressure, and which one a gauge pressure stands for is not stated.
    absolute = any(material.gas_constant for material in materials_for(field.editor, "gas"))
    return None if absolute and value[0] <= 0 and any(field.internal) else value


def conductivity_of(material: Material) -> float | None:
    if stated := stated_property(material, "kappa"):
        return stated.value[0]
    if written := material.number(*KEYWORDS["kappa"]):
        return written
    fluid = named_fluid(material)
    if properties := fluid and fluid_properties(fluid.name, fluid.temperature, fluid.absolute_pressure):
        return properties.conductivity
    capacity = stated_property(material, "Cp")
    factors = (
        material.number("nu"),
        density_of(material),
        capacity.value[0] if capacity else material.heat_capacity,
    )
    prandtl = material.number("Pr")
    return math.prod(factor or 0 for factor in factors) / prandtl if prandtl else None


def fields_meant(editor: Editor, name: str, value: list[float]) -> list[tuple[FieldFile, list[float]]]:
    """The fields that a name stands for, each with its value. One phase's share fixes the other's."""
    fields = FieldFile.called(editor, name) or FieldFile.called(editor, {"p": "p_rgh"}.get(name, name))
    if not name.startswith("alpha.") or fields:
        return [(field, value) for field in fields if name != "alpha" or len(fields) == 1]
    meant = [f"alpha.{material.name}" for material in materials_for(editor, name.partition(".")[2])]
    fractions = FieldFile.called(editor, "alpha")
    if len(meant) != 1 or len(fractions) != 1:
        return []
    return [(fractions[0], value if fractions[0].name in meant else [1 - value[0]])]
