"""Refuses a request that contradicts itself or cannot be true. The merely unusual passes."""

import math
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain, product

from foam_agent.build.tutorial.editor import same
from foam_agent.build.tutorial.properties import in_openfoam_units
from foam_agent.errors import RefusedError
from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dialect import thermo_file
from foam_agent.openfoam.materials import GAS_CONSTANT
from foam_agent.openfoam.scales import Scales, case_scales
from foam_agent.problem.requirements import (
    Boundary,
    BoundaryCondition,
    BoundaryValue,
    Cells,
    Extent,
    FlowNumber,
    Fluid,
    InitialValue,
    MaterialProperty,
    NamedEntry,
    Quoted,
    Refinement,
    Requirement,
    TimeControl,
    on_datum,
)

# People round: R = 287 beside 28.96 kg/kmol, and far more so a Reynolds number.
_ROUNDING = 0.03
_ROUNDING_OF_FLOW_NUMBERS = 0.1
_RESTATING = 0.005
_NOT_NEGATIVE = {
    "nu": "a viscosity", "mu": "a viscosity", "sigma": "a surface tension", "kappa": "a conductivity",
    "DT": "a diffusivity",
}  # fmt: skip
_POSITIVE = {
    "rho": "a density", "Cp": "a heat capacity", "Cv": "a heat capacity", "Pr": "a Prandtl number",
    "molWeight": "a molar mass", "R": "a gas constant", "E": "Young's modulus",
}  # fmt: skip
_BOUNDED_ENTRIES = {
    r"boundaryField/.*/theta0$": ("a contact angle in degrees", 180),
    r"boundaryRadiationProperties:.*/(?:emissivity|absorptivity)$": ("a surface's emissivity", 1),
    r"kineticTheoryCoeffs/e$": ("a coefficient of restitution", 1),
    r"/alphaMax$": ("a packing limit", 1),
    r"injectionModels/.*/Cd$": ("a discharge coefficient", 1),
}
_POSITIVE_ENTRIES = {
    r"(?:constant|isothermal)Coeffs/d0?$|fixedValueDistribution/value$|/outerDiameter$|/dNuc$": "a diameter",
    r"[/:]rho0?$|/massDensity$": "a density",
    r"constantProperties/T0$|:TSat$|[tT]emperature$": "an absolute temperature",
    r"/wavePeriod$|/waveHeight$": "a wave's period or height",
    r":equivalenceRatio$": "an equivalence ratio",
    r"/parcelsPerSecond$": "a rate of injection",
    r"financialProperties:(?:strike|sigma)$": "a strike price or a volatility",
    r"Coeffs/lambda$|:laminar/lambda$": "a relaxation time",
    r":maxDeltaT$|:maxAlphaCo$": "a limit on the time step",
    r":relaxationFactors/": "a relaxation factor",
}
_TURBULENCE = ("k", "epsilon", "omega", "nut")


def refuse_impossible(case: Case, requirements: Sequence[Requirement]) -> None:
    """Raise for the first fault. A meshed case tells more, since its reference length is known."""
    for requirement in requirements:
        if fault := _impossibility(requirement) or _impossible_here(requirement, case):
            raise RefusedError(f"{_quoted(requirement)} is impossible: {fault}.")
    contradictions = chain(
        _repetitions(requirements),
        _times(requirements),
        _properties(requirements),
        _mixtures(case, requirements),
        _flow_numbers(case, requirements),
    )
    if found := next(contradictions, None):
        raise RefusedError(f"The request contradicts itself: {found}.")


def _quoted(*requirements: Quoted) -> str:
    return " and ".join(dict.fromkeys(f'"{" ".join(stated.quote.split())}"' for stated in requirements))


