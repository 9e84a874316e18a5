"""Changes of the fluid and of what drives it."""

import json
import math

from foam_agent.problem.boundaries import FreeStream, Inlet, Located, Outlet, Wall
from foam_agent.problem.materials import Fluid
from foam_agent.problem.regions import Rotating
from foam_agent.reading.changes.change import Change
from foam_agent.reading.problem.claims import claims_of
from foam_agent.reading.problem.drafts import Value, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.materials import fluid_of, pressure_of

_RATES = ("speed", "flow_rate", "mass_flow_rate", "reynolds", "mach")
_FLOWING = ("", "fluid", "inlet", "stream")
_FROM_REYNOLDS = "from the Reynolds number"
_STATE = ("temperature", "pressure")


def entries_of(change: Change) -> dict[str, Located]:
    return change.boundaries(Inlet, FreeStream)


def the_fluid(change: Change) -> tuple[str, Fluid] | None:
    """With its path. None where there are several, of which any may be meant."""
    problem = change.earlier.problem
    found = [(f"regions.{name}.fluid", one.fluid) for name, one in problem.regions.items() if one.fluid]
    is_alone = len(found) == 1 and not any(zone.type == "fill" for zone in problem.zones.values())
    return found[0] if is_alone else None


def scale_speeds(change: Change, factor: Value, subject: str = "speed") -> bool:
    """All that drives the flow, or nothing if a pressure does. `subject` may be `inflow` or `wall_speed`."""
    problem, speeds = change.problem, {}
    for name, one in problem.boundaries.items():
        if isinstance(one, Inlet | FreeStream) and subject != "wall_speed":
            if not (key := next((key for key in _RATES if getattr(one, key, None)), None)):
                return False
            speeds[f"boundaries.{name}.{key}"] = getattr(one, key) * factor.value
        elif isinstance(one, Wall) and one.velocity and subject != "inflow":
            speeds[f"boundaries.{name}.velocity"] = [part * factor.value for part in one.velocity]
        elif isinstance(one, Wall) and one.rotation and subject != "inflow":
            speeds[f"boundaries.{name}.rotation.speed"] = one.rotation.speed * factor.value
    for name, zone in problem.zones.items():
        if isinstance(zone, Rotating) and subject == "speed":
            speeds[f"zones.{name}.rotation.speed"] = zone.rotation.speed * factor.value
    for path, speed in speeds.items():
        change.put(path, made_of(speed, factor))
    return bool(speeds)


def scale_property(change: Change, factor: Value, name: str) -> bool:
    """`name` is `nu` or `rho`."""
    if not (found := the_fluid(change)):
        return False
    (path, fluid), held = found, change.earlier.regime.fluid
    if name == "rho":
        key, present = "density", held.density
    elif fluid.kinematic_viscosity:
        key, present = "kinematic_viscosity", fluid.kinematic_viscosity
    else:
        key, present = "viscosity", held.kinematic_viscosity * (held.density or 0)
    if present:
        change.put(f"{path}.{key}", made_of(present * factor.value, factor))
    return bool(present)


def read_fluid(facts: Facts, change: Change) -> None:
    if not (found := the_fluid(change)):
        return
    path, earlier = found
    named, fluid = facts.find("fluid"), fluid_of(facts)
    given = {key: value for key, value in fluid.data.items() if value}
    has_viscosity = bool({"viscosity", "kinematic_viscosity", "rheology"} & set(given))
    if named and not fluid.name and not has_viscosity:
        facts.ask(f'What are the density and the viscosity of "{facts.quote(named[0])}"?')
    is_other = fluid.name != earlier.name if fluid.name else bool(named and earlier.name)
    for key in Fluid.model_fields if is_other else ():
        if key not in (*_STATE, *given):
            change.remove(f"{path}.{key}")
    for key, value in given.items():
        change.put(f"{path}.{key}", value if isinstance(value, Value) else _as_one(value))
    for entry, boundary in entries_of(change).items():
        for key in ("temperature", "total_temperature"):
            if "temperature" in given and getattr(boundary, key, None):
                change.put(f"{entry}.{key}", given["temperature"])


def _as_one(part: dict[str, object]) -> Value:
    return made_of(part, *(value for value in part.values() if isinstance(value, Value)))


