"""The material properties that a case's selected models really use, read from its `constant` files."""

import re
from dataclasses import dataclass, replace

from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dictionary import Dictionary
from foam_agent.openfoam.expansion import Tree, expand, lookup
from foam_agent.openfoam.inputs import in_region

GAS_CONSTANT = 8314.46261815324
"""In J/(kmol K), to go with molecular weights in kg/kmol."""

PHASE_PROPERTIES = "constant/phaseProperties"
TENSION_OF_PAIR = re.compile(r"\bsigma\s+([^;]+);")
BAROTROPIC_LAW = "constant/thermodynamicProperties"
"""Where a solver whose density follows from the pressure alone keeps that law."""
GASES = (
    "gas", "air", "vapour", "vapor", "steam", "nitrogen", "oxygen", "hydrogen", "helium", "argon", "methane",
    "co2", "carbon dioxide",
)  # fmt: skip
LIGHTEST_LIQUID = 300.0
IDEAL_GASES = ("perfectGas", "incompressiblePerfectGas")

MATERIAL_FILES = (
    "thermophysicalProperties",
    "physicalProperties",
    "transportProperties",
    "mechanicalProperties",
)
KEYWORDS = {
    "rho": ("rho", "rhoInf", "rhoRef", "rho0"),
    "Cp": ("Cp", "Cp0", "CpRef", "C"),
    "poisson": ("nu",),
    "kappa": ("kappa", "k"),
}
"""What a property may be called outside a thermophysical model."""
_THERMO = {
    "molWeight": ("specie", ""),
    "Cp": ("thermodynamics", "thermo"),
    "Cv": ("thermodynamics", "thermo"),
    "mu": ("transport", "transport"),
    "Pr": ("transport", "transport"),
    "kappa": ("transport", "transport"),
    "rho": ("equationOfState", "equationOfState"),
    "beta": ("equationOfState", "equationOfState"),
}
"""Each property's sub-dictionary, and the entry of `thermoType` that selects the model which reads it."""
_READ_BY = {
    "Cp": ("hConst",),
    "Cv": ("eConst",),
    "mu": ("const",),
    "Pr": ("const",),
    "kappa": ("constIso", "constIsoSolid", "const"),
    "rho": ("rhoConst", "Boussinesq", "perfectFluid", "adiabaticPerfectFluid"),
    "beta": ("Boussinesq",),
}


@dataclass(frozen=True)
class Reading:
    value: float
    where: str


@dataclass(frozen=True)
class State:
    """Where a gas's density and viscosity are taken."""

    pressure: float | None = None
    temperature: float | None = None


@dataclass(frozen=True)
class Material:
    name: str
    """A phase's or region's name; empty where the case has one material."""
    file: str
    scope: str
    tree: Tree
    barotropic: Reading | None = None
    """The density that a barotropic law gives it, whatever its own file says."""

    @property
    def is_thermo(self) -> bool:
        return isinstance(self.tree.get("thermoType"), dict)

    @property
    def is_elastic(self) -> bool:
        return "E" in self.tree

    @property
    def is_ideal_gas(self) -> bool:
        return self.model("equationOfState") in IDEAL_GASES

    @property
    def viscosity_model(self) -> str:
        if self.is_thermo:
            return "Newtonian"
        named = str(self.tree.get("transportModel") or self.tree.get("viscosityModel") or "constant")
        return "Newtonian" if named == "constant" else named

    def model(self, part: str) -> str:
        return str(lookup(self.tree, f"thermoType/{part}") or "")

    def read(self, name: str, state: State) -> Reading | None:
        """A property as the solver will have it: written down, or following from those that are."""
        return self.written(name) or self._derived(name, state)

    def written(self, name: str) -> Reading | None:
        if self.is_thermo:
            return self._thermo_entry(name)
        if name == "rho" and self.barotropic:
            return self.barotropic
        # Beside nu, a mu is a magnetic permeability.
        if name == ("nu" if self.is_elastic else "poisson") or (name == "mu" and "nu" in self.tree):
            return None
        if name in ("nu", "mu") and self.viscosity_model != "Newtonian":
            return None
        keys = KEYWORDS.get(name, (name,))
        if carrier := self.tree.get("continuousPhase"):
            keys = (f"{name}.{carrier}", *keys)
        return next(filter(None, (self._entry(key) or self._entry(f"{key}/value") for key in keys)), None)

    def _thermo_entry(self, name: str) -> Reading | None:
        if name not in _THERMO or self.model("mixture") != "pureMixture":
            return None
        part, selector = _THERMO[name]
        if selector and self.model(selector) not in _READ_BY[name]:
            return None
        found = self._entry(f"mixture/{part}/{name}")
        return found or (self._entry(f"mixture/{part}/rho0") if name == "rho" else None)

    def _entry(self, entry: str) -> Reading | None:
        found = lookup(self.tree, entry)
        number = values.number(found) if isinstance(found, str) else None
        return None if number is None else Reading(number, f"{self.file}: {self.scope}{entry}")

    def _derived(self, name: str, state: State) -> Reading | None:
        known = self._gas(state) if self.is_ideal_gas else {}
        for key in ("nu", "mu", "rho", "Cp", "Cv", "Pr", "kappa"):
            if found := self.written(key):
                known[key] = found.value
        if "R" in known and (heat := known.get("Cp") or known.get("Cv", 0) + known["R"]) > known["R"]:
            known |= {"Cp": heat, "gamma": heat / (heat - known["R"])}
        elif "Cv" in known and self.model("equationOfState") == "rhoConst":
            known["Cp"] = known["Cv"]
        _complete_transport(known)
        return Reading(known[name], f"worked out from {self.file}") if name in known else None

    def _gas(self, state: State) -> dict[str, float]:
        weight = self.written("molWeight")
        if not weight or weight.value <= 0:
            return {}
        known = {"R": GAS_CONSTANT / weight.value}
        if not state.temperature or state.temperature < 0:
            return known
        reference = self._entry("mixture/equationOfState/pRef")
        if pressure := reference.value if reference else state.pressure:
            known["rho"] = pressure / (known["R"] * state.temperature)
        scale, offset = self._entry("mixture/transport/As"), self._entry("mixture/transport/Ts")
        if self.model("transport") == "sutherland" and scale and offset:
            known["mu"] = scale.value * state.temperature**0.5 / (1 + offset.value / state.temperature)
        return known