def _impossibility(stated: Requirement) -> str:
    if isinstance(stated, MaterialProperty) and stated.value:
        return _impossible_property(stated.name, stated.value[0])
    if isinstance(stated, BoundaryValue) and stated.measure == "turbulence_intensity":
        return "an intensity cannot be negative" if min(stated.value, default=0) < 0 else ""
    if isinstance(stated, BoundaryValue | InitialValue) and stated.value:
        return _impossible_field(stated)
    if isinstance(stated, Fluid) and any(
        v is not None and v <= 0 for v in (stated.temperature, stated.absolute_pressure)
    ):
        return "a fluid's absolute temperature and pressure must be above zero"
    if isinstance(stated, FlowNumber) and (stated.value < 0 or (stated.length or 0) < 0):
        return f"{stated.name} cannot be negative"
    if isinstance(stated, NamedEntry):
        return _impossible_entry(stated)
    if isinstance(stated, Cells) and stated.count < 1:
        return "a mesh needs at least one cell"
    if isinstance(stated, Refinement) and stated.cell_size is not None and stated.cell_size <= 0:
        return "a cell size must be above zero"
    if isinstance(stated, Extent) and stated.size <= 0:
        return "a size must be above zero"
    if (
        isinstance(stated, TimeControl)
        and stated.setting not in ("start", "end", "adaptive")
        and stated.value <= 0
    ):
        return "time steps, intervals and Courant limits must be above zero"
    return ""


def _impossible_entry(stated: NamedEntry) -> str:
    place, numbers = f"{stated.file}:{stated.entry}", values.numbers(stated.value)
    if len(numbers) != 1:
        return ""
    for pattern, (name, most) in _BOUNDED_ENTRIES.items():
        if re.search(pattern, place) and not 0 <= numbers[0] <= most:
            return f"{name} lies between 0 and {most}"
    positive = (name for pattern, name in _POSITIVE_ENTRIES.items() if re.search(pattern, place))
    return next((f"{name} must be above zero" for name in positive if numbers[0] <= 0), "")


def _impossible_here(stated: Requirement, case: Case) -> str:
    """What only the case can tell: which fields are species, and whether its pressure is absolute."""
    if not isinstance(stated, BoundaryValue | InitialValue) or len(stated.value) != 1:
        return ""
    if _is_species(stated.field, case) and not 0 <= stated.value[0] <= 1:
        return "a mass fraction lies between 0 and 1"
    if stated.datum and on_datum(stated, absolute=True)[0] < 0:
        return "no pressure is lower than a vacuum"
    is_gas = case.get(thermo_file(case), "thermoType/equationOfState") == "perfectGas" and not case.has(
        "0/p_rgh"
    )
    if stated.field == "p" and is_gas and not stated.datum and stated.value[0] < 0:
        return "a gas's absolute pressure cannot be negative"
    return ""


def _is_species(field: str, case: Case) -> bool:
    if not re.fullmatch(r"[A-Z]\w*", field) or not case.get(thermo_file(case), "inertSpecie"):
        return False
    return not any(values.dimensions(case.get(f"0/{field}", "dimensions")) or (1,))


def _mixtures(case: Case, requirements: Sequence[Requirement]) -> Iterator[str]:
    shares: dict[Boundary, dict[str, BoundaryValue]] = {}
    for stated in requirements:
        if isinstance(stated, BoundaryValue) and stated.value and _is_species(stated.field, case):
            shares.setdefault(stated.boundary, {})[stated.field] = stated
    for own in shares.values():
        if sum(stated.value[0] for stated in own.values()) > 1 + _RESTATING:
            yield f"the mass fractions in {_quoted(*own.values())} add up to more than 1"


def _impossible_property(name: str, value: float) -> str:
    if name in _NOT_NEGATIVE and value < 0:
        return f"{_NOT_NEGATIVE[name]} cannot be negative"
    if name in _POSITIVE and value <= 0:
        return f"{_POSITIVE[name]} must be above zero"
    if name == "gamma" and value < 1:
        return "a ratio of heat capacities cannot be below 1"
    return "Poisson's ratio lies between -1 and 0.5" if name == "poisson" and not -1 < value <= 0.5 else ""


