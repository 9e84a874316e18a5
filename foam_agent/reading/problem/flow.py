"""What drives the flow: an inlet and its outlets, or a free stream."""

import math
import re

from foam_agent.reading.problem.drafts import Data, Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout
from foam_agent.reading.problem.materials import Fluid, gauge_pressure, pressure_of

_FLOWING = ("", "fluid", "inlet", "stream")
_UPSTREAM = ("", "upstream")
_TURBULENT = 2300
_SMALLEST_BUILDING = 2.0
"""In metres across the wind. A smaller one may be a model in a tunnel."""
_AGREEMENT = 0.05
_INCIDENCE = re.compile("attack|aoa|incidence", re.IGNORECASE)
_VESSEL = re.compile("reservoir|plenum", re.IGNORECASE)
_STATE_MATTERS = 20_000.0
"""In Pa. A gas's density differs too much above this for an outlet's pressure to leave its state open."""


def free_stream(facts: Facts, layout: Layout, fluid: Fluid, *, is_heated: bool) -> Data:
    facts.said("thing", "stream", "inlet")
    facts.trait("uniform", "atmospheric")
    if facts.find("value", "speed", "mach"):
        facts.trait("moving", "sinking")
        facts.accept(*(claim for claim in facts.find("trait", "fixed") if claim.owner != layout.body))
    stream = _mach(facts, fluid) or _speed(facts, layout, fluid, facts.take("speed", _FLOWING, _UPSTREAM))
    stream = stream or {"speed": facts.ask("How fast is the flow? Give a speed or a Reynolds number.")}
    is_attack = any(_INCIDENCE.search(facts.quote(one)) for one in facts.values("angle"))
    is_at_incidence = is_attack and layout.dimensions.value == "2d" and layout.kind != "building"
    if layout.kind == "airfoil" or is_at_incidence:
        facts.trait("turned")
        angle = facts.take("angle") or assumed(0.0, "no angle of attack is given")
        stream["angle"] = made_of(f"{math.degrees(angle.value):.10g} deg", angle)
    if layout.kind == "building":
        is_outdoors = fluid.is_gas and "speed" in stream and layout.size.value >= _SMALLEST_BUILDING
        stream["wind"] = _wind(facts, is_usual=is_outdoors and not is_heated)
    if layout.kind == "part":
        stream["direction"] = layout.stream
    if is_heated:
        stream["temperature"] = _entering_temperature(facts, fluid)
    return {"far": {"at": "outside", "type": "free_stream", **stream}}


def _wind(facts: Facts, *, is_usual: bool) -> Data | None:
    """Without a roughness length, it is the wind that a weather station reports. None for a uniform one."""
    if roughness := facts.take("roughness_length"):
        height = facts.take("reference_height") or facts.take("height", ("",))
        height = height or facts.ask("At what height does the wind have that speed?")
        return {"height": height, "roughness": roughness}
    if not is_usual or facts.find("trait", "uniform"):
        return None
    height = facts.take("reference_height") or assumed(10.0, "wind speeds are usually given at that height")
    return {"height": height, "roughness": assumed(0.05, "the ground is taken as open country")}


def ports(facts: Facts, layout: Layout, fluid: Fluid, *, is_heated: bool) -> Data:
    facts.said("thing", "inlet", "outlet", "leaving", "stream")
    facts.trait("axial")
    if not layout.body:
        facts.accept(*(one for one in facts.find("trait", "moving") if one.owner not in ("wall", "lid")))
    inlet = _mach(facts, fluid) or _flow(facts, layout, fluid)
    outlet = _outlet_pressure(facts, fluid, is_driving=not inlet)
    if not inlet:
        inlet = _driving_pressure(facts, layout, fluid, outlet)
    elif "mach" in inlet:
        inlet["direction"] = [1, 0] if isinstance(layout.inlet, list) else None
    else:
        inlet["profile"] = _profile(facts, layout, fluid, inlet)
    if total := facts.take("temperature", _FLOWING, measure="total"):
        inlet["total_temperature"] = total
    elif "total_pressure" in inlet and fluid.is_gas:
        inlet["total_temperature"] = _entering_temperature(facts, fluid)
    elif is_heated:
        inlet["temperature"] = _entering_temperature(facts, fluid)
    outlets = {name: {"at": at, "type": "outlet", "pressure": outlet} for name, at in layout.outlets.items()}
    return {"inlet": {"at": layout.inlet, "type": "inlet", **inlet}, **outlets}


