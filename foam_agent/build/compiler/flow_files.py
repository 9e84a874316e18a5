"""The material and the fields of a flow at constant density."""

from foam_agent.build.compiler.files import dictionaries
from foam_agent.build.compiler.regime import Regime
from foam_agent.build.compiler.turbulence import turbulence_properties
from foam_agent.openfoam.changes import NewFile
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.materials import Bingham, PowerLaw

_RANGE, _PLUG = 1000, 100
"""A rheology's largest viscosity, over that at the flow's own shear rate. A stiffer plug hardly converges."""


def transport_properties(regime: Regime) -> Entries:
    fluid, law = regime.fluid, regime.fluid.rheology
    usual = fluid.viscosity_at(8 / regime.time_scale)
    density = fluid.density or 1.0
    if isinstance(law, PowerLaw):
        limits = {"nuMin": usual / _RANGE, "nuMax": usual * _RANGE}
        return {
            "transportModel": "powerLaw",
            "powerLawCoeffs": {"k": law.consistency / density, "n": law.index, **limits},
        }
    if isinstance(law, Bingham):
        plastic = {"tau0": law.yield_stress / density, "k": law.plastic_viscosity / density, "n": 1}
        return {
            "transportModel": "HerschelBulkley",
            "HerschelBulkleyCoeffs": {**plastic, "nu0": usual * _PLUG},
        }
    return {"transportModel": "Newtonian", "nu": usual}


def material_files(regime: Regime) -> list[NewFile]:
    # The solver does not read the density. Whatever turns its kinematic pressure into pascals does.
    density: Entries = {"rho": regime.fluid.density} if regime.fluid.density else {}
    return dictionaries(
        transportProperties=transport_properties(regime) | density,
        turbulenceProperties=turbulence_properties(regime),
    )