def _impossible_field(stated: BoundaryValue | InitialValue) -> str:
    name, value = stated.field.partition(".")[0], stated.value[0]
    if isinstance(stated, BoundaryValue) and stated.measure != "value":
        return ""
    if isinstance(stated, InitialValue) and stated.region and (stated.region.radius or 0) < 0:
        return "a radius cannot be negative"
    # A bare 0 may be a scaled temperature, as in a diffusion problem.
    if name == "T" and value <= 0 and stated.unit == "K":
        return f"{value:g} K is not above absolute zero"
    if name == "alpha" and not 0 <= value <= 1:
        return "a volume fraction lies between 0 and 1"
    return f"{name} cannot be negative" if name in _TURBULENCE and value < 0 else ""


def _subject(stated: Requirement) -> tuple[Hashable, Sequence[float] | str] | None:
    """What a requirement is about, and what it says of it."""
    match stated:
        case BoundaryValue():
            about = (stated.boundary, stated.field, stated.measure, stated.profile or "uniform")
            return about, on_datum(stated, absolute=True)
        case BoundaryCondition() if stated.field and stated.condition != "wallFunction":
            return (stated.boundary, stated.field), stated.condition
        case InitialValue():
            return (stated.field, repr(stated.region)), on_datum(stated, absolute=True)
        case MaterialProperty():
            return (stated.name, stated.phase), [in_openfoam_units(stated)] if len(
                stated.value
            ) == 1 else stated.value
        case FlowNumber():
            return (stated.name, stated.length), [stated.value]
        case TimeControl():
            return stated.setting, [stated.value]
        case Extent():
            return stated.axis, [stated.size]
        case Cells() if stated.bound == "exactly":
            return stated.axis, str(stated.count)
        case NamedEntry():
            return (stated.file, stated.entry), stated.value
    return None


def _repetitions(requirements: Sequence[Requirement]) -> Iterator[str]:
    return (f"{_quoted(*pair)} give one thing two values" for pair in rivals(requirements))


def rivals(requirements: Sequence[Requirement]) -> Iterator[tuple[Requirement, Requirement]]:
    """The pairs that give one thing two values."""
    seen: dict[Hashable, tuple[Requirement, Sequence[float] | str]] = {}
    for stated in requirements:
        if subject := _subject(stated):
            first, value = seen.setdefault((stated.kind, subject[0]), (stated, subject[1]))
            if not _agree(value, subject[1]):
                yield first, stated


def _agree(first: Sequence[float] | str, second: Sequence[float] | str) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return same(str(first), str(second))
    if len(first) != len(second):
        return math.isclose(math.hypot(*first), math.hypot(*second), rel_tol=_ROUNDING)
    return math.dist(first, second) <= _RESTATING * math.hypot(*first)


def _times(requirements: Sequence[Requirement]) -> Iterator[str]:
    stated = {control.setting: control for control in requirements if isinstance(control, TimeControl)}
    if (end := stated.get("end")) is None:
        return
    start = stated["start"].value if "start" in stated else 0
    if end.value <= start:
        yield f"{_quoted(end)} ends the run at or before its start, {start:g}"
    elif "step" in stated and stated["step"].value > (end.value - start) * (1 + 1e-9):
        yield f"{_quoted(stated['step'], end)} make one time step longer than the whole run"


def _by_phase(requirements: Sequence[Requirement]) -> dict[str | None, dict[str, MaterialProperty]]:
    found: dict[str | None, dict[str, MaterialProperty]] = {}
    for stated in requirements:
        if isinstance(stated, MaterialProperty) and len(stated.value) == 1:
            found.setdefault(stated.phase, {})[stated.name] = stated
    return found


_LAWS: tuple[tuple[str, tuple[str, ...], Callable[..., float]], ...] = (
    ("mu", ("nu", "rho"), lambda nu, rho: nu * rho),
    ("R", ("molWeight",), lambda weight: GAS_CONSTANT / weight),
    ("R", ("Cp", "gamma"), lambda heat, gamma: heat * (1 - 1 / gamma)),
    ("gamma", ("Cp", "Cv"), lambda heat, at_volume: heat / at_volume),
    (
        "Cp",
        ("molWeight", "gamma"),
        lambda weight, gamma: GAS_CONSTANT / weight * gamma / max(gamma - 1, 1e-9),
    ),
    ("kappa", ("mu", "Cp", "Pr"), lambda mu, heat, prandtl: mu * heat / prandtl),
)


