"""What the band of a compressible gas leaves out, and where its model does not hold."""

from collections.abc import Iterator

from foam_agent.build.compiler.gas.numerics import solver
from foam_agent.build.compiler.gas.state import GasFlow
from foam_agent.build.compiler.setup import Setup
from foam_agent.problem.answers import Statistic
from foam_agent.problem.boundaries import Wall
from foam_agent.problem.fluids import fluid_properties

_REAL_GAS = 0.02
"""How far a gas's density may be from that of a perfect gas."""
_REAL_CAPACITY = 0.06
"""The same for its heat capacity, which answers feel only weakly."""
_LARGEST_KNUDSEN = 0.01
_LARGEST_RICHARDSON = 0.1


def gas_omissions(setup: Setup) -> Iterator[str]:
    if flow := setup.regime.gas:
        yield "any departure from a perfect gas with a constant heat capacity"
        if _lacks_viscous_work(setup, flow):
            yield "the work of the viscous stress, which warms the gas beside a wall"


def gas_doubts(setup: Setup) -> Iterator[str]:
    problem, regime = setup.problem, setup.regime
    if not (flow := regime.gas):
        return
    yield from _real_gas(setup, flow)
    if not regime.fluid.is_inviscid and flow.fastest.mach / regime.reynolds > _LARGEST_KNUDSEN:
        yield "The gas is so thin that it slips on walls, which the Navier-Stokes equations leave out."
    pull = problem.physics.gravity_size * (1 - min(flow.temperatures) / max(flow.temperatures))
    if pull * regime.drive.length > _LARGEST_RICHARDSON * regime.drive.speed**2:
        yield "Buoyancy matters in so slow a gas, and is left out. Give speeds and static temperatures."
    for name, answer in problem.answers.items() if _lacks_viscous_work(setup, flow) else ():
        if isinstance(answer, Statistic) and answer.field in ("temperature", "density"):
            patches = setup.geometry.patches_named(answer.boundary or "")
            is_hottest = (answer.type, answer.field, answer.boundary) == ("maximum", "temperature", None)
            if is_hottest or any(isinstance(setup.boundaries[patch], Wall) for patch in patches):
                yield f"'{name}' depends on the viscous work at a wall, which this solver leaves out."


def _lacks_viscous_work(setup: Setup, flow: GasFlow) -> bool:
    return bool(setup.walls) and solver(setup.regime, flow) != "rhoCentralFoam"


def _real_gas(setup: Setup, flow: GasFlow) -> Iterator[str]:
    fluid = next(region.fluid for region in setup.problem.regions.values() if region.fluid)
    pressure, temperature = flow.inflow.pressure, flow.inflow.total_temperature
    if not fluid.name or fluid.ideal_gas or not (real := fluid_properties(fluid.name, temperature, pressure)):
        return
    denser = real.density * flow.gas.gas_constant * temperature / pressure
    capacity = real.heat_capacity / flow.gas.heat_capacity
    if abs(denser - 1) > _REAL_GAS:
        yield f"At its inlet {fluid.name} is {denser:.3g} times as dense as a perfect gas."
    elif not fluid.heat_capacity and abs(capacity - 1) > _REAL_CAPACITY:
        yield f"At its inlet {fluid.name} has {capacity:.3g} times the heat capacity that was used."