def materials(case: Case, region: str = "") -> list[Material]:
    """One for each phase, or the one material of the region."""
    files = [file for name in MATERIAL_FILES if case.has(file := in_region("constant", region, name))]
    listings = [*files, in_region("constant", region, "phaseProperties")]
    phases = next(filter(None, (_phases(case, file, region) for file in listings)), None)
    found = phases or [Material(region, file, "", case.tree(file)) for file in files[:1]]
    return [replace(each, barotropic=_barotropic_density(case, each.name)) for each in found]


def all_materials(case: Case) -> list[Material]:
    return [material for region in case.mesh_regions for material in materials(case, region)]


def _barotropic_density(case: Case, phase: str) -> Reading | None:
    """A liquid's at its reference pressure, and a vapour's at saturation."""
    if phase in GASES:
        density = (case.number(BAROTROPIC_LAW, "psiv") or 0) * (case.number(BAROTROPIC_LAW, "pSat") or 0)
        return Reading(density, f"{BAROTROPIC_LAW}: psiv times pSat") if density else None
    given = ((key, case.number(BAROTROPIC_LAW, key)) for key in ("rholSat", "rho0"))
    return next((Reading(value, f"{BAROTROPIC_LAW}: {key}") for key, value in given if value), None)


def listed_phases(listing: str) -> list[str]:
    """The names in a `phases` entry, where each may be followed by its own dictionary."""
    while "{" in listing and (bare := re.sub(r"\{[^{}]*\}", "", listing)) != listing:
        listing = bare
    return re.findall(r"[A-Za-z]\w*", listing)


def _phases(case: Case, file: str, region: str) -> list[Material]:
    tree = case.tree(file)
    listing = tree.get("phases")
    if not isinstance(listing, str):
        return []
    inside = listing.strip().removeprefix("(").removesuffix(")")
    scope = ""
    if "{" in inside:
        tree, scope = expand(Dictionary.parse(inside, file), case.path(file), case.find_include), "phases/"
    found = []
    for name in listed_phases(listing):
        own = (in_region("constant", region, f"{stem}.{name}") for stem in MATERIAL_FILES)
        if own_file := next(filter(case.has, own), None):
            found.append(Material(name, own_file, "", case.tree(own_file)))
        elif isinstance(inner := tree.get(name), dict):
            found.append(Material(name, file, f"{scope}{name}/", inner))
    return found


def _complete_transport(known: dict[str, float]) -> None:
    if known.get("rho") and "mu" in known:
        known.setdefault("nu", known["mu"] / known["rho"])
    if "rho" in known and "nu" in known:
        known.setdefault("mu", known["nu"] * known["rho"])
    if "mu" in known and "Cp" in known:
        if known.get("Pr"):
            known.setdefault("kappa", known["mu"] * known["Cp"] / known["Pr"])
        elif known.get("kappa"):
            known["Pr"] = known["mu"] * known["Cp"] / known["kappa"]