def read_drive(facts: Facts, change: Change) -> None:
    """A value is taken only where there is one boundary that it can belong to."""
    if len(outlets := change.boundaries(Outlet)) == 1:
        for claim in facts.values("pressure", ("outlet",))[:1]:
            change.put(f"{next(iter(outlets))}.pressure", pressure_of(facts, claim))
    if len(entries := entries_of(change)) != 1:
        return
    ((path, entry),) = entries.items()
    is_flat = change.earlier.problem.dimensions == "2d"
    keys = ["speed", "mach"]
    if isinstance(entry, Inlet):
        keys += ["flow_rate", "mass_flow_rate"] if not is_flat or entry.given(*_RATES[1:3]) else []
        for claim in facts.values("pressure", ("inlet",))[:1]:
            key = "total_pressure" if entry.total_pressure else "pressure"
            change.put(f"{path}.{key}", pressure_of(facts, claim))
        if profile := facts.trait("developed", "parabolic"):
            change.put(f"{path}.profile", made_of("developed", profile))
        elif profile := facts.trait("uniform"):
            change.put(f"{path}.profile", profile)
    elif angle := facts.take("angle"):
        change.put(f"{path}.angle", made_of(f"{math.degrees(angle.value):.10g} deg", angle))
    rates = {key: value for key in keys if (value := facts.take(key, _FLOWING))}
    if len(rates) > 1:
        facts.ask(f"Which holds: {' or '.join(repr(one.quote) for one in rates.values())}?")
    for key, value in rates.items():
        change.put(f"{path}.{key}", value)


def hold_speeds(change: Change) -> None:
    """With another fluid or size the speed stays, and the Reynolds number that once gave it does not."""
    speeds = change.earlier.regime.drive.speeds
    for path, entry in entries_of(change).items() if change.touches("regions.") else ():
        if getattr(entry, "reynolds", None) and not change.touches(*(f"{path}.{key}" for key in _RATES)):
            speed = speeds[path.removeprefix("boundaries.")]
            change.put(f"{path}.speed", Value(speed, "derived", reason="as in the earlier run"))


def forget_reynolds(change: Change) -> None:
    """A value that an earlier Reynolds number gave stays, but no longer stands for that number."""
    if not change.touches("regions.", "boundaries."):
        return
    sources = change.problem.sources
    for path in _given_by_reynolds(change):
        if path in sources and path not in change.values:
            change.put(
                path, Value(json.loads(sources[path].value), "derived", reason="as in the earlier run")
            )


def read_reynolds(facts: Facts, change: Change, factor: Value | None) -> None:
    """Comes last, as it depends on all else. The speed follows it, unless the fluid is only a viscosity."""
    found, earlier = the_fluid(change), change.earlier
    if not (found and earlier.regime.fluid.kinematic_viscosity):
        change.unread += [factor.quote] if factor else []
        return
    if not (wanted := facts.take("reynolds") or factor):
        return
    if not wanted.value > 0:
        facts.ask(f'"{wanted.quote}" is not above zero. Which Reynolds number is meant?')
        return
    (path, fluid), entries = found, entries_of(change)
    has_speed = change.touches(*(f"{entry}.{key}" for entry in entries for key in _RATES))
    has_speed |= any(path.endswith(("velocity", "rotation.speed")) for path in change.values)
    has_fluid = change.touches(f"{path}.")
    if has_speed and has_fluid:
        facts.ask(f'The speed and the fluid are both given, so "{wanted.quote}" has nothing left to set.')
        return
    stating = [entry for entry, boundary in entries.items() if getattr(boundary, "reynolds", None)]
    if len(entries) == len(stating) == 1 and not has_speed and wanted is not factor:
        change.put(f"{stating[0]}.reynolds", wanted)
        return
    regime = earlier.regime_of(change.problem) if change.values else earlier.regime
    share, basis = _basis(change)
    target = earlier.regime.reynolds * wanted.value if wanted is factor else wanted.value / share
    ratio = made_of(target / regime.reynolds, wanted, None if wanted is factor else basis)
    ratio = made_of(ratio.value, ratio, reason="" if wanted is factor else _FROM_REYNOLDS)
    was_derived = any(key.startswith("boundaries.") for key in _given_by_reynolds(change))
    if has_speed or not (fluid.name or has_fluid or stating or was_derived):
        viscosity = regime.fluid.kinematic_viscosity / ratio.value
        change.put(f"{path}.kinematic_viscosity", made_of(viscosity, ratio))
    elif not scale_speeds(change, ratio):
        facts.ask(f'A pressure drives this flow, so "{wanted.quote}" cannot set its speed. Give the speed.')


def _given_by_reynolds(change: Change) -> dict[str, float]:
    """The values that a stated Reynolds number gave, each with that number."""
    return {
        path: claim.number.value
        for path, source in change.earlier.problem.sources.items()
        if _FROM_REYNOLDS in source.reason
        for claim in claims_of(source.quote)
        if claim.name == "reynolds" and claim.number
    }


def _basis(change: Change) -> tuple[float, Value | None]:
    """The user's Reynolds number over the regime's, which may rest on another length."""
    problem, regime = change.earlier.problem, change.earlier.regime
    if stated := _given_by_reynolds(change):
        return next(iter(stated.values())) / regime.reynolds, None
    is_channel = problem.dimensions == "2d" and regime.drive.kind == "duct"
    share, length = (0.5, "the inlet's height") if is_channel else (1, regime.drive.about)
    return share, Value(0, "assumed", reason=f"Re is based on {length}")
