"""The conditions on a compressible gas. How many values a boundary may fix depends on the Mach number."""

import numpy as np

from foam_agent.build.compiler.conditions import (
    ZERO_GRADIENT,
    Conditions,
    MeshPatch,
    conditions_on,
    fixed,
    inlet_conditions,
    inlet_outlet,
)
from foam_agent.build.compiler.gas.state import GasFlow
from foam_agent.build.compiler.thermal.conditions import wall_diffusivity
from foam_agent.meshing.resolution import mesh_share
from foam_agent.openfoam.writing import Entries, uniform
from foam_agent.problem.boundaries import FreeStream, Inlet, Opening, Outlet, Wall


def gas_conditions(place: MeshPatch, flow: GasFlow) -> Conditions:
    conditions = conditions_on(place)
    if place.patch.type not in ("patch", "wall"):
        return conditions | {"T": conditions["p"], "alphat": conditions["p"]}
    conditions["alphat"] = {"type": "calculated", "value": uniform(0)}
    boundary = place.setup.boundaries[place.patch.name]
    if isinstance(boundary, Inlet):
        return conditions | _inlet(boundary, place, flow)
    if isinstance(boundary, FreeStream):
        return conditions | _free_stream(conditions["U"], place, flow)
    if isinstance(boundary, Outlet):
        return conditions | _outlet(boundary, flow)
    if isinstance(boundary, Opening):
        ambient = uniform(boundary.temperature or flow.inflow.total_temperature)
        return conditions | {
            "p": _total_pressure(flow, flow.back_pressure, flow.back_pressure),
            "T": inlet_outlet(ambient),
        }
    assert isinstance(boundary, Wall)
    if place.patch.name in place.setup.walls:
        conditions["alphat"] = wall_diffusivity(has_wall_law=False)
    return conditions | {"T": ZERO_GRADIENT}


def _total_pressure(flow: GasFlow, total: float, static: float) -> Entries:
    return {
        "type": "totalPressure",
        "psi": "thermo:psi",
        "gamma": flow.gas.gamma,
        "p0": uniform(total),
        "value": uniform(static),
    }


def _inlet(inlet: Inlet, place: MeshPatch, flow: GasFlow) -> Conditions:
    state = flow.inflows[place.patch.name]
    conditions = {"p": ZERO_GRADIENT, "T": fixed(uniform(state.temperature))}
    if inlet.mach or state.mach >= 1:
        by_speed = inlet.model_copy(update={"pressure": None, "speed": state.speed})
        conditions["U"] = inlet_conditions(by_speed, place)["U"]
        return conditions | ({"p": fixed(uniform(state.pressure))} if state.mach >= 1 else {})
    inward = uniform((-state.speed * np.array(place.patch.normal)).tolist())
    if inlet.total_temperature or (inlet.total_pressure and not inlet.temperature):
        total: Entries = {
            "gamma": flow.gas.gamma,
            "T0": uniform(state.total_temperature),
            "value": uniform(state.temperature),
        }
        conditions["T"] = {"type": "totalTemperature", **total}
    if inlet.mass_flow_rate:
        rate = inlet.mass_flow_rate * mesh_share(place.setup.problem.dimensions, place.mesh)
        conditions["U"] = {
            "type": "flowRateInletVelocity",
            "massFlowRate": rate,
            "rhoInlet": state.density,
            "value": inward,
        }
    elif stated := inlet.stated_pressure:
        conditions["U"] = {"type": "pressureInletOutletVelocity", "value": inward}
        if inlet.total_pressure:
            conditions["p"] = _total_pressure(flow, state.total_pressure, state.pressure)
        else:
            conditions["p"] = fixed(uniform(flow.absolute(stated)))
    return conditions


def _free_stream(velocity: Entries, place: MeshPatch, flow: GasFlow) -> Conditions:
    state = flow.inflows[place.patch.name]
    pressure, temperature = uniform(state.pressure), inlet_outlet(uniform(state.temperature))
    if state.mach >= 1:
        return {"U": inlet_outlet(str(velocity["value"])), "p": inlet_outlet(pressure), "T": temperature}
    return {
        "p": {"type": "freestreamPressure", "freestreamValue": pressure, "value": pressure},
        "T": temperature,
    }


def _outlet(outlet: Outlet, flow: GasFlow) -> Conditions:
    temperature = {"T": inlet_outlet(uniform(flow.inflow.total_temperature))}
    if flow.inflow.mach >= 1 and not outlet.pressure:
        return temperature | {"p": ZERO_GRADIENT}
    back = flow.absolute(outlet.pressure) if outlet.pressure else flow.back_pressure
    return temperature | {"p": _shock_aware_outlet(flow, back) if flow.has_shocks else fixed(uniform(back))}


def _shock_aware_outlet(flow: GasFlow, back: float) -> Entries:
    """A supersonic jet feels the pressure outside only if that is over the one behind a normal shock."""
    gamma, constant = flow.gas.gamma, flow.gas.gas_constant
    squared = f"magSqr(internalField(U))/({gamma * constant:.12g}*internalField(T))"
    behind_shock = f"internalField(p)*({2 * gamma:.12g}*m2 - {gamma - 1:.12g})/{gamma + 1:.12g}"
    return {
        "type": "exprMixed",
        "variables": f'"m2 = {squared}"',
        "valueExpr": f'"{back:.12g}"',
        "gradientExpr": '"0"',
        "fractionExpr": f'"(m2 < 1 || {behind_shock} < {back:.12g}) ? 1 : 0"',
        "value": uniform(back),
    }
