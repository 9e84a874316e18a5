"""Where a flow changes its regime, and how to tell the fluid of a case that does not name one."""

from typing import NamedTuple


class Transition(NamedTuple):
    """Transition is gradual, so its limit depends on who chose the model.

    A choice of ours is doubted once turbulence is likely, and a user's own case only once it is sure.
    """

    surely_laminar: float
    likely_turbulent: float
    surely_turbulent: float


REYNOLDS = {
    "duct": Transition(1500, 4000, 4000),
    "body": Transition(500, 1000, 1e4),
    "moving_wall": Transition(1000, 1e4, 1e4),
    "open": Transition(1000, 5e5, 5e5),
}
LIKELY_TURBULENT_RAYLEIGH, SURELY_TURBULENT_RAYLEIGH = 1e9, 1e10
COMPRESSIBLE_MACH = 0.3
SOUND_IN_AIR, SOUND_IN_WATER = 343.0, 1480.0
WATER_VISCOSITY = (2.9e-7, 1.8e-6)
"""From boiling to freezing, in m²/s. No gas near atmospheric pressure comes this low."""
THINNEST_GAS = 3e-6
"""In m²/s. A fluid with less viscosity is taken for water."""
HEAVIEST_GAS = 1000.0
"""In kg/kmol. A heavier gas is made up, so that sound travels at about 1."""