def _entering_temperature(facts: Facts, fluid: Fluid) -> Value:
    return fluid.data["temperature"] or facts.ask("At what temperature does the fluid arrive?")


def _mach(facts: Facts, fluid: Fluid) -> Data:
    if not (mach := facts.take("mach", _FLOWING)):
        return {}
    if not fluid.name and not fluid.data.get("ideal_gas"):
        fluid.data["name"] = assumed("air", "no gas is named")
    return {
        "mach": mach,
        "pressure": fluid.data["pressure"] or assumed("101325 Pa absolute", "no pressure is given"),
        "temperature": fluid.data["temperature"] or assumed(293.15, "no temperature is given"),
    }


def _flow(facts: Facts, layout: Layout, fluid: Fluid) -> Data:
    speed = facts.take("speed", _FLOWING, _UPSTREAM) or _along_x(facts) or _mean_of_peak(facts, layout, fluid)
    # What leaves by the only outlet has entered, though a gas's volume may change on the way.
    ports = ("", "inlet", *(["outlet"] if len(layout.outlets) == 1 else []))
    owners = {"flow_rate": ports[:2] if fluid.is_gas else ports, "mass_flow_rate": ports}
    rates = {key: rate for key in owners if (rate := facts.take(key, owners[key]))}
    if not rates:
        return _speed(facts, layout, fluid, speed)
    key, rate = next(iter(rates.items()))
    if layout.kind in ("pipe", "duct") and (count := facts.take("passage_count")):
        rate = made_of(rate.value / count.value, rate, count, reason="the share of one passage")
    if layout.dimensions.value == "2d" and not facts.find("trait", "per_depth"):
        facts.ask(f'How wide is the {layout.kind}? "{rate.quote}" needs a width to give a speed.')
    density = fluid.property_of("density") if key == "mass_flow_rate" else 1.0
    mean = made_of(rate.value / (density or math.nan) / layout.inlet_area, rate)
    if not density:
        facts.ask("What is the fluid's density?")
    if len(rates) > 1 or (speed and not math.isclose(speed.value, mean.value, rel_tol=_AGREEMENT)):
        facts.ask(
            f'"{rate.quote}" and "{(speed or rates["mass_flow_rate"]).quote}" both set the flow. Which holds?'
        )
    _speed(facts, layout, fluid, mean)
    return {key: rate}


def _along_x(facts: Facts) -> Value | None:
    for claim in facts.values("speed", _FLOWING, shape="vector"):
        if claim.number and claim.number.value > 0 and not any(claim.number.values[1:]):
            return made_of(claim.number.value, facts.value_of(claim))
    return None


def _mean_of_peak(facts: Facts, layout: Layout, fluid: Fluid) -> Value | None:
    is_parabolic = not (fluid.data["rheology"] or facts.find("trait", "turbulent", "uniform"))
    if math.isnan(layout.peak_over_mean) or not is_parabolic:
        return None
    if not (peak := facts.take("speed", _FLOWING, measure="peak")):
        return None
    mean = made_of(peak.value / layout.peak_over_mean, peak, reason="the mean of a parabola with that peak")
    if _inlet_reynolds(layout, fluid, mean.value) > _TURBULENT and not facts.find(
        "trait", "laminar", "parabolic"
    ):
        facts.ask(f'The flow is turbulent, so "{peak.quote}" does not give its mean speed. What is that?')
    layout.profile = made_of("developed", peak, reason="the inlet has a peak")
    return mean


def _speed(facts: Facts, layout: Layout, fluid: Fluid, speed: Value | None) -> Data:
    reynolds = facts.values("reynolds")
    is_open = not speed and reynolds and layout.flow == "around" and fluid.kinematic_viscosity
    if is_open and _reynolds_length(facts, layout).value == layout.size.value:
        return {"reynolds": facts.take("reynolds")}
    speed = with_reynolds(facts, layout, fluid, speed)
    return {"speed": speed} if speed else {}


