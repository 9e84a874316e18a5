"""How a region's material holds and conducts heat, as its solver has it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial
from scipy.interpolate import make_interp_spline

from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.expansion import as_text, lookup
from foam_agent.openfoam.materials import GAS_CONSTANT, Material, State, materials
from foam_agent.openfoam.snapshot import MissingValuesError, Snapshot

OfTemperature = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Thermal:
    """A kinematic solver has a density and a heat capacity of 1, and a diffusivity for its conductivity."""

    material: Material
    capacity: OfTemperature
    enthalpy: OfTemperature
    conductivity: OfTemperature

    @classmethod
    def of(cls, now: Snapshot) -> "Thermal":
        found = materials(now.case, now.region)
        if len(found) != 1:
            raise MissingValuesError("there is not one material")
        material = found[0]
        if not material.is_thermo:
            return cls(
                material, Polynomial([1]), Polynomial([0, 1]), Polynomial([_diffusivity(material, now)])
            )
        if material.model("mixture") != "pureMixture":
            raise MissingValuesError("species carry heat")
        capacity, enthalpy = _capacity(material)
        return cls(material, capacity, enthalpy, _conductivity(material, capacity))

    def density(self, now: Snapshot) -> Floats:
        """In each cell."""
        if not self.material.is_thermo:
            return np.ones_like(now.volumes)
        if self.material.model("equationOfState") == "rhoConst":
            return np.full_like(now.volumes, _number(self.material, "equationOfState/rho"))
        if self.material.model("equationOfState") == "perfectGas":
            return now.cells("p")[:, 0] / now.cells("T")[:, 0] / _gas_constant(self.material)
        return now.cells("rho")[:, 0]


def _diffusivity(material: Material, now: Snapshot) -> float:
    given, viscosity, prandtl = (material.read(name, State()) for name in ("DT", "nu", "Pr"))
    if now.has("DT") and not np.ptp(field := now.cells("DT")):
        return float(field[0, 0])
    if given and not now.has("DT") and not now.has("p"):
        return given.value
    if viscosity and prandtl and prandtl.value and now.has("alphat") and "beta" in material.tree:
        return viscosity.value / prandtl.value
    raise MissingValuesError("the solver has no energy equation that is known")


def _numbers(material: Material, entry: str) -> list[float]:
    if not (found := values.numbers(as_text(lookup(material.tree, f"mixture/{entry}") or ""))):
        raise MissingValuesError(f"the material has no {entry}")
    return found


def _number(material: Material, entry: str) -> float:
    return _numbers(material, entry)[0]


def _table(material: Material, entry: str) -> Floats:
    """A row of temperatures, and a row of values."""
    return np.array(_numbers(material, entry)).reshape(-1, 2).T


def _gas_constant(material: Material) -> float:
    return GAS_CONSTANT / _number(material, "specie/molWeight")


def _capacity(material: Material) -> tuple[OfTemperature, OfTemperature]:
    """At constant pressure, and its integral."""
    model = material.model("thermo")
    if model == "janaf":
        low, high = (
            Polynomial(_numbers(material, f"thermodynamics/{side}CpCoeffs")[:5]) * _gas_constant(material)
            for side in ("low", "high")
        )
        joint = _number(material, "thermodynamics/Tcommon")
        return (
            lambda at: np.where(at < joint, low(at), high(at)),
            lambda at: np.where(at < joint, low.integ(lbnd=joint)(at), high.integ(lbnd=joint)(at)),
        )
    if model == "hTabulated":
        knots, capacities = _table(material, "thermodynamics/Cp")
        line = make_interp_spline(knots, capacities, k=1)
        return line, line.antiderivative()
    entry = {"hConst": "Cp", "eConst": "Cv", "hPolynomial": "CpCoeffs<8>"}.get(model, model)
    capacity = Polynomial(_numbers(material, f"thermodynamics/{entry}"))
    if model == "eConst" and material.model("equationOfState") == "perfectGas":
        capacity += _gas_constant(material)
    return capacity, capacity.integ()


def _conductivity(material: Material, capacity: OfTemperature) -> OfTemperature:
    model = material.model("transport")
    if model == "const" and lookup(material.tree, "mixture/transport/Pr"):
        ratio = _number(material, "transport/mu") / _number(material, "transport/Pr")
        return lambda at: ratio * capacity(at)
    if model == "sutherland":
        scale, offset = (_number(material, f"transport/{key}") for key in ("As", "Ts"))
        gas = _gas_constant(material)
        # The modified Eucken relation, as in OpenFOAM's sutherlandTransport.
        return lambda at: scale * np.sqrt(at) / (1 + offset / at) * (1.32 * (capacity(at) - gas) + 1.77 * gas)
    if model == "tabulated":
        knots, conductivities = _table(material, "transport/kappa")
        return lambda at: np.interp(at, knots, conductivities)
    entry = {"const": "kappa", "constIso": "kappa", "polynomial": "kappaCoeffs<8>"}.get(model, model)
    return Polynomial(_numbers(material, f"transport/{entry}"))
