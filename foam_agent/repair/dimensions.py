"""Mending dimensions that are wrong, and values that are out by a density."""

from collections.abc import Sequence

from foam_agent.checks.findings import Finding
from foam_agent.checks.named_entries import live_entries
from foam_agent.checks.regimes import WATER_VISCOSITY
from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Edit, Reason, guessed
from foam_agent.openfoam.dialect import transport_file
from foam_agent.openfoam.dictionary import split_path
from foam_agent.repair.situation import Fixes, Situation

_HALF_AN_ATMOSPHERE = 5e4
_FIELD_VALUES = ("internalField", "value", "p0", "inletValue", "outletValue", "freestreamValue")
_RATIOS = ("gamma", "valueFraction")
_FLUIDS = (("water", 998.0, WATER_VISCOSITY), ("air", 1.2, (1e-5, 2e-5)))
"""Each with its density, and the range of its kinematic viscosity."""


def correct_dimensions(situation: Situation, finding: Finding) -> Fixes:
    file, wanted = finding.file or "", finding.subject
    if not file or not wanted or not situation.case.has(file):
        return
    if finding.entry == "dimensions":
        yield from _field_dimensions(situation, file, wanted)
    else:
        yield from _constant_dimensions(situation, file, finding.entry or "", wanted)


def _field_dimensions(situation: Situation, file: str, wanted: str) -> Fixes:
    """Pa in a kinematic solver: the values are divided by the density too, or the flow would change."""
    changes = [
        Edit(file=file, entry="dimensions", value=wanted, reason=f"{file} needs the dimensions {wanted}")
    ]
    written = situation.case.get(file, "dimensions")
    power = _densities_apart(values.dimensions(written), values.dimensions(wanted))
    # Dimensions that are no density apart are only mistyped.
    if (given := _nonzero_values(situation.case, file) if power else {}) is None:
        return
    is_absolute = power < 0 and all(value > _HALF_AN_ATMOSPHERE for value in given.values())
    if not given or is_absolute:
        yield changes
    elif known := _known_density(situation):
        density, why = known
        for key, value in given.items():
            converted = f"uniform {values.to_text(value / density**power)}"
            reason = Reason(f"{why.text}{key} is converted with a density of {density:g} kg/m³", why.basis)
            changes.append(Edit(file=file, entry=key, value=converted, reason=reason))
        yield changes


def _nonzero_values(case: Case, file: str) -> dict[str, float] | None:
    """The entries to convert. None if one is no plain value, such as a table, a gradient or a formula."""
    dictionary, found = case.dictionary(file), {}
    for key, text in live_entries(case.tree(file)):
        name = split_path(key)[-1]
        if not key.startswith(("internalField", "boundaryField/")) or name in _RATIOS:
            continue
        is_zero = not any(values.numbers(text)) and "#" not in text and "$" not in text
        if is_zero or dictionary.get(key) == "$internalField":
            continue
        if name not in _FIELD_VALUES or (value := values.number(text)) is None or not dictionary.find(key):
            return None
        found[key] = value
    return found


def _densities_apart(old: Sequence[float] | None, new: Sequence[float] | None) -> float:
    if not old or not new:
        return 0
    power = old[0] - new[0]
    return power if old[1] - new[1] == -3 * power and old[2:] == new[2:] else 0


def _constant_dimensions(situation: Situation, file: str, entry: str, wanted: str) -> Fixes:
    """A dynamic viscosity in place of a kinematic one is converted only if the case gives a density."""
    written = situation.case.get(file, entry) or ""
    power, number = (
        _densities_apart(values.dimensions(written), values.dimensions(wanted)),
        values.number(written),
    )
    density = situation.case.number(file, f"{entry.rpartition('/')[0]}/rho") if power else 1
    if number is not None and density:
        value, reason = values.to_text(number / density**power), f"{entry} needs the dimensions {wanted}"
        yield [Edit(file=file, entry=entry, value=f"{wanted} {value}", reason=reason)]


def _known_density(situation: Situation) -> tuple[float, Reason] | None:
    """The density and the start of a reason: the case's own, or else that of the fluid with its viscosity."""
    density, viscosity = (situation.case.number(transport_file(situation.case), key) for key in ("rho", "nu"))
    if density:
        return density, Reason("")
    for fluid, usual, (least, most) in _FLUIDS:
        if viscosity and least <= viscosity <= most:
            return usual, guessed(f"the fluid is {fluid}, by its viscosity, so ")
    return None


def real_density(situation: Situation, finding: Finding) -> Fixes:
    if (density := _known_density(situation)) and finding.file and finding.entry:
        reason = Reason(f"{density[1].text}forces use a density of {density[0]:g} kg/m³", density[1].basis)
        yield [Edit(file=finding.file, entry=finding.entry, value=values.to_text(density[0]), reason=reason)]