def _properties(requirements: Sequence[Requirement]) -> Iterator[str]:
    for stated, (name, sources, law) in product(_by_phase(requirements).values(), _LAWS):
        if all(key in stated for key in (name, *sources)):
            implied = law(*(in_openfoam_units(stated[key]) for key in sources))
            if not math.isclose(implied, stated[name].value[0], rel_tol=_ROUNDING):
                given = _quoted(*(stated[key] for key in sources))
                yield f"from {given}, {name} is {implied:.4g}, against {_quoted(stated[name])}"


def _flow_numbers(case: Case, requirements: Sequence[Requirement]) -> Iterator[str]:
    numbers = [stated for stated in requirements if isinstance(stated, FlowNumber) and stated.name != "Ra"]
    speeds = _speeds(requirements)
    if not (numbers and speeds):
        return
    scales = case_scales(case)
    properties = _by_phase(requirements)
    stated = next(iter(properties.values())) if len(properties) == 1 else {}
    known = {name: in_openfoam_units(own) for name, own in stated.items()}
    for number in numbers:
        if number.name == "Re":
            factors = _lengths_over_viscosity(number, known, requirements, scales)
        else:
            factors = _inverse_sound_speeds(known, requirements)
        implied = [speed * factor for speed in speeds for factor in factors]
        if implied and not any(
            math.isclose(v, number.value, rel_tol=_ROUNDING_OF_FLOW_NUMBERS) for v in implied
        ):
            yield f"its other values give {number.name} = {implied[0]:.4g}, against {_quoted(number)}"


def _speeds(requirements: Sequence[Requirement]) -> list[float]:
    """Each stated speed, and for a parabolic profile what its mean or its peak may be."""
    multiples = {"uniform": (1,), "parabolic_mean": (1, 1.5, 2), "parabolic_peak": (2 / 3, 0.5, 1)}
    return [
        math.hypot(*stated.value) * multiple
        for stated in requirements
        if isinstance(stated, BoundaryValue)
        and (stated.field, stated.measure) == ("U", "value")
        and any(stated.value)
        for multiple in multiples[stated.profile or "uniform"]
    ]


def _lengths_over_viscosity(
    number: FlowNumber, known: dict[str, float], requirements: Sequence[Requirement], scales: Scales | None
) -> list[float]:
    """For each length that the user may have built Re on; none if they left the length or viscosity free."""
    viscosity = known.get("nu") or (known.get("mu", 0) / known["rho"] if "rho" in known else 0)
    sizes = [stated.size for stated in requirements if isinstance(stated, Extent)]
    lengths = [number.length] if number.length else []
    if not lengths and scales and any(math.isclose(size, scales.length, rel_tol=0.01) for size in sizes):
        # A channel's Re is as often built on its half height or its hydraulic diameter.
        lengths = [
            scales.length,
            *sizes,
            *((scales.length / 2, 2 * scales.length) * (scales.drive == "inlet")),
        ]
    return [length / viscosity for length in lengths if viscosity]


def _inverse_sound_speeds(known: dict[str, float], requirements: Sequence[Requirement]) -> list[float]:
    gas_constant = known.get("R") or (GAS_CONSTANT / known["molWeight"] if "molWeight" in known else 0)
    heat = known.get("Cp", 0)
    gamma = known.get("gamma") or (heat / (heat - gas_constant) if heat > gas_constant else 0)
    temperatures = [
        stated.value[0]
        for stated in requirements
        if isinstance(stated, BoundaryValue | InitialValue) and stated.field == "T" and stated.value
    ]
    return [
        (gamma * gas_constant * value) ** -0.5 for value in temperatures if gamma * gas_constant * value > 0
    ]
