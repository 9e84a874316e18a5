"""A region's material as OpenFOAM's thermophysical model."""

import numpy as np
from numpy.polynomial import Polynomial
from scipy.integrate import trapezoid

from foam_agent.build.compiler.thermal.materials import COLDEST, HOTTEST, Material, Property
from foam_agent.build.compiler.thermal.state import Heat
from foam_agent.openfoam.values import to_text
from foam_agent.openfoam.writing import Entries

_TERMS = 8
_MISFIT = 3e-4
"""As a share of a property's range."""


def fluid_thermo(heat: Heat) -> Entries:
    """The density does not follow the pressure, so the solver's pressure may be a gauge one."""
    material = heat.material
    transport: Entries = {"mu": _table(material, "viscosity"), "kappa": _table(material, "conductivity")}
    if not material.temperatures and material.prandtl:
        models = ("const", "hConst", "rhoConst")
        density: Entries = {"rho": material.at("density")}
        capacity: Entries = {"Cp": material.at("heat_capacity")}
        transport = {"mu": material.at("viscosity"), "Pr": material.prandtl}
    elif not _is_tabulated(material):
        models = ("tabulated", "hPolynomial", "icoPolynomial")
        density = {"rhoCoeffs<8>": _polynomial(heat, "density")}
        capacity = {"CpCoeffs<8>": _polynomial(heat, "heat_capacity")}
    else:
        models = ("tabulated", "hTabulated", "icoTabulated")
        density, capacity = {"rho": _table(material, "density")}, {"Cp": _table(material, "heat_capacity")}
    return _thermo("heRhoThermo", models, density, capacity, transport) | {"dpdt": "off"}


def solid_thermo(material: Material, lead: Material) -> Entries:
    """Regions that share a matrix converge together only if they count enthalpy alike, so as `lead` does.

    A solid stores heat by the product of its heat capacity and its density, so the density makes up for that.
    """
    capacity: Entries = {"Cp": lead.at("heat_capacity")}
    if _is_tabulated(lead):
        rising = [COLDEST, *(each for each in lead.temperatures if each < lead.temperature), lead.temperature]
        enthalpy = trapezoid([lead.at("heat_capacity", each) for each in rising], rising)
        capacity |= {"Tref": lead.temperature, "Href": float(enthalpy)}
    density = material.at("density") * material.at("heat_capacity") / lead.at("heat_capacity")
    transport: Entries = {"kappa": material.at("conductivity")}
    return _thermo("heSolidThermo", ("constIso", "hConst", "rhoConst"), {"rho": density}, capacity, transport)


def _is_tabulated(material: Material) -> bool:
    """A tabulated density adds p / rho to the enthalpy, which is right only for a liquid."""
    return material.is_fluid and not material.is_gas and bool(material.temperatures or not material.prandtl)


def _thermo(
    kind: str, models: tuple[str, str, str], density: Entries, capacity: Entries, transport: Entries
) -> Entries:
    chosen = dict(zip(("transport", "thermo", "equationOfState"), models, strict=True))
    return {
        "thermoType": {
            "type": kind,
            "mixture": "pureMixture",
            **chosen,
            "specie": "specie",
            "energy": "sensibleEnthalpy",
        },
        "mixture": {
            "specie": {"molWeight": 1},
            "equationOfState": density,
            "thermodynamics": {**capacity, "Hf": 0, "Sf": 0},
            "transport": transport,
        },
    }


def _table(material: Material, name: Property) -> str:
    inner = material.temperatures if len(material.values[name]) > 1 else ()
    rows = [(each, material.at(name, each)) for each in np.array([COLDEST, *inner, HOTTEST]).tolist()]
    return "(\n" + "".join(f"            {to_text(row)}\n" for row in rows) + "        )"


def _polynomial(heat: Heat, name: Property) -> list[float]:
    """Of the lowest degree that follows the tabulated values, and closest where the fluid is expected."""
    material, (low, high) = heat.material, heat.bounds
    points = np.array([each for each in material.temperatures if low <= each <= high] or [low])
    values = np.array([material.at(name, each) for each in points])
    weights = np.where((heat.low - 5 <= points) & (points <= heat.high + 5), 10, 1) / values
    for degree in range(min(_TERMS, len(points))):
        fit = Polynomial.fit(points, values, degree, w=weights, domain=(low, high))
        if np.abs(fit(points) - values).max() <= _MISFIT * np.ptp(values) + 1e-9 * values.max():
            break
    return [*map(float, fit.convert().coef), *[0.0] * _TERMS][:_TERMS]
