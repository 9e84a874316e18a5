"""What the bands of a gas, a free surface and a rotor leave out, and where their models do not hold."""

import math
from collections.abc import Iterator

from foam_agent.build.compiler.free_surface.regime import free_surface_of
from foam_agent.build.compiler.gas.numerics import solver
from foam_agent.build.compiler.gas.state import GasFlow
from foam_agent.build.compiler.setup import Setup
from foam_agent.problem.boundaries import Wall
from foam_agent.problem.fluids import fluid_properties

_REAL_GAS = 0.02
"""How far a gas's density may be from that of a perfect gas."""
_REAL_CAPACITY = 0.06
"""The same for its heat capacity, which answers feel only weakly."""
_LARGEST_KNUDSEN = 0.01


def omissions(setup: Setup) -> Iterator[str]:
    regime = setup.regime
    if regime.gas:
        yield "any departure from a perfect gas with a constant heat capacity"
        if _lacks_viscous_work(setup, regime.gas):
            yield "the work of the viscous stress, which warms the gas beside a wall"
    if regime.phases:
        yield "drops, films and bubbles that are smaller than a cell"
        if regime.phases.surface_tension:
            yield "the contact angle, which is taken as 90°"
        if not regime.turbulence:
            yield "any turbulence"
    if setup.geometry.turning:
        yield "the rotor's other positions and its passing of still parts, since it is frozen as drawn"


def doubts(setup: Setup) -> Iterator[str]:
    if flow := setup.regime.gas:
        yield from _gas_doubts(setup, flow)
    if capillary_share(setup) > 0.2 and _touches_wall(setup):
        yield (
            "Surface tension shapes this surface where it meets a wall. "
            "Its contact angle is taken as 90°, which few liquids have."
        )


def capillary_share(setup: Setup) -> float:
    """That of surface tension in what holds the surface in shape, beside gravity."""
    if not ((phases := setup.regime.phases) and phases.surface_tension):
        return 0.0
    surface, (fill, around) = free_surface_of(setup.geometry), phases.densities
    tension = phases.surface_tension * (math.pi / float((surface.high - surface.low).max())) ** 2
    return tension / (tension + math.hypot(*(setup.problem.physics.gravity or (0, 0))) * abs(fill - around))


def _touches_wall(setup: Setup) -> bool:
    walls = setup.geometry.surface(*setup.walls)
    rim = free_surface_of(setup.geometry).border.reshape(-1, 3)[:50]
    return bool(walls.faces) and any(
        walls.distance(point) < 1e-3 * setup.regime.drive.length for point in rim
    )


def _lacks_viscous_work(setup: Setup, flow: GasFlow) -> bool:
    return bool(setup.walls) and solver(setup.regime, flow) != "rhoCentralFoam"


def _gas_doubts(setup: Setup, flow: GasFlow) -> Iterator[str]:
    regime, inflow, gas = setup.regime, flow.inflow, flow.gas
    fluid = next(region.fluid for region in setup.problem.regions.values() if region.fluid)
    if fluid.name and not fluid.ideal_gas:
        real = fluid_properties(fluid.name, inflow.total_temperature, inflow.pressure)
        ideal = inflow.pressure / gas.gas_constant / inflow.total_temperature
        if real and abs(real.density / ideal - 1) > _REAL_GAS:
            yield f"At its inlet {fluid.name} is {real.density / ideal:.3g} times as dense as a perfect gas."
        elif (
            real
            and not fluid.heat_capacity
            and abs(real.heat_capacity / gas.heat_capacity - 1) > _REAL_CAPACITY
        ):
            ratio = real.heat_capacity / gas.heat_capacity
            yield f"At its inlet {fluid.name} has {ratio:.3g} times the heat capacity that was used."
    if not regime.fluid.is_inviscid and flow.fastest.mach / regime.reynolds > _LARGEST_KNUDSEN:
        yield "The gas is so thin that it slips on walls, which the Navier-Stokes equations leave out."
    for name, answer in setup.problem.answers.items():
        patches = setup.geometry.patches_named(getattr(answer, "boundary", None) or "")
        is_on_wall = any(isinstance(setup.boundaries[patch], Wall) for patch in patches)
        if (
            is_on_wall
            and getattr(answer, "field", "") in ("temperature", "density")
            and _lacks_viscous_work(setup, flow)
        ):
            yield f"'{name}' depends on the viscous stress's work at the wall, which this solver leaves out."
