"""The material and the fields of a flow at constant density."""

import math

from foam_agent.build.compiler.files import dictionaries
from foam_agent.build.compiler.regime import Regime
from foam_agent.build.compiler.turbulence import turbulence_properties
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.changes import NewFile
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.materials import Bingham, PowerLaw

_RANGE, _PLUG = 1000, 100
"""A rheology's largest viscosity, over that at the flow's own shear rate. A stiffer plug hardly converges."""


def bulk_shear_rate(regime: Regime, geometry: Geometry) -> float:
    """That of a duct's mean section, which behind a narrow inlet is far under the inlet's own."""
    drive = regime.drive
    if drive.kind != "duct" or geometry.far_field or not drive.speeds:
        return math.inf
    flow = sum(speed * geometry.surface(name).area for name, speed in drive.speeds.items())
    return 8 * flow * geometry.whole.size / abs(geometry.volume()) / geometry.hydraulic_diameter


def transport_properties(regime: Regime, bulk_rate: float) -> Entries:
    fluid, law = regime.fluid, regime.fluid.rheology
    usual = fluid.viscosity_at(8 / regime.time_scale)
    thickest = max(usual, fluid.viscosity_at(min(8 / regime.time_scale, bulk_rate)))
    density = fluid.density or 1.0
    if isinstance(law, PowerLaw):
        limits = {"nuMin": usual / _RANGE, "nuMax": thickest * _RANGE}
        return {
            "transportModel": "powerLaw",
            "powerLawCoeffs": {"k": law.consistency / density, "n": law.index, **limits},
        }
    if isinstance(law, Bingham):
        plastic = {"tau0": law.yield_stress / density, "k": law.plastic_viscosity / density, "n": 1}
        return {
            "transportModel": "HerschelBulkley",
            "HerschelBulkleyCoeffs": {**plastic, "nu0": thickest * _PLUG},
        }
    return {"transportModel": "Newtonian", "nu": usual}


def material_files(regime: Regime, bulk_rate: float = math.inf) -> list[NewFile]:
    # The solver does not read the density. Whatever turns its kinematic pressure into pascals does.
    density: Entries = {"rho": regime.fluid.density} if regime.fluid.density else {}
    return dictionaries(
        transportProperties=transport_properties(regime, bulk_rate) | density,
        turbulenceProperties=turbulence_properties(regime),
    )