def with_reynolds(facts: Facts, layout: Layout, fluid: Fluid, speed: Value | None) -> Value | None:
    """The speed. A Reynolds number gives it, or gives the viscosity, or must agree with both."""
    if fluid.data["rheology"] or not (reynolds := facts.take("reynolds")) or not reynolds.value > 0:
        return speed
    length, viscosity = _reynolds_length(facts, layout), fluid.kinematic_viscosity
    if viscosity and speed:
        found = speed.value * length.value / viscosity.value
        if abs(found - reynolds.value) > _AGREEMENT * reynolds.value:
            facts.ask(
                f'"{reynolds.quote}" does not agree with the rest, which gives {found:.4g}. Which holds?'
            )
        return speed
    basis = Value(0, length.kind, reason=length.reason)
    if viscosity:
        reason = "from the Reynolds number"
        return made_of(reynolds.value * viscosity.value / length.value, reynolds, basis, reason=reason)
    if not speed:
        facts.free_scales.append("What is the fluid, or how fast is the flow?")
        speed = assumed(
            1.0, "neither fluid nor speed is given, and at a given Reynolds number neither matters"
        )
    if not fluid.data["viscosity"]:
        wanted = speed.value * length.value / reynolds.value
        fluid.data["kinematic_viscosity"] = made_of(
            wanted, reynolds, basis, reason="from the Reynolds number"
        )
    return speed


def _reynolds_length(facts: Facts, layout: Layout) -> Value:
    if layout.kind == "part" and layout.flow == "around":
        return facts.ask("How fast is the flow, and what is the fluid? A part has no one length for Re.")
    if not facts.find("trait", "based"):
        if layout.kind == "step":
            return facts.ask(
                "What is the Reynolds number based on: the step height or the hydraulic diameter?"
            )
        if layout.kind == "channel" and not layout.body:
            return assumed(layout.size.value, "Re is based on the channel's height")
        return layout.size
    based = facts.find("trait", "based")[0]
    names = [one for one in facts.find("named") + facts.find("wanted") if one.sentence == based.sentence]
    basis = next((one for one in names if one.start > based.start and one.name != "speed"), None)
    if not basis:
        return layout.size
    lengths = {"hydraulic_diameter": layout.hydraulic_diameter, "half_height": layout.size.value / 2}
    lengths |= dict.fromkeys(("diameter", "chord", "side", "gap"), layout.size.value)
    lengths |= {"radius": layout.size.value / 2}
    if layout.kind in ("step", "channel", "square"):
        lengths["height"] = layout.hydraulic_diameter / 2 if basis.owner == "inlet" else layout.size.value
    if layout.kind in ("plate", "cavity", "square"):
        lengths |= dict.fromkeys(("length", "width"), layout.size.value)
    if basis.name not in lengths or (layout.kind == "step" and basis.owner == "channel"):
        return layout.size
    speeds = (one for one in names if one.name == "speed" and one.start > based.start and not one.measure)
    facts.accept(based, basis, *speeds)
    return Value(lengths[basis.name])


def _inlet_reynolds(layout: Layout, fluid: Fluid, speed: float) -> float:
    viscosity = fluid.kinematic_viscosity
    return speed * layout.hydraulic_diameter / viscosity.value if viscosity and viscosity.value else math.nan


