"""Whether the mass and the heat that enter also leave or are stored, from the fields on disk."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from foam_agent.checks.findings import Finding
from foam_agent.checks.reading import UNREADABLE
from foam_agent.checks.sources import adds_mass, heat_sources
from foam_agent.checks.thermal import Thermal
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.inputs import gravity, in_region, is_steady
from foam_agent.openfoam.snapshot import MissingValuesError, Snapshot

NOTED = 0.01
"""An imbalance over this share is shown as a warning."""
MOST_IMBALANCE = {"mass": 0.01, "energy": 0.05}
MOST_IN_TIME = 0.1
"""Storage is known only between written times, so an unsteady run is given more."""
_STEADY_RATES = 0.02
_ISOTHERMAL = 1e-4


class Balance(BaseModel, frozen=True):
    """For the mesh as it is: a wedge's rates are not those of the full circle."""

    what: Literal["mass", "energy"]
    unit: str
    """kg/s or W. A solver with no density has m³/s, or K m³/s."""
    put_in: float
    taken_out: float
    stored: float = 0.0
    imbalance: float
    """What is put in, and neither taken out nor stored, as a share of the largest of the three."""
    resolution: float = 0.0
    """The share that the written digits, or the gap between written times, could account for."""
    region: str = ""

    @property
    def label(self) -> str:
        return f"{self.what} in {self.region}" if self.region else self.what

    @property
    def shown(self) -> str:
        stored = f", {self.stored:.4g} stored" if self.stored else ""
        return (
            f"{self.put_in:.4g} {self.unit} in, {self.taken_out:.4g} out{stored}: "
            f"{abs(self.imbalance):.2%} unaccounted for"
        )


class _Account(NamedTuple):
    rates: Floats
    """Each way in, positive, or out."""
    rounding: float
    content: float
    unit: str
    content_error: float
    """The uncertainty of the whole content."""
    least_scale: float = 0.0


def balances(case: Case, times: dict[float, list[Path]]) -> list[Balance]:
    """`times` are those written after the start. A balance with a term that is not on disk is left out."""
    latest = list(times)[-1 if is_steady(case) else -3 :]
    history = {time: [Snapshot(case, region, times[time]) for region in case.mesh_regions] for time in latest}
    last = history[latest[-1]]
    found = [_mass_balance({time: each[i] for time, each in history.items()}) for i in range(len(last))]
    found.append(_guarded(lambda: _energy_balance(history)))
    return [balance for balance in found if balance]


def balance_faults(case: Case, found: Sequence[Balance]) -> Iterator[Finding]:
    steady = is_steady(case)
    for balance in found:
        if (excess := abs(balance.imbalance) - balance.resolution) <= (NOTED if steady else MOST_IN_TIME):
            continue
        cure = (
            "The run stopped before it had settled: tighten residualControl and run it for longer"
            if steady
            else "Solve each step more tightly, with more outer correctors or a smaller step"
        )
        yield Finding(
            code=f"{balance.what}_imbalance",
            symptom="incomplete",
            severity="doubt" if excess > MOST_IMBALANCE[balance.what] else "warning",
            message=f"The balance of {balance.label} does not close, with {balance.shown}. {cure}.",
            subject=f"the balance of {balance.label}",
        )


def _guarded(balance: Callable[[], Balance | None]) -> Balance | None:
    with suppress(MissingValuesError, *UNREADABLE):
        return balance()
    return None


def outflows(now: Snapshot) -> Floats:
    """The flux out of each boundary face. A density-based solver writes none, but writes the density."""
    if now.has_moved or any(patch.type == "overset" for _, patch in now.patches):
        raise MissingValuesError("the mesh moves or overlaps")
    if now.has("phi"):
        return np.nan_to_num(now.entry("phi", "value"))
    if not now.has("U"):
        return np.zeros(len(now.sizes))
    if not now.has("rho") or not now.has("T"):
        raise MissingValuesError("the results have no flux")
    shut = {patch.name for _, patch in now.patches if "slip" in str(now.field("U").condition(patch)).lower()}
    flux = now.faces("rho")[:, 0] * (now.faces("U") * now.areas).sum(axis=1)
    return np.where(now.named(shut), 0, flux)


def is_volumetric(now: Snapshot) -> bool:
    return now.has("phi") and not (now.field("phi").dimensions or (0,))[0]


