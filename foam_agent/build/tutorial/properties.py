"""The applier of MaterialProperty."""

import math
import re
from collections.abc import Callable

from foam_agent.build.tutorial.editor import Editor, requested
from foam_agent.build.tutorial.field_files import plain
from foam_agent.build.tutorial.materials import Material, Place, materials_for, places
from foam_agent.build.tutorial.state import density_of, stated_property
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import Reason, assumed
from foam_agent.openfoam.inputs import LAYER_GRAVITY
from foam_agent.openfoam.materials import (
    BAROTROPIC_LAW,
    GAS_CONSTANT,
    GASES,
    KEYWORDS,
    PHASE_PROPERTIES,
    TENSION_OF_PAIR,
)
from foam_agent.problem.requirements import MaterialProperty

# Each rests on those before it: a viscosity on the density, a conductivity on the viscosity.
ORDER = ("molWeight", "R", "rho", "Cp", "Cv", "gamma", "nu", "mu", "Pr", "kappa")

_KEYWORDS = KEYWORDS | {"beta": ("beta", "alphav", "alpha"), "alpha": ("alpha", "alphav", "DT")}
_PRANDTL_OF_A_GAS = 0.7
_ROUNDING = 2e-4


def apply_property(editor: Editor, stated: MaterialProperty) -> None:
    reason = requested(stated)
    if stated.name == "g":
        _set_gravity(editor, stated.value, reason)
    elif stated.name in _SETTERS and len(stated.value) == 1:
        for material in materials_for(editor, stated.phase):
            set_property(material, stated.name, in_openfoam_units(stated), reason)
    elif stated.value and (place := _place_of(editor, stated)):
        _set_constant(editor, place, stated.value, reason)
    elif stated.name == "sigma" and len(stated.value) == 1:
        _set_tension_of_pair(editor, stated.value[0], reason)


def in_openfoam_units(stated: MaterialProperty) -> float:
    per_mole = stated.name == "molWeight" and stated.unit == "kg/mol"
    return 1000 * stated.value[0] if per_mole else stated.value[0]


def set_property(material: Material, name: str, value: float, reason: Reason) -> None:
    """Put a property into whichever entry stands for it in this material's model."""
    _SETTERS[name](material, value, reason)


def _put(material: Material, keys: tuple[str, ...], value: float, reason: Reason) -> bool:
    if place := material.find(*keys):
        material.editor.set(*place, value, reason)
    return place is not None


def _derive(material: Material, key: str, value: float, reason: Reason) -> None:
    """Like `_put`, but an entry that agrees to the rounding of the user's figures stays."""
    present = material.number(key)
    if present and math.isclose(present, value, rel_tol=_ROUNDING):
        value = present
    _put(material, (key,), value, reason)


def _set_density(material: Material, value: float, reason: Reason) -> None:
    if material.thermo_file:
        _put(material, ("rho", "rho0"), value, reason)
    elif material.editor.case.has(BAROTROPIC_LAW):
        _set_barotropic_density(material, value, reason)
    elif not _put(material, KEYWORDS["rho"], value, reason):
        # The solver has no use for it, but pressures and forces are reported in Pa and N by way of it.
        material.editor.set(material.sources[0].file, f"{material.sources[0].entry}rho", value, reason)


def _set_barotropic_density(material: Material, value: float, reason: Reason) -> None:
    """The law gives the density. A phase's own entry only weighs its viscosity."""
    editor = material.editor
    _put(material, ("rho",), value, reason)
    if material.name not in GASES:
        for key in ("rholSat", "rho0"):
            for place in places(editor, BAROTROPIC_LAW, key):
                editor.set(*place, value, reason)
    elif saturation := editor.number(BAROTROPIC_LAW, "pSat"):
        editor.set(BAROTROPIC_LAW, "psiv", value / saturation, reason)


def _set_kinematic_viscosity(material: Material, value: float, reason: Reason) -> None:
    if material.is_solid:
        # In a solid, nu is Poisson's ratio.
        _put(material, ("nu",), value, reason)
    elif material.thermo_file or not _put(material, ("nu",), value, reason):
        density = density_of(material) if value else 1.0
        if density and not stated_property(material, "mu"):
            _put_dynamic_viscosity(material, value * density, reason)


def _set_dynamic_viscosity(material: Material, value: float, reason: Reason) -> None:
    # Beside nu, a mu is a magnetic permeability.
    if material.thermo_file or (material.find("mu") and not material.find("nu")):
        _put_dynamic_viscosity(material, value, reason)
    elif not stated_property(material, "nu") and (density := density_of(material) if value else 1.0):
        _put(material, ("nu",), value / density, reason)


def _put_dynamic_viscosity(material: Material, value: float, reason: Reason) -> None:
    file, editor = material.thermo_file, material.editor
    varies = material.thermo("transport") == "sutherland"
    if file and varies and material.thermo("mixture") == "pureMixture":
        if material.thermo("thermo") not in ("hConst", "eConst"):
            return
        editor.set(file, "thermoType/transport", "const", reason)
        editor.set(file, "mixture/transport/mu", value, reason)
        if not material.find("Pr"):
            editor.set(file, "mixture/transport/Pr", _PRANDTL_OF_A_GAS, assumed("a gas's Prandtl number"))
    elif not varies:
        _put(material, ("mu",), value, reason)