def _profile(facts: Facts, layout: Layout, fluid: Fluid, inlet: Data) -> Value:
    # "Uniform" may as well describe a wall's heat flux.
    uniform = [
        one for one in facts.find("trait", "uniform") if one.lead not in ("heat_flux", "temperature", "heat")
    ]
    developed, developing = facts.trait("developed", "parabolic"), facts.trait("developing")
    facts.trait("uniform")
    if developed and (uniform or developing):
        facts.ask("Is the flow at the inlet uniform, or fully developed?")
    if developed:
        return made_of("developed", developed)
    if uniform or developing:
        return Value("uniform", quote=developing.quote if developing else facts.quote(uniform[0]))
    if layout.profile:
        return layout.profile
    if facts.asks_for("pressure_gradient") and layout.length.kind == "assumed":
        return assumed("developed", "a pressure gradient is asked for, and no length is given")
    if facts.asks_for("friction_factor", "wall_shear"):
        return assumed("developed", "what enters is not said, and friction is quoted for developed flow")
    key, drive = next(iter(inlet.items()))
    per_speed = {"speed": 1, "flow_rate": layout.inlet_area}.get(key)
    speed = drive.value / (per_speed or layout.inlet_area * (fluid.property_of("density") or math.nan))
    if _inlet_reynolds(layout, fluid, speed) > _TURBULENT and not facts.find("trait", "laminar"):
        return assumed("developed", "what enters is not said, and turbulent flow in a line has developed")
    return assumed(
        "uniform", 'what enters is not said. Write "fully developed" to leave out the entrance loss'
    )


def _outlet_pressure(facts: Facts, fluid: Fluid, *, is_driving: bool) -> Value | None:
    claims = facts.values("pressure", ("outlet",)) or facts.values("pressure", ("",), ("downstream",))
    if is_driving:
        claims = claims or facts.values("pressure", ("stream",))
    if len(claims) != 1 or not (number := claims[0].number):
        ambient = facts.trait("atmospheric")
        return ambient and made_of(gauge_pressure(facts, 0), ambient)
    datums = [one.number.datum for one in facts.find("value", "pressure") if one.number and one.number.datum]
    pressure = pressure_of(facts, claims[0], datums[0] if datums and number.value else None)
    if not number.value or "absolute" in str(pressure.value):
        facts.trait("atmospheric")
    if fluid.is_gas and not is_driving and not fluid.data["pressure"] and abs(number.value) > _STATE_MATTERS:
        if not isinstance(pressure.value, str):
            pressure = made_of(
                f"{number.value:.12g} Pa absolute", pressure, assumed(0, "the pressure is absolute")
            )
        fluid.data["pressure"] = pressure
    return pressure


def _driving_pressure(facts: Facts, layout: Layout, fluid: Fluid, outlet: Value | None) -> Data:
    facts.trait("developed", "parabolic")
    gradient = facts.take("pressure_gradient")
    drop = facts.take("pressure_drop") or (
        gradient and made_of(abs(gradient.value) * layout.length.value, gradient)
    )
    base, _, datum = [*str(outlet.value).split(), "", ""][:3] if outlet else ("0", "", "")
    if drop:
        raised = float(base) + drop.value
        return {"pressure": made_of(f"{raised:.12g} Pa {datum}" if datum else raised, drop, outlet)}
    totals = facts.values("pressure", _FLOWING, _UPSTREAM, measure="total")
    claims = totals or facts.values("pressure", ("inlet", *(("", "fluid") if outlet else ())), _UPSTREAM)
    # With nothing else to drive the flow, 4 kPa does. But in "water at 4 bar" it may be only a state.
    claims = claims or [
        one
        for one in facts.values("pressure", ("", "fluid"))
        if one.lead != "at" and not fluid.is_gas and "pressure" not in facts.quote(one).lower()
    ]
    if len(claims) != 1 or not claims[0].number:
        question = "What drives the flow? Give a speed, a flow rate, Re or a pressure difference."
        return {"speed": facts.ask(question)}
    is_vented = outlet is None or outlet.value == "0 Pa gauge"
    pressure = pressure_of(facts, claims[0], None if is_vented else datum or None)
    if is_vented and not isinstance(pressure.value, str):
        meant = "absolute" if totals and fluid.is_gas else "gauge"
        if fluid.is_gas and not totals and pressure.value > _STATE_MATTERS:
            facts.ask(f'Is "{pressure.quote}" gauge or absolute?')
        pressure = made_of(
            f"{pressure.value:.12g} Pa {meant}", pressure, assumed(0, f"the pressure is {meant}")
        )
    # The fluid in a vessel is at rest, so a part of its pressure goes into the speed at the inlet.
    is_at_rest = layout.kind == "nozzle" or any(
        _VESSEL.search(facts.quote(one)) for one in facts.find("thing", "inlet")
    )
    return {"total_pressure" if totals or is_at_rest else "pressure": pressure}