def _mass_balance(history: dict[float, Snapshot]) -> Balance | None:
    now = history[max(history)]

    def balance() -> Balance | None:
        if not (now.has("U") and now.has("p")) or adds_mass(now.case, now.region):
            return None
        has_thermo = any("thermo" in file for file in now.case.files(in_region("constant", now.region, "")))
        stores = has_thermo and not is_steady(now.case)
        if stores and is_volumetric(now):
            return None
        accounts = {
            time: _mass(each, stores=stores) for time, each in history.items() if stores or each is now
        }
        return _closed("mass", accounts, now.region, stores=stores)

    return _guarded(balance)


def _mass(now: Snapshot, *, stores: bool) -> _Account:
    flux = outflows(now)
    content = float(Thermal.of(now).density(now) @ now.volumes) if stores else 0.0
    # What crosses the boundary of a fluid that only circulates is round-off, and no scale for anything.
    inside = now.field("phi").internal if now.has("phi") else None
    negligible = 0.0 if inside is None else 1e-2 * float(np.abs(inside).max(initial=0))
    if is_volumetric(now) and not is_steady(now.case):
        # Nor is what would move a ten-millionth of a fluid at rest in the whole run.
        negligible += 1e-7 * float(now.volumes.sum()) / (float(now.folders[0].name) or np.inf)
    return _Account(
        -flux,
        negligible + 1e-14,
        content,
        "m³/s" if is_volumetric(now) else "kg/s",
        _precision(now.case) * content,
    )


def _energy_balance(history: dict[float, list[Snapshot]]) -> Balance | None:
    """Over all regions at once, so heat that is lost where two of them meet counts too."""
    last = history[max(history)]
    if not all(now.has("T") for now in last):
        return None
    stores = not is_steady(last[0].case)
    thermals = [Thermal.of(now) for now in last]
    levels = [_inflow_level(now, thermal) for now, thermal in zip(last, thermals, strict=True)]
    accounts = {}
    for time, regions in history.items():
        parts = [_energy(*each, stores=stores) for each in zip(regions, thermals, levels, strict=True)]
        accounts[time] = _Account(
            np.concatenate([part.rates for part in parts]),
            sum(part.rounding for part in parts),
            sum(part.content for part in parts),
            parts[0].unit,
            sum(part.content_error for part in parts),
            sum(part.least_scale for part in parts),
        )
    return _closed("energy", accounts, "", stores=stores)


def _mechanical(now: Snapshot, thermal: Thermal, velocity: Callable[[str], Floats], places: Floats) -> Floats:
    """Kinetic and potential energy for each kilogram. A kinematic solver's equation has neither."""
    if not thermal.material.is_thermo or not now.has("U"):
        return np.zeros(len(places))
    pull = gravity(now.case, now.region) if now.has("p_rgh") else np.zeros(3)
    return np.asarray((velocity("U") ** 2).sum(axis=1) / 2 - places @ pull)


def _carried(now: Snapshot, thermal: Thermal) -> Floats:
    return thermal.enthalpy(now.faces("T")[:, 0]) + _mechanical(now, thermal, now.faces, now.centres)


def _inflow_level(now: Snapshot, thermal: Thermal) -> float:
    """Energy is counted from that of what flows in. From absolute zero, any loss would look small."""
    inflow = np.maximum(-outflows(now), 0)
    return float(np.average(_carried(now, thermal), weights=inflow + 1e-300))


def _energy(now: Snapshot, thermal: Thermal, level: float, *, stores: bool) -> _Account:
    flux, sources, temperature = outflows(now), heat_sources(now), now.faces("T")[:, 0]
    conducted, conductance = _conduction(now, thermal)
    carried = -flux * (_carried(now, thermal) - level)
    rates = np.concatenate([conducted, carried[flux < 0], [carried[flux > 0].sum()], sources])
    streams = np.abs(flux) * thermal.capacity(temperature)
    heated = any(sources) or bool(np.any(conducted[conductance == 0]))
    cells = now.cells("T")[:, 0]
    is_even = not heated and np.ptp(np.append(cells, temperature)) < _ISOTHERMAL * np.abs(cells).max()
    error = _ISOTHERMAL if is_even else _precision(now.case)
    rounding = error * float((streams + conductance) @ np.abs(temperature))
    content = _content(now, thermal, level) if stores else 0.0
    content_error = (
        error * float((thermal.density(now) * thermal.capacity(cells) * cells) @ now.volumes)
        if stores
        else 0.0
    )
    unit = "W" if thermal.material.is_thermo else "K m³/s"
    work, scale = _flow_work(now, thermal, flux), _kinetic(now, thermal, flux)
    if work and thermal.material.model("equationOfState") == "perfectGas":
        # A gas that creeps through a throttle keeps its enthalpy, and only this work gives an error its size.
        return _Account(rates, rounding, content, unit, content_error, max(scale, work / 10))
    # Whether a liquid's pressure drop warms it depends on its equation of state, so that is left open.
    return _Account(rates, rounding + work, content, unit, content_error, scale)


