"""The applier of Fluid."""

import math

from foam_agent.build.tutorial.editor import Editor, requested
from foam_agent.build.tutorial.materials import Material, materials_of, places
from foam_agent.build.tutorial.properties import set_property
from foam_agent.build.tutorial.state import materials_named_by, stated_property
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import Reason
from foam_agent.openfoam.values import significant
from foam_agent.problem.fluids import FluidProperties, fluid_properties
from foam_agent.problem.requirements import (
    BoundaryValue,
    FieldValue,
    Fluid,
    InitialValue,
    MaterialProperty,
    on_datum,
)

_MOLAR_MASS_OF_AIR = 28.96


def apply_fluid(editor: Editor, fluid: Fluid) -> None:
    for material in materials_named_by(editor, fluid):
        _refuse_other_phase(material, fluid)
        if _needs_nothing(material, fluid):
            continue
        found = fluid_properties(fluid.name, fluid.temperature, fluid.absolute_pressure)
        if found and _give_equation_of_state(material, found, requested(fluid)):
            state = f"CoolProp, at {found.temperature:g} K and {found.pressure:g} Pa"
            reason = Reason(f"{requested(fluid).text} ({state})", "requested")
            _give_properties(material, found, reason)


def _refuse_other_phase(material: Material, fluid: Fluid) -> None:
    """A case's only fluid must keep its phase where it comes in and at the start."""
    editor = material.editor
    if len(materials_of(editor)) > 1 or material.thermo("mixture") not in ("", "pureMixture"):
        return
    stated: list[FieldValue] = [*editor.stated(BoundaryValue), *editor.stated(InitialValue)]
    pressures = [
        on_datum(each, absolute=True)[0]
        for each in stated
        if each.field == "p" and each.unit == "Pa" and each.value and (each.datum or material.thermo_file)
    ]
    pressure = fluid.absolute_pressure or min((each for each in pressures if each > 0), default=None)
    for each in () if stated_property(material, "nu", "mu") else stated:
        is_of_fluid = isinstance(each, InitialValue) or "inlet" in (each.boundary.role, each.boundary.name)
        if is_of_fluid and each.value and (each.field, each.unit) == ("T", "K"):
            fluid_properties(fluid.name, each.value[0], pressure)


def _needs_nothing(material: Material, fluid: Fluid) -> bool:
    if material.thermo("mixture") not in ("", "pureMixture"):
        return True
    if not material.thermo_file and not material.find("rho", "Pr") and stated_property(material, "nu"):
        return True
    # Such a gas's density does not follow from its molar mass.
    if fluid.temperature or fluid.absolute_pressure or material.thermo("equationOfState") == "Boussinesq":
        return False
    # A liquid's viscosity in a tutorial may be that of any temperature.
    if material.thermo_file and material.is_liquid:
        return False
    name, weight = fluid.name.lower(), material.number("molWeight") or 0
    is_air = name == "air" and math.isclose(weight, _MOLAR_MASS_OF_AIR, rel_tol=0.01)
    return is_air or name == material.name.lower()


def _give_equation_of_state(material: Material, fluid: FluidProperties, reason: Reason) -> bool:
    """Whether the material's model can stand for the fluid, if need be after a change of its gas law."""
    file, editor = material.thermo_file, material.editor
    if file and material.thermo("equationOfState") == "Boussinesq":
        # Its density and expansion hold at this temperature.
        editor.set(file, "mixture/equationOfState/T0", significant(fluid.temperature, 6), reason)
    if not (file and fluid.liquid and material.is_ideal_gas):
        return True
    if (material.thermo("type"), material.thermo("thermo")) != ("heRhoThermo", "hConst"):
        return False
    # A constant density would take the buoyancy away.
    expands = fluid.expansion is not None and any(values.numbers(editor.get("constant/g", "value")))
    entries = {"rho0": fluid.density, "T0": fluid.temperature, "beta": fluid.expansion or 0}
    editor.set(file, "thermoType/equationOfState", "Boussinesq" if expands else "rhoConst", reason)
    for key, value in entries.items() if expands else [("rho", fluid.density)]:
        editor.set(file, f"mixture/equationOfState/{key}", significant(value, 6), reason)
    return True


def _give_properties(material: Material, fluid: FluidProperties, reason: Reason) -> None:
    viscosity = ("mu", fluid.dynamic_viscosity) if material.thermo_file else ("nu", fluid.kinematic_viscosity)
    for name, value, rivals in (
        ("molWeight", fluid.molar_mass, ("R",)),
        ("rho", fluid.density, ()),
        ("Cp", fluid.heat_capacity, ("Cv", "gamma")),
        (*viscosity, ("nu", "mu")),
        ("Pr", fluid.prandtl, ("kappa",)),
    ):
        if value and not stated_property(material, name, *rivals):
            set_property(material, name, significant(value, 6), reason)
    editor = material.editor
    stated = {requirement.name for requirement in editor.stated(MaterialProperty)}
    if fluid.expansion and "beta" not in stated and (place := material.find("beta")):
        editor.set(*place, significant(fluid.expansion, 6), reason)
    against_gas = sum(other.is_liquid for other in materials_of(editor)) == 1
    if fluid.surface_tension and against_gas and "sigma" not in stated:
        for file in ("constant/transportProperties", "constant/phaseProperties"):
            for place in places(editor, file, "sigma"):
                if values.value_type(editor.get(*place) or "") != "list":
                    editor.set(*place, significant(fluid.surface_tension, 6), reason)