def _set_heat_capacity(material: Material, value: float, reason: Reason) -> None:
    if not _put(material, KEYWORDS["Cp"], value, reason):
        _put(material, ("Cv",), value - (material.gas_constant or 0), reason)


def _set_heat_capacity_at_volume(material: Material, value: float, reason: Reason) -> None:
    if not _put(material, ("Cv",), value, reason) and not stated_property(material, "Cp"):
        _derive(material, "Cp", value + (material.gas_constant or 0), reason)


def _set_gas_constant(material: Material, value: float, reason: Reason) -> None:
    if not material.is_ideal_gas:
        _put(material, ("R",), value, reason)
    elif value > 0 and not stated_property(material, "molWeight"):
        _derive(material, "molWeight", GAS_CONSTANT / value, reason)


def _set_heat_ratio(material: Material, value: float, reason: Reason) -> None:
    gas_constant, capacity = material.gas_constant, material.heat_capacity
    if _put(material, ("gamma",), value, reason) or not (gas_constant and capacity and value > 1):
        return
    if not stated_property(material, "Cp", "Cv"):
        _derive(material, "Cp", gas_constant * value / (value - 1), reason)
        _derive(material, "Cv", gas_constant / (value - 1), reason)
    elif not stated_property(material, "R", "molWeight"):
        at_volume = None if stated_property(material, "Cp") else stated_property(material, "Cv")
        capacity = value * at_volume.value[0] if at_volume else capacity
        _derive(material, "molWeight", GAS_CONSTANT * value / (capacity * (value - 1)), reason)
        _derive(material, "Cp", capacity, reason)
        _derive(material, "Cv", capacity / value, reason)


def _set_conductivity(material: Material, value: float, reason: Reason) -> None:
    if _put(material, KEYWORDS["kappa"], value, reason) or stated_property(material, "Pr") or value <= 0:
        return
    density, heat = (stated_property(material, name) for name in ("rho", "Cp"))
    if density and heat and not stated_property(material, "DT"):
        # A solver of pure conduction knows only the diffusivity.
        _put(material, ("DT",), value / (density.value[0] * heat.value[0]), reason)
    viscosity = material.number("mu") or (material.number("nu") or 0) * (density_of(material) or 0)
    stated = stated_property(material, "Cp")
    if viscosity and (capacity := stated.value[0] if stated else material.heat_capacity):
        _derive(material, "Pr", viscosity * capacity / value, reason)


def _plain_setter(key: str) -> Callable[[Material, float, Reason], object]:
    return lambda material, value, reason: _put(material, (key,), value, reason)


_SETTERS: dict[str, Callable[[Material, float, Reason], object]] = {
    "rho": _set_density,
    "nu": _set_kinematic_viscosity,
    "mu": _set_dynamic_viscosity,
    "Cp": _set_heat_capacity,
    "Cv": _set_heat_capacity_at_volume,
    "R": _set_gas_constant,
    "gamma": _set_heat_ratio,
    "kappa": _set_conductivity,
    "molWeight": _plain_setter("molWeight"),
    "Pr": _plain_setter("Pr"),
}


def _set_gravity(editor: Editor, value: list[float], reason: Reason) -> None:
    files = ("constant/g", *(f"constant/{region}/g" for region in editor.case.regions))
    for file, entry in (*((file, "value") for file in files), (LAYER_GRAVITY, "g")):
        present = values.numbers(editor.get(file, entry))
        if len(value) == 1:
            down = present if any(present) else [0.0, -1.0, 0.0]
            editor.set(file, entry, [abs(value[0]) * part / math.hypot(*down) for part in down], reason)
        elif value:
            editor.set(file, entry, [*value, 0.0][:3], reason)


def _set_tension_of_pair(editor: Editor, value: float, reason: Reason) -> None:
    listed = editor.get(PHASE_PROPERTIES, "surfaceTension") or ""
    if len(TENSION_OF_PAIR.findall(listed)) == 1:
        text = TENSION_OF_PAIR.sub(f"sigma {values.to_text(value)};", listed)
        editor.set(PHASE_PROPERTIES, "surfaceTension", text, reason)


def _place_of(editor: Editor, stated: MaterialProperty) -> Place | None:
    keys = _KEYWORDS.get(stated.name, (stated.name,))
    for material in materials_for(editor, stated.phase):
        if place := material.find(*keys):
            return place
    files = [file for file in editor.case.files("constant") if re.search(r"(Properties|Transport)\b", file)]
    found = [place for file in files for place in places(editor, file, keys[0])]
    return found[0] if len(found) == 1 else None


def _set_constant(editor: Editor, place: Place, value: list[float], reason: Reason) -> None:
    # Euler solvers list a coefficient for each pair of phases, as in `((a and b) 0.07)`.
    pair = re.fullmatch(r"\(\s*(\([^()]*\))\s*[^\s(){}]+\s*\)", editor.get(*place) or "")
    text = values.to_text(plain(value))
    editor.set(*place, f"({pair[1]} {text})" if pair else text, reason)