def _kinetic(now: Snapshot, thermal: Thermal, flux: Floats) -> float:
    """In a fast gas with no heating, this is the energy that changes hands."""
    if not thermal.material.is_thermo or not flux.any():
        return 0.0
    if now.case.has(in_region("constant", now.region, "MRFProperties")):
        raise MissingValuesError("a rotor does work")
    return float(np.abs(flux) @ (now.faces("U") ** 2).sum(axis=1)) / 4


def _flow_work(now: Snapshot, thermal: Thermal, flux: Floats) -> float:
    if not thermal.material.is_thermo or not flux.any():
        return 0.0
    volumes = np.abs((now.faces("U") * now.areas).sum(axis=1))
    return float(volumes.sum() * np.ptp(now.faces("p")[flux != 0])) / 2


def _conduction(now: Snapshot, thermal: Thermal) -> tuple[Floats, Floats]:
    """The heat that enters by each face, and how much of it a degree in the cell behind would change."""
    temperature, inside = now.faces("T")[:, 0], now.beside("T")[:, 0]
    conductivity = thermal.conductivity(temperature)
    if now.has("alphat"):
        conductivity = conductivity + thermal.capacity(temperature) * now.faces("alphat")[:, 0]
    # A condition's own gradient has all its digits, which a difference of two temperatures lacks.
    stated, mixed, share, target = (
        now.entry("T", key) for key in ("gradient", "refGradient", "valueFraction", "refValue")
    )
    is_mixed = ~np.isnan(mixed + share + target)
    share = np.where(is_mixed, share, np.isnan(stated) & (temperature != inside))
    gradient = share * (np.where(is_mixed, target, temperature) - inside) / now.heights
    gradient += (1 - share) * np.nan_to_num(np.where(is_mixed, mixed, stated))
    joins = now.named({patch.name for _, patch in now.patches if now.region and patch.type == "mappedWall"})
    weights = np.where(joins, 0, conductivity * now.sizes)
    return weights * gradient, weights * share / now.heights


def _content(now: Snapshot, thermal: Thermal, level: float) -> float:
    places = np.concatenate([mesh.cell_centres for mesh in now.meshes.values()])
    specific = thermal.enthalpy(now.cells("T")[:, 0]) + _mechanical(now, thermal, now.cells, places) - level
    held = thermal.density(now) * specific
    if thermal.material.is_ideal_gas and thermal.material.tree.get("dpdt") not in ("off", "no", "false"):
        held -= now.cells("p")[:, 0]
    return float(held @ now.volumes)


def _precision(case: Case) -> float:
    """The relative error of a written number."""
    digits = (
        12
        if case.get(CONTROL_DICT, "writeFormat") == "binary"
        else case.number(CONTROL_DICT, "writePrecision")
    )
    return 2 * 10 ** -min(digits or 6, 9)


def _closed(
    what: Literal["mass", "energy"], accounts: dict[float, _Account], region: str, *, stores: bool
) -> Balance | None:
    """Storage is an average between two written times. It matches the rates only while those hold still."""
    times, last = list(accounts), accounts[max(accounts)]
    if stores and len(times) < 2:
        return None
    put_in, taken_out = float(last.rates[last.rates > 0].sum()), abs(float(last.rates[last.rates < 0].sum()))
    stored = (last.content - accounts[times[-2]].content) / (times[-1] - times[-2]) if stores else 0.0
    rounding = last.rounding + (last.content_error / (times[-1] - times[-2]) if stores else 0.0)
    scale = max(put_in, taken_out, abs(stored), last.least_scale)
    spread = float(np.ptp([account.rates.sum() for account in accounts.values()]))
    if not np.isfinite(scale) or max(put_in, taken_out, last.least_scale) <= rounding:
        return None
    if spread > _STEADY_RATES * scale:
        return None
    return Balance(
        what=what,
        unit=last.unit,
        put_in=put_in,
        taken_out=taken_out,
        stored=stored,
        imbalance=(put_in - taken_out - stored) / scale,
        resolution=(spread + rounding) / scale,
        region=region,
    )
